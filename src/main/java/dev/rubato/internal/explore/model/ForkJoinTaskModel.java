package dev.rubato.internal.explore.model;

import static dev.rubato.internal.weave.Probe.PROCEED;

import dev.rubato.internal.explore.run.Caller;
import dev.rubato.internal.explore.run.Cell;
import dev.rubato.internal.explore.run.Execution;
import dev.rubato.internal.explore.run.ExploredThread;
import dev.rubato.internal.explore.run.Mode;
import dev.rubato.internal.explore.run.VirtualClock;
import dev.rubato.internal.explore.run.Wait;
import dev.rubato.internal.weave.WeavingLoader;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CountedCompleter;
import java.util.concurrent.ForkJoinTask;
import java.util.concurrent.RecursiveAction;
import java.util.concurrent.RecursiveTask;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * {@link ForkJoinTask}. The real task keeps its status and result, under one cell. What would reach
 * a real pool goes to {@link ForkJoinWorkers}, and a real join runs only when the task is done.
 */
final class ForkJoinTaskModel {
  private ForkJoinTaskModel() {}

  static @Nullable Object onStatic(Call call) {
    ForkJoinWorkers workers = ForkJoinWorkers.around(call.caller);
    boolean isWorker = ForkJoinWorkers.hosting(call.run, call.thread) != null;
    switch (call.name()) {
      case "adapt", "adaptInterruptible" -> {
        call.arguments[0] =
            call.site.member.descriptor().startsWith("(Ljava/lang/Runnable;")
                ? endingInStep(call.argument(0, Runnable.class))
                : endingInStep((Callable<?>) call.argument(0, Callable.class));
        return PROCEED;
      }
      case "invokeAll" -> {
        return invokeAll(call);
      }
      case "getPool" -> {
        return isWorker ? workers.pool : null;
      }
      case "inForkJoinPool" -> {
        return isWorker;
      }
      case "helpQuiesce" -> {
        workers.awaitQuiescence(call, VirtualClock.NEVER, false);
        return null;
      }
      default -> workers.enter(call.thread);
    }
    List<ForkJoinTask<?>> own = workers.queuedBy(owner -> owner == call.thread);
    return switch (call.name()) {
      case "getQueuedTaskCount", "getSurplusQueuedTaskCount" -> own.size();
      case "peekNextLocalTask" ->
          own.isEmpty() ? null : workers.pool.getAsyncMode() ? own.getFirst() : own.getLast();
      case "pollNextLocalTask" -> workers.poll(call.thread, owner -> owner == call.thread);
      case "pollSubmission" ->
          workers.poll(call.thread, owner -> ForkJoinWorkers.hosting(call.run, owner) != workers);
      default -> workers.poll(call.thread, _ -> isWorker);
    };
  }

  @SuppressWarnings({"FutureReturnValueIgnored", "RefactorSwitch"}) // The program gets the task.
  static @Nullable Object onTask(Call call) throws InterruptedException, TimeoutException {
    ForkJoinTask<?> task = (ForkJoinTask<?>) call.receiver();
    Caller caller = call.caller;
    switch (call.name()) {
      case "fork" -> {
        ForkJoinWorkers.around(caller).submit(call.thread, task, true, true);
        return task;
      }
      case "tryUnfork" -> {
        return ForkJoinWorkers.unfork(caller, task);
      }
      case "invoke", "quietlyInvoke", "run" -> {
        run(caller, task);
        await(caller, task, VirtualClock.NEVER, false);
        return PROCEED;
      }
      case "join", "get", "quietlyJoin", "quietlyJoinUninterruptibly" -> {
        boolean isGet = call.name().equals("get");
        boolean interruptible =
            isGet || (call.name().equals("quietlyJoin") && call.arguments.length > 0);
        if (Call.wasMet(await(caller, task, call.deadline(), interruptible))) {
          return PROCEED;
        }
        if (isGet) {
          throw new TimeoutException();
        }
        return false;
      }
      case "tryComplete", "propagateCompletion" -> {
        countDown(caller, (CountedCompleter<?>) task, call.name().equals("tryComplete"));
        return null;
      }
      case "helpComplete" -> {
        return null;
      }
      case "getCompleter", "getRoot", "equals", "hashCode" -> {
        return PROCEED;
      }
      case String name when name.matches("(get|is).*|.*Now|state|toString") -> {
        call.step(call.run.heap.cellFor(task), Mode.ACQUIRE);
        return PROCEED;
      }
      default -> {
        step(caller, task);
        if (call.name().equals("cancel") && call.argument(0, Boolean.class)) {
          call.run.memory.useEverything(call.thread); // It may interrupt the task's thread.
        }
        boolean spreads = call.name().matches("complete.*|.*Root|nextComplete");
        return call.proceed(
            result -> {
              changed(caller, task, spreads);
              return result;
            });
      }
    }
  }

  /** Puts a switch point between the end of an adapted body and the completion of its task. */
  static <T> Callable<T> endingInStep(Callable<T> body) {
    return () -> {
      try {
        return body.call();
      } finally {
        pause();
      }
    };
  }

  static Runnable endingInStep(Runnable body) {
    return () -> {
      try {
        body.run();
      } finally {
        pause();
      }
    };
  }

