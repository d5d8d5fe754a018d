package dev.rubato.internal.explore.model;

import static dev.rubato.internal.weave.Probe.PROCEED;

import dev.rubato.internal.explore.run.Caller;
import dev.rubato.internal.explore.run.Execution;
import dev.rubato.internal.explore.run.ExploredThread;
import dev.rubato.internal.explore.run.Mode;
import dev.rubato.internal.explore.run.VirtualClock;
import dev.rubato.internal.explore.run.Wait;
import dev.rubato.internal.weave.Site;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinTask;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The methods of {@link ForkJoinPool}, the common one or any other. */
@SuppressWarnings("FutureReturnValueIgnored") // The tasks are the program's to ask.
final class ForkJoinPoolModel {
  /** Stands in for a pool where the JDK's own code is given it. */
  record StandIn(ForkJoinPool pool) implements Executor {
    @Override
    public void execute(Runnable task) {
      Caller caller = Caller.current();
      if (caller != null && caller.run().version() > 1) {
        new ForkJoinPoolModel(caller, pool).execute(task);
      } else {
        pool.execute(task);
      }
    }
  }

  private final Caller caller;
  private final Execution run;
  private final ExploredThread thread;
  private final ForkJoinWorkers workers;

  private ForkJoinPoolModel(Caller caller, ForkJoinPool pool) {
    this.caller = caller;
    this.run = caller.run();
    this.thread = caller.thread();
    this.workers = ForkJoinWorkers.of(run, pool);
  }

  /** Returns the executor to give to the JDK's own code in place of this one. */
  static Executor controlled(Executor executor) {
    return executor instanceof ForkJoinPool pool ? new StandIn(pool) : executor;
  }

  static @Nullable Object onStatic(Call call) {
    if (!call.name().equals("managedBlock")) {
      return call.name().equals("commonPool") ? PROCEED : ForkJoinWorkers.PROCESSORS;
    }
    ForkJoinPool.ManagedBlocker blocker = call.argument(0, ForkJoinPool.ManagedBlocker.class);
    boolean isOver = false;
    while (!isOver && !blocker.isReleasable()) {
      isOver = ForkJoinWorkers.blocking(call.caller, blocker::block);
    }
    return null;
  }

  static @Nullable Object onPool(Call call) throws Exception {
    return new ForkJoinPoolModel(call.caller, (ForkJoinPool) call.receiver()).apply(call);
  }

  private @Nullable Object apply(Call call) throws Exception {
    return switch (call.name()) {
      case "execute" -> {
        if (call.site.member.descriptor().contains("Runnable")) {
          execute(call.argument(0, Runnable.class));
        } else {
          submit(call.argument(0, ForkJoinTask.class), true);
        }
        yield null;
      }
      case "submit", "externalSubmit", "lazySubmit" -> submit(call);
      case "submitWithTimeout" -> submitWithTimeout(call);
      case "invoke" -> ForkJoinTaskModel.join(caller, submit(call));
      case "invokeAll", "invokeAllUninterruptibly" -> invokeAll(call);
      case "invokeAny" -> invokeAny(call);
      case "schedule", "scheduleAtFixedRate", "scheduleWithFixedDelay" -> schedule(call);
      case "shutdown", "shutdownNow" -> {
        if (!workers.isCommon) {
          workers.shutDown(caller, call.name().endsWith("Now"));
        }
        yield List.of();
      }
      case "close" -> close(call);
      case "awaitTermination" ->
          workers.isCommon
              ? Call.wasMet(workers.awaitQuiescence(call, call.deadline(), true))
                  && workers.isTerminated
              : Call.wasMet(awaitTermination(call, call.deadline(), true));
      case "awaitQuiescence" ->
          workers.awaitQuiescence(call, call.deadline(), false) == Wait.End.MET;
      case "getParallelism" -> workers.parallelism();
      case "getFactory", "getUncaughtExceptionHandler", "getAsyncMode", "newTaskFor" -> PROCEED;
      case "equals", "hashCode", "toString" -> PROCEED;
      case "isShutdown" -> {
        call.step(workers.cell, Mode.ACQUIRE);
        yield workers.isShutDown;
      }
      default -> survey(call);
    };
  }

