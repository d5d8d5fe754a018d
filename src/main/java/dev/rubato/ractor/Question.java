package dev.rubato.ractor;

import dev.rubato.error.PortClosedException;
import dev.rubato.error.TimeoutExpiredException;
import dev.rubato.internal.engine.life.RactorScope;
import dev.rubato.internal.engine.support.CarriedContext;
import dev.rubato.internal.engine.support.Times;
import dev.rubato.internal.engine.sync.Awaitable;
import dev.rubato.internal.engine.sync.Channel;
import dev.rubato.internal.engine.sync.InitialiserHold;
import dev.rubato.internal.engine.sync.Pending;
import dev.rubato.internal.engine.thread.Context;
import dev.rubato.internal.engine.thread.Guest;
import dev.rubato.internal.scan.Reception;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The asker's side of one {@link Sender#ask} or {@link Sender#askAsync}. */
final class Question<M extends @Nullable Object, A extends @Nullable Object> {
  final Port<A> replies;
  final TimeLimit limit;

  /** The life that was to read the port before the request was sent. */
  final Life addressee;

  final @Nullable CarriedContext context = CarriedContext.capture();

  private final Request request;
  private final Duration timeout;
  private final Route route;

  /** Null once it has been sent. */
  private @Nullable M message;

  /** Lets a plain thread keep off the reply port's lock, at which it would meet the reply. */
  private volatile boolean replied;

  /** Begins to count the time, and builds the message. */
  Question(Sender<M> target, Function<? super Port<A>, ? extends M> compose, Duration timeout) {
    Context self = Context.self();
    this.timeout = timeout;
    limit = new TimeLimit(self, Times.nanos(timeout));
    replies = new Port<>(Channel.UNBOUNDED, RactorScope.of(self.home()), false);
    // Stored schedules have a Ractor's life read before the steps of building the message.
    Life known = target instanceof Ractor<?, ?> ractor ? ractor.life : null;
    M composed = compose.apply(replies);
    message = composed;
    route = Route.<M>of(target, composed);
    addressee = known != null ? known : route.port().reader();
    Reception reception = route.port().reception;
    request =
        new Request(CarriedContext.cross(context, snapshot -> reception.copy(snapshot, null)));
  }

  A ask() throws InterruptedException {
    Context self = Context.self();
    InitialiserHold.refuseToAwait(self, addressee.ractor.end);
    boolean spins = self instanceof Guest;
    if (spins) {
      replies.channel.watchLater(_ -> replied = true);
    }
    boolean sent;
    try {
      if (route.hasFinished()) {
        throw port().closed();
      }
      sent = port().send(takeMessage(), limit.left(), request);
    } catch (PortClosedException closed) {
      throw refusal();
    }
    if (!sent) {
      throw expired();
    }
    if (spins) {
      self.spinUntil(() -> replied);
    }
    return await();
  }

  /** Sends the request without waiting. The step is taken if the port is closed, or closes. */
  @Nullable Pending sendLater(Runnable whenRefused) {
    if (route.hasFinished()) {
      whenRefused.run();
      return null;
    }
    return port().sendLater(takeMessage(), request, whenRefused);
  }

  @SuppressWarnings("unchecked") // The route is this message's.
  private Port<M> port() {
    return (Port<M>) route.port();
  }

  @SuppressWarnings("NullAway") // It is taken once, and null only if M allows.
  private M takeMessage() {
    M taken = message;
    message = null;
    return taken;
  }

  /** Waits for the reply, on any thread of the asker's Ractor. */
  A await() throws InterruptedException {
    Ractor<?, ?> ractor = addressee.ractor;
    Life life = addressee;
    while (true) {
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
      if (over) {
        Life next = nextToAnswer(life);
        if (next == null) {
          throw life.failure != null
              ? life.failedException()
              : new PortClosedException(ractor + " ended without replying");
        }
        life = next;
      } else if (!limit.awaitAny(List.<Awaitable>of(replies.channel, life.end))) {
        throw expired();
      }
    }
  }

  /** Returns the life that may still answer now that one has ended, or null if there is none. */
  @Nullable Life nextToAnswer(Life ended) {
    return route.port().endsWith(ended.scope()) ? null : request.nextToAnswer(ended);
  }

  /** Says why the port has refused the request. */
  RuntimeException refusal() {
    Life last = route.port().reader();
    return last.failure != null ? last.failedException() : port().closed();
  }

  private TimeoutExpiredException expired() {
    return new TimeoutExpiredException(
        "%s did not reply within %s. It may still act on the request."
            .formatted(addressee.ractor, timeout));
  }
}