  private static void pause() {
    if (Caller.current() instanceof Caller(Execution run, ExploredThread thread)) {
      run.scheduler.stepWithoutAbort(thread, thread.callSite(), null);
    }
  }

  /** Runs a task's body, unless the task is done already. */
  static void run(Caller caller, ForkJoinTask<?> task) {
    Execution run = caller.run();
    run.memory.step(caller.thread(), caller.thread().callSite(), run.heap.cellFor(task), Mode.PEEK);
    if (task.isDone()) {
      return;
    }
    Throwable failure = null;
    if (WeavingLoader.defines(task.getClass())) {
      try {
        compute(caller, task);
      } catch (Throwable thrown) {
        failure = thrown;
        step(caller, task);
        task.completeExceptionally(thrown);
        changed(caller, task, true);
      }
    } else {
      task.quietlyInvoke();
      failure = task.getException();
      changed(caller, task, false);
    }
    if (failure instanceof AssertionError) {
      run.fail(caller.thread(), failure); // Perhaps nobody will ever join the task.
    }
    run.scheduler.abortIfOver(caller.thread());
  }

  @SuppressWarnings("unchecked") // The result is the task's own.
  private static void compute(Caller caller, ForkJoinTask<?> task) {
    if (task instanceof CountedCompleter<?> completer) {
      completer.compute();
    } else if (task instanceof RecursiveTask<?> || task instanceof RecursiveAction) {
      Object result = Overrides.call(task, "compute");
      step(caller, task);
      ((ForkJoinTask<@Nullable Object>) task).complete(result);
    } else if (Boolean.TRUE.equals(Overrides.call(task, "exec"))) {
      step(caller, task);
      task.quietlyComplete();
    }
  }

  /** Runs the task if nobody else has taken it, and waits until it is done. */
  static Wait.End await(Caller caller, ForkJoinTask<?> task, long deadline, boolean interruptible) {
    Execution run = caller.run();
    ExploredThread thread = caller.thread();
    if (!(interruptible && thread.isInterrupted()) && ForkJoinWorkers.unfork(caller, task)) {
      run(caller, task);
    }
    Cell cell = run.heap.cellFor(task);
    Wait wait = new Wait("waits for", task, task::isDone);
    wait.until(deadline).interruptible(interruptible);
    Wait.End end =
        ForkJoinWorkers.blocking(
            caller, () -> run.scheduler.await(thread, thread.callSite(), cell, wait));
    thread.showCall();
    run.memory.awaited(thread, cell, wait);
    return end;
  }

  static <T> T join(Caller caller, ForkJoinTask<T> task) {
    await(caller, task, VirtualClock.NEVER, false);
    return task.join();
  }

  static void cancel(Caller caller, ForkJoinTask<?> task, boolean mayInterrupt) {
    step(caller, task);
    if (mayInterrupt && !task.isDone()) {
      caller.run().memory.useEverything(caller.thread());
    }
    task.cancel(mayInterrupt);
  }

  private static @Nullable Object invokeAll(Call call) {
    Object first = call.argument(0, Object.class);
    Object[] given =
        switch (first) {
          case Object[] array -> array;
          case Collection<?> collection -> collection.toArray();
          default -> call.arguments;
        };
    List<ForkJoinTask<?>> tasks = new ArrayList<>();
    for (Object task : given) {
      tasks.add((ForkJoinTask<?>) Objects.requireNonNull(task));
    }
    for (int i = tasks.size() - 1; i > 0; i--) {
      ForkJoinWorkers.around(call.caller).submit(call.thread, tasks.get(i), true, true);
    }
    try {
      if (!tasks.isEmpty()) {
        run(call.caller, tasks.getFirst());
      }
      tasks.forEach(task -> join(call.caller, task));
    } catch (RuntimeException failure) {
      tasks.forEach(task -> cancel(call.caller, task, false));
      throw failure;
    }
    return first;
  }

  /** Walks up the completers, with a step for each, as {@link CountedCompleter#tryComplete}. */
  private static void countDown(Caller caller, CountedCompleter<?> from, boolean announces) {
    CountedCompleter<?> last = from;
    for (CountedCompleter<?> task = from; task != null; task = task.getCompleter()) {
      step(caller, task);
      if (task.decrementPendingCountUnlessZero() != 0) {
        return;
      }
      if (announces) {
        task.onCompletion(last);
      }
      last = task;
    }
    step(caller, last);
    last.quietlyComplete();
  }

  /** Takes a step that may change the task. */
  private static void step(Caller caller, ForkJoinTask<?> task) {
    ExploredThread thread = caller.thread();
    Cell cell = caller.run().heap.cellFor(task);
    caller.run().scheduler.step(thread, thread.callSite(), cell);
    thread.showCall();
    changed(caller, task, false);
  }

  private static void changed(Caller caller, ForkJoinTask<?> task, boolean spreads) {
    caller.run().code.noteWrite(task);
    caller.use(caller.run().heap.cellFor(task), Mode.UPDATE);
    if (spreads && task instanceof CountedCompleter<?> part && part.getCompleter() != null) {
      changed(caller, part.getCompleter(), true);
    }
  }
}
