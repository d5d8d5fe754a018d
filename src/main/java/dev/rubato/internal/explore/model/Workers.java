package dev.rubato.internal.explore.model;

import dev.rubato.internal.explore.run.Caller;
import dev.rubato.internal.explore.run.Cell;
import dev.rubato.internal.explore.run.Execution;
import dev.rubato.internal.explore.run.ExploredThread;
import dev.rubato.internal.explore.run.Mode;
import dev.rubato.internal.explore.run.VirtualClock;
import dev.rubato.internal.explore.run.Wait;
import dev.rubato.internal.weave.Probe;
import dev.rubato.internal.weave.Site;
import dev.rubato.internal.weave.WeavingLoader;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The threads of one simulated pool. They follow the rules of {@link ThreadPoolExecutor} for when
 * to grow, queue and reject, and use its real queue, but each operation on the pool is a single
 * step. An idle worker never retires.
 */
final class Workers {
  /** The core size that stands for a new thread for each task. */
  static final int ONE_PER_TASK = Integer.MAX_VALUE;

  /** A simulated pool. The name of its method keeps clear of those of the program's subclass. */
  interface Host {
    Hooks rubatoHooks();
  }

  /**
   * Reaches the protected methods of a pool, which the program may have overridden.
   *
   * @param end shuts the real pool down; as it has no workers, this only runs {@code terminated}
   */
  record Hooks(
      BiConsumer<Thread, Runnable> before,
      BiConsumer<Runnable, @Nullable Throwable> after,
      Runnable end) {}

  private final class Worker implements Runnable {
    /** A task that was handed to this worker rather than queued. */
    @Nullable Runnable task;

    @Nullable ExploredThread thread;
    boolean isBusy;

    @Override
    public void run() {
      work(this, run.self());
    }
  }

  final Execution run;
  private final ThreadPoolExecutor pool;
  private final Hooks hooks;
  private final Cell cell;
  private final Cell termination = new Cell("termination", null);
  private final List<Worker> workers = new ArrayList<>();
  private final List<Worker> idle = new ArrayList<>();
  private final List<SimulatedScheduledPool.Task<?>> scheduled = new ArrayList<>();

  /** The idle worker that waits for the first scheduled task. */
  private @Nullable Worker timekeeper;

  /** Where a task was last submitted, to stand for the pool's own steps in a trace. */
  private @Nullable Site site;

  private boolean isShutDown;
  private boolean isStopped;
  private boolean isTerminated;
  private long completed;

  private Workers(Execution run, ThreadPoolExecutor pool) {
    this.run = run;
    this.pool = pool;
    this.hooks = ((Host) pool).rubatoHooks();
    this.cell = run.heap.cellFor(pool.getQueue());
    run.code.noteWrite(pool);
  }

  static Workers of(Execution run, ThreadPoolExecutor pool) {
    return run.heap.of(pool).state(Workers.class, () -> new Workers(run, pool));
  }

  /** Handles what the pools do not override; the real method then keeps the pool's own state. */
  @Nullable Object apply(Call call) throws InterruptedException {
    return switch (call.name()) {
      case "shutdown" -> {
        shutDown(call, false);
        yield null;
      }
      case "shutdownNow" -> shutDown(call, true);
      case "awaitTermination" -> Call.wasMet(awaitTermination(call, call.deadline(), true));
      case "close" -> {
        shutDown(call, false);
        if (awaitTermination(call, VirtualClock.NEVER, true) == Wait.End.INTERRUPTED) {
          shutDown(call, true);
          awaitTermination(call, VirtualClock.NEVER, false);
        }
        yield null;
      }
      case "isShutdown" -> query(call, () -> isShutDown);
      case "isTerminated" -> query(call, () -> isTerminated);
      case "isTerminating" -> query(call, () -> isShutDown && !isTerminated);
      case "getPoolSize" -> query(call, workers::size);
      case "getActiveCount" ->
          query(call, () -> (int) workers.stream().filter(worker -> worker.isBusy).count());
      case "getCompletedTaskCount" -> query(call, () -> completed);
      case "prestartCoreThread" -> prestart(call.thread, 1) > 0;
      case "prestartAllCoreThreads" -> prestart(call.thread, Integer.MAX_VALUE);
      case "remove", "purge", "setCorePoolSize", "setMaximumPoolSize" -> {
        call.stepAlone();
        yield Probe.PROCEED;
      }
      default -> Probe.PROCEED;
    };
  }

