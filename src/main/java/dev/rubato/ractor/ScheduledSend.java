package dev.rubato.ractor;

import dev.rubato.error.IsolationException;
import dev.rubato.error.PortClosedException;
import dev.rubato.function.Shareable;
import dev.rubato.internal.copy.Shipment;
import dev.rubato.internal.engine.carrier.Roster;
import dev.rubato.internal.engine.carrier.SpinLock;
import dev.rubato.internal.engine.life.RactorScope;
import dev.rubato.internal.engine.life.Ticker;
import dev.rubato.internal.engine.support.Handles;
import dev.rubato.internal.engine.support.Phase;
import dev.rubato.internal.engine.sync.Pending;
import dev.rubato.internal.engine.thread.Context;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * A send that {@link Sender#sendAfter} or {@link Sender#sendEvery} has arranged. Any Ractor may
 * hold and cancel it, and it goes on whether or not anyone holds it. Ruby has no such thing.
 */
@Shareable
public final class ScheduledSend {
  /** What has become of a send. Only {@link #PENDING} ever changes. Not in Ruby. */
  public enum Status {
    /** It waits for its time or for room in the port, or it repeats. */
    PENDING,

    /** The port has accepted the one message. */
    SENT,

    /** It was cancelled: by a call, by the end or failure of its maker, or by a shutdown. */
    CANCELLED,

    /** The port closed first. */
    REFUSED
  }

  private static final VarHandle STATUS =
      Handles.field(MethodHandles.lookup(), "status", Status.class);

  private final Route route;
  private final boolean repeats;
  private final Ticker ticker;
  private final RactorScope maker;
  private volatile Roster.@Nullable Entry<Runnable> placeAtMaker;
  private volatile Status status = Status.PENDING;

  /** The last tick's message waits in line for room. */
  private volatile boolean inLine;

  /**
   * Guards the fields below. A tick holds it while it adds to the port, so that nothing is added
   * after a cancel. To a simulation, they are all part of the port.
   */
  private final SpinLock lock = new SpinLock();

  /** What the next tick adds to the port. Null while a copy is being made, and after the last. */
  private @Nullable Object item;

  /** What each item is a copy of. Null if none is needed, or no more. */
  private @Nullable Object original;

  private @Nullable Pending lastPut;
  private boolean copying;

  private ScheduledSend(Context self, Route route, long nanos, boolean repeats) {
    this.route = route;
    this.repeats = repeats;
    maker = RactorScope.of(self.home());
    ticker = Ticker.of(self, nanos, repeats, this::tick);
  }

  static <T extends @Nullable Object> ScheduledSend start(
      Sender<T> sender, T message, long nanos, boolean repeats) {
    Route route = Route.of(sender, message);
    Context self = Context.enter(route.port().channel);
    if (Phase.isShuttingDown() && self.home().simulation() == null) {
      throw new IllegalStateException(
          "Rubato has been shut down, and starts no more timers. Shut it down last.");
    }
    ScheduledSend send = new ScheduledSend(self, route, nanos, repeats);
    Shipment<T> shipment = route.port().reception.pack(message);
    try {
      send.load(message, shipment);
      send.begin(self);
      shipment.commit();
      return send;
    } finally {
      shipment.rollBack();
    }
  }

  private void load(@Nullable Object message, Shipment<?> shipment) {
    Object contents = shipment.contents();
    if (repeats && shipment.moves()) {
      throw new IsolationException(
          "sendEvery needs its message again and again, so that cannot hold an Owned box."
              + " Send the box once, with send or sendAfter.");
    }
    original = repeats && contents != message ? contents : null;
    item = Port.itemOf(original == null ? contents : Shipment.copy(original));
  }

  private void begin(Context self) {
    if (route.isClosed(self)) {
      throw new PortClosedException(
          "the message was not scheduled: " + route.port() + " takes no more from this sender");
    }
    if (maker != RactorScope.MAIN) {
      placeAtMaker = maker.endings().add(this::outliveMaker);
    }
    ticker.start(self);
  }

  private void tick() {
    if (route.isClosed(Context.self())) {
      end(Status.REFUSED);
      return;
    }
    Object source;
    lock.lock();
    try {
      if (item != null && !inLine) {
        put(item);
        item = repeats && original == null ? item : null;
      }
      source = item == null && !copying ? original : null;
      copying |= source != null;
    } finally {
      lock.unlock();
    }
    if (source != null) {
      copyAside(source);
    }
  }

  private void put(Object next) {
    inLine = true;
    try {
      lastPut = route.port().channel.putLater(next, this::answered);
    } catch (OutOfMemoryError notAdded) {
      inLine = false;
      throw notAdded;
    }
  }

  /** May run within {@link #put}, so it must not take the lock. */
  private void answered(boolean accepted) {
    inLine = false;
    if (!repeats) {
      settle(accepted ? Status.SENT : Status.REFUSED);
    }
  }

  /** Copies one tick ahead, so that a tick itself runs no user code and keeps its place in line. */
  private void copyAside(Object source) {
    try {
      ticker.runAside(() -> copy(source));
    } catch (OutOfMemoryError notStarted) {
      reload(null);
      throw notStarted;
    }
  }

  private void copy(Object source) {
    try {
      Object next = Shipment.copy(source);
      route.port().touch();
      reload(next);
    } catch (OutOfMemoryError passing) {
      reload(null); // The next tick tries again.
    } catch (Throwable failure) {
      cancel();
      throw failure;
    }
  }

  private void reload(@Nullable Object next) {
    lock.lock();
    item = original == null ? null : next;
    copying = false;
    lock.unlock();
  }

  private void outliveMaker() {
    if (route.isClosed(Context.self()) || route.port().endsWith(maker)) {
      end(Status.REFUSED);
    } else if (repeats || Life.of(maker).failure != null) {
      end(Status.CANCELLED);
    }
  }

  /**
   * Keeps all further messages from being sent. Those that the port has accepted stay there.
   *
   * @return whether this call ended the send; if so, the message of a {@code sendAfter} never
   *     arrives
   */
  public boolean cancel() {
    return status() == Status.PENDING && end(Status.CANCELLED);
  }

  /** Returns what has become of the send. */
  public Status status() {
    Context self = Context.touch(route.port().channel);
    if (route.isClosed(self)) {
      end(Status.REFUSED);
    } else if (Phase.isOver() && self.home().simulation() == null) {
      end(Status.CANCELLED);
    }
    lock.lock(); // Whoever has received the message must find it sent.
    Status now = status;
    lock.unlock();
    return now;
  }

  /** Returns false if the send has ended in another way, or is about to. */
  private boolean end(Status how) {
    lock.lock();
    item = null;
    original = null;
    Pending put = lastPut;
    lock.unlock();
    boolean withdrawn = put == null || put.cancel();
    boolean ended = (withdrawn || repeats) && settle(how);
    if (ended) {
      ticker.stop();
    }
    return ended;
  }

  private boolean settle(Status how) {
    boolean first = STATUS.compareAndSet(this, Status.PENDING, how);
    if (first && placeAtMaker != null) {
      maker.endings().remove(placeAtMaker);
    }
    return first;
  }

  @Override
  public String toString() {
    return "ScheduledSend[to " + route.last() + ", " + status() + "]";
  }
}
