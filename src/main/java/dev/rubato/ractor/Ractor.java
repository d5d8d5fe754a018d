package dev.rubato.ractor;

import static java.util.Objects.requireNonNull;

import dev.rubato.error.DeadlockException;
import dev.rubato.error.IsolationException;
import dev.rubato.error.RactorFailedException;
import dev.rubato.error.TimeoutExpiredException;
import dev.rubato.function.Shareable;
import dev.rubato.internal.copy.Shareability;
import dev.rubato.internal.engine.life.RactorScope;
import dev.rubato.internal.engine.support.FlightEvents;
import dev.rubato.internal.engine.support.Handles;
import dev.rubato.internal.engine.support.Phase;
import dev.rubato.internal.engine.support.Times;
import dev.rubato.internal.engine.sync.Channel;
import dev.rubato.internal.engine.sync.Completion;
import dev.rubato.internal.engine.thread.Context;
import dev.rubato.internal.engine.thread.Simulation;
import dev.rubato.internal.scan.Reception;
import java.io.Serializable;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * An isolated worker with a lock and an inbox of its own. Ruby's {@code Ractor}.
 *
 * <p>Ractors run in parallel and share no mutable state. A body may capture only shareable values
 * and may reach no mutable static state of the application; everything else crosses as a message.
 * When the body ends, the Ractor's other threads are killed and awaited, and its ports close. A
 * Ractor that {@linkplain #serve(Handler) serves} has a handler in place of a body. Plain Java
 * threads belong to the {@linkplain #main main Ractor}.
 *
 * @param <M> the messages of its inbox
 * @param <R> what its body returns
 */
@Shareable
public final class Ractor<M extends @Nullable Object, R extends @Nullable Object>
    implements Sender<M>, Selectable<R> {
  /** The code of a Ractor. Ruby's block for {@code Ractor.new}. */
  @FunctionalInterface
  public interface Body<M extends @Nullable Object, R extends @Nullable Object>
      extends Serializable {
    /** Runs in the Ractor, and returns its value. */
    R run(Port<M> inbox) throws Exception;
  }

  /** The code of a Ractor that has an argument. Ruby's block for {@code Ractor.new(arg)}. */
  @FunctionalInterface
  public interface BodyWith<
          A extends @Nullable Object, M extends @Nullable Object, R extends @Nullable Object>
      extends Serializable {
    /** Runs in the Ractor, and returns its value. */
    R run(A argument, Port<M> inbox) throws Exception;
  }

  /** The code of a Ractor that has no value. Ruby's block for {@code Ractor.new}. */
  @FunctionalInterface
  public interface Block<M extends @Nullable Object> extends Serializable {
    /** Runs in the Ractor. */
    void run(Port<M> inbox) throws Exception;
  }

  /**
   * The code of a Ractor that has an argument and no value. Ruby's block for {@code
   * Ractor.new(arg)}.
   */
  @FunctionalInterface
  public interface BlockWith<A extends @Nullable Object, M extends @Nullable Object>
      extends Serializable {
    /** Runs in the Ractor. */
    void run(A argument, Port<M> inbox) throws Exception;
  }

  /** The code of a Ractor that is called once for each message. Ruby has none. */
  @FunctionalInterface
  public interface Handler<M extends @Nullable Object> extends Serializable {
    /** Runs in the Ractor. It may block, and if it throws, the Ractor fails. */
    void handle(M message) throws Exception;
  }

  /** A {@link Handler} that keeps state from one message to the next. Ruby has none. */
  @FunctionalInterface
  public interface HandlerWith<S extends @Nullable Object, M extends @Nullable Object>
      extends Serializable {
    /** Runs in the Ractor. It may block, and if it throws, the Ractor fails. */
    void handle(S state, M message) throws Exception;
  }

  private static final VarHandle TAKER =
      Handles.field(MethodHandles.lookup(), "taker", Ractor.class);
  private static final VarHandle MONITORS =
      Handles.field(MethodHandles.lookup(), "monitors", Monitors.class);
  private static final AtomicInteger NUMBERS = new AtomicInteger();
  private static final Ractor<@Nullable Object, @Nullable Void> MAIN = newMain();

  /** Those that have begun and not ended. Each explored schedule has its own count. */
  private static final LongAdder LIVING = new LongAdder();

  /** Null until it is needed, if none was given. */
  private @Nullable String name;

  private final int number;
  final Completion end = new Completion();
  final Port<M> inbox;

  /** Made on first use, since most Ractors have none. */
  private volatile @Nullable Monitors monitors;

  /** The current run of the body, or the last. */
  volatile Life life;

  volatile boolean stopping;

  /** It is in {@link Brood#AWAITED}. A race only lists it twice. */
  private boolean awaited;

  /** That of its body. A worker of a pool has that of its job, which it sets itself. */
  Reception reception;

  /** Published by the end. */
  private Exit.Reason reason = Exit.Reason.RETURNED;

  /** How many messages its last failure left in the inbox. */
  volatile int leftUnread;

  /** The one Ractor that may have a value that is not shareable. */
  private volatile @Nullable Ractor<?, ?> taker;

  @SuppressWarnings("NullAway") // The life only keeps the Ractor, and reads its end.
  Ractor(
      @Nullable String name,
      int inboxCapacity,
      Reception reception,
      Function<Ractor<M, R>, Life> firstLife) {
    this.reception = reception;
    this.name = name;
    number = name == null ? NUMBERS.incrementAndGet() : 0;
    life = firstLife.apply(this);
    inbox = new Port<>(inboxCapacity, life.scope(), false, reception);
  }

  /** Starts its first life. */
  void begin() {
    if (Life.isRecorded()) {
      FlightEvents.started(name());
    }
    LongAdder living = living();
    living.increment();
    try {
      life.begin();
    } catch (Throwable refusal) {
      if (life.first() == null) {
        living.decrement(); // Otherwise that thread concludes it.
      }
      throw refusal;
    }
  }

  private static LongAdder living() {
    Context self = Context.self();
    Simulation simulation = self.home().simulation();
    return simulation == null
        ? LIVING
        : (LongAdder) simulation.locals().computeIfAbsent(LIVING, _ -> new LongAdder());
  }

  /**
   * Starts a Ractor.
   *
   * @throws IsolationException if the body captures an unshareable value or reaches mutable statics
   */
  public static <M extends @Nullable Object, R extends @Nullable Object> Ractor<M, R> start(
      Body<M, R> body) {
    return builder().start(body);
  }

  /** As {@link #start(Body)}, with an argument that crosses as a message does. */
  public static <A extends @Nullable Object, M extends @Nullable Object, R extends @Nullable Object>
      Ractor<M, R> start(A argument, BodyWith<A, M, R> body) {
    return builder().start(argument, body);
  }

  /** As {@link #start(Body)}, for a body that returns nothing. */
  public static <M extends @Nullable Object> Ractor<M, @Nullable Void> spawn(Block<M> body) {
    return builder().spawn(body);
  }

  /** As {@link #start(Object, BodyWith)}, for a body that returns nothing. */
  public static <A extends @Nullable Object, M extends @Nullable Object>
      Ractor<M, @Nullable Void> spawn(A argument, BlockWith<A, M> body) {
    return builder().spawn(argument, body);
  }

  /**
   * Starts a Ractor that calls the handler for each message, in order, until its inbox is
   * {@linkplain #finish finished} and empty. Between messages it has no thread, and it is collected
   * if nobody can reach it. The exception is a handler that could tell one thread from another,
   * such as one that uses a {@code ThreadLocal}, a fiber or a library: that keeps a thread, as a
   * body does.
   *
   * @throws IsolationException if the handler captures an unshareable value or reaches mutable
   *     statics
   */
  public static <M extends @Nullable Object> Ractor<M, @Nullable Void> serve(Handler<M> handler) {
    return builder().serve(handler);
  }

  /**
   * As {@link #serve(Handler)}, with state that crosses as a message does. The handler changes it
   * in place, and it is the Ractor's {@link #value}.
   */
  public static <S extends @Nullable Object, M extends @Nullable Object> Ractor<M, S> serve(
      S state, HandlerWith<S, M> handler) {
    return builder().serve(state, handler);
  }

  /** Returns a builder, for a name, a bounded inbox or restarts. */
  public static RactorBuilder builder() {
    return new RactorBuilder();
  }

  /** Returns the Ractor of plain Java threads, which never ends. */
  @SuppressWarnings("unchecked") // Only this method stores under that key.
  public static Ractor<@Nullable Object, @Nullable Void> main() {
    // Each explored schedule has its own, or its unread messages and locals would reach the next.
    Simulation simulation = Context.self().home().simulation();
    return simulation == null
        ? MAIN
        : (Ractor<@Nullable Object, @Nullable Void>)
            simulation.locals().computeIfAbsent(MAIN, _ -> newMain());
  }

  private static Ractor<@Nullable Object, @Nullable Void> newMain() {
    return new Ractor<>("main", Channel.UNBOUNDED, Reception.OF_MAIN, Life.Main::new);
  }

  /** Whether this is the {@linkplain #main main Ractor}. */
  public boolean isMain() {
    return life instanceof Life.Main;
  }

  /**
   * Returns the number of Ractors that have begun and not ended, with the main one. A handler that
   * is dropped without {@link #finish} or {@link #stop} never ends, even if it is collected.
   */
  public static int count() {
    Context.query(LIVING);
    return 1 + living().intValue();
  }

  /**
   * Returns a text that lists the Ractors, with their unread messages and what each of their
   * threads waits for. Idle handlers are only counted. It is for people to read, and its form may
   * change.
   */
  public static String dump() {
    return RactorDump.take();
  }

  /** Returns its inbox, which only it may read or close. Ruby's {@code default_port}. */
  public Port<M> inbox() {
    return inbox;
  }

  /** As {@link #current}, for sending it messages of the type that you know it to take. */
  @SuppressWarnings("unchecked") // As in receive.
  public static <M extends @Nullable Object> Ractor<M, ?> self() {
    return (Ractor<M, ?>) current();
  }

  /** Returns the caller's Ractor. */
  public static Ractor<?, ?> current() {
    return Life.ofCaller().ractor;
  }

  /**
   * {@linkplain Port#receive() Receives} from the current Ractor's inbox, as the type you expect.
   */
  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals", "NullAway"}) // As Ruby's does.
  public static <T extends @Nullable Object> T receive() throws InterruptedException {
    return (T) current().inbox.receive();
  }

  /** As {@link #receive()}, with a {@linkplain Port#receive(Duration) time limit}. */
  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals", "NullAway"}) // As Ruby's does.
  public static <T extends @Nullable Object> T receive(Duration timeout)
      throws InterruptedException {
    return (T) current().inbox.receive(timeout);
  }

  /**
   * Waits until one of the ports has a message or is closed, or one of the Ractors has ended. Of
   * several that are ready the first is chosen, so with ports first, a Ractor's messages come
   * before its end. At most one message is taken.
   *
   * @throws IsolationException if the caller's Ractor does not own one of the ports
   */
  public static <T extends @Nullable Object> Selected<T> select(
      List<? extends Selectable<? extends T>> sources) throws InterruptedException {
    return requireNonNull(Selected.<T>await(sources, Times.FOREVER));
  }

  /**
   * As {@link #select(List)}, with a time limit.
   *
   * @throws TimeoutExpiredException if nothing was ready in time
   */
  public static <T extends @Nullable Object> Selected<T> select(
      List<? extends Selectable<? extends T>> sources, Duration timeout)
      throws InterruptedException {
    Selected<T> selected = Selected.await(sources, Times.nanos(timeout));
    if (selected == null) {
      throw new TimeoutExpiredException("no port or Ractor was ready within " + timeout);
    }
    return selected;
  }

  /** As {@link #select(List, Duration)}, in the order that the varargs form needs. */
  public static <T extends @Nullable Object> Selected<T> select(
      Duration timeout, List<? extends Selectable<? extends T>> sources)
      throws InterruptedException {
    return select(sources, timeout);
  }

  /** As {@link #select(List)}. */
  @SafeVarargs
  @SuppressWarnings("varargs") // The array is only read.
  public static <T extends @Nullable Object> Selected<T> select(Selectable<? extends T>... sources)
      throws InterruptedException {
    return select(List.of(sources));
  }

  /** As {@link #select(List, Duration)}. */
  @SafeVarargs
  @SuppressWarnings("varargs") // The array is only read.
  public static <T extends @Nullable Object> Selected<T> select(
      Duration timeout, Selectable<? extends T>... sources) throws InterruptedException {
    return select(timeout, List.of(sources));
  }

  @Override
  public void send(M message) throws InterruptedException {
    inbox.send(message);
  }

  @Override
  public boolean send(M message, Duration timeout) throws InterruptedException {
    return inbox.send(message, timeout);
  }

  @Override
  public boolean trySend(M message) {
    return inbox.trySend(message);
  }

  /**
   * Ends the inbox's stream, so that a body that iterates over it returns after the last message.
   */
  @Override
  public void finish() {
    inbox.finish();
  }

  /**
   * Waits for the Ractor to end.
   *
   * @throws RactorFailedException if its body threw
   * @throws DeadlockException if the caller is in this Ractor, or this is the main Ractor
   */
  public void join() throws InterruptedException {
    join(Times.FOREVER);
  }

  /** As {@link #join()}, with a time limit. Returns whether the Ractor has ended. */
  public boolean join(Duration timeout) throws InterruptedException {
    return join(Times.nanos(timeout));
  }

  private boolean join(long nanos) throws InterruptedException {
    boolean ended = endSeenBy(Context.self()).await(nanos);
    if (ended) {
      throwIfFailed();
    }
    return ended;
  }

  Completion endSeenBy(Context self) {
    if (isMain() || Life.of(RactorScope.of(self.home())).ractor == this) {
      throw new DeadlockException(
          this + " cannot end while " + current() + " waits for it. Wait on a port instead.");
    }
    noteAwaited();
    return end;
  }

  /** A shutdown finds an idle handler only by this. */
  void noteAwaited() {
    if (!awaited
        && life instanceof HandlerLife
        && !inbox.channel.isClosed()
        && Context.self().home().simulation() == null) {
      awaited = true;
      Brood.AWAITED.add(this);
      if (Phase.isShuttingDown()) {
        stop();
      }
    }
  }

  private void throwIfFailed() {
    if (reason == Exit.Reason.FAILED) {
      throw life.failedException();
    }
  }

  /**
   * {@linkplain #join() Joins} the Ractor and returns what its body returned. The value is not
   * copied, so unless it is shareable, only the first Ractor to ask may have it. Only a body that
   * gives functions to plain threads or to libraries hands over a copy, which those do not hold.
   *
   * @throws IsolationException if another Ractor has taken the value, or it would lead the caller's
   *     body to mutable static state
   * @throws CancellationException if the Ractor was {@linkplain #stop stopped}
   */
  public R value() throws InterruptedException {
    join();
    return takeValue();
  }

  /**
   * As {@link #value()}, with a time limit.
   *
   * @throws TimeoutExpiredException if the Ractor has not ended by then; it keeps running
   */
  public R value(Duration timeout) throws InterruptedException {
    if (!join(timeout)) {
      throw new TimeoutExpiredException(this + " did not end within " + timeout);
    }
    return takeValue();
  }

  @SuppressWarnings({"unchecked", "NullAway"}) // The value came from the body.
  R takeValue() {
    throwIfFailed();
    if (reason == Exit.Reason.STOPPED) {
      throw new CancellationException(this + " was stopped, and has no value");
    }
    R value = (R) life.result();
    Ractor<?, ?> asker = current();
    asker.reception.admit(value);
    TAKER.compareAndSet(this, (Ractor<?, ?>) null, asker);
    if (taker != asker && !Shareability.isShareable(value)) {
      throw new IsolationException(
          "the value of %s is not shareable, and %s has taken it. Return a shareable value."
              .formatted(this, taker));
    }
    return value;
  }

  /**
   * Sends an {@link Exit} to the port when this Ractor ends, or at once if it has ended. A full
   * port takes it all the same. A restart is not an end.
   *
   * @return whether the Ractor had yet to end
   */
  public boolean monitor(Port<? super Exit> port) {
    Context.enter(end);
    noteAwaited();
    boolean registered = monitors().add(requireNonNull(port, "port"));
    if (!registered) {
      end.awaitUninterruptibly(); // It is the very next step of conclude.
      tell(port);
    }
    return registered;
  }

  /**
   * Undoes {@link #monitor}.
   *
   * @return false if the port was no monitor, or its {@link Exit} has been or is being sent
   */
  public boolean unmonitor(Port<? super Exit> port) {
    Context.touch(end);
    return monitors().remove(requireNonNull(port, "port"));
  }

  private Monitors monitors() {
    if (monitors == null) {
      MONITORS.compareAndSet(this, (Monitors) null, new Monitors());
    }
    return requireNonNull(monitors);
  }

  private void tell(Port<? super Exit> port) {
    port.notifyOf(
        new Exit(
            this,
            reason,
            reason == Exit.Reason.FAILED ? port.reception.screen(life.copyOfFailure()) : null));
  }

  /** Ends the Ractor for good, on the last thread that it has. */
  void conclude(Exit.Reason why) {
    reason = why;
    inbox.finish();
    // Whoever has seen the end is too late to monitor, and whoever is told finds the Ractor dead.
    Context.touch(end);
    if (!MONITORS.compareAndSet(this, (Monitors) null, Monitors.NONE)) {
      monitors().close();
    }
    living().decrement();
    end.complete();
    tellMonitors();
  }

  /** The part of the end that needs memory. It may be repeated. */
  void tellMonitors() {
    if (monitors != Monitors.NONE) {
      monitors().drain(this::tell);
    }
  }

  /** For a failure that has closed the inbox. If that is a full heap, the messages may fill it. */
  int countUnread(Throwable failure) {
    leftUnread = inbox.channel.size();
    while (failure instanceof OutOfMemoryError && inbox.channel.poll() != null) {
      // The one way to drop them that needs no memory.
    }
    return leftUnread;
  }

  /** Returns the number of messages that wait in the inbox. It may change at once. */
  public int inboxSize() {
    Context.query(inbox.channel);
    return inbox.channel.size();
  }

  /**
   * Takes the messages that the Ractor ended without reading, in order. Whoever asks later gets
   * none. An {@link OutOfMemoryError} leaves none, since they may be its cause.
   *
   * @throws IllegalStateException if it has yet to end
   * @throws IsolationException if they would lead the caller's body to mutable static state
   */
  public List<M> unread() {
    if (isAlive()) {
      throw new IllegalStateException(
          this + " has yet to end, and may still read its messages. Join it first.");
    }
    return inbox.takeUnread(current().reception);
  }

  /**
   * Kills the Ractor's threads at their next checkpoint or wait, without a restart and without
   * waiting. To let it read its inbox to the end first, use {@link #finish}.
   *
   * @throws IllegalStateException if this is the main Ractor
   */
  public void stop() {
    Context.touch(end);
    stopping = true;
    life.stop();
  }

  /** Whether the Ractor has yet to end. */
  public boolean isAlive() {
    if (Phase.isOver() && life instanceof HandlerLife<?, ?> idle && idle.first() == null) {
      stop(); // The shutdown could not find it.
      end.awaitUninterruptibly();
    }
    return !end.query();
  }

  /** Returns the name that it was given, or else {@code ractor-} and a number. */
  public String name() {
    String known = name;
    if (known == null) {
      known = "ractor-" + Integer.toUnsignedString(number);
      name = known;
    }
    return known;
  }

  @Override
  public String toString() {
    return "Ractor[" + name() + "]";
  }
}