  @SuppressWarnings("unchecked") // The program's compiler has checked the collection's type.
  private @Nullable Object survey(Call call) {
    workers.survey(call);
    Predicate<ExploredThread> isOutside = owner -> ForkJoinWorkers.hosting(run, owner) != workers;
    return switch (call.name()) {
      case "isTerminated" -> workers.isTerminated;
      case "isTerminating" -> workers.isShutDown && !workers.isTerminated;
      case "isQuiescent" -> workers.isQuiescent();
      case "getPoolSize" -> workers.size();
      case "getActiveThreadCount", "getRunningThreadCount" -> workers.active;
      case "getQueuedTaskCount" -> (long) workers.queuedBy(isOutside.negate()).size();
      case "getQueuedSubmissionCount" -> workers.queuedBy(isOutside).size();
      case "hasQueuedSubmissions" -> !workers.queuedBy(isOutside).isEmpty();
      case "getDelayedTaskCount" -> (long) workers.delayed.size();
      case "pollSubmission" -> workers.poll(thread, isOutside);
      case "drainTasksTo" -> {
        List<ForkJoinTask<?>> all = workers.queuedBy(_ -> true);
        all.forEach(_ -> workers.poll(thread, _ -> true));
        call.argument(0, Collection.class).addAll(all);
        yield all.size();
      }
      case "cancelDelayedTasksOnShutdown" -> {
        workers.dropsDelayed = true;
        if (workers.isShutDown) {
          workers.shutDown(caller, false);
        }
        yield null;
      }
      default -> PROCEED;
    };
  }

  /** Nobody can join the task, so what it throws is uncaught. */
  private void execute(Runnable task) {
    if (task instanceof ForkJoinTask<?> own
        && !(task instanceof CompletableFuture.AsynchronousCompletionTask)) {
      submit(own, true);
      return;
    }
    Site site = thread.callSite();
    Runnable body =
        () -> {
          try {
            Workers.runTask(site, task);
          } catch (RuntimeException uncaught) {
            Thread face = run.self().face;
            Thread.UncaughtExceptionHandler handler = workers.pool.getUncaughtExceptionHandler();
            handler = handler == null ? face.getUncaughtExceptionHandler() : handler;
            if (handler == face.getThreadGroup()) {
              run.fail(run.self(), uncaught);
            } else {
              handler.uncaughtException(face, uncaught);
            }
          } catch (Error failure) {
            run.fail(run.self(), failure);
          }
        };
    if (workers.isCommon) {
      thread.showCall();
      workers.startAlone(thread, body);
    } else {
      submit(ForkJoinTask.adapt(body), false);
    }
  }

  private ForkJoinTask<?> submit(Call call) {
    Object task = call.argument(0, Object.class);
    if (task instanceof ForkJoinTask<?> own) {
      return submit(own, true);
    }
    return call.site.member.descriptor().contains("Callable")
        ? submit((Callable<?>) task)
        : submit(
            Executors.callable(
                (Runnable) task, call.arguments.length > 1 ? call.arguments[1] : null));
  }

  /** As in the JDK, only a task from outside the pool can be interrupted. */
  private ForkJoinTask<?> submit(Callable<?> body) {
    Callable<?> stepping = ForkJoinTaskModel.endingInStep(Objects.requireNonNull(body));
    return ForkJoinWorkers.hosting(run, thread) == null
        ? submit(ForkJoinTask.adaptInterruptible(stepping), !workers.isCommon)
        : submit(ForkJoinTask.adapt(stepping), true);
  }

  private ForkJoinTask<?> submit(ForkJoinTask<?> task, boolean acceptsHelp) {
    workers.submit(thread, task, false, acceptsHelp);
    return task;
  }

