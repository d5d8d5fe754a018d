package dev.rubato.testing;

import dev.rubato.RubyThread;
import dev.rubato.sync.ConditionVariable;
import dev.rubato.sync.Monitor;
import dev.rubato.sync.Mutex;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** A Mutex and a Monitor in which threads wait while they are being killed and raised in. */
public final class SharedLocks {
  private final Mutex mutex = new Mutex();
  private final ConditionVariable variable = new ConditionVariable();
  private final Monitor monitor = new Monitor();
  private final Monitor.Condition condition = monitor.newCondition();
  private final Exclusion underMutex = new Exclusion();
  private final Exclusion underMonitor = new Exclusion();

  public void waitUnderMutex(Duration limit) throws InterruptedException {
    mutex.synchronize(
        () -> {
          underMutex.visit();
          variable.signal();
          RubyThread.pass();
          try {
            variable.await(mutex, limit);
          } finally {
            underMutex.visit();
          }
        });
  }

  /** Enters twice, so that the wait has two levels to give up and take back. */
  public void waitInMonitor(Duration limit) throws InterruptedException {
    monitor.synchronize(() -> monitor.synchronize(() -> broadcastAndWait(limit)));
  }

  private void broadcastAndWait(Duration limit) throws InterruptedException {
    condition.broadcast();
    try {
      condition.await(limit);
    } finally {
      underMonitor.visit();
    }
  }

  /** With no thread at work, says what is amiss. */
  public List<String> faults() {
    List<String> faults = new ArrayList<>();
    if (underMutex.overlaps() + underMonitor.overlaps() > 0) {
      faults.add("two threads were inside one Mutex or Monitor");
    }
    if (mutex.isLocked() || monitor.isLocked()) {
      faults.add("a lock was left held");
    }
    if (mutex.numWaiting() != 0 || monitor.numWaiting() != 0) {
      faults.add("a place in a lock's line was left behind");
    }
    if (variable.numWaiting() != 0 || condition.numWaiting() != 0) {
      faults.add("a place in a condition's line was left behind");
    }
    return faults;
  }
}
