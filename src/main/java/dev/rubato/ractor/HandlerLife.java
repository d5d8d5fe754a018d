package dev.rubato.ractor;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.rubato.error.KilledError;
import dev.rubato.internal.copy.Shipment;
import dev.rubato.internal.engine.carrier.CarrierPool;
import dev.rubato.internal.engine.life.LentThread;
import dev.rubato.internal.engine.life.ManagedThread;
import dev.rubato.internal.engine.support.Times;
import dev.rubato.internal.engine.sync.Channel;
import dev.rubato.internal.engine.sync.Completion;
import dev.rubato.internal.engine.thread.Context;
import dev.rubato.internal.engine.thread.Tracer;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A life that calls a handler for each message, and borrows a thread only while there are any. */
final class HandlerLife<S extends @Nullable Object, M extends @Nullable Object> extends Life
    implements LentThread.Borrower, Channel.Reader<Object> {
  /*
   * resting ──a send or a close──▶ ready ──a carrier──▶ serving ──an empty inbox──▶ resting
   *
   * The inbox's lock guards the rest, so exactly one sender ends it, and whatever one thread's
   * handler wrote is visible to the next's. A thread that is not given back waits in the inbox as a
   * body's does.
   *
   * A stop must not kill a thread that has gone on to another Ractor. It closes the inbox before it
   * looks for the thread, and nobody rests on a closed inbox.
   */

  /** What the inbox gives when it is closed and empty. */
  private static final Object END = new Object();

  /** In place of a message: the life is new, and its supervisor may hold it back. */
  private static final Object BEGINNING = new Object();

  /** How soon a handler that could not give its thread back first tries again, and how seldom. */
  private static final long FIRST_TRY_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

  private static final long LAST_TRY_NANOS = TimeUnit.SECONDS.toNanos(30);

  /** Stands in for a handler that has no state. That takes the state's place, to save an object. */
  private static final Ractor.HandlerWith<Ractor.Handler<Object>, Object> STATELESS =
      Ractor.Handler::handle;

  private final Ractor.HandlerWith<S, M> handler;
  private S state;

  /** The item that has ended the rest. Published by the carriers' queues. */
  private @Nullable Object handed;

  // Hints for the carriers.
  private boolean lingers;
  private short lastCarrier;

  private HandlerLife(
      Ractor<M, ?> ractor, Supervisor supervisor, Ractor.HandlerWith<S, M> handler, S state) {
    super(ractor, supervisor, supervisor.restarts() ? new Completion() : ractor.end);
    this.handler = handler;
    this.state = state;
  }

  static <S extends @Nullable Object, M extends @Nullable Object> Life of(
      Ractor<M, S> ractor, Supervisor supervisor, Ractor.HandlerWith<S, M> handler, S state) {
    if (supervisor.restarts()) {
      supervisor.argument = state;
    }
    return new HandlerLife<>(ractor, supervisor, handler, state);
  }

  @SuppressWarnings("unchecked") // It passes on whatever it is given.
  static <M extends @Nullable Object> Life of(
      Ractor<M, ?> ractor, Supervisor supervisor, Ractor.Handler<M> handler) {
    var caller = (Ractor.HandlerWith<Ractor.Handler<M>, M>) (Object) STATELESS;
    return new HandlerLife<>(ractor, supervisor, caller, handler);
  }

  private boolean hasState() {
    return handler != STATELESS;
  }

  @SuppressWarnings("unchecked") // The constructor took it as that.
  private Ractor<M, ?> handle() {
    return (Ractor<M, ?>) ractor;
  }

  /** The explorer knows a Ractor by its thread, so there it keeps one. */
  @Override
  void begin() {
    Context starter = Context.self();
    handed = supervisor.holdsBack() ? BEGINNING : null;
    if (starter.home().simulation() != null) {
      beginOnItsOwnThread(this::serveToTheEnd);
      return;
    }
    LentThread.ensureAvailable(starter);
    Object first = handed != null ? handed : ractor.inbox.channel.pollOrRest(this, END);
    if (first != null) {
      wake(first);
    }
  }

  private boolean serveToTheEnd() throws Exception {
    Context self = Context.self();
    return serve((ManagedThread) self.home(), self);
  }

  @Override
  public void rest() {
    clearFirst();
  }

  @Override
  public void wake(@Nullable Object item) {
    handed = item;
    CarrierPool.submit(this);
  }

  @Override
  public boolean serve(ManagedThread thread, Context self) throws Exception {
    Port<M> inbox = handle().inbox;
    if (handed == BEGINNING) {
      handed = null;
      awaitStart(self);
    }
    supervisor.equip(self, requireNonNull(hasState() ? handler : state).getClass());
    while (true) {
      if (handed == null) {
        Object next = nextItem(thread);
        if (next == null) {
          return thread.isLent(); // Another thread may be serving by now.
        }
        handed = next;
      }
      if (thread.isLent() && wantsItsOwn() && giveBack(thread)) {
        CarrierPool.submit(this); // The message has brought such code with it.
        return true;
      }
      throwIfStopped(self);
      Object item = requireNonNull(handed);
      handed = null;
      if (item == END) {
        return finish(thread);
      }
      handler.handle(state, inbox.unwrap(inbox.open(item)));
      Visit.end();
      if (self.isOnlyInterrupted()) {
        Thread.interrupted(); // It was meant for that message.
      }
    }
  }

  @SuppressWarnings({"unchecked", "NullAway"}) // It is the state that the Ractor was started with.
  private void awaitStart(Context self) throws InterruptedException {
    throwIfStopped(self);
    supervisor.awaitStart(self);
    if (supervisor.restarts() && hasState()) {
      state = Shipment.pack((S) supervisor.argument).contents();
    }
  }

  /** A trace, too, knows a Ractor by its thread. */
  @Override
  public boolean wantsItsOwn() {
    return Tracer.isInstalled() || ractor.reception.knowsItsThread();
  }

  /** Returns the next item, or null if there is none and it rests. */
  private @Nullable Object nextItem(ManagedThread thread) throws InterruptedException {
    Channel<Object> channel = ractor.inbox.channel;
    long patience = FIRST_TRY_NANOS;
    while (thread.isKept() || (!thread.isLent() && keepsItsOwn(thread))) {
      thread.adopt();
      boolean forGood = thread.simulation() != null || ractor.reception.knowsItsThread();
      Object item = channel.take(Context.enter(channel), forGood ? Times.FOREVER : patience);
      if (item != null || channel.isDrained()) {
        return requireNonNullElse(item, END);
      }
      patience = Math.min(2 * patience, LAST_TRY_NANOS);
    }
    return channel.pollOrRest(this, END);
  }

  private boolean keepsItsOwn(ManagedThread thread) {
    return thread.simulation() != null || wantsItsOwn();
  }

  /** A handler that has swallowed its kill gets no further message. */
  private void throwIfStopped(Context self) {
    self.checkpoint();
    if (ractor.stopping) {
      throw new KilledError();
    }
  }

  /** Returns whether the life has ended here, and the thread may go on to another. */
  private boolean finish(ManagedThread thread) {
    if (hasState() && ractor.reception.outlivesItself()) {
      state = Shipment.detach(state);
    }
    if (!thread.isLent() || !giveBack(thread)) {
      return false;
    }
    super.windUp(thread);
    return true;
  }

  /** Parts with a lent thread without resting. Returns false if that is too late. */
  private boolean giveBack(ManagedThread thread) {
    if (thread.isKept()) {
      return false;
    }
    // Each side writes before it reads: a stop either finds no thread, or is found here.
    setFirst(null);
    if (ractor.stopping) {
      setFirst(thread);
      return false;
    }
    return true;
  }

  @Override
  @SuppressWarnings("NullAway") // Nobody asks for the value of a life that has not returned.
  public void windUp(ManagedThread thread) {
    thread.adopt();
    if (!supervisor.reportsFailure) {
      thread.setReportsFailure(false);
    }
    if (thread.failure() != null && hasState()) {
      state = null;
    }
    Object unread = handed;
    handed = null;
    if (unread != null && unread != END && unread != BEGINNING) {
      ractor.inbox.channel.putBack(unread);
    }
    super.windUp(thread);
  }

  @Override
  void stop() {
    ractor.inbox.finish();
    ManagedThread thread = first();
    if (thread != null) {
      thread.kill();
    }
  }

  @Override
  Life heir() {
    return new HandlerLife<>(handle(), supervisor, handler, state);
  }

  @Override
  @Nullable Object result() {
    return hasState() ? state : null;
  }

  @Override
  void letGo() {}

  @Override
  public boolean lingers() {
    return lingers;
  }

  @Override
  public void setLingers(boolean lingers) {
    if (this.lingers != lingers) {
      this.lingers = lingers;
    }
  }

  @Override
  public short moveTo(short carrier) {
    short last = lastCarrier;
    lastCarrier = carrier;
    return last;
  }
}
