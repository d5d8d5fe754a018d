package dev.rubato.ractor;

import dev.rubato.error.IsolationException;
import dev.rubato.error.PortClosedException;
import dev.rubato.function.Shareable;
import java.time.Duration;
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
public sealed interface Sender<T extends @Nullable Object> permits Port, Ractor, CountedSender {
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
   * Ends the stream: the receiver gets the messages sent so far and then finds the port closed. For
   * a stream that has several senders, see {@link Port#senders}.
   */
  void finish();
}
