package dev.rubato.ractor;

import dev.rubato.error.IsolationException;
import dev.rubato.error.PortClosedException;
import dev.rubato.error.TimeoutExpiredException;
import dev.rubato.function.Shareable;
import dev.rubato.internal.copy.Shareability;
import dev.rubato.internal.copy.Shipment;
import dev.rubato.internal.engine.carrier.Roster;
import dev.rubato.internal.engine.life.RactorScope;
import dev.rubato.internal.engine.support.Failures;
import dev.rubato.internal.engine.support.Phase;
import dev.rubato.internal.engine.support.Times;
import dev.rubato.internal.engine.sync.Channel;
import dev.rubato.internal.engine.sync.Channel.Offer;
import dev.rubato.internal.engine.sync.Pending;
import dev.rubato.internal.engine.thread.Context;
import dev.rubato.internal.scan.Reception;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A mailbox that any Ractor may send to and only its creator may read. Ruby's {@code Ractor::Port}.
 *
 * <p>Any of the owner's threads may receive, and they are served in order of arrival. A receive
 * that throws or times out has taken nothing. The port closes when its owner ends.
 *
 * @param <T> the messages
 */
@Shareable
public final class Port<T extends @Nullable Object>
    implements Sender<T>, Selectable<T>, Iterable<T>, AutoCloseable {
  /** Stands for a null message in the channel. */
  private static final Object NIL = new Object();

  /** Holds messages, {@link #NIL} and {@link Request}s. */
  final Channel<Object> channel;

  /** False for an inbox, which outlives a restart, and for a reply port, which never refuses. */
  private final boolean endsWithOwner;

  private volatile RactorScope owner;

  /** Checks the code that a message brings against the body that reads it. */
  final Reception reception;

  // Classes whose every instance is shareable, which spares most sends a look-up. Races do no harm.
  private @Nullable Class<?> lastShareable;
  private @Nullable Class<?> earlierShareable;

  /** Creates a port without a limit, owned by the current Ractor. */
  public Port() {
    this(Channel.UNBOUNDED, RactorScope.current(), true);
  }

  Port(int capacity, RactorScope owner, boolean endsWithOwner) {
    this(capacity, owner, endsWithOwner, Life.receptionOf(owner));
  }

  Port(int capacity, RactorScope owner, boolean endsWithOwner, Reception reception) {
    this.reception = reception;
    this.channel = new Channel<>(capacity);
    this.owner = owner;
    this.endsWithOwner = endsWithOwner;
  }

  /**
   * Creates a port, owned by the current Ractor, whose senders wait while it is full.
   *
   * @throws IllegalArgumentException if the capacity is not positive
   */
  public static <T extends @Nullable Object> Port<T> bounded(int capacity) {
    return new Port<>(checkCapacity(capacity), RactorScope.current(), true);
  }

  static int checkCapacity(int capacity) {
    if (capacity <= 0) {
      throw new IllegalArgumentException(
          "a port's capacity must be positive, but is " + capacity + ". For no limit, give none.");
    }
    return capacity;
  }

  @Override
  public void send(T message) throws InterruptedException {
    send(message, Times.FOREVER, null);
  }

  @Override
  public boolean send(T message, Duration timeout) throws InterruptedException {
    return send(message, Times.nanos(timeout), null);
  }

  boolean send(T message, long nanos, @Nullable Request request) throws InterruptedException {
    Offer offer = transmit(message, nanos, request);
    if (offer == Offer.CLOSED) {
      throw closed();
    }
    return offer == Offer.ACCEPTED;
  }

  /** Returns the life that reads this port now, or read it last. */
  Life reader() {
    Life life = Life.of(owner);
    return this == life.ractor.inbox ? life.ractor.life : life;
  }

  PortClosedException closed() {
    return new PortClosedException(
        "the message was not sent: this port of %s %s. If that may happen, use trySend."
            .formatted(
                Life.of(owner).ractor, owner.hasEnded() ? "has ended with it" : "is closed"));
  }

  @Override
  public boolean trySend(T message) {
    try {
      return transmit(message, 0, null) == Offer.ACCEPTED;
    } catch (InterruptedException raised) {
      throw Failures.sneak(raised); // Nothing waited, so it was a raise.
    }
  }

  private Offer transmit(T message, long nanos, @Nullable Request request)
      throws InterruptedException {
    Context self = Context.enter(channel);
    if (isShareableByClass(message)) {
      return post(self, wrap(message, request), nanos);
    }
    Shipment<T> shipment = reception.pack(message);
    Offer offer = null;
    try {
      offer = post(self, wrap(shipment.contents(), request), nanos);
      return offer;
    } finally {
      settle(shipment, offer == Offer.ACCEPTED);
    }
  }

  /** Sends a request. If the port is full, the request waits in line without a thread. */
  Pending sendLater(T message, Request request, Runnable whenRefused) {
    if (isOrphaned(Context.enter(channel))) {
      whenRefused.run();
      return () -> false;
    }
    Shipment<T> shipment = isShareableByClass(message) ? null : reception.pack(message);
    Pending place =
        channel.putLater(
            wrap(shipment == null ? message : shipment.contents(), request),
            sent -> {
              settle(shipment, sent);
              if (!sent) {
                whenRefused.run();
              }
            });
    return () -> {
      boolean withdrawn = place.cancel();
      settle(withdrawn ? shipment : null, false);
      return withdrawn;
    };
  }

  private static void settle(@Nullable Shipment<?> shipment, boolean sent) {
    if (shipment != null && sent) {
      shipment.commit();
    } else if (shipment != null) {
      shipment.rollBack();
    }
  }

  private boolean isShareableByClass(T message) {
    Class<?> type = message == null ? null : message.getClass();
    if (type == lastShareable || type == earlierShareable) {
      return true;
    }
    boolean shareable = Shareability.isShareableByClass(message);
    if (shareable) {
      reception.admit(message);
      earlierShareable = lastShareable;
      lastShareable = type;
    }
    return shareable;
  }

  private static Object wrap(@Nullable Object message, @Nullable Request request) {
    Object item = message == null ? NIL : message;
    return request == null ? item : request.carrying(item);
  }

  private Offer post(Context self, Object item, long nanos) throws InterruptedException {
    if (isOrphaned(self)) {
      return Offer.CLOSED;
    }
    Offer offer = channel.offer(item);
    return offer == Offer.FULL && nanos > 0 ? awaitRoom(self, item, nanos) : offer;
  }

  private Offer awaitRoom(Context self, Object item, long nanos) throws InterruptedException {
    if (!endsWithOwner) {
      return channel.put(self, item, nanos);
    }
    if (owner instanceof HandlerLife<?, ?> handler) {
      handler.ractor.noteAwaited();
    }
    Roster<Channel<?>> awaited = owner.awaitedChannels();
    Roster.Entry<Channel<?>> place = awaited.add(channel);
    try {
      return place == null ? Offer.CLOSED : channel.put(self, item, nanos);
    } finally {
      awaited.remove(place);
    }
  }

  /** Adds a message that is already isolated, even to a full port. A closed port drops it. */
  void notifyOf(T message) {
    touch().force(wrap(message, null));
  }

  private boolean isOrphaned(Context self) {
    RactorScope reader = owner;
    if (Phase.isOver() && reader instanceof HandlerLife<?, ?> handler) {
      return !handler.ractor.isAlive();
    }
    if (!endsWithOwner || reader == RactorScope.MAIN) {
      return false;
    }
    self.access(reader);
    return reader.hasEnded();
  }

  @Override
  public void finish() {
    touch().close();
  }

  /**
   * Returns senders for a stream that has several. The port closes when each of them has
   * {@linkplain Sender#finish finished}.
   *
   * @throws IllegalArgumentException if the count is not positive
   */
  public List<Sender<T>> senders(int count) {
    if (count <= 0) {
      throw new IllegalArgumentException("ask for at least one sender, not " + count);
    }
    AtomicInteger unfinished = new AtomicInteger(count);
    return List.copyOf(
        Stream.<Sender<T>>generate(() -> new CountedSender<>(this, unfinished))
            .limit(count)
            .toList());
  }

  /**
   * Takes the next message, waiting for one.
   *
   * @throws PortClosedException if the port is closed and has no message left, or closes first
   * @throws IsolationException if the caller's Ractor does not own the port
   */
  public T receive() throws InterruptedException {
    Object item = take(Times.FOREVER);
    if (item == null) {
      throw drained();
    }
    return unwrap(item);
  }

  /**
   * As {@link #receive()}, with a time limit.
   *
   * @throws TimeoutExpiredException if no message came in time
   */
  public T receive(Duration timeout) throws InterruptedException {
    Object item = take(Times.nanos(timeout));
    if (item == null) {
      throw channel.isDrained()
          ? drained()
          : new TimeoutExpiredException("no message came within " + timeout);
    }
    return unwrap(item);
  }

  /** Returns an item to {@link #unwrap}, or null if the time passed or the port is drained. */
  @Nullable Object take(long nanos) throws InterruptedException {
    Context self = Context.enterInterruptibly(channel);
    checkOwner(self, "receive from");
    Visit.endIfFrom(this);
    return open(channel.take(self, nanos));
  }

  /** As {@link #take} without the wait, for a caller that is known to be the owner. */
  @Nullable Object poll() {
    Context.touch(channel);
    return open(channel.poll());
  }

  /** Takes the envelope off an item of the channel's, for a thread of the owner. */
  @Nullable Object open(@Nullable Object item) {
    if (!(item instanceof Request request)) {
      return item;
    }
    Visit.begin(this, request.context);
    return request.openIn(Life.of(owner));
  }

  @SuppressWarnings({"unchecked", "NullAway"}) // Only a T was ever wrapped.
  T unwrap(@Nullable Object item) {
    return item == NIL ? null : (T) item;
  }

  static PortClosedException drained() {
    return new PortClosedException(
        "the port is closed and has no message left. To read a port to its end, iterate over it.");
  }

  void checkOwner(Context self, String verb) {
    if (RactorScope.of(self.home()) != owner) {
      throw new IsolationException(
          """
          %s cannot %s a port that belongs to %s.
          Create the port in the Ractor that reads it, and send it to the others; they can end its \
          stream with finish().\
          """
              .formatted(Ractor.current(), verb, Life.of(owner).ractor));
    }
  }

  /**
   * Returns an iterator that receives until the port is closed and empty. Its {@code hasNext} waits
   * for a message and takes it. If interrupted, that leaves the interrupt set and throws {@link
   * CancellationException}.
   */
  @Override
  public Iterator<T> iterator() {
    return new PortIterator<>(this);
  }

  /**
   * Refuses further messages, and wakes all who wait. Messages already sent can still be received.
   *
   * @throws IsolationException if the caller's Ractor does not own the port
   */
  @Override
  public void close() {
    checkOwner(Context.touch(channel), "close");
    channel.close();
  }

  /** Whether the port refuses messages. */
  public boolean isClosed() {
    return isOrphaned(Context.query(channel)) || channel.isClosed();
  }

  /** Gives an inbox to the next life of its Ractor. */
  void passTo(RactorScope heir) {
    owner = heir;
  }

  Channel<Object> touch() {
    Context.touch(channel);
    return channel;
  }

  @Override
  public String toString() {
    return "Port[of " + Life.of(owner).ractor + (isClosed() ? ", closed]" : "]");
  }

  /** As {@link #isClosed}, for a caller whose step is on the channel when this returns. */
  boolean refuses(Context self) {
    boolean orphaned = isOrphaned(self);
    self.access(channel);
    return orphaned || channel.isClosed();
  }

  boolean endsWith(RactorScope scope) {
    return endsWithOwner && owner == scope;
  }

  /** Returns what stands in the channel for a message that is already isolated. */
  static Object itemOf(@Nullable Object message) {
    return wrap(message, null);
  }

  /** Takes all messages from the inbox of a Ractor that has ended, or throws and takes none. */
  List<T> takeUnread(Reception asker) {
    Channel.Snapshot<Object> left = touch().snapshot();
    List<T> messages = new ArrayList<>();
    for (Object item : left.items()) {
      messages.add(unwrap(item instanceof Request request ? request.message() : item));
    }
    messages.forEach(asker::admit);
    // All go at once, so whoever has removed any is the first.
    return channel.removeAll(left.numbers()) ? messages : new ArrayList<>();
  }
}