  void execute(ExploredThread thread, Runnable task) {
    enter(thread);
    if (isShutDown) {
      reject(task);
    } else if (workers.size() < pool.getCorePoolSize()) {
      addWorker(thread, task);
    } else if (pool.getQueue() instanceof SynchronousQueue && !idle.isEmpty()) {
      idle.getFirst().task = task;
      wakeOne();
    } else if (thread.atomically(() -> pool.getQueue().offer(task))) {
      if (workers.isEmpty()) {
        addWorker(thread, null);
      }
      wakeOne();
    } else if (workers.size() < pool.getMaximumPoolSize()) {
      addWorker(thread, task);
    } else {
      reject(task);
    }
  }

  /** Adds a delayed task, or puts back a periodic one that has just run. */
  void schedule(ExploredThread thread, SimulatedScheduledPool.Task<?> task, boolean isRepeat) {
    enter(thread);
    if (isShutDown && isRepeat) {
      task.cancel(false);
    } else if (isShutDown) {
      reject(task);
    } else {
      scheduled.add(task);
      scheduled.sort(Comparator.comparingLong(each -> each.time));
      if (!isRepeat && workers.size() < Math.max(1, pool.getCorePoolSize())) {
        addWorker(thread, null);
      } else if (timekeeper != null) {
        wake(timekeeper);
      } else {
        wakeOne();
      }
    }
  }

  /** Returns the tasks that will now never run. */
  private List<Runnable> shutDown(Call call, boolean now) {
    call.step(cell, Mode.UPDATE);
    isShutDown = true;
    isStopped |= now;
    List<Runnable> dropped = new ArrayList<>();
    if (now) {
      pool.getQueue().drainTo(dropped);
      dropped.addAll(scheduled);
      scheduled.clear();
      for (Worker worker : workers) {
        if (worker.isBusy && worker.thread != null) {
          ThreadModel.interrupt(call.caller, worker.thread);
        }
      }
    }
    call.thread.atomically(
        () -> scheduled.removeIf(task -> task.isPeriodic() && task.cancel(false)));
    wakeAll();
    terminateIfDone(call.thread);
    return dropped;
  }

  /** Answers for the pool, whose real state changes only when it has terminated. */
  static boolean isShutDown(ThreadPoolExecutor pool) {
    return Caller.current() instanceof Caller(Execution run, _) && of(run, pool).isShutDown;
  }

  private Wait.End awaitTermination(Call call, long deadline, boolean interruptible) {
    Wait wait = new Wait("waits for the termination of", pool, () -> isTerminated);
    return call.awaitEvent(termination, wait.until(deadline).interruptible(interruptible));
  }

  private Object query(Call call, Supplier<Object> answer) {
    call.step(cell, Mode.ACQUIRE);
    return answer.get();
  }

  private int prestart(ExploredThread thread, int most) {
    enter(thread);
    int started = 0;
    while (!isShutDown && workers.size() < pool.getCorePoolSize() && started < most) {
      addWorker(thread, null);
      started++;
    }
    return started;
  }

  private void enter(ExploredThread thread) {
    site = thread.call == null ? site : thread.call.site;
    run.memory.step(thread, thread.callSite(), cell, Mode.UPDATE);
    thread.showCall();
  }

  private void reject(Runnable task) {
    pool.getRejectedExecutionHandler().rejectedExecution(task, pool);
  }

