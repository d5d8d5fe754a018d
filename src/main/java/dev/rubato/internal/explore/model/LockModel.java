package dev.rubato.internal.explore.model;

import static dev.rubato.internal.weave.Probe.PROCEED;

import dev.rubato.internal.explore.run.Cell;
import dev.rubato.internal.explore.run.Execution;
import dev.rubato.internal.explore.run.ExploredThread;
import dev.rubato.internal.explore.run.Mode;
import dev.rubato.internal.explore.run.VirtualClock;
import dev.rubato.internal.explore.run.Wait;
import dev.rubato.internal.weave.Site.Member;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Date;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Wait and notify, unfair {@link ReentrantLock}s and latches. The general model would do for the
 * last two, but it takes a step for each failed attempt, and so needs many more schedules.
 */
final class LockModel {
  private LockModel() {}

  static boolean isMonitorMethod(Member method) {
    return method.owner().equals("java.lang.Object")
        && (method.name().equals("wait") || method.name().startsWith("notify"));
  }

  static @Nullable Object onMonitor(Call call) throws InterruptedException {
    if (call.name().equals("wait")) {
      await(call, call.receiver(), ThreadModel.nanosOf(call));
    } else {
      boolean all = call.name().equals("notifyAll");
      ModelledLock.of(call.run, call.receiver()).waitSet.signal(call, all, false);
    }
    return null;
  }

  /** As {@link Object#wait}, for which zero means for ever. */
  static void await(Call call, Object monitor, long nanos) throws InterruptedException {
    long deadline = nanos == 0 ? VirtualClock.NEVER : call.run.clock.after(nanos);
    Call.wasMet(ModelledLock.of(call.run, monitor).waitSet.await(call, deadline, true));
  }

  static @Nullable Object onLock(Call call, Model general) throws Throwable {
    ReentrantLock real = (ReentrantLock) call.receiver();
    if (real.isFair()) {
      return onRealQueue(call, general);
    }
    ExploredThread thread = call.thread;
    ModelledLock lock =
        call.run.heap.of(real).state(ModelledLock.class, () -> new ModelledLock(call.run, real));
    return switch (call.name()) {
      case "lock" -> lock(call, lock, false);
      case "lockInterruptibly" -> lock(call, lock, true);
      case "tryLock" -> {
        boolean locked =
            call.arguments.length == 0 ? lock.tryLock(thread, call.site) : lock(call, lock, true);
        call.show();
        yield locked;
      }
      case "unlock" -> {
        lock.checkHeld(thread);
        call.step(lock.cell);
        lock.unlock(thread);
        yield null;
      }
      case "isLocked" -> {
        call.step(lock.cell, Mode.ACQUIRE);
        yield lock.owner != null;
      }
      case "isHeldByCurrentThread" -> lock.owner == thread;
      case "getHoldCount" -> lock.owner == thread ? lock.holds : 0;
      case "hasQueuedThreads" -> !queue(call, lock).isEmpty();
      case "getQueueLength" -> queue(call, lock).size();
      case "hasQueuedThread" ->
          queue(call, lock).stream().anyMatch(queued -> queued.face == call.arguments[0]);
      case "hasWaiters" -> !waiters(call, lock).isEmpty();
      case "getWaitQueueLength" -> waiters(call, lock).size();
      case "getWaitingThreads" -> faces(waiters(call, lock));
      case "getQueuedThreads" -> faces(queue(call, lock));
      case "getOwner" -> {
        if (call.run.version() > 1) {
          call.step(lock.cell, Mode.ACQUIRE);
        }
        yield lock.owner == null ? null : lock.owner.face;
      }
      case "newCondition" -> newCondition(call, lock);
      default -> PROCEED;
    };
  }

  /** The JDK's queues hold a strand's real thread, not the face that the program knows. */
  static @Nullable Object onRealQueue(Call call, Model general) throws Throwable {
    Object result = general.apply(call);
    if ((call.name().equals("hasQueuedThread") || call.name().equals("isQueued"))
        && call.arguments[0] instanceof Thread face) {
      ExploredThread queued = call.run.heap.threadFor(face);
      call.arguments[0] = queued == null ? face : queued.strand.thread();
    }
    if (call.name().matches("getOwner|get\\w+Threads?")
        && !call.name().contains("ExclusiveOwner")) {
      return call.proceed(
          found ->
              found instanceof Collection<?> all
                  ? new ArrayList<>(all.stream().map(real -> faceOf(call.run, real)).toList())
                  : found == null ? null : faceOf(call.run, found));
    }
    return result;
  }

