package dev.rubato.ractor;

import dev.rubato.error.IsolationException;
import dev.rubato.error.PortClosedException;
import dev.rubato.error.RactorFailedException;
import dev.rubato.error.TimeoutExpiredException;
import dev.rubato.function.Shareable;
import dev.rubato.internal.engine.support.Times;
import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The sending side of a {@link Port} or of a {@link Ractor}'s inbox, which any Ractor may hold. In
 * Ruby, anything that has {@code send}.
 *
 * <p>A shareable message, null included, crosses by reference. Any other is copied at the moment of
 * the send, except that {@code Owned} boxes in it are moved. A send that fails or throws has moved
 * nothing. Messages from one thread arrive in order, and each send happens-before its receipt.
 *
 * @param <T> the messages
 */
@Shareable
public sealed interface Sender<T extends @Nullable Object>
    permits Port, Ractor, CountedSender, KeyedSender {
  /** Finds the key of a message, for {@link #byKey}. Ruby has no such thing. */
  @FunctionalInterface
  interface Key<T extends @Nullable Object> extends Serializable {
    /** Runs in whichever Ractor sends the message. */
    @Nullable Object of(T message);
  }

  /**
   * Returns a sender that passes each message to one of the targets, and those with equal keys to
   * the same. Its {@link #finish} finishes them all.
   *
   * <p>A key may be null, and an array counts by its contents. A send throws {@link
   * IllegalArgumentException} if its key hashes by identity, unless that is an enum constant, a
   * class or a sender.
   *
   * @throws IllegalArgumentException if there is no target
   * @throws IsolationException if the function captures an unshareable value or reaches mutable
   *     static state
   */
  static <T extends @Nullable Object> Sender<T> byKey(
      List<? extends Sender<? super T>> targets, Key<? super T> key) {
    return new KeyedSender<>(targets, key);
  }

  /**
   * Sends a message. Only a bounded port that is full makes this wait.
   *
   * @throws PortClosedException if the port is closed, or its Ractor has ended
   * @throws IsolationException if the message can be neither shared nor copied, or has code that
   *     would lead the receiver to mutable static state
   */
  void send(T message) throws InterruptedException;

  /** As {@link #send(Object)}, with a time limit. Returns whether the message was sent. */
  boolean send(T message, Duration timeout) throws InterruptedException;

  /**
   * Sends a message unless the port is full or closed. Returns whether it did.
   *
   * @throws IsolationException if the message can be neither shared nor copied
   */
  boolean trySend(T message);

  /**
   * Sends the message that {@code request} builds around a new reply port, and waits for the reply.
   * A reply that comes too late is dropped, and does no harm to the Ractor that sends it.
   *
   * @throws TimeoutExpiredException if no reply came in time
   * @throws RactorFailedException as soon as the Ractor that the message is for fails, unless it
   *     restarts and has yet to read the request
   * @throws PortClosedException as soon as the Ractor ends in another way without replying
   */
  default <A extends @Nullable Object> A ask(
      Function<? super Port<A>, ? extends T> request, Duration timeout)
      throws InterruptedException {
    return new Question<T, A>(this, request, timeout).ask();
  }

  /**
   * As {@link #ask}, without waiting. The future gets the reply, or what {@code ask} would throw.
   * If the port is full, the request waits in line, and the caller's later messages behind it. A
   * timeout or a cancel takes it out of that line, but not out of the port.
   *
   * <p>The future belongs to the caller's Ractor. Its dependent stages run there, under the
   * caller's lock if it has one, and may wait. If that Ractor ends first, it is cancelled.
   *
   * @throws IsolationException if the message cannot cross
   */
  default <A extends @Nullable Object> CompletableFuture<A> askAsync(
      Function<? super Port<A>, ? extends T> request, Duration timeout) {
    return ReplyFuture.ask(new Question<T, A>(this, request, timeout));
  }

  /**
   * Copies a message now, and sends it when the delay has passed. If the port is full by then, the
   * message waits in line for room. One thread's timed sends arrive in the order of their times.
   *
   * <p>The send outlives the caller's Ractor, unless the run of its body that made the call fails.
   *
   * @param delay zero or less for no delay
   * @throws PortClosedException if the port is closed already
   * @throws IsolationException if the message can be neither shared nor copied
   * @throws IllegalStateException if Rubato has been shut down
   */
  default ScheduledSend sendAfter(Duration delay, T message) {
    return ScheduledSend.start(this, message, Math.max(0, Times.nanos(delay)), false);
  }

  /**
   * Copies a message now, and sends a copy of that at the end of each period. A tick is skipped if
   * the one before still waits for room, and those that are missed are not made up for.
   *
   * <p>It goes on until it is cancelled, the port closes, or the caller's Ractor ends or restarts.
   *
   * @throws IllegalArgumentException if the period is not positive
   * @throws PortClosedException if the port is closed already
   * @throws IsolationException if the message can be neither shared nor copied, or holds a box
   * @throws IllegalStateException if Rubato has been shut down
   */
  default ScheduledSend sendEvery(Duration period, T message) {
    if (!period.isPositive()) {
      throw new IllegalArgumentException(
          "cannot send every " + period + ". Give a positive period.");
    }
    return ScheduledSend.start(this, message, Times.nanos(period), true);
  }

  /**
   * Ends the stream: the receiver gets the messages sent so far and then finds the port closed. For
   * a stream that has several senders, see {@link Port#senders}.
   */
  void finish();
}
