package dev.rubato.internal.engine;

import java.lang.System.Logger.Level;
import java.util.concurrent.TimeUnit;

/** Tells the user about one thread or fiber that keeps others from running. */
final class Reports {
  private Reports() {}

  static void stall(SerialQueue lock) {
    inBackground(
        () -> {
          Strand waiter = lock.anyWaiter();
          for (Carrier carrier : CarrierPool.carriers()) {
            Strand holder = carrier.mounted;
            if (waiter != null && holder != null && holder.lock == lock && holder.holding) {
              warn(
                  """
                  A GlobalLock is stalled. A thread that waits inside a class initialiser or under \
                  a native frame is pinned, and cannot be switched out.
                  %s%sMove the wait out of the initialiser, or wrap it in GlobalLock.without.\
                  """
                      .formatted(stack(holder, "holds the lock"), stack(waiter, "waits for it")));
            }
          }
        });
  }

  static void hog(Strand fiber, long nanos) {
    inBackground(
        () ->
            warn(
                """
                A scheduled fiber has kept the others of its thread waiting for %d ms.
                %sLet them run with RubyThread.sleep(Duration.ZERO), or move the work to a \
                RubyThread or a Ractor.\
                """
                    .formatted(TimeUnit.NANOSECONDS.toMillis(nanos), stack(fiber, "is in"))));
  }

  /** The watchdog must not log, since a thread that is held up may have the logger's own lock. */
  private static void inBackground(Runnable report) {
    Thread.ofPlatform().daemon().name("rubato-report").start(report);
  }

  private static void warn(String message) {
    System.getLogger("dev.rubato").log(Level.WARNING, message);
  }

  private static String stack(Strand strand, String role) {
    StringBuilder text = new StringBuilder();
    text.append('"').append(strand.home.name()).append("\" ").append(role).append(":\n");
    for (StackTraceElement frame : strand.thread().getStackTrace()) {
      text.append("\tat ").append(frame).append('\n');
    }
    return text.toString();
  }
}
