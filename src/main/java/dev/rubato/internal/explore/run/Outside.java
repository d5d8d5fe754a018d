package dev.rubato.internal.explore.run;

import java.util.Arrays;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * Deals with threads and devices that an execution does not control. They work in real time, so an
 * execution that has set them going waits a while for them before it calls anything a deadlock.
 */
public final class Outside {
  private static final long PATIENCE = TimeUnit.SECONDS.toNanos(3);
  private static final long POLL = TimeUnit.MICROSECONDS.toNanos(200);

  /** A poll that takes longer was held up, by a collection say, and so was the outside. */
  private static final long LONGEST_POLL = TimeUnit.MILLISECONDS.toNanos(20);

  private final Execution run;
  private final Queue<ExploredThread> woken = new ConcurrentLinkedQueue<>();
  private long waited;

  /** Something outside may yet end a wait. Any thread may set this. */
  public volatile boolean isAtWork;

  /**
   * An outside thread has passed a lock that only explored ones respect. Any thread may set this.
   */
  public volatile boolean brokeLocks;

  /** The execution was cut short, and another would fare no better. */
  public boolean wasAbandoned;

  Outside(Execution run) {
    this.run = run;
  }

  /** Any thread may call this. */
  void wake(ExploredThread thread) {
    woken.add(thread);
    LockSupport.unpark(run.driver);
  }

  boolean takeWakeUp(ExploredThread thread) {
    return woken.remove(thread);
  }

  void admitWakeUps() {
    for (ExploredThread thread = woken.poll(); thread != null; thread = woken.poll()) {
      thread.isReady = true;
      isAtWork = true;
      run.code.noteEscape("a wait at " + thread.callSite() + " was ended from outside the test");
    }
  }

  /** Waits for an explored thread to be woken, up to the first timer, and says if one was. */
  boolean awaitProgress(long firstDeadline) {
    boolean isSuspected = run.threads.stream().anyMatch(this::waitsOnSharedObject);
    if (!isAtWork && !isSuspected) {
      return false;
    }
    long limit = Math.min(PATIENCE - waited, firstDeadline - run.clock.now());
    long spent = 0;
    boolean progressed = hasProgressed();
    while (!progressed && spent < limit && run.threads.stream().anyMatch(Outside::waitsForOthers)) {
      spent += pause();
      progressed = hasProgressed();
    }
    waited += spent;
    if (progressed && !isAtWork) {
      run.code.noteEscape("an outside thread uses an object on which the test waits");
    }
    isAtWork |= progressed;
    run.code.waitedInVain += isAtWork ? 0 : spent;
    return progressed;
  }

  /**
   * Waits if a thread has unmounted at a real monitor or lock, which another search or test may
   * hold for a moment. Returns whether that wait is over, in which case the thread's step must go
   * on.
   *
   * <p>This must not take such a monitor, the weaver's say: the JVM may have made the thread its
   * successor, and then wakes nobody else.
   */
  boolean awaitRealLock(ExploredThread thread) {
    if (thread.hasEnded
        || thread.waiting != null
        || run.monitors.blocks(thread)
        || run.code.holdsRealLocks
        || !isAtRealLock(thread)) {
      return false;
    }
    for (long spent = 0; !thread.isReady && !woken.remove(thread); spent += pause()) {
      if (spent > PATIENCE || run.isOver) {
        run.code.holdsRealLocks = true;
        return false;
      }
    }
    thread.isReady = false;
    return true;
  }

  /** The state alone cannot tell, since the monitor may be free again already. */
  private static boolean isAtRealLock(ExploredThread thread) {
    Thread real = thread.strand.thread();
    Object blocker = LockSupport.getBlocker(real);
    if (blocker != null) {
      // The program's own unfair locks are modelled, so this one is inside the JDK.
      return blocker.getClass().getName().endsWith(".ReentrantLock$NonfairSync");
    }
    return switch (real.getState()) {
      case BLOCKED -> true;
      case RUNNABLE ->
          Arrays.stream(real.getStackTrace())
              .limit(1)
              .anyMatch(top -> !top.getClassName().equals("java.lang.VirtualThread"));
      default -> false;
    };
  }

  /** Sleeps for one poll, and returns how much time to count for it. */
  private static long pause() {
    long start = System.nanoTime();
    LockSupport.parkNanos(POLL);
    return Math.min(System.nanoTime() - start, LONGEST_POLL);
  }

  /** Tells whether a failure may be the outside's doing, and if so reports it as an escape. */
  boolean excuses(Failure failure) {
    boolean mayBeWaiting = isAtWork && failure.kind() != Failure.Kind.EXCEPTION;
    if (mayBeWaiting || brokeLocks) {
      run.abandon("this may be due to what is not controlled: " + failure.summary());
    }
    return wasAbandoned;
  }

  private boolean hasProgressed() {
    return !woken.isEmpty()
        || run.threads.stream()
            .anyMatch(thread -> thread.waiting != null && thread.waiting.isMet(thread));
  }

  private static boolean waitsForOthers(ExploredThread thread) {
    Wait wait = thread.waiting;
    return wait != null
        && (wait.subject != null || wait.deadline == VirtualClock.NEVER || wait.condition == null);
  }

  private boolean waitsOnSharedObject(ExploredThread thread) {
    Object subject =
        thread.waiting == null || thread.waiting.lock != null ? null : thread.waiting.subject;
    return subject != null
        && !(subject instanceof ExploredThread)
        && run.code.waitedInVain < PATIENCE
        && run.code.mayShare(subject);
  }
}
