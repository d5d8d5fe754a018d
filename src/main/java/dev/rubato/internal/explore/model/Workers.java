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
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Delayed;
import java.util.concurrent.ForkJoinTask;
import java.util.concurrent.Future;
import java.util.concurrent.RunnableScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The threads of one simulated pool. They follow the rules of {@link ThreadPoolExecutor} for when
 * to grow, queue and reject, and use its real queue, but each operation on the pool is a single
 * step.
 */
final class Workers implements DelayedTasks {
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

  /** The idle worker that waits for the first scheduled task. */
  private @Nullable Worker timekeeper;

  /** Where a task was last submitted, to stand for the pool's own steps in a trace. */
  private @Nullable Site site;

  private boolean isShutDown;
  private boolean isStopped;
  private boolean isTerminated;
  private long completed;
  private long tickets;
  private int largest;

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
      case "getLargestPoolSize" -> run.version() == 1 ? Probe.PROCEED : query(call, () -> largest);
      case "getTaskCount" ->
          run.version() == 1
              ? Probe.PROCEED
              : query(
                  call, () -> completed + busy() + call.thread.atomically(pool.getQueue()::size));
      case "getActiveCount" -> query(call, this::busy);
      case "getCompletedTaskCount" -> query(call, () -> completed);
      case "prestartCoreThread" -> prestart(call.thread, 1) > 0;
      case "prestartAllCoreThreads" -> prestart(call.thread, Integer.MAX_VALUE);
      case "remove", "purge", "setCorePoolSize", "setMaximumPoolSize" -> {
        call.stepAlone();
        yield run.version() == 1 ? Probe.PROCEED : reconfigure(call);
      }
      case "allowCoreThreadTimeOut",
          "setKeepAliveTime",
          "setContinueExistingPeriodicTasksAfterShutdownPolicy",
          "setExecuteExistingDelayedTasksAfterShutdownPolicy" -> {
        if (run.version() == 1) {
          yield Probe.PROCEED;
        }
        call.step(cell, Mode.UPDATE);
        yield reconfigure(call);
      }
      default -> Probe.PROCEED;
    };
  }

  /** Lets a setter run, and then has the workers act on the change. */
  private Object reconfigure(Call call) {
    int core = call.name().equals("setCorePoolSize") ? call.argument(0, Integer.class) : 0;
    boolean grows = core > pool.getCorePoolSize() && core <= pool.getMaximumPoolSize();
    // The real pool would start real threads for the tasks that it saw.
    List<Runnable> hidden = grows ? call.thread.atomically(this::drain) : List.of();
    return call.proceed(
        result -> {
          call.use(cell, Mode.UPDATE);
          call.thread.atomically(() -> grows && pool.getQueue().addAll(hidden));
          for (int i = 0; i < hidden.size() && workers.size() < core; i++) {
            addWorker(call.thread, null);
          }
          wakeAll();
          return result;
        });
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

  @Override
  public void schedule(ExploredThread thread, RunnableScheduledFuture<?> task, boolean isRepeat) {
    enter(thread);
    if (isShutDown && !isRepeat) {
      reject(task);
    } else if (isStopped || (isShutDown && !thread.atomically(() -> outlivesShutdown(task)))) {
      task.cancel(false);
    } else {
      if (task instanceof SimulatedScheduledPool.Task<?> plain) {
        plain.ticket = tickets++;
      }
      thread.atomically(() -> pool.getQueue().add(task));
      if (!isRepeat && workers.size() < Math.max(1, pool.getCorePoolSize())) {
        addWorker(thread, null);
      } else if (timekeeper != null) {
        wake(timekeeper);
      } else {
        wakeOne();
      }
    }
  }

  @Override
  public void cancelled(ExploredThread thread, RunnableScheduledFuture<?> task) {
    if (run.version() > 1 && ((ScheduledThreadPoolExecutor) pool).getRemoveOnCancelPolicy()) {
      enter(thread);
      thread.atomically(() -> pool.getQueue().remove(task));
      if (isShutDown) {
        wakeAll();
      }
    }
  }

  private boolean outlivesShutdown(RunnableScheduledFuture<?> task) {
    if (run.version() == 1) {
      return !task.isPeriodic();
    }
    ScheduledThreadPoolExecutor policies = (ScheduledThreadPoolExecutor) pool;
    boolean isKept =
        task.isPeriodic()
            ? policies.getContinueExistingPeriodicTasksAfterShutdownPolicy()
            : policies.getExecuteExistingDelayedTasksAfterShutdownPolicy()
                || task.getDelay(TimeUnit.NANOSECONDS) <= 0;
    return isKept && !task.isCancelled();
  }

  private List<Runnable> drain() {
    List<Runnable> all = new ArrayList<>();
    pool.getQueue().drainTo(all);
    if (pool instanceof ScheduledThreadPoolExecutor) {
      all.addAll(pool.getQueue());
      pool.getQueue().clear();
    }
    return all;
  }

  /** Returns the tasks that will now never run. */
  private List<Runnable> shutDown(Call call, boolean now) {
    call.step(cell, Mode.UPDATE);
    isShutDown = true;
    isStopped |= now;
    List<Runnable> dropped = now ? drain() : new ArrayList<>();
    if (now) {
      for (Worker worker : workers) {
        if (worker.isBusy && worker.thread != null) {
          ThreadModel.interrupt(call.caller, worker.thread);
        }
      }
    }
    if (pool instanceof ScheduledThreadPoolExecutor) {
      call.thread.atomically(() -> pool.getQueue().removeIf(this::cancelAtShutdown));
    }
    wakeAll();
    terminateIfDone(call.thread);
    return dropped;
  }

  private boolean cancelAtShutdown(Runnable queued) {
    return queued instanceof RunnableScheduledFuture<?> task
        && !outlivesShutdown(task)
        && (task.cancel(false) || run.version() > 1);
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

  private int busy() {
    return (int) workers.stream().filter(worker -> worker.isBusy).count();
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
    largest = Math.max(largest, workers.size());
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
    Caller caller = Objects.requireNonNull(Caller.current());
    if (task instanceof ForkJoinTask<?> adapted
        && !(task instanceof CompletableFuture.AsynchronousCompletionTask)
        && caller.run().version() > 1) {
      ForkJoinTaskModel.run(caller, adapted);
      return;
    }
    task.run();
    if (!(task instanceof SimulatedFuture || WeavingLoader.defines(task.getClass()))) {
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
    long idleSince = run.clock.now();
    boolean hasWaited = false;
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
      long due = thread.atomically(this::nextDue);
      boolean hasDelayed =
          pool instanceof ScheduledThreadPoolExecutor && !pool.getQueue().isEmpty();
      long retirement =
          hasDelayed && workers.size() == 1 ? VirtualClock.NEVER : retirement(idleSince);
      if ((isShutDown && !hasDelayed)
          || pool.getCorePoolSize() == ONE_PER_TASK
          || (hasWaited && retirement <= run.clock.now())) {
        retire(worker, thread);
        if (hasDelayed && timekeeper == null) {
          wakeOne();
        }
        return null;
      }
      if (timekeeper == null && hasDelayed) {
        timekeeper = worker;
      }
      Wait wait = new Wait(Wait.IDLES, null, () -> !idle.contains(worker));
      wait.until(timekeeper == worker ? Math.min(due, retirement) : retirement);
      hasWaited = true;
      idle.add(worker);
      run.scheduler.await(thread, null, cell, wait);
      run.memory.use(thread, cell, Mode.UPDATE);
      idle.remove(worker);
      timekeeper = timekeeper == worker ? null : timekeeper;
    }
  }

  /** Returns when a worker that has had nothing to do since the given time may end. */
  private long retirement(long idleSince) {
    if (run.version() == 1
        || !(pool.allowsCoreThreadTimeOut() || workers.size() > pool.getCorePoolSize())) {
      return VirtualClock.NEVER;
    }
    long keepAlive =
        workers.size() > pool.getMaximumPoolSize()
            ? 0
            : pool.getKeepAliveTime(TimeUnit.NANOSECONDS);
    return run.clock.after(keepAlive - (run.clock.now() - idleSince));
  }

  private long nextDue() {
    return pool instanceof ScheduledThreadPoolExecutor
            && pool.getQueue().peek() instanceof Delayed first
        ? run.clock.after(first.getDelay(TimeUnit.NANOSECONDS))
        : VirtualClock.NEVER;
  }

  private @Nullable Runnable poll() {
    if (!(pool instanceof ScheduledThreadPoolExecutor)) {
      return pool.getQueue().poll();
    }
    if (run.version() == 1) {
      pool.getQueue().removeIf(task -> ((Future<?>) task).isCancelled());
    }
    Runnable due = pool.getQueue().poll();
    if (due != null && !pool.getQueue().isEmpty()) {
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
