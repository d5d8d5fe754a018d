package dev.rubato.internal.explore.model;

import dev.rubato.internal.explore.load.JvmInternals;
import dev.rubato.internal.explore.load.WovenCode;
import dev.rubato.internal.explore.run.Caller;
import dev.rubato.internal.explore.run.Cell;
import dev.rubato.internal.explore.run.Execution;
import dev.rubato.internal.explore.run.ExploredThread;
import dev.rubato.internal.explore.run.Mode;
import dev.rubato.internal.explore.run.ObjectNames;
import dev.rubato.internal.weave.ClassProbe;
import dev.rubato.internal.weave.Probe;
import dev.rubato.internal.weave.Site;
import dev.rubato.internal.weave.Site.Trait;
import java.util.Objects;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.Lock;
import org.jspecify.annotations.Nullable;

/** Turns the hooks of woven code into steps of the present execution. */
public final class StepProbe implements Probe {
  private final WovenCode code;

  /** The execution to which the hooks report. Outside threads and the watchdog read this. */
  public volatile @Nullable Execution current;

  public StepProbe(WovenCode code) {
    this.code = code;
  }

  @Override
  public void field(Object target, Site site) {
    if (caller(site) instanceof Caller(Execution run, ExploredThread thread)) {
      if (site.is(Trait.WRITE) && thread.initializerDepth == 0) {
        code.noteWrite(target);
      }
      access(run, thread, site, target, run.isSolo ? null : run.heap.of(target).field(site.member));
      run.trace.field(thread, site, target);
    }
  }

  @Override
  public void staticField(Site site) {
    if (caller(site) instanceof Caller(Execution run, ExploredThread thread)) {
      if (site.is(Trait.WRITE) && site.is(Trait.LASTING)) {
        code.lasting().noteChange();
      }
      access(run, thread, site, null, run.isSolo ? null : run.heap.cellFor(site.member));
      run.trace.field(thread, site, null);
    }
  }

  @Override
  public void element(Object array, int index, Site site) {
    if (caller(site) instanceof Caller(Execution run, ExploredThread thread)) {
      if (site.is(Trait.WRITE)) {
        code.noteWrite(array);
      }
      access(run, thread, site, array, run.isSolo ? null : run.heap.of(array).element(index));
      run.trace.element(thread, site, array, index);
    }
  }

  private static void access(
      Execution run,
      ExploredThread thread,
      Site site,
      @Nullable Object target,
      @Nullable Cell cell) {
    Callbacks.arrive(thread, site);
    run.scheduler.step(thread, site, cell);
    if (cell != null) {
      if (thread.overtakable != null && site.is(Trait.VOLATILE)) {
        AccessOrder.VOLATILE.noteAccess(run, thread, site, cell, Mode.of(site, run.settings));
      }
      run.memory.use(thread, cell, Mode.of(site, run.settings), site, target);
    } else if (site.is(Trait.WRITE)) {
      run.clock.noteProgress();
    }
  }

  @Override
  public void enter(Object monitor, Site site) {
    if (caller(site) instanceof Caller(Execution run, ExploredThread thread)) {
      run.scheduler.abortIfOver(thread);
      Callbacks.arrive(thread, site);
      run.trace.suggestName(monitor, site);
      ModelledLock.of(run, monitor).lock(thread, site);
      run.trace.monitor(thread, site, "lock", monitor);
    } else {
      noteOutsideLock();
    }
  }

  @Override
  public void exit(Object monitor, Site site) {
    if (caller(site) instanceof Caller(Execution run, ExploredThread thread) && !run.isOver) {
      ModelledLock.of(run, monitor).unlock(thread);
      run.trace.monitor(thread, site, "unlock", monitor);
    }
  }

  @Override
  public @Nullable Object call(@Nullable Object receiver, @Nullable Object[] arguments, Site site)
      throws Throwable {
    Caller caller = caller(site);
    if (caller == null) {
      return callFromOutside(receiver, arguments, site);
    }
    caller.run().scheduler.abortIfOver(caller.thread());
    Callbacks.arrive(caller.thread(), site);
    Model model = Models.of(site, receiver, code.weaver);
    caller.run().trace.suggestName(receiver, site);
    Call call = new Call(caller, receiver, arguments, site);
    Object result;
    try {
      result = model.apply(call);
    } catch (Throwable failure) {
      return call.threw(failure);
    }
    return result == PROCEED ? PROCEED : call.returned(result);
  }

  @Override
  public @Nullable Object returned(@Nullable Object result) {
    Caller caller = caller(null);
    return caller == null ? result : openCall(caller).returned(result);
  }

  @Override
  public @Nullable Object threw(Throwable failure) throws Throwable {
    Caller caller = caller(null);
    if (caller == null) {
      throw failure;
    }
    return openCall(caller).threw(failure);
  }

