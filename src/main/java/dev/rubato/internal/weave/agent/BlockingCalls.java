package dev.rubato.internal.weave.agent;

import dev.rubato.internal.engine.thread.Preemption;
import dev.rubato.internal.engine.thread.Strand;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

/**
 * Takes the lock from threads that are stuck in a file or DNS call.
 *
 * <p>Most such calls return in a microsecond. If each gave up the lock, each could then wait a
 * whole timeslice to get it back. So a call only announces itself, and a watcher releases the lock
 * on its behalf if it is still there a tick later.
 */
@SuppressWarnings("ImmutableEnumChecker") // An enum only so that the JDK's classes can find it.
enum BlockingCalls implements Supplier<Runnable> {
  INSTANCE;

  private static final long TICK_NANOS = TimeUnit.MICROSECONDS.toNanos(250);

  @SuppressWarnings("UnnecessaryLambda") // It must be linked before the first call, not in it.
  private static final Runnable NOTHING = () -> {};

  /** Free of locks, since a thread that has announced its call must not unmount. */
  private final Queue<BlockingCall> begun = new ConcurrentLinkedQueue<>();

  private final Thread watcher =
      Thread.ofPlatform().daemon().name("rubato-agent").unstarted(this::watch);

  /**
   * Set before the watcher's last look at {@link #begun}, which a caller adds to and then reads.
   */
  private volatile boolean asleep;

  private volatile boolean releasesAtOnce;

  static void start(boolean releasesAtOnce) {
    BlockingCall.prepare();
    INSTANCE.releasesAtOnce = releasesAtOnce;
    INSTANCE.watcher.start();
  }

  /** Begins a call, and returns what ends it. Every thread of the JVM comes here. */
  @Override
  public Runnable get() {
    Strand holder = Preemption.holder();
    if (holder == null) {
      return NOTHING;
    }
    BlockingCall call = new BlockingCall(holder);
    if (releasesAtOnce) {
      call.releaseLock();
    } else {
      begun.add(call);
      if (asleep) {
        asleep = false;
        LockSupport.unpark(watcher);
      }
    }
    return call;
  }

  private void watch() {
    List<BlockingCall> open = new ArrayList<>();
    while (true) {
      Thread.interrupted(); // Or parking would not block.
      open.forEach(BlockingCall::releaseLock);
      open.clear();
      boolean busy = false;
      for (BlockingCall call = begun.poll(); call != null; call = begun.poll()) {
        busy = true;
        if (call.isOverdue()) {
          // A loop of quick calls inside the JDK, such as transferTo, meets no checkpoint.
          call.releaseLock();
        } else if (call.isOpen()) {
          open.add(call);
        }
      }
      if (busy) {
        LockSupport.parkNanos(this, TICK_NANOS);
      } else {
        sleep();
      }
    }
  }

  private void sleep() {
    asleep = true;
    if (begun.isEmpty()) {
      LockSupport.park(this);
    }
    asleep = false;
  }
}
