package dev.rubato.ractor;

import static java.util.Objects.requireNonNull;

import dev.rubato.error.KilledError;
import dev.rubato.error.RactorFailedException;
import dev.rubato.internal.copy.Shipment;
import dev.rubato.internal.engine.life.ManagedThread;
import dev.rubato.internal.engine.life.RactorScope;
import dev.rubato.internal.engine.support.Failures;
import dev.rubato.internal.engine.support.Flight;
import dev.rubato.internal.engine.support.FlightEvents;
import dev.rubato.internal.engine.sync.Completion;
import dev.rubato.internal.engine.thread.Context;
import dev.rubato.internal.scan.Reception;
import java.util.Collections;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One run of a Ractor's body or handler, with the lock, ports and locals that end with it. */
abstract sealed class Life extends RactorScope permits BodyLife, HandlerLife, Life.Main {
  /** That of the main Ractor, which runs no body and never ends. */
  static final class Main extends Life {
    Main(Ractor<?, ?> ractor) {
      super(ractor, Supervisor.USUAL, ractor.end);
    }

    @Override
    public RactorScope scope() {
      return MAIN;
    }

    @Override
    void begin() {}

    @Override
    void stop() {
      throw new IllegalStateException("the main Ractor cannot be stopped. It ends with the JVM.");
    }

    @Override
    Life heir() {
      return this;
    }

    @Override
    @Nullable Object result() {
      return null;
    }

    @Override
    void letGo() {}
  }

  @SuppressWarnings("UnnecessaryLambda") // Linked before the heap is full.
  private static final Consumer<Life> TIDY_UP =
      life -> {
        life.locals = null;
        life.ractor.tellMonitors();
        life.end();
      };

  final Ractor<?, ?> ractor;
  final Supervisor supervisor;

  /** Happens when the life's threads have ended, and the Ractor has restarted or ended. */
  final Completion end;

  /** A copy of what the body threw, which nobody is given; each asker gets a copy of the copy. */
  volatile @Nullable Throwable failure;

  private volatile @Nullable Map<RactorLocal<?>, RactorLocal.Slot> locals;

  Life(Ractor<?, ?> ractor, Supervisor supervisor, Completion end) {
    this.ractor = ractor;
    this.supervisor = supervisor;
    this.end = end;
  }

  static Life of(RactorScope owner) {
    return owner instanceof Life life ? life : Ractor.main().life;
  }

  /** Does not touch the main Ractor, which is made with a port. */
  static Reception receptionOf(RactorScope owner) {
    return owner instanceof Life life ? life.ractor.reception : Reception.OF_MAIN;
  }

  static Life ofCaller() {
    return of(RactorScope.current());
  }

  /** Returns what its threads and ports belong to. */
  public RactorScope scope() {
    return this;
  }

  @Override
  public final String name() {
    return ractor.name();
  }

  abstract void begin();

  /** Makes it end soon. It must also look at {@link Ractor#stopping} when it begins. */
  abstract void stop();

  /** Returns the life that follows this one in a restart. */
  abstract Life heir();

  /** Returns the Ractor's value, once this has ended by returning. */
  abstract @Nullable Object result();

  /** Forgets what only another life would need, since a handle may outlast the Ractor. */
  abstract void letGo();

  /** Starts a thread that runs this life from its beginning to its end. */
  final void beginOnItsOwnThread(Callable<? extends @Nullable Object> body) {
    ManagedThread thread = ManagedThread.firstOf(this);
    thread.setReportsFailure(supervisor.reportsFailure);
    thread.start(body, this::windUp);
  }

  /** Runs on the life's first thread, after its body, where no kill can reach it. */
  public void windUp(ManagedThread thread) {
    try {
      restartOrConclude(thread);
    } catch (OutOfMemoryError noRoom) {
      Failures.insist(this, TIDY_UP);
    }
  }

  /** Tells those who wait for the end even if it runs out of memory. */
  private void restartOrConclude(ManagedThread thread) {
    Throwable thrown = thread.failure();
    Exit.Reason reason = reasonFor(thrown);
    boolean restarted = false;
    try {
      if (thrown != null && reason == Exit.Reason.FAILED) {
        failure = Shipment.copyFailure(thrown);
        if (isRecorded()) {
          FlightEvents.failed(name(), thrown);
        }
      }
      boolean restarting = failure != null && !ractor.stopping && supervisor.allowsRestart();
      if (!restarting) {
        ractor.inbox.finish();
      }
      if (thrown != null && failure != null) {
        report(thread, thrown, restarting ? 0 : ractor.countUnread(thrown));
      }
      Visit.end(); // Only now, so that the report has the context of the request that failed.
      end();
      locals = null;
      if (failure != null && supervisor.restarts()) {
        supervisor.stopChildren();
      }
      if (restarting) {
        thread.observeFailure();
        restart();
        restarted = true;
      }
    } finally {
      try {
        if (!restarted) {
          letGo();
          supervisor.letGo();
          ractor.life = this;
          ractor.conclude(reason);
        }
      } finally {
        end.complete();
      }
    }
  }

  private void report(ManagedThread thread, Throwable thrown, int unread) {
    try {
      if (unread > 0) {
        thrown.addSuppressed(
            new UnreadMessages(ractor, unread, thrown instanceof OutOfMemoryError));
      }
    } finally {
      thread.reportFailure();
    }
  }

  private void restart() {
    if (isRecorded()) {
      FlightEvents.restarted(name(), supervisor.pauseNanos());
    }
    Life heir = heir();
    ractor.life = heir;
    ractor.inbox.passTo(heir);
    heir.begin();
  }

  /** Whether what the caller does is to be a flight event. What is only explored is not. */
  static boolean isRecorded() {
    return Flight.isOn() && Context.self().home().simulation() == null;
  }

  /** Not a type switch, whose bootstrap would delay the first result in a cold JVM. */
  private static Exit.Reason reasonFor(@Nullable Throwable thrown) {
    if (thrown == null) {
      return Exit.Reason.RETURNED;
    }
    return thrown instanceof KilledError ? Exit.Reason.STOPPED : Exit.Reason.FAILED;
  }

  /** Returns what the body threw, for a caller that passes it on to the program. */
  final Throwable copyOfFailure() {
    requireNonNull(first()).observeFailure();
    return Shipment.copyFailure(requireNonNull(failure));
  }

  final RactorFailedException failedException() {
    Throwable cause = receptionOf(RactorScope.current()).screen(copyOfFailure());
    return new RactorFailedException(ractor, cause, ractor.life == this ? ractor.leftUnread : 0);
  }

  final synchronized Map<RactorLocal<?>, RactorLocal.Slot> locals() {
    Map<RactorLocal<?>, RactorLocal.Slot> map = locals;
    if (map == null) {
      map = Collections.synchronizedMap(new WeakHashMap<>());
      locals = map;
    }
    return map;
  }

  @Override
  protected final void abandon() {
    ractor.conclude(Exit.Reason.STOPPED);
    end.complete();
  }
}
