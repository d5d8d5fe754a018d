package dev.rubato.internal.engine.support;

import jdk.jfr.Category;
import jdk.jfr.Description;
import jdk.jfr.Event;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;
import jdk.jfr.Timespan;
import org.jspecify.annotations.Nullable;

/** The events for the JDK Flight Recorder. Call these methods only if {@link Flight#isOn}. */
@SuppressWarnings("UnusedVariable") // The recorder reads the fields.
public final class FlightEvents {
  @Category("Rubato")
  @StackTrace(false)
  private abstract static class RubatoEvent extends Event {}

  @Name("dev.rubato.RactorStart")
  @Label("Ractor Start")
  private static final class RactorStart extends RubatoEvent {
    @Label("Ractor")
    String ractor = "";
  }

  @Name("dev.rubato.RactorFailure")
  @Label("Ractor Failure")
  @Description("The body or handler of a Ractor has thrown")
  private static final class RactorFailure extends RubatoEvent {
    @Label("Ractor")
    String ractor = "";

    @Label("Exception Class")
    @Nullable Class<?> exceptionClass;

    @Label("Message")
    @Nullable String message;

    @Label("Thrown At")
    @Nullable String thrownAt;
  }

  @Name("dev.rubato.RactorRestart")
  @Label("Ractor Restart")
  private static final class RactorRestart extends RubatoEvent {
    @Label("Ractor")
    String ractor = "";

    @Label("Back-off")
    @Timespan
    long backoff;
  }

  @Name("dev.rubato.LockStall")
  @Label("Lock Stall")
  @Description("A thread is blocked where it cannot be switched out, and others depend on it")
  private static final class LockStall extends RubatoEvent {
    @Label("Holder")
    String holder = "";

    @Label("Report")
    String report = "";
  }

  private FlightEvents() {}

  public static void started(String ractor) {
    var event = new RactorStart();
    event.ractor = ractor;
    event.commit();
  }

  /** Never throws. */
  public static void failed(String ractor, Throwable failure) {
    try {
      var event = new RactorFailure();
      if (event.isEnabled()) {
        event.ractor = ractor;
        event.exceptionClass = failure.getClass();
        try {
          StackTraceElement[] frames = failure.getStackTrace();
          event.thrownAt = frames.length == 0 ? null : frames[0].toString();
          event.message = failure.getMessage();
        } finally {
          event.commit();
        }
      }
    } catch (RuntimeException | Error unrecorded) {
      // The heap is full, or the exception's own methods throw. Its Ractor still has to end.
    }
  }

  /** Never throws. */
  public static void restarted(String ractor, long backoffNanos) {
    try {
      var event = new RactorRestart();
      event.ractor = ractor;
      event.backoff = backoffNanos;
      event.commit();
    } catch (OutOfMemoryError unrecorded) {
      // The restart matters more.
    }
  }

  public static void stalled(String holder, String report) {
    var event = new LockStall();
    event.holder = holder;
    event.report = report;
    event.commit();
  }
}
