package dev.rubato.internal.explore.model;

import static dev.rubato.internal.weave.Probe.PROCEED;

import dev.rubato.internal.explore.run.Heap;
import dev.rubato.internal.weave.Site;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.Flow;
import java.util.concurrent.Flow.Subscriber;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.SubmissionPublisher;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/**
 * What woven code gets for a {@link SubmissionPublisher}: the real one, on an explored executor. It
 * and its subscriptions work on the cell of the futures, since {@code consume} completes one.
 */
public class SimulatedPublisher<T> extends SubmissionPublisher<T> {
  /** Keeps what a subscriber does from being charged to that cell. */
  private record Watched<T>(Subscriber<T> subscriber, Site site) implements Subscriber<T> {
    @Override
    public void onSubscribe(Flow.Subscription subscription) {
      StageModel.runBack(site, () -> subscriber.onSubscribe(subscription));
    }

    @Override
    public void onNext(T item) {
      StageModel.runBack(site, () -> subscriber.onNext(item));
    }

    @Override
    public void onError(Throwable failure) {
      StageModel.runBack(site, () -> subscriber.onError(failure));
    }

    @Override
    public void onComplete() {
      StageModel.runBack(site, subscriber::onComplete);
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Watched<?> watched && subscriber.equals(watched.subscriber);
    }

    @Override
    public int hashCode() {
      return subscriber.hashCode();
    }
  }

  public SimulatedPublisher() {
    this(ForkJoinPool.commonPool(), Flow.defaultBufferSize());
  }

  public SimulatedPublisher(Executor executor, int capacity) {
    this(executor, capacity, null);
  }

  public SimulatedPublisher(
      Executor executor,
      int capacity,
      @Nullable BiConsumer<? super Subscriber<? super T>, ? super Throwable> handler) {
    super(
        ForkJoinPoolModel.controlled(executor),
        capacity,
        handler == null ? null : (watched, failure) -> handler.accept(own(watched), failure));
  }

  @SuppressWarnings("unchecked") // Each wrapper passes on exactly what it is given.
  static @Nullable Object onPublisher(Call call, StageModel stages) {
    SubmissionPublisher<?> publisher = (SubmissionPublisher<?>) call.receiver();
    if (publisher.getExecutor() instanceof ForkJoinPoolModel.StandIn(ForkJoinPool pool)
        && call.name().equals("getExecutor")) {
      return pool;
    }
    ExecutorModel.checkControlled(call, publisher.getExecutor());
    if (!call.name().matches("isClosed|get(ClosedException|MaxBufferCapacity|Executor)")) {
      // The real lock is held across switch points, so nobody may come to wait for it.
      Heap.Shadow shadow = call.run.heap.of(publisher);
      call.synchronizeOn(
          shadow.state(ModelledLock.class, () -> new ModelledLock(call.run, publisher)));
    }
    stages.apply(call);
    int last = call.arguments.length - 1;
    if (call.name().equals("subscribe") || call.name().equals("isSubscribed")) {
      call.arguments[0] = new Watched<Object>(call.argument(0, Subscriber.class), call.site);
    } else if (call.name().equals("getSubscribers")) {
      return call.observe(all -> ((List<Subscriber<?>>) all).replaceAll(SimulatedPublisher::own));
    } else if (call.name().equals("offer") && call.arguments[last] != null) {
      BiPredicate<Object, Object> onDrop = call.argument(last, BiPredicate.class);
      call.arguments[last] =
          (BiPredicate<Subscriber<?>, Object>) (watched, item) -> onDrop.test(own(watched), item);
    }
    if (call.name().equals("offer") && last > 1 && call.argument(1, Long.class) > 0) {
      call.limitTo(call.argument(2, TimeUnit.class).toNanos(call.argument(1, Long.class)));
      call.arguments[1] = Long.MAX_VALUE;
    }
    return PROCEED;
  }

  private static <T> Subscriber<T> own(Subscriber<T> given) {
    return given instanceof Watched<T> watched ? watched.subscriber : given;
  }
}
