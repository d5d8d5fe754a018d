package dev.rubato.internal.engine.support;

import java.lang.System.Logger.Level;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Warns of threads that keep others from running, or that will never run themselves. */
public final class Reports {
  /** A warning shows at most so many stacks. */
  public static final int MOST_STACKS = 10;

  /** The name of a thread that is lost, until there is memory to say so. */
  private static volatile @Nullable String lost;

  private Reports() {}

  /**
   * Notes a thread that ran out of memory as it unmounted. The JDK sets the timer of a timed wait
   * at that point and, if it cannot, leaves the thread in a state from which nothing wakes it.
   */
  public static void noteLoss(String name) {
    lost = name;
  }

  /** For the watchdog, which tries again if this runs out of memory. */
  public static void tellOfLoss() {
    String name = lost;
    if (name != null) {
      warn(loss(name));
      lost = null;
    }
  }

  /** Returns what stands for the stack of a lost thread, since asking for that would never end. */
  public static String loss(String name) {
    return "\"%s\" will never wake: the heap was full when the JDK set the timer of its wait.\n"
        .formatted(name);
  }

  /** Logs a warning, on a new thread: one that is held up may have the logger's own lock. */
  public static void warn(String message) {
    Runnable log = () -> System.getLogger("dev.rubato").log(Level.WARNING, message);
    Thread.ofPlatform().daemon().name("rubato-report").start(log);
  }

  /** Joins the stacks of the first few. */
  public static <T> String stacks(List<T> all, Function<T, String> stack) {
    return all.stream().limit(MOST_STACKS).map(stack).collect(Collectors.joining());
  }

  public static String stack(String name, Thread thread, String role) {
    StringBuilder text = new StringBuilder();
    text.append('"').append(name).append("\" ").append(role).append(":\n");
    for (StackTraceElement frame : thread.getStackTrace()) {
      text.append("\tat ").append(frame).append('\n');
    }
    return text.toString();
  }
}
