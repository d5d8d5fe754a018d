package dev.rubato.internal.explore.model;

import dev.rubato.internal.engine.support.Failures;
import dev.rubato.internal.explore.run.Caller;
import dev.rubato.internal.explore.run.Cell;
import dev.rubato.internal.explore.run.Execution;
import dev.rubato.internal.explore.run.ExploredThread;
import dev.rubato.internal.explore.run.Mode;
import dev.rubato.internal.explore.run.Wait;
import dev.rubato.internal.weave.WeavingLoader;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinTask;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.Phaser;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.RunnableScheduledFuture;
import java.util.concurrent.SubmissionPublisher;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The threads and queues of one {@link ForkJoinPool} in one execution. The real pool keeps only its
 * settings, and never gets a task.
 *
 * <p>A worker takes the tasks that it has forked itself, or else steals the oldest of any other
 * thread's. One that waits in a way that the real pool would notice makes room for a spare.
 *
 * <p>The common pool is as large as the machine, so there each task gets a thread of its own. Such
 * tasks share no cell, which also keeps the number of schedules down.
 */
final class ForkJoinWorkers implements DelayedTasks {
  /** The size of a pool that the JDK would fit to the machine, so that tokens work on any. */
  static final int PROCESSORS = 4;

  /** Beyond this many threads no search is systematic, and the common pool queues its forks. */
  private static final int CROWD = 64;

  /** A task from its submission on. Whoever takes it first runs it. */
  private final class Fork {
    final ForkJoinTask<?> task;
    final ExploredThread owner;
    final boolean acceptsHelp;
    Cell claim = cell;
    boolean isTaken;

    Fork(ForkJoinTask<?> task, ExploredThread owner, boolean acceptsHelp) {
      this.task = task;
      this.owner = owner;
      this.acceptsHelp = acceptsHelp;
    }

    boolean take(ExploredThread thread) {
      run.memory.step(thread, thread.callSite(), claim, Mode.UPDATE);
      boolean wasFree = !isTaken;
      isTaken = true;
      queued.remove(this);
      return wasFree;
    }

    ForkJoinTask<?> remove() {
      isTaken = true;
      queued.remove(this);
      return task;
    }

    boolean takesHelpFrom(ExploredThread thread) {
      return acceptsHelp && (isCommon || hosting(run, thread) == ForkJoinWorkers.this);
    }
  }

  private final class Worker {
    final ForkJoinWorkers home = ForkJoinWorkers.this;
    final int index = started++;
    final ExploredThread thread;
    boolean hasWorked;
    boolean isBusy;
    boolean isDismissed;

    /** How many joins and managed blocks it is in. */
    int blocks;

    Worker(Consumer<Worker> body) {
      Thread face = new ForkJoinWorkerThread(pool) {};
      thread = run.spawn(face, true, () -> body.accept(this));
      wear(face);
    }

    void wear(Thread face) {
      face.setName(
          face.getName()
              .replaceFirst("^ForkJoinPool-\\d+-", "ForkJoinPool-1-")
              .replaceFirst("^(ForkJoinPool.*-worker-)\\d+$", "$1" + (index + 1)));
      face.setContextClassLoader(run.code.loader());
      run.heap.of(face).state = this;
      run.heap.of(face).thread = thread;
      thread.face = face;
    }

    /** The waits of these classes go through {@link ForkJoinPool#managedBlock}. */
    boolean makesRoom() {
      if (thread.waiting == null || idle.contains(this)) {
        return false;
      }
      boolean isManaged =
          switch (thread.call == null ? null : thread.call.receiver) {
            case CompletableFuture<?> _, Condition _, BlockingQueue<?> _, Phaser _ -> true;
            case CyclicBarrier _, SubmissionPublisher<?> _ -> true;
            case null, default -> blocks > 0;
          };
      return isManaged && !thread.waiting.isMet(thread);
    }
  }

  private final Execution run;
  final ForkJoinPool pool;
  final Cell cell;
  final boolean isCommon;
  final Cell termination = new Cell("termination", null);

  /** Orders the end of each task before a wait for all of them. No step conflicts on it. */
  private final Cell finished = new Cell("finished", null);

  private final List<Fork> queued = new ArrayList<>();
  private final List<Worker> workers = new ArrayList<>();
  private final List<Worker> idle = new ArrayList<>();
  final List<RunnableScheduledFuture<?>> delayed = new ArrayList<>();
  private int started;

  /** The threads that have a task. */
  int active;

  /** Those of them that wait for the rest to finish. */
  private int quiescing;

  boolean dropsDelayed;
  boolean isShutDown;
  private boolean isStopped;
  boolean isTerminated;

  private ForkJoinWorkers(Execution run, ForkJoinPool pool) {
    this.run = run;
    this.pool = pool;
    this.cell = run.heap.cellFor(pool);
    this.isCommon = pool == ForkJoinPool.commonPool();
    run.code.noteWrite(isCommon ? this : pool);
  }

  static ForkJoinWorkers of(Execution run, ForkJoinPool pool) {
    return run.heap.of(pool).state(ForkJoinWorkers.class, () -> new ForkJoinWorkers(run, pool));
  }

