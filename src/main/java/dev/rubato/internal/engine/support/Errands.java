package dev.rubato.internal.engine.support;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Does the watchdog's slow work, such as reading stacks and class files. The thread lives only
 * while there is some.
 */
public final class Errands extends Thread {
  private static final Queue<Runnable> WAITING = new ConcurrentLinkedQueue<>();

  /** A thread clears this before its last look at the queue; an adder does the reverse. */
  private static final AtomicBoolean MANNED = new AtomicBoolean();

  private Errands() {
    super(PlatformThreads.rootGroup(), null, "rubato-errands", 0, false);
    setDaemon(true);
  }

  /** Runs an errand after those before it. For the watchdog. */
  public static void add(Runnable errand) {
    WAITING.add(errand);
    if (MANNED.compareAndSet(false, true)) {
      try {
        new Errands().start();
      } catch (OutOfMemoryError noThreadToBeHad) {
        MANNED.set(false);
        WAITING.remove(errand);
        throw noThreadToBeHad;
      }
    }
  }

  @Override
  public void run() {
    do {
      for (Runnable errand = WAITING.poll(); errand != null; errand = WAITING.poll()) {
        try {
          errand.run();
        } catch (OutOfMemoryError passing) {
          Failures.awaitMemory();
        } catch (RuntimeException | Error failure) {
          Failures.report(failure);
        }
      }
      MANNED.set(false);
    } while (!WAITING.isEmpty() && MANNED.compareAndSet(false, true));
  }
}
