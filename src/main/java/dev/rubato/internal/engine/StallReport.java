package dev.rubato.internal.engine;

import java.lang.System.Logger.Level;

/** Tells the user that a pinned thread keeps a lock's other threads from running. */
final class StallReport {
  private StallReport() {}

  /** Logs from a new thread, since one of the stalled threads may hold the logger's own lock. */
  static void publish(SerialQueue lock) {
    Thread.ofPlatform().daemon().name("rubato-stall-report").start(() -> log(lock));
  }

  private static void log(SerialQueue lock) {
    Strand waiter = lock.anyWaiter();
    for (Carrier carrier : CarrierPool.carriers()) {
      Strand holder = carrier.mounted;
      if (waiter != null && holder != null && holder.lock == lock && holder.holding) {
        String message =
            """
            A GlobalLock is stalled. A thread that waits inside a class initialiser or under a \
            native frame is pinned, and cannot be switched out.
            %s%sMove the wait out of the initialiser, or wrap it in GlobalLock.without.\
            """
                .formatted(describe(holder, "holds the lock"), describe(waiter, "waits for it"));
        System.getLogger("dev.rubato").log(Level.WARNING, message);
      }
    }
  }

  private static String describe(Strand strand, String role) {
    StringBuilder text = new StringBuilder();
    text.append('"').append(strand.thread().getName()).append("\" ").append(role).append(":\n");
    for (StackTraceElement frame : strand.thread().getStackTrace()) {
      text.append("\tat ").append(frame).append('\n');
    }
    return text.toString();
  }
}
