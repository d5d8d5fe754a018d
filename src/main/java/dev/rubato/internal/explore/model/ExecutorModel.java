package dev.rubato.internal.explore.model;

import static dev.rubato.internal.weave.Probe.PROCEED;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.rubato.internal.explore.run.Caller;
import dev.rubato.internal.explore.run.Execution;
import dev.rubato.internal.explore.run.ExploredThread;
import dev.rubato.internal.explore.run.Wait;
import dev.rubato.internal.weave.Site;
import dev.rubato.internal.weave.WeavingLoader;
import java.util.Collection;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** {@link Executors}, and what would run on the JDK's own threads. */
final class ExecutorModel {

  private ExecutorModel() {}

  static @Nullable Object onExecutors(Call call) {
    Object last = call.arguments.length == 0 ? null : call.arguments[call.arguments.length - 1];
    ThreadFactory factory =
        last instanceof ThreadFactory given ? given : Executors.defaultThreadFactory();
    return switch (call.name()) {
      case "newFixedThreadPool" -> fixed(call.argument(0, Integer.class), factory);
      case "newSingleThreadExecutor" -> fixed(1, factory);
      case "newWorkStealingPool" -> {
        int size = last instanceof Integer given ? given : ForkJoinWorkers.PROCESSORS;
        yield call.run.version() == 1
            ? fixed(size, factory)
            : new ForkJoinPool(size, ForkJoinPool.defaultForkJoinWorkerThreadFactory, null, true);
      }
      case "newCachedThreadPool" ->
          new SimulatedPool(
              0, Integer.MAX_VALUE, 1, TimeUnit.MINUTES, new SynchronousQueue<>(), factory);
      case "newThreadPerTaskExecutor", "newVirtualThreadPerTaskExecutor" ->
          fixed(Workers.ONE_PER_TASK, factory);
      case "newScheduledThreadPool" ->
          new SimulatedScheduledPool(call.argument(0, Integer.class), factory);
      case "newSingleThreadScheduledExecutor" -> new SimulatedScheduledPool(1, factory);
      case "unconfigurableExecutorService", "unconfigurableScheduledExecutorService" -> last;
      default -> PROCEED;
    };
  }

  /** Stands in for the common pool, with a new thread for each task. */
  record CommonPool(Site site) implements Executor, Call.Supplied {
    @Override
    public void execute(Runnable task) {
      if (!(Caller.current() instanceof Caller(Execution run, ExploredThread thread))) {
        ForkJoinPool.commonPool().execute(task);
      } else if (run.version() == 1) {
        thread.spin.hadEffect();
        Thread face = Thread.ofPlatform().name("pool-0-thread-0").daemon().unstarted(task);
        run.spawn(face, true, () -> Workers.runTask(site, task));
      } else {
        ForkJoinWorkers.of(run, ForkJoinPool.commonPool())
            .startAlone(thread, () -> Workers.runTask(site, task));
      }
    }
  }

  /** Runs an action after a delay, on a thread of its own. */
  static void later(Execution run, long nanos, Runnable action) {
    Wait wait = new Wait(Wait.IDLES, null, () -> false).until(run.clock.after(nanos));
    run.spawn(
        Thread.ofPlatform().name("timer").daemon().unstarted(action),
        true,
        () -> {
          run.scheduler.await(run.self(), null, null, wait);
          action.run();
        });
  }

  static Object onOutsideThreads(Call call) {
    call.escape("threads that the JDK starts", true);
    return PROCEED;
  }

  static Object onOutsideExecutor(Call call) {
    if (!call.name().startsWith("get") && !call.name().startsWith("is")) {
      checkControlled(call, (Executor) call.receiver());
    }
    return PROCEED;
  }

  /** Reports an executor that has threads of its own, as far as its class can tell. */
  static void checkControlled(Call call, Executor executor) {
    if (executor instanceof ExecutorService
        && !(executor instanceof Workers.Host)
        && !WeavingLoader.defines(executor.getClass())) {
      call.escape("an executor with threads of its own", true);
    }
  }

  /** Runs a parallel stream on its caller alone, and says so. */
  static @Nullable Object sequential(Call call, Model general) throws Throwable {
    int last = call.arguments.length - 1;
    if (!call.hasReceiver() && !Boolean.TRUE.equals(call.arguments[last])) {
      return general.apply(call);
    }
    call.escape("a parallel stream, which ran on one thread", false);
    if (!call.hasReceiver()) {
      call.arguments[last] = false;
      return general.apply(call);
    }
    if (call.receiver() instanceof Collection<?> collection) {
      general.apply(call);
      return collection.stream();
    }
    return call.receiver();
  }

  /** Does the same for a bulk operation of a concurrent map, which takes a threshold first. */
  static @Nullable Object sequentialBulk(Call call, Model general) throws Throwable {
    if (call.argument(0, Long.class) != Long.MAX_VALUE) {
      call.escape("a parallel bulk operation, which ran on one thread", false);
      call.arguments[0] = Long.MAX_VALUE;
    }
    return general.apply(call);
  }

  private static SimulatedPool fixed(int size, ThreadFactory factory) {
    return new SimulatedPool(size, size, 0, NANOSECONDS, new LinkedBlockingQueue<>(), factory);
  }
}
