package dev.rubato.internal.explore.model;

import static dev.rubato.internal.weave.Probe.PROCEED;

import dev.rubato.internal.explore.model.ExecutorModel.CommonPool;
import dev.rubato.internal.explore.run.Caller;
import dev.rubato.internal.explore.run.Cell;
import dev.rubato.internal.explore.run.Execution;
import dev.rubato.internal.explore.run.Mode;
import dev.rubato.internal.weave.Site;
import dev.rubato.internal.weave.Site.Member;
import java.lang.constant.ClassDesc;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * {@link CompletableFuture}. Completing one future completes others unseen, so all of them share
 * one cell. The functions given to them are wrapped, so that what those do is not charged to that
 * cell.
 */
final class StageModel implements Model {
  private final List<String> parameters;
  private final boolean isReader;

  StageModel(Member method) {
    parameters = method.methodType().parameterList().stream().map(ClassDesc::displayName).toList();
    String readers = "is.*|.*Now|state|toString|hashCode|equals|toCompletableFuture";
    isReader = method.name().matches(readers);
  }

  static Cell cell(Execution run) {
    return run.heap.cellFor(CompletableFuture.class);
  }

  /** Fills in the executor that the weaver adds to {@code thenRunAsync(action)} and its kin. */
  static void supplyExecutor(@Nullable Object[] arguments, Site site, Supplier<Executor> executor) {
    if (site.member.name().endsWith("Async")
        && arguments.length > site.member.methodType().parameterCount()) {
      arguments[arguments.length - 1] = executor.get();
    }
  }

  @Override
  public @Nullable Object apply(Call call) {
    switch (call.name()) {
      case "defaultExecutor" -> {
        return new CommonPool(call.site);
      }
      case "delayedExecutor" -> {
        long nanos = call.argument(1, TimeUnit.class).toNanos(call.argument(0, Long.class));
        Executor base =
            call.arguments.length > 2
                ? controlled(call, call.argument(2, Executor.class))
                : new CommonPool(call.site);
        return (Executor) task -> ExecutorModel.later(call.run, nanos, () -> base.execute(task));
      }
      case "orTimeout", "completeOnTimeout" -> {
        limit(call);
        return call.receiver();
      }
      default -> {}
    }
    Cell cell = cell(call.run);
    call.step(cell);
    call.worksOn(cell, isReader ? Mode.ACQUIRE : Mode.UPDATE);
    if (call.hasReceiver()) {
      call.run.code.noteWrite(call.receiver());
    }
    supplyExecutor(call.arguments, call.site, () -> new CommonPool(call.site));
    for (int i = 0; i < parameters.size(); i++) {
      Object argument = call.arguments[i];
      call.arguments[i] = argument == null ? null : wrap(call, parameters.get(i), argument);
    }
    boolean isTimed = !parameters.isEmpty() && parameters.getLast().equals("TimeUnit");
    return isTimed ? ObjectModel.proceedInVirtualTime(call) : PROCEED;
  }

  @SuppressWarnings("unchecked") // The program's compiler has checked the value's type.
  private static void limit(Call call) {
    var future = (CompletableFuture<@Nullable Object>) call.receiver();
    Runnable expire =
        call.name().equals("orTimeout")
            ? () -> future.completeExceptionally(new TimeoutException())
            : () -> future.complete(call.arguments[0]);
    ExecutorModel.later(call.run, call.nanos(), () -> onFutures(call.site, expire));
  }

  /** Runs code of the JDK's that completes futures. */
  static void onFutures(Site site, Runnable completion) {
    Caller caller = Caller.current();
    if (caller == null) {
      completion.run();
      return;
    }
    Call call = new Call(caller, null, new Object[0], site);
    call.isHidden = true;
    try {
      call.step(cell(call.run));
      call.worksOn(cell(call.run), Mode.UPDATE);
      completion.run();
    } finally {
      call.close();
    }
  }

  private static Executor controlled(Call call, Executor executor) {
    if (executor == ForkJoinPool.commonPool()) {
      return new CommonPool(call.site);
    }
    Executor standIn = call.run.version() == 1 ? executor : ForkJoinPoolModel.controlled(executor);
    ExecutorModel.checkControlled(call, standIn);
    return standIn;
  }

  @SuppressWarnings("unchecked") // Each wrapper passes on exactly what it is given.
  private static Object wrap(Call call, String type, Object argument) {
    Site site = call.site;
    return switch (type) {
      case "Executor" -> controlled(call, (Executor) argument);
      case "Runnable" -> (Runnable) () -> runBack(site, (Runnable) argument);
      case "Supplier" ->
          (Supplier<@Nullable Object>) () -> callBack(site, (Supplier<@Nullable Object>) argument);
      case "Consumer" ->
          (Consumer<Object>) a -> runBack(site, () -> ((Consumer<Object>) argument).accept(a));
      case "Function" ->
          (Function<Object, @Nullable Object>)
              a -> callBack(site, () -> ((Function<Object, ?>) argument).apply(a));
      case "BiConsumer" ->
          (BiConsumer<Object, Object>)
              (a, b) -> runBack(site, () -> ((BiConsumer<Object, Object>) argument).accept(a, b));
      case "BiFunction" ->
          (BiFunction<Object, Object, @Nullable Object>)
              (a, b) ->
                  callBack(site, () -> ((BiFunction<Object, Object, ?>) argument).apply(a, b));
      default -> argument;
    };
  }

  static void runBack(Site site, Runnable action) {
    callBack(
        site,
        () -> {
          action.run();
          return null;
        });
  }

  private static @Nullable Object callBack(Site site, Supplier<@Nullable Object> function) {
    Caller caller = Caller.current();
    if (caller == null) {
      return function.get();
    }
    Execution run = caller.run();
    caller.use(cell(run), Mode.UPDATE);
    Call callback = new Call(caller, null, new Object[0], site);
    callback.isCallback = true;
    try {
      return function.get();
    } catch (AssertionError failed) {
      run.fail(caller.thread(), failed); // The future would keep it, and perhaps never be asked.
      throw failed;
    } finally {
      run.scheduler.stepWithoutAbort(caller.thread(), site, cell(run));
      callback.close();
      caller.use(cell(run), Mode.UPDATE);
    }
  }
}
