package dev.rubato.internal.engine.life;

import dev.rubato.internal.engine.support.PlatformThreads;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/**
 * A shutdown hook that can let the others finish first.
 *
 * <p>The thread that exits the JVM starts all hooks in some order, and then joins them in the same.
 * So the earlier ones have ended when it comes to join this one. The later ones were made before
 * this one started, and began to run after.
 */
abstract class LastHook extends Thread {
  /** A thread may be taken for a hook by mistake, and never end. */
  private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(60);

  /** The exiter is also blocked for a moment whenever a hook that it has joined ends. */
  private static final int LOOKS = 5;

  // Published by the start.
  private Thread exiter = this;
  private long newestId;
  private Set<Thread> runningBefore = Set.of();

  LastHook(String name) {
    super(PlatformThreads.rootGroup(), null, name, 0, false);
  }

  /** Runs on the thread that exits the JVM, before this one starts. */
  abstract void exitBegins();

  @Override
  public final void start() {
    exiter = Thread.currentThread();
    newestId = Thread.ofVirtual().unstarted(() -> {}).threadId();
    runningBefore = Set.copyOf(PlatformThreads.all());
    exitBegins();
    super.start();
  }

  /** Waits for the JVM's other shutdown hooks, for a minute at most. */
  final void awaitOtherHooks() throws InterruptedException {
    long deadline = System.nanoTime() + PATIENCE_NANOS;
    synchronized (this) {
      notifyAll(); // A join waits on this monitor. Woken, it is blocked for as long as that is
      // held.
      for (int looks = 0; looks < LOOKS && System.nanoTime() - deadline < 0; Thread.sleep(1)) {
        looks = exiter.getState() == State.BLOCKED ? looks + 1 : 0;
      }
    }
    for (Thread thread : PlatformThreads.all()) {
      while (mayBeALaterHook(thread) && System.nanoTime() - deadline < 0) {
        thread.join(10);
      }
    }
  }

  /** An earlier hook may have made a pool's thread just before this one started. */
  private boolean mayBeALaterHook(Thread thread) {
    return thread != this
        && thread.isAlive()
        && thread.threadId() < newestId
        && !runningBefore.contains(thread)
        && !Shutdown.isOurs(thread)
        && (thread.getClass() == Thread.class || thread.getClass().getClassLoader() != null)
        && Arrays.stream(thread.getStackTrace())
            .noneMatch(frame -> frame.getMethodName().equals("runWorker"));
  }
}
