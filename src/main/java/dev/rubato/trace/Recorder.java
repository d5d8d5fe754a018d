package dev.rubato.trace;

import dev.rubato.internal.engine.life.LockDomain;
import dev.rubato.internal.engine.life.RactorScope;
import dev.rubato.internal.engine.thread.Context;
import dev.rubato.internal.engine.thread.LogicalThread;
import dev.rubato.internal.engine.thread.Tracer;
import java.lang.invoke.MethodHandles;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** The engine's one tracer, installed while any recording is open. It feeds all their ledgers. */
final class Recorder extends Tracer {
  /*
   * One lock orders all changes, and the clock is read under it. So two threads of one GlobalLock
   * are never seen to run at once, whichever processors they are on.
   *
   * It is a bare spin lock because a change is noted in the middle of the engine's own steps, where
   * a virtual thread must not unmount.
   */
  static final Recorder INSTANCE = new Recorder();

  private static final int SPINS_BEFORE_YIELD = 1_000;

  private final AtomicBoolean taken = new AtomicBoolean();
  private final List<Ledger> open = new ArrayList<>();

  private Recorder() {
    // Loading a class is slow and takes monitors, so it must not happen under the lock.
    List.of(
            Activity.class,
            Ledger.LockAccount.class,
            Ledger.ThreadAccount.class,
            Snapshot.class,
            Snapshot.LockEntry.class,
            Snapshot.ThreadEntry.class,
            Span.class,
            Usage.class)
        .forEach(Recorder::initialise);
  }

  private static void initialise(Class<?> type) {
    try {
      MethodHandles.lookup().ensureInitialized(type);
    } catch (IllegalAccessException e) {
      throw new LinkageError(type.getName(), e);
    }
  }

  /** Starts to feed a ledger, and tells it of the threads that it might otherwise never hear of. */
  void open(Ledger ledger, @Nullable LockDomain only) {
    lock();
    try {
      open.add(ledger);
      ledger.origin = System.nanoTime();
      install(this);
    } finally {
      unlock();
    }
    for (LogicalThread thread : RactorScope.knownThreads(only)) {
      lock();
      try {
        ledger.discover(thread, System.nanoTime() - ledger.origin);
      } finally {
        unlock();
      }
    }
  }

  void close(Ledger ledger) {
    lock();
    try {
      open.remove(ledger);
      if (open.isEmpty()) {
        install(null);
      }
      ledger.close(System.nanoTime() - ledger.origin);
    } finally {
      unlock();
    }
  }

  /** Reads a ledger between two changes. The query is given the time, and must not block. */
  <T extends @Nullable Object> T read(Ledger ledger, LongFunction<T> query) {
    Context.touch(ledger); // Or a thread that polls would never pass the lock to its waiters.
    lock();
    try {
      return query.apply(System.nanoTime() - ledger.origin);
    } finally {
      unlock();
    }
  }

  @Override
  protected void record(LogicalThread thread, @Nullable Activity before, Activity activity) {
    lock();
    try {
      long clock = System.nanoTime();
      for (int i = 0; i < open.size(); i++) {
        Ledger ledger = open.get(i);
        try {
          ledger.change(thread, before, activity, clock - ledger.origin);
        } catch (OutOfMemoryError | StackOverflowError exhausted) {
          ledger.abandon(clock - ledger.origin); // The engine's step has to go on.
        }
      }
    } finally {
      unlock();
    }
  }

  @SuppressWarnings("ThreadPriorityCheck") // The holder may have lost its processor to us.
  private void lock() {
    for (int spins = 0; taken.get() || !taken.compareAndSet(false, true); spins++) {
      if (spins < SPINS_BEFORE_YIELD || Thread.currentThread().isVirtual()) {
        Thread.onSpinWait();
      } else {
        Thread.yield();
      }
    }
  }

  private void unlock() {
    taken.setRelease(false);
  }
}