  private void addWorker(ExploredThread thread, @Nullable Runnable firstTask) {
    Worker worker = new Worker();
    worker.task = firstTask;
    worker.isBusy = firstTask != null;
    workers.add(worker);
    ThreadFactory factory = pool.getThreadFactory();
    Caller caller = Caller.of(thread.strand);
    worker.thread =
        thread.atomically(() -> ThreadModel.start(caller, null, factory.newThread(worker), true));
  }

  private void work(Worker worker, ExploredThread thread) {

    try {
      for (Runnable task = worker.task != null ? worker.task : take(worker, thread);
          task != null;
          task = take(worker, thread)) {
        worker.task = null;
        hooks.before.accept(thread.face, task);
        try {
          runTask(site, task);
        } catch (RuntimeException failure) {
          hooks.after.accept(task, failure);
          throw failure;
        }
        hooks.after.accept(task, null);
      }
    } catch (RuntimeException failure) {
      run.memory.step(thread, null, cell, Mode.UPDATE);
      addWorker(thread, null);
      retire(worker, thread);
      throw failure;
    }
  }

  static void runTask(@Nullable Site site, Runnable task) {
    if (task instanceof CompletableFuture.AsynchronousCompletionTask && site != null) {
      StageModel.onFutures(site, task);
      return;
    }
    task.run();
    if (!(task instanceof SimulatedFuture || WeavingLoader.defines(task.getClass()))) {
      Caller caller = Objects.requireNonNull(Caller.current());
      // A task of the JDK's own may have told anybody.
      caller.run().memory.useEverything(caller.thread());
      caller.use(caller.run().heap.anywhere, Mode.RELEASE);
    }
  }

  /** Returns the worker's next task, or retires it and returns null. */
  private @Nullable Runnable take(Worker worker, ExploredThread thread) {
    run.memory.step(thread, null, cell, Mode.UPDATE);
    completed += worker.isBusy ? 1 : 0;
    worker.isBusy = false;
    while (true) {
      Runnable task =
          worker.task != null ? worker.task : thread.<@Nullable Runnable>atomically(this::poll);
      if (task != null) {
        worker.isBusy = true;
        if (!isStopped) {
          Thread.interrupted();
        }
        return task;
      }
      if ((isShutDown && scheduled.isEmpty()) || pool.getCorePoolSize() == ONE_PER_TASK) {
        retire(worker, thread);
        return null;
      }
      Wait wait = new Wait(Wait.IDLES, null, () -> !idle.contains(worker));
      if (timekeeper == null && !scheduled.isEmpty()) {
        timekeeper = worker;
        wait.until(scheduled.getFirst().time);
      }
      idle.add(worker);
      run.scheduler.await(thread, null, cell, wait);
      run.memory.use(thread, cell, Mode.UPDATE);
      idle.remove(worker);
      timekeeper = timekeeper == worker ? null : timekeeper;
    }
  }

  private @Nullable Runnable poll() {
    scheduled.removeIf(SimulatedFuture::isCancelled);
    if (scheduled.isEmpty() || scheduled.getFirst().time > run.clock.now()) {
      return pool.getQueue().poll();
    }
    Runnable due = scheduled.removeFirst();
    if (!scheduled.isEmpty()) {
      wakeOne();
    }
    return due;
  }

  private void retire(Worker worker, ExploredThread thread) {
    workers.remove(worker);
    if (isShutDown) {
      wakeAll();
    }
    terminateIfDone(thread);
  }

  private void terminateIfDone(ExploredThread thread) {
    if (isShutDown && workers.isEmpty() && !isTerminated) {
      isTerminated = true;
      hooks.end.run();
      run.memory.use(thread, termination, Mode.RELEASE);
    }
  }

  private void wakeOne() {
    if (!idle.isEmpty()) {
      wake(idle.getFirst());
    }
  }

  private void wakeAll() {
    while (!idle.isEmpty()) {
      wakeOne();
    }
  }

  private void wake(Worker worker) {
    if (idle.remove(worker)) {
      run.listener.enabled(Objects.requireNonNull(worker.thread));
    }
  }
}
