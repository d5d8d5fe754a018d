package dev.rubato;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.rubato.error.DeadlockException;
import dev.rubato.error.KilledError;
import dev.rubato.error.TimeoutExpiredException;
import dev.rubato.function.Action;
import dev.rubato.function.Computation;
import dev.rubato.internal.engine.interrupt.Edges;
import dev.rubato.internal.engine.life.Access;
import dev.rubato.internal.engine.life.LockDomain;
import dev.rubato.internal.engine.life.ManagedThread;
import dev.rubato.internal.engine.life.RactorScope;
import dev.rubato.internal.engine.support.Failures;
import dev.rubato.internal.engine.support.Mask;
import dev.rubato.internal.engine.support.Times;
import dev.rubato.internal.engine.sync.InitialiserHold;
import dev.rubato.internal.engine.sync.WaitLoop;
import dev.rubato.internal.engine.thread.Context;
import dev.rubato.internal.engine.thread.LogicalThread;
import dev.rubato.internal.engine.thread.Simulation;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * A thread that runs under a {@link GlobalLock}. Ruby's {@code Thread}.
 *
 * <p>A failure goes to the uncaught exception handler when the thread ends, whether or not it is
 * joined, and every {@link #join} and {@link #value} throws it again. Like any virtual thread, it
 * does not keep the JVM alive.
 *
 * <p>What the starter did happens-before the body, and the body happens-before the return of a
 * join.
 *
 * @param <T> what the body returns
 */
public final class RubyThread<T extends @Nullable Object> {
  /** Where a thread is in its life. Ruby's {@code Thread#status}. */
  public enum Status {
    /** It runs, or waits only for the lock. Ruby's {@code "run"}. */
    RUNNING,
    /** It is blocked, or inside {@link GlobalLock#without}. Ruby's {@code "sleep"}. */
    SLEEPING,
    /** It was killed and is unwinding. Ruby's {@code "aborting"}. */
    ABORTING,
    /** Its body returned, or it was killed. Ruby's {@code false}. */
    FINISHED,
    /** Its body threw. Ruby's {@code nil}. */
    FAILED
  }

  /**
   * When a raise or a kill may be thrown. See {@link #handleInterrupt}. Ruby's {@code :immediate},
   * {@code :on_blocking} and {@code :never}.
   */
  public enum Timing {
    /** At any checkpoint or wait. */
    IMMEDIATE,
    /** Only where the thread has to wait. */
    ON_BLOCKING,
    /** Not until the mask ends. */
    NEVER
  }

  /** The settings of Ruby's class {@code Thread}, for the threads that the program starts. */
  private static final class Defaults {
    private static final Defaults OF_THE_JVM = new Defaults();

    volatile boolean report = true;
    volatile boolean abort;

    /** Each explored schedule has its own. */
    static Defaults current() {
      Simulation simulation = Context.self().home().simulation();
      return simulation == null
          ? OF_THE_JVM
          : (Defaults) simulation.locals().computeIfAbsent(OF_THE_JVM, _ -> new Defaults());
    }

    /** To the explorer, an operation on a thread bears on all steps, so reads need not be any. */
    static Defaults toChange() {
      Context.touch(Context.self().home().primitive());
      return current();
    }
  }

  private static final int MAX_PRIORITY = 3;

  static {
    Access.findThreadsBy(handle -> ((RubyThread<?>) handle).thread);
  }

  private final ManagedThread thread;
  private final Map<Object, Object> variables = new ConcurrentHashMap<>(0);

  /** The outermost RubyThread that led to this one's start, or else the plain thread that did. */
  private volatile LogicalThread ancestor;

  private volatile boolean abortOnException;

  private RubyThread(ManagedThread thread) {
    this.thread = thread;
    ancestor = thread;
  }

  /** Starts a thread under the caller's lock or, from a plain Java thread, the main Ractor's. */
  public static <T extends @Nullable Object> RubyThread<T> start(Callable<T> body) {
    return start(null, body, body);
  }

  /** Starts a thread that has no result. See {@link #start(Callable)}. */
  public static RubyThread<@Nullable Void> start(Action<?> body) {
    return start(null, body.asComputation()::compute, body);
  }

  /** Starts a body, which is the program's own {@code code} or calls it. */
  static <T extends @Nullable Object> RubyThread<T> start(
      @Nullable LockDomain domain, Callable<T> body, Object code) {
    InitialiserHold held = InitialiserHold.of(requireNonNull(code, "body"));
    ManagedThread thread = ManagedThread.under(domain);
    Context.enter(thread.end());
    if (!reportsOnExceptionByDefault()) {
      thread.setReportsFailure(false);
    }
    if (held == null) {
      return launch(thread, body, true);
    }
    held.delays(thread.end());
    return launch(
        thread,
        () -> {
          held.await();
          return body.call();
        },
        true);
  }

  /** Starts a thread that either goes its own way, or is a call whose caller gets its failure. */
  static <T extends @Nullable Object> RubyThread<T> launch(
      ManagedThread thread, Callable<T> body, boolean independent) {
    RubyThread<T> started = of(thread);
    LogicalThread starter = Context.self().home();
    LogicalThread elder = starter instanceof ManagedThread managed ? of(managed).ancestor : starter;
    started.ancestor = elder.isManaged() ? elder : starter;
    thread.start(body, _ -> started.abortIfAsked(independent));
    return started;
  }

  private void abortIfAsked(boolean independent) {
    Throwable failure = thread.failure();
    if (failure != null
        && !(failure instanceof KilledError)
        && (abortOnException || (independent && abortsOnAnyException()))) {
      ancestor.raise(failure);
    }
  }

  @SuppressWarnings("unchecked") // The starter knows the result's type, and others ask for none.
  private static <T extends @Nullable Object> RubyThread<T> of(ManagedThread thread) {
    return (RubyThread<T>) thread.handle(_ -> new RubyThread<>(thread));
  }

  /**
   * Returns the caller's thread. In a fiber, that is the thread to which the fiber belongs.
   *
   * @throws IllegalStateException on a plain Java thread
   */
  public static RubyThread<?> current() {
    if (!(Context.self().home() instanceof ManagedThread thread)) {
      throw new IllegalStateException(
          "this is a plain Java thread, not a RubyThread. Run the code in lock.run(() -> ...).");
    }
    return of(thread);
  }

  /**
   * Returns the caller's main thread: the outermost RubyThread among those that led to its start,
   * which may be itself. In a Ractor that is the thread of its body, and otherwise one that a plain
   * Java thread started, as by {@link GlobalLock#run}.
   *
   * @throws IllegalStateException on a plain Java thread
   */
  public static RubyThread<?> main() {
    RubyThread<?> self = current();
    return self.ancestor instanceof ManagedThread outermost ? of(outermost) : self;
  }

  /**
   * {@linkplain #kill Kills} the caller's thread.
   *
   * @throws IllegalStateException on a plain Java thread
   */
  public static void exit() {
    current().kill();
  }

  /** Says whether threads that start from now on {@linkplain #setReportOnException report}. */
  public static void setReportOnExceptionByDefault(boolean report) {
    Defaults.toChange().report = report;
  }

  /** Returns what {@link #setReportOnExceptionByDefault} has set. At first it is true. */
  public static boolean reportsOnExceptionByDefault() {
    return Defaults.current().report;
  }

  /**
   * Says whether all threads behave as after {@link #setAbortOnException
   * setAbortOnException(true)}.
   */
  public static void setAbortOnAnyException(boolean abort) {
    Defaults.toChange().abort = abort;
  }

  /** Returns what {@link #setAbortOnAnyException} has set. At first it is false. */
  public static boolean abortsOnAnyException() {
    return Defaults.current().abort;
  }

  /** Returns the living RubyThreads of the caller's Ractor, oldest first. */
  public static List<RubyThread<?>> list() {
    return RactorScope.current().threads().stream().<RubyThread<?>>map(RubyThread::of).toList();
  }

  /** Lets every thread that is waiting for the caller's lock run first. */
  public static void pass() {
    Context.self().pass();
  }

  /**
   * Sleeps without the lock, until the time has passed or someone calls {@link #wakeup}. Sleeping
   * for zero lets others run first: under a fiber scheduler its other fibers, or else other
   * threads.
   *
   * @throws IllegalArgumentException if the duration is negative
   */
  public static void sleep(Duration duration) throws InterruptedException {
    long nanos = Times.sleepNanos(duration);
    Context self = Context.self();
    self.track().prepareToSleep();
    self.access(self.home().primitive());
    if (nanos == 0) {
      self.yieldFiber();
    }
    if (!WaitLoop.sleep(self, nanos)) {
      self.throwIfInterrupted();
    }
  }

  /** Sleeps until someone calls {@link #wakeup}. Ruby's {@code sleep} without an argument. */
  public static void sleep() throws InterruptedException {
    sleep(Duration.ofNanos(Times.FOREVER));
  }

  /**
   * The same as {@link #sleep()}, under the name of Ruby's {@code Thread.stop}. Unlike the {@code
   * stop} of a Ractor, pool, task or barrier, it ends nothing: for that, use {@link #kill}.
   */
  public static void stop() throws InterruptedException {
    sleep();
  }

  /**
   * Runs the body with a rule for when raised exceptions of one type may be thrown, and afterwards
   * throws any that it held back. The innermost rule that matches decides. A kill and a timeout are
   * {@link Error}s, so a rule for {@code Throwable} covers them and one for {@code Exception} does
   * not. Threads that the body starts inherit the rules. Ruby's {@code Thread.handle_interrupt}.
   */
  public static <T extends @Nullable Object, X extends Exception> T handleInterrupt(
      Class<? extends Throwable> type, Timing timing, Computation<T, X> body) throws X {
    return Edges.masked(
        Context.self(), requireNonNull(type, "type"), Mask.Timing.valueOf(timing.name()), body);
  }

  /** As {@link #handleInterrupt(Class, Timing, Computation)}, for a body without a result. */
  public static <X extends Exception> void handleInterrupt(
      Class<? extends Throwable> type, Timing timing, Action<X> body) throws X {
    handleInterrupt(type, timing, body.asComputation());
  }

  /** Returns the {@link #value} of each thread, in order. The first failure in order is thrown. */
  public static <T extends @Nullable Object> List<T> values(
      Iterable<? extends RubyThread<? extends T>> threads) throws InterruptedException {
    List<T> values = new ArrayList<>();
    for (RubyThread<? extends T> thread : threads) {
      values.add(thread.value());
    }
    return Collections.unmodifiableList(values);
  }

  /**
   * Waits for the thread to end, and throws its failure: an unchecked one itself, a checked one as
   * the cause of a {@link CompletionException}.
   *
   * @throws DeadlockException if the thread is the caller, or waits for it
   */
  public void join() throws InterruptedException {
    join(Times.FOREVER);
  }

  /** As {@link #join()}, with a time limit. Returns whether the thread has ended. */
  public boolean join(Duration timeout) throws InterruptedException {
    return join(Times.nanos(timeout));
  }

  private boolean join(long nanos) throws InterruptedException {
    if (Context.self().home() == thread) {
      throw new DeadlockException("a thread cannot wait for itself. Join it from another thread.");
    }
    if (!thread.end().await(nanos)) {
      return false;
    }
    Throwable failure = thread.observeFailure();
    if (failure != null && !(failure instanceof KilledError)) {
      throw Failures.rethrow(failure);
    }
    return true;
  }

  /** {@linkplain #join() Joins} the thread and returns its result: null if it was killed. */
  public T value() throws InterruptedException {
    join();
    return result();
  }

  /**
   * As {@link #value()}, with a time limit.
   *
   * @throws TimeoutExpiredException if the thread has not ended by then; it keeps running
   */
  public T value(Duration timeout) throws InterruptedException {
    if (!join(timeout)) {
      throw new TimeoutExpiredException(this + " did not end within " + timeout);
    }
    return result();
  }

  @SuppressWarnings({"unchecked", "NullAway"}) // The result came from the body.
  private T result() {
    return (T) thread.result();
  }

  /** Returns the status of this moment. */
  public Status status() {
    if (!isAlive()) {
      Throwable failure = thread.failure();
      return failure == null || failure instanceof KilledError ? Status.FINISHED : Status.FAILED;
    }
    if (thread.isSleeping()) {
      return Status.SLEEPING;
    }
    return thread.main().interrupts.wasKilled() ? Status.ABORTING : Status.RUNNING;
  }

  /** Whether the thread has yet to end. */
  public boolean isAlive() {
    return !thread.end().query();
  }

  /** Whether the thread sleeps or has ended. Ruby's {@code stop?}. */
  public boolean isStopped() {
    return !isAlive() || thread.isSleeping();
  }

  /** Returns the stack of the thread's running fiber, innermost first: empty once it has ended. */
  public List<StackTraceElement> backtrace() {
    return isAlive() ? runningFiber().backtrace() : List.of();
  }

  /** To others, a thread whose scheduled fibers run is in its first fiber. */
  private Context runningFiber() {
    Context self = Context.self();
    return self.home() == thread ? self : thread.running();
  }

  /** {@linkplain #raise(Throwable) Raises} a plain {@link RuntimeException}. */
  public void raise() {
    raise(new RuntimeException());
  }

  /**
   * Makes the thread throw the exception, checked or not, at its next checkpoint or wait. A wait in
   * JDK code is interrupted, and throws the JDK's exception first. Does nothing if it has ended.
   */
  public void raise(Throwable exception) {
    thread.raise(requireNonNull(exception, "exception"));
  }

  /**
   * Ends the thread by {@linkplain #raise raising} a {@link KilledError} that is not reported. Its
   * {@code finally} blocks run, and a second kill does not disturb them. If code swallows the
   * error, it comes again. Does not wait.
   */
  public void kill() {
    thread.kill();
  }

  /** Whether a raise or a kill is waiting to be thrown, because of a mask or for a checkpoint. */
  public boolean hasPendingInterrupt() {
    return thread.main().hasPendingRaise();
  }

  /** As {@link #hasPendingInterrupt()}, for exceptions of one type. */
  public boolean hasPendingInterrupt(Class<? extends Throwable> type) {
    return thread.main().interrupts.hasUnthrown(requireNonNull(type, "type"));
  }

  /**
   * Ends the {@link #sleep(Duration)}, {@link #stop} or wait on a condition that the thread is in.
   * If it is in none, nothing is remembered.
   *
   * @throws IllegalStateException if the thread has ended
   */
  public void wakeup() {
    if (!isAlive()) {
      throw new IllegalStateException(this + " has ended, and cannot be woken");
    }
    thread.main().wakeUp();
  }

  /**
   * Calls {@link #wakeup} and then {@link #pass}, so that a thread of the caller's lock runs first.
   *
   * @throws IllegalStateException if the thread has ended
   */
  public void run() {
    wakeup();
    pass();
  }

  /** Returns the thread's name, which at first is {@code rubato-thread-} and a number. */
  public String name() {
    return thread.name();
  }

  /** Names the thread, for errors, traces and thread dumps. */
  public void setName(String name) {
    thread.setName(requireNonNull(name, "name"));
  }

  /** Returns the priority, which at first is the starter's. */
  public int priority() {
    return thread.priority();
  }

  /** Sets the priority, clamped to -3 to 3. Each step doubles the thread's timeslice. */
  public void setPriority(int priority) {
    thread.setPriority(Math.clamp(priority, -MAX_PRIORITY, MAX_PRIORITY));
  }

  /** Returns a variable that all fibers of this thread share, or null if it is not set. */
  public @Nullable Object variable(Object key) {
    return variables.get(key);
  }

  /** Sets a {@link #variable}. Null removes it. */
  public void setVariable(Object key, @Nullable Object value) {
    variables.compute(key, (_, _) -> value);
  }

  /** Returns the keys of the {@linkplain #variable variables} that are set at this moment. */
  public Set<Object> variableKeys() {
    return Set.copyOf(variables.keySet());
  }

  /**
   * Returns a value that belongs to the thread's running fiber alone, or null if it is not set.
   * Unlike a {@link ThreadLocal}, other threads can use it. Ruby's {@code Thread#[]}.
   */
  public @Nullable Object local(Object key) {
    return localsOf(runningFiber()).get(requireNonNull(key, "key"));
  }

  /** Sets a {@link #local}. Null removes it. */
  public void setLocal(Object key, @Nullable Object value) {
    Context fiber = runningFiber();
    synchronized (variables) {
      Map<Object, Object> changed = new HashMap<>(localsOf(fiber));
      changed.compute(requireNonNull(key, "key"), (_, _) -> value);
      fiber.locals = Map.copyOf(changed);
    }
  }

  /** Returns the keys of the {@linkplain #local locals} that are set at this moment. */
  public Set<Object> localKeys() {
    return localsOf(runningFiber()).keySet();
  }

  private static Map<Object, Object> localsOf(Context fiber) {
    return requireNonNullElse(fiber.locals, Map.of());
  }

  /**
   * Says whether a failure is also {@linkplain #raise raised} in the {@linkplain #main main thread}
   * or, if this is one, in the plain Java thread that started it.
   */
  public void setAbortOnException(boolean abort) {
    abortOnException = abort;
  }

  /** Returns what {@link #setAbortOnException} has set. At first it is false. */
  public boolean abortsOnException() {
    return abortOnException;
  }

  /** Says whether a failure goes to the uncaught exception handler. By default it does. */
  public void setReportOnException(boolean report) {
    thread.setReportsFailure(report);
  }

  /** Whether a failure goes to the uncaught exception handler. */
  public boolean reportsOnException() {
    return thread.reportsFailure();
  }

  @Override
  public String toString() {
    return "RubyThread[" + thread.name() + ", " + status() + "]";
  }
}