  /** Reads under an optimistic stamp are meant to race: they count only if it is still valid. */
  static @Nullable Object onStampedLock(Call call, Model general) throws Throwable {
    call.thread.readsOptimistically = call.name().equals("tryOptimisticRead");
    return general.apply(call);
  }

  static @Nullable Object onCondition(Call call, Model general) throws Throwable {
    if (!(call.run.heap.of(call.receiver()).state instanceof ModelledLock.WaitSet condition)) {
      return onRealCondition(call, general);
    }
    switch (call.name()) {
      case "signal", "signalAll" -> condition.signal(call, call.name().equals("signalAll"), true);
      case "awaitUninterruptibly" -> condition.await(call, VirtualClock.NEVER, false);
      case "await", "awaitUntil", "awaitNanos" -> {
        long deadline = call.deadline();
        boolean signalled = Call.wasMet(condition.await(call, deadline, true));
        return call.name().equals("awaitNanos")
            ? (Object) (deadline - call.run.clock.now())
            : (Object) signalled;
      }
      default -> {
        return PROCEED;
      }
    }
    return null;
  }

  @SuppressWarnings("WaitNotInLoop") // The loop is the program's.
  private static @Nullable Object onRealCondition(Call call, Model general) throws Throwable {
    if (!call.name().startsWith("await")) {
      return general.apply(call);
    }
    boolean isOver = call.deadline() <= call.run.clock.now();
    boolean flukes = !isOver && call.run.scheduler.flukes(call.thread, call.site, Wait.SPURIOUS);
    Object result = general.apply(call);
    if (flukes && !call.thread.isInterrupted()) {
      call.limitTo(VirtualClock.NEVER);
      ((Condition) call.receiver()).awaitNanos(0); // Lets go of the lock, and takes it again.
      return call.name().equals("awaitNanos") ? (Object) 1L : (Object) true;
    }
    if (call.name().equals("awaitUntil") && isOver) {
      call.arguments[0] = Date.from(Instant.EPOCH); // The real clock may be years behind.
    }
    return result;
  }

  static @Nullable Object onLatch(Call call) throws InterruptedException {
    CountDownLatch latch = (CountDownLatch) call.receiver();
    Cell cell = call.run.heap.cellFor(latch);
    if (!call.name().equals("await")) {
      call.step(cell);
      boolean counts = call.name().equals("countDown") && latch.getCount() > 0;
      call.use(cell, counts ? Mode.RELEASE : Mode.ACQUIRE);
      call.run.code.noteWrite(latch);
      return PROCEED;
    }
    Wait wait = new Wait("waits for", latch, () -> latch.getCount() == 0);
    Wait.End end = call.awaitEvent(cell, wait.until(call.deadline()).interruptible(true));

    Call.throwIfInterrupted();
    return end == Wait.End.MET;
  }

  private static boolean lock(Call call, ModelledLock lock, boolean interruptible)
      throws InterruptedException {
    Wait.End end = lock.lock(call.thread, call.site, call.deadline(), interruptible);
    call.show();
    if (interruptible && call.thread.isInterrupted()) {
      if (end == Wait.End.MET) {
        lock.unlock(call.thread);
      }
      Call.throwIfInterrupted();
    }
    if (call.arguments.length > 0) {
      call.thread.spin.hadEffect();
    }
    return end == Wait.End.MET;
  }

  private static Object newCondition(Call call, ModelledLock lock) {
    Object condition = ((ReentrantLock) call.receiver()).newCondition();
    call.run.heap.of(condition).state = lock.new WaitSet();
    return condition;
  }

  private static List<ExploredThread> queue(Call call, ModelledLock lock) {
    call.stepAlone();
    return call.run.threads.stream()
        .filter(
            thread -> lock.owner != null && thread.waiting != null && thread.waiting.lock == lock)
        .toList();
  }

  private static List<ExploredThread> waiters(Call call, ModelledLock lock) {
    call.stepAlone();
    if (!(call.run.heap.of(call.argument(0, Object.class)).state
        instanceof ModelledLock.WaitSet condition)) {
      throw new IllegalArgumentException("not owner");
    }
    lock.checkHeld(call.thread);
    return condition.waiters;
  }

  private static List<Thread> faces(List<ExploredThread> threads) {
    return threads.stream()
        .map(thread -> thread.face)
        .collect(Collectors.toCollection(ArrayList::new));
  }

  private static Object faceOf(Execution run, Object real) {
    return run.threads.stream()
        .filter(thread -> thread.strand.thread() == real)
        .<Object>map(thread -> thread.face)
        .findFirst()
        .orElse(real);
  }
}