  /** Returns the pool of which the thread is a worker, if there is one. */
  static @Nullable ForkJoinWorkers hosting(Execution run, ExploredThread thread) {
    return run.heap.of(thread.face).state instanceof Worker worker ? worker.home : null;
  }

  /** Returns the pool that gets the caller's forks. */
  static ForkJoinWorkers around(Caller caller) {
    ForkJoinWorkers own = hosting(caller.run(), caller.thread());
    return own == null ? of(caller.run(), ForkJoinPool.commonPool()) : own;
  }

  /** Stands in for {@link ForkJoinWorkerThread#getPoolIndex}. */
  static int poolIndex(Call call) {
    return call.run.heap.of(call.receiver()).state instanceof Worker worker ? worker.index : 0;
  }

  /** Takes a task back for the caller to run, if it is still queued and within its reach. */
  static boolean unfork(Caller caller, ForkJoinTask<?> task) {
    return caller.run().heap.of(task).state instanceof Fork fork
        && fork.takesHelpFrom(caller.thread())
        && fork.take(caller.thread());
  }

  /** Runs code in whose waits the caller, if it is a worker, makes room for another. */
  static <T> T blocking(Caller caller, Callable<T> code) {
    Worker worker =
        caller.run().heap.of(caller.thread().face).state instanceof Worker own ? own : null;
    try {
      if (worker != null) {
        worker.blocks++;
      }
      return code.call();
    } catch (Exception failure) {
      throw Failures.sneak(failure);
    } finally {
      if (worker != null) {
        worker.blocks--;
      }
    }
  }

  int parallelism() {
    return isCommon ? PROCESSORS : pool.getParallelism();
  }

  int size() {
    return isCommon ? started : (int) workers.stream().filter(worker -> worker.hasWorked).count();
  }

  /**
   * Hands a task to the pool.
   *
   * @param isFork whether a pool that is shut down still takes it
   * @param acceptsHelp whether a thread that joins it may run it
   */
  void submit(ExploredThread thread, ForkJoinTask<?> task, boolean isFork, boolean acceptsHelp) {
    Fork fork = new Fork(task, thread, acceptsHelp);
    if (isCommon && (!isFork || run.threads.size() < CROWD)) {
      fork.claim = new Cell("claim", null);
      run.heap.of(task).state = fork;
      startAlone(
          thread,
          () -> {
            if (!acceptsHelp || fork.take(run.self())) {
              ForkJoinTaskModel.run(Caller.of(run.self().strand), task);
            }
          });
      return;
    }
    enter(thread);
    if (!isFork && (isStopped || (isShutDown && hosting(run, thread) != this))) {
      throw new RejectedExecutionException();
    }
    run.heap.of(task).state = fork;
    queued.add(fork);
    settle(thread);
  }

  /** Starts a thread of the common pool for one task. */
  void startAlone(ExploredThread thread, Runnable task) {
    thread.spin.hadEffect();
    active++;
    new Worker(
        worker -> {
          task.run();
          finish(worker.thread);
        });
  }

  /** Lists the tasks that wait in the queues of the threads that pass a test, oldest first. */
  List<ForkJoinTask<?>> queuedBy(Predicate<ExploredThread> owners) {
    return queued.stream()
        .filter(fork -> owners.test(fork.owner))
        .<ForkJoinTask<?>>map(fork -> fork.task)
        .toList();
  }

  /** Takes the task that the thread would come to next, from a queue that passes a test. */
  @Nullable ForkJoinTask<?> poll(ExploredThread thread, Predicate<ExploredThread> owners) {
    List<ExploredThread> all =
        queued.stream().map(fork -> fork.owner).distinct().filter(owners).toList();
    if (all.isEmpty()) {
      return null;
    }
    ExploredThread owner = all.contains(thread) ? thread : run.scheduler.pick(all);
    List<Fork> order = owner == thread && !pool.getAsyncMode() ? queued.reversed() : queued;
    return order.stream().filter(fork -> fork.owner == owner).findFirst().orElseThrow().remove();
  }

  @Override
  public void schedule(ExploredThread thread, RunnableScheduledFuture<?> task, boolean isRepeat) {
    enter(thread);
    if (isShutDown && isRepeat) {
      task.cancel(false);
    } else if (isShutDown) {
      throw new RejectedExecutionException();
    } else {
      delayed.add(task);
      ExecutorModel.later(
          run,
          task.getDelay(TimeUnit.NANOSECONDS),
          () -> {
            enter(run.self());
            if (delayed.removeIf(each -> each == task)) {
              queued.add(new Fork(ForkJoinTask.adapt(task), run.self(), false));
              settle(run.self());
            }
          });
    }
  }

  @Override
  public void cancelled(ExploredThread thread, RunnableScheduledFuture<?> task) {
    enter(thread);
    delayed.removeIf(each -> each == task);
    settle(thread);
  }

