package dev.rubato.jmh;

import dev.rubato.RubyThread;
import dev.rubato.function.Action;
import dev.rubato.sync.Mutex;
import java.util.Collections;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;

/** Lock, increment, unlock. */
@OperationsPerInvocation(400_000)
public class MutexBenchmark extends Batched {
  private static final int INCREMENTS_PER_RIVAL = 100_000;

  /** The locks to compare. */
  public enum Kind {
    MUTEX,
    REENTRANT_LOCK
  }

  @Param public Kind kind;
  @Param public Caller caller;

  long counter;

  @Benchmark
  public void uncontended() throws Exception {
    increment(1, Integer.MAX_VALUE);
  }

  /**
   * Four threads, and more in step with the size. Those of one GlobalLock contend only if a holder
   * switches, so one in 16 does.
   */
  @Benchmark
  public void contended() throws Exception {
    increment(size / INCREMENTS_PER_RIVAL, caller == Caller.RUBY ? 16 : Integer.MAX_VALUE);
  }

  private void increment(int threads, int switchEvery) throws Exception {
    Lock lock = kind == Kind.MUTEX ? new Mutex() : new ReentrantLock();
    Action<?> work =
        () -> {
          int untilSwitch = switchEvery;
          for (int i = size / threads; i > 0; i--) {
            lock.lock();
            try {
              counter++;
              if (--untilSwitch == 0) {
                untilSwitch = switchEvery;
                RubyThread.pass();
              }
            } finally {
              lock.unlock();
            }
          }
        };
    caller.runAll(Collections.nCopies(threads, work));
  }
}
