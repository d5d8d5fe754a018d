package dev.rubato.ractor;

import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Completes a future without running its dependent stages, which a later completion still does. */
final class SilentCompletion<R extends @Nullable Object> extends CompletableFuture<R> {
  /*
   * The JDK has no method for that. But it takes what newIncompleteFuture returns for new, and so
   * for free of stages, and stores a known result in it and nothing more.
   */

  /** No specification says so, and a JDK that did otherwise must not break isolation. */
  private static final boolean WORKS = works();

  private final CompletableFuture<R> target;

  private SilentCompletion(CompletableFuture<R> target) {
    this.target = target;
  }

  /** Has no effect on a future that is done. Returns false, having done nothing, if it cannot. */
  static <R extends @Nullable Object> boolean complete(CompletableFuture<R> future, R result) {
    if (WORKS) {
      store(future, result);
    }
    return WORKS;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // It is the target.
  private static <R extends @Nullable Object> void store(CompletableFuture<R> future, R result) {
    SilentCompletion<R> source = new SilentCompletion<>(future);
    source.complete(result);
    source.exceptionally(failure -> result);
  }

  private static boolean works() {
    CompletableFuture<String> probe = new CompletableFuture<>();
    CompletableFuture<String> stage = probe.copy();
    store(probe, "first");
    store(probe, "second");
    return "first".equals(probe.getNow("none"))
        && !stage.isDone()
        && !probe.complete("third")
        && stage.isDone();
  }

  @Override
  @SuppressWarnings("unchecked") // Only exceptionally asks, for a future of the same type.
  public <U extends @Nullable Object> CompletableFuture<U> newIncompleteFuture() {
    return (CompletableFuture<U>) target;
  }
}