  @Override
  public void constructed(Thread face) {
    if (caller(null) instanceof Caller(_, ExploredThread thread)) {
      face.setDaemon(ThreadModel.isDaemon(thread));
    }
  }

  @Override
  public void created(Object object, @Nullable Object around, int key) {
    if (object instanceof Enum<?> constant) {
      JvmInternals.offerHash(object, constant.name().hashCode());
    } else if (key < 0) {
      JvmInternals.offerHash(object, key);
    } else if (caller(null) instanceof Caller(Execution run, ExploredThread thread)) {
      // What outlives an execution must get the same hash in whichever one it is made.
      boolean mayLast = thread.initializerDepth > 0;
      JvmInternals.offerHash(object, mayLast ? key : ((thread.id + 1L) << 32) + thread.objects++);
      if (around != null) {
        run.heap.of(object).behind = run.heap.of(around);
      }
    }
  }

  @Override
  public void loop(Site site) {
    Caller caller = caller(site);
    if (site.is(Trait.TOO_LARGE)) {
      code.noteEscape("a method too large to weave: " + site.location);
    } else if (caller instanceof Caller(Execution run, ExploredThread thread)) {
      run.scheduler.loop(thread, site);
    }
  }

  @Override
  public int statelessLoop(int turn, Site site) {
    Caller caller = caller(site);
    return caller == null ? 0 : caller.run().scheduler.statelessLoop(caller.thread(), turn, site);
  }

  @Override
  public void caught() {
    if (caller(null) instanceof Caller(Execution run, ExploredThread thread)) {
      run.scheduler.abortIfOver(thread);
    }
  }

  @Override
  public void initializing() {
    if (caller(null) instanceof Caller(_, ExploredThread thread)) {
      thread.atomicDepth++;
      thread.initializerDepth++;
    }
  }

  @Override
  public void initialized(@Nullable Class<?> lastingClass) {
    if (lastingClass != null) {
      code.lasting().add(lastingClass);
    }
    if (caller(null) instanceof Caller(Execution run, ExploredThread thread)) {
      thread.atomicDepth--;
      thread.initializerDepth--;
      if (lastingClass != null) {
        run.initializers.lastingEnded(lastingClass.getName());
      }
      if (run.isOver) {
        code.lasting().noteChange(); // The JVM never retries an initialiser that was cut short.
      }
    }
  }

  @Override
  public @Nullable ClassProbe classes() {
    return caller(null) instanceof Caller(Execution run, _) && run.version() > 1 && !run.isOver
        ? run.initializers
        : null;
  }

  @Override
  public int identityHash() {
    return caller(null) instanceof Caller(_, ExploredThread thread) ? thread.nextHash() : 1;
  }

  @Override
  public long defaultArgument(Site site) {
    Caller caller = caller(null);
    if (site.member.owner().equals("java.util.Date")) {
      return caller == null
          ? System.currentTimeMillis()
          : TimeModel.read(caller, site).toEpochMilli();
    }
    return caller == null ? ThreadLocalRandom.current().nextLong() : caller.random().nextLong();
  }

  /** Woven code holds no real monitor, so for an outside thread a wait is a short sleep. */
  private @Nullable Object callFromOutside(
      @Nullable Object receiver, @Nullable Object[] arguments, Site site)
      throws InterruptedException {
    if (receiver instanceof Lock) {
      noteOutsideLock();
    }
    if (receiver == null || !LockModel.isMonitorMethod(site.member)) {
      StageModel.supplyExecutor(arguments, site, ForkJoinPool::commonPool);
      return PROCEED;
    }
    if (site.member.name().equals("wait")) {
      Thread.sleep(1);
    }
    return null;
  }

  private static Call openCall(Caller caller) {
    return (Call) Objects.requireNonNull(caller.thread().call);
  }

  /** Returns null for a thread outside the execution. That is an escape, if the site is known. */
  private @Nullable Caller caller(@Nullable Site site) {
    Execution run = current;
    ExploredThread running = run == null ? null : run.scheduler.running();
    if (running != null && running.strand.thread() == Thread.currentThread()) {
      return Caller.of(running.strand);
    }
    Caller caller = Caller.current();
    if (caller != null && caller.run() == run) {
      return caller;
    }
    if (run != null
        && !run.isOver
        && site != null
        && Thread.currentThread() != run.driver
        && !run.outside.isAtWork) {
      run.outside.isAtWork = true;
      String name = ObjectNames.escape(Thread.currentThread().toString());
      code.noteEscape("an outside thread, " + name + ", ran " + site);
    }
    return null;
  }

  private void noteOutsideLock() {
    Execution run = current;
    if (run != null && Thread.currentThread() != run.driver) {
      run.outside.brokeLocks = true;
    }
  }
}