  @SuppressWarnings("unchecked") // The action takes the task that it was written for.
  private ForkJoinTask<?> submitWithTimeout(Call call) {
    ForkJoinTask<?> task = submit(call.argument(0, Callable.class));
    Runnable expire =
        () -> {
          Caller timer = Caller.of(run.self().strand);
          run.memory.step(timer.thread(), call.site, run.heap.cellFor(task), Mode.ACQUIRE);
          if (call.arguments[3] == null) {
            ForkJoinTaskModel.cancel(timer, task, true);
          } else if (!task.isDone()) {
            call.argument(3, Consumer.class).accept(task);
          }
        };
    long nanos = call.argument(2, TimeUnit.class).toNanos(call.argument(1, Long.class));
    ExecutorModel.later(run, nanos, expire);
    return task;
  }

  private List<ForkJoinTask<?>> invokeAll(Call call) throws InterruptedException {
    long deadline = deadlineOf(call);
    List<ForkJoinTask<?>> tasks = new ArrayList<>();
    for (Object body : call.argument(0, Collection.class)) {
      tasks.add(submit((Callable<?>) body));
    }
    boolean interruptible = call.name().equals("invokeAll");
    for (ForkJoinTask<?> task : tasks) {
      Wait.End end = ForkJoinTaskModel.await(caller, task, deadline, interruptible);
      if (end != Wait.End.MET) {
        tasks.forEach(each -> ForkJoinTaskModel.cancel(caller, each, true));
        Call.wasMet(end);
      }
    }
    return tasks;
  }

  private @Nullable Object invokeAny(Call call) throws Exception {
    long deadline = deadlineOf(call);
    Collection<?> bodies = call.argument(0, Collection.class);
    if (bodies.isEmpty()) {
      throw new IllegalArgumentException("there are no tasks");
    }
    ForkJoinTask<@Nullable Object> first = ForkJoinTask.adapt(() -> {}, null);
    List<@Nullable Object> results = new ArrayList<>();
    List<Exception> failures = new ArrayList<>();
    List<ForkJoinTask<?>> tasks = new ArrayList<>();
    int count = bodies.size();
    for (Object body : bodies) {
      Runnable attempt =
          () -> {
            Runnable outcome;
            try {
              Object result = ((Callable<?>) body).call();
              outcome = () -> results.add(result);
            } catch (Exception failure) {
              outcome = () -> failures.add(failure);
            }
            run.memory.step(run.self(), call.site, run.heap.cellFor(first), Mode.UPDATE);
            outcome.run();
            if (!results.isEmpty() || failures.size() == count) {
              first.quietlyComplete();
            }
          };
      tasks.add(submit(Executors.callable(attempt)));
    }
    Wait.End end = ForkJoinTaskModel.await(caller, first, deadline, true);
    tasks.forEach(task -> ForkJoinTaskModel.cancel(caller, task, true));
    if (!Call.wasMet(end)) {
      throw new TimeoutException();
    }
    if (results.isEmpty()) {
      throw new ExecutionException(failures.getLast());
    }
    return results.getFirst();
  }

  private Future<?> schedule(Call call) {
    TimeUnit unit = call.argument(call.arguments.length - 1, TimeUnit.class);
    Callable<?> body =
        call.site.member.descriptor().contains("Callable")
            ? call.argument(0, Callable.class)
            : Executors.callable(call.argument(0, Runnable.class));
    long period = call.arguments.length == 3 ? 0 : SimulatedScheduledPool.positive(call.nanos());
    long delay = unit.toNanos(call.argument(1, Long.class));
    var task =
        new SimulatedScheduledPool.Task<>(
            body, workers, run.clock, delay, period, call.name().endsWith("Rate"));
    workers.schedule(thread, task, false);
    return task;
  }

  private @Nullable Void close(Call call) {
    if (!workers.isCommon) {
      workers.shutDown(caller, false);
      if (awaitTermination(call, VirtualClock.NEVER, true) == Wait.End.INTERRUPTED) {
        workers.shutDown(caller, true);
        awaitTermination(call, VirtualClock.NEVER, false);
      }
    }
    return null;
  }

  private Wait.End awaitTermination(Call call, long deadline, boolean interruptible) {
    Wait wait = new Wait("waits for the termination of", workers.pool, () -> workers.isTerminated);
    return call.awaitEvent(workers.termination, wait.until(deadline).interruptible(interruptible));
  }

  private long deadlineOf(Call call) {
    return call.arguments.length == 1 ? VirtualClock.NEVER : call.deadline();
  }
}