  void shutDown(Caller caller, boolean now) {
    enter(caller.thread());
    isShutDown = true;
    isStopped |= now;
    for (RunnableScheduledFuture<?> task : List.copyOf(delayed)) {
      if (now || dropsDelayed || task.isPeriodic()) {
        caller.thread().atomically(() -> task.cancel(false));
      }
    }
    for (Worker worker : workers) {
      if (now && worker.isBusy) {
        ThreadModel.interrupt(caller, worker.thread);
      }
    }
    settle(caller.thread());
  }

  boolean isQuiescent() {
    return queued.isEmpty() && active == quiescing;
  }

  /** Takes a step that sees all that the pool's threads have done. */
  void survey(Call call) {
    call.stepAlone();
    run.memory.synchronize(call.thread, finished, Mode.ACQUIRE);
  }

  Wait.End awaitQuiescence(Call call, long deadline, boolean interruptible) {
    int self = hosting(run, call.thread) == this ? 1 : 0;
    survey(call);
    quiescing += self;
    Wait wait = new Wait("waits for the tasks of", pool, this::isQuiescent);
    Wait.End end =
        blocking(
            call.caller, () -> call.await(null, wait.until(deadline).interruptible(interruptible)));
    quiescing -= self;
    run.memory.useEverything(call.thread);
    run.memory.synchronize(call.thread, finished, Mode.ACQUIRE);
    return end;
  }

  void enter(ExploredThread thread) {
    run.memory.step(thread, thread.callSite(), cell, Mode.UPDATE);
    thread.showCall();
  }

  /** Follows each change: finds a worker for what is queued, or ends a pool that has run dry. */
  void settle(ExploredThread thread) {
    while (isStopped && !queued.isEmpty()) {
      ForkJoinTask<?> task = queued.getFirst().remove();
      thread.atomically(() -> task.cancel(false));
      run.memory.use(thread, run.heap.cellFor(task), Mode.UPDATE);
    }
    while (hasUnclaimed() && (idle.isEmpty() || running() < parallelism())) {
      if (idle.isEmpty()) {
        // If there is no room it stands by, as another may block where this class gets no word.
        workers.add(new Worker(this::work));
        idle.add(workers.getLast());
      } else {
        run.listener.enabled(idle.removeFirst().thread);
      }
    }
    if (isShutDown && !isTerminated && queued.isEmpty() && delayed.isEmpty() && active == 0) {
      for (Worker worker : idle) {
        worker.isDismissed = true;
        run.listener.enabled(worker.thread);
      }
      workers.removeIf(worker -> worker.isDismissed && !hasHooks(worker));
      idle.clear();
      if (workers.isEmpty()) {
        isTerminated = true;
        run.memory.use(thread, termination, Mode.RELEASE);
      }
    }
  }

  /** Tells whether more tasks are queued than workers are on their way to look for one. */
  private boolean hasUnclaimed() {
    return !queued.isEmpty()
        && queued.size() > workers.stream().filter(worker -> !worker.isBusy).count() - idle.size();
  }

  private int running() {
    return workers.size() - idle.size() - (int) workers.stream().filter(Worker::makesRoom).count();
  }

  /** Once wanted, a worker stays so until it has looked. */
  private boolean isWanted(Worker worker) {
    if (!idle.isEmpty()
        && idle.getFirst() == worker
        && hasUnclaimed()
        && running() < parallelism()) {
      idle.removeFirst();
    }
    return !idle.contains(worker);
  }

  private void work(Worker worker) {
    ExploredThread thread = worker.thread;
    while (true) {
      run.scheduler.await(thread, null, cell, new Wait(Wait.IDLES, null, () -> isWanted(worker)));
      if (worker.isDismissed) {
        break;
      }
      run.memory.use(thread, cell, Mode.UPDATE);
      boolean isSpare = worker.isBusy && running() > parallelism();
      if (worker.isBusy) {
        finish(thread);
      }
      ForkJoinTask<?> task = isSpare ? null : poll(thread, _ -> true);
      worker.isBusy = task != null;
      if (task == null) {
        idle.addFirst(worker);
        settle(thread);
      } else {
        active++;
        settle(thread);
        Thread.interrupted();
        begin(worker);
        ForkJoinTaskModel.run(Caller.of(thread.strand), task);
      }
    }
    if (hasHooks(worker)) {
      Overrides.call(thread.face, "onTermination", Throwable.class);
      enter(thread);
      workers.remove(worker);
      settle(thread);
    }
  }

  /** The program's factory is asked only for a worker that gets a task. */
  private void begin(Worker worker) {
    if (worker.hasWorked) {
      return;
    }
    worker.hasWorked = true;
    Thread face =
        WeavingLoader.defines(pool.getFactory().getClass())
            ? pool.getFactory().newThread(pool)
            : null;
    if (face != null) {
      worker.wear(face);
      Overrides.call(face, "onStart");
    }
  }

  private static boolean hasHooks(Worker worker) {
    return WeavingLoader.defines(worker.thread.face.getClass());
  }

  private void finish(ExploredThread thread) {
    active--;
    run.memory.synchronize(thread, finished, Mode.RELEASE);
  }
}
