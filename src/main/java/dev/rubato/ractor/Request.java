package dev.rubato.ractor;

import static java.util.Objects.requireNonNull;

import dev.rubato.error.PortClosedException;
import dev.rubato.error.TimeoutExpiredException;
import dev.rubato.internal.engine.life.RactorScope;
import dev.rubato.internal.engine.support.Times;
import dev.rubato.internal.engine.sync.Awaitable;
import dev.rubato.internal.engine.sync.Channel;
import dev.rubato.internal.engine.sync.InitialiserHold;
import dev.rubato.internal.engine.thread.Context;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The envelope of an {@link Ractor#ask}. It notes which life of the Ractor opened it, so that the
 * asker gives up when that life fails, but outwaits a restart that left the request in the inbox.
 */
final class Request {
  private @Nullable Object item;
  private volatile @Nullable Life reader;

  private Request() {}

  Request carrying(Object wrapped) {
    item = wrapped;
    return this;
  }

  Object openIn(Life life) {
    reader = life;
    return requireNonNull(item);
  }

  static <M extends @Nullable Object, A extends @Nullable Object> A ask(
      Ractor<M, ?> ractor, Function<? super Port<A>, ? extends M> compose, Duration timeout)
      throws InterruptedException {
    Context self = Context.self();
    InitialiserHold.refuseToAwait(self, ractor.end);
    TimeLimit limit = new TimeLimit(self, Times.nanos(timeout));
    Port<A> replies = new Port<>(Channel.UNBOUNDED, RactorScope.of(self.home()), false);
    Request request = new Request();
    Life life = ractor.life;
    boolean inTime = request.sendTo(ractor, compose.apply(replies), limit.left());
    while (inTime) {
      // The end first: a reply that was sent before it is then sure to be found.
      boolean over = life.end.isDone();
      boolean finished = replies.isClosed();
      Object reply = replies.take(0);
      if (reply != null) {
        return replies.unwrap(reply);
      }
      if (finished) {
        throw new PortClosedException(ractor + " finished the reply port without replying");
      }
      if (!over) {
        inTime = limit.awaitAny(List.<Awaitable>of(replies.channel, life.end));
      } else {
        life = request.nextToAnswer(ractor, life);
      }
    }
    throw new TimeoutExpiredException(
        ractor + " did not reply within " + timeout + ". It may still act on the request.");
  }

  /** Returns the life that may still answer now that one has ended, or throws if there is none. */
  private Life nextToAnswer(Ractor<?, ?> ractor, Life ended) {
    // In this order: if no life had read the request, then none before the latest ever will.
    Life latest = ractor.life;
    Life opener = reader;
    Life next = opener != null ? opener : latest;
    if (next == ended) {
      throw unanswered(ractor, ended);
    }
    return next;
  }

  private <M extends @Nullable Object> boolean sendTo(Ractor<M, ?> ractor, M message, long nanos)
      throws InterruptedException {
    try {
      return ractor.inbox.send(message, nanos, this);
    } catch (PortClosedException closed) {
      Life last = ractor.life;
      throw last.failure != null ? last.failedException() : closed;
    }
  }

  private static RuntimeException unanswered(Ractor<?, ?> ractor, Life life) {
    return life.failure != null
        ? life.failedException()
        : new PortClosedException(ractor + " ended without replying");
  }
}
