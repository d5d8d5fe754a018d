package dev.rubato;

import static java.util.Objects.requireNonNull;

import dev.rubato.error.DeadlockException;
import dev.rubato.error.KilledError;
import dev.rubato.function.Action;
import dev.rubato.function.Computation;
import dev.rubato.internal.engine.interrupt.Delegation;
import dev.rubato.internal.engine.life.Access;
import dev.rubato.internal.engine.life.LockDomain;
import dev.rubato.internal.engine.life.ManagedThread;
import dev.rubato.internal.engine.support.CarriedContext;
import dev.rubato.internal.engine.support.CheckpointFlag;
import dev.rubato.internal.engine.support.Failures;
import dev.rubato.internal.engine.support.Times;
import dev.rubato.internal.engine.sync.Initialisers;
import dev.rubato.internal.engine.thread.Context;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/**
 * A lock under which threads run one at a time. CRuby's Global VM Lock.
 *
 * <p>A thread gives up the lock when it blocks on a socket, a sleep, a monitor or anything in
 * {@code java.util.concurrent}; when it calls {@link RubyThread#pass} or {@link #without}; and at a
 * {@linkplain #checkpoint checkpoint} once its timeslice is over. Files, DNS, the standard streams
 * and native code keep the lock. Threads get the lock in the order in which they became ready.
 *
 * <p>Everything that one holder did happens-before everything that the next one does. Plain Java
 * threads hold no lock, and run beside those that do.
 */
public final class GlobalLock implements AutoCloseable {
  static {
    Access.findDomainsBy(lock -> ((GlobalLock) lock).domain);
  }

  private final LockDomain domain;

  private GlobalLock(LockDomain domain) {
    this.domain = domain;
  }

  /**
   * Creates a lock with the default timeslice: CRuby's 100 ms, unless the system property {@code
   * dev.rubato.timeslice} gives another number of milliseconds.
   */
  public static GlobalLock create() {
    return create(LockDomain.defaultTimeslice());
  }

  /**
   * Creates a lock with the given timeslice, which is measured to about a millisecond.
   *
   * @throws IllegalArgumentException if the timeslice is not positive
   */
  public static GlobalLock create(Duration timeslice) {
    if (!timeslice.isPositive()) {
      throw new IllegalArgumentException(
          "the timeslice must be positive, but is "
              + timeslice
              + ". To switch threads at a given point, call RubyThread.pass().");
    }
    return new GlobalLock(LockDomain.serial(timeslice));
  }

  /**
   * Creates a lock whose threads, you promise, are woken only by each other, so that Ruby's "no
   * live threads left" can be told. When all of them and their tasks wait without a time limit on
   * Rubato's own queues, locks, sleeps and joins, the one that is being called or joined from
   * outside throws a {@link DeadlockException} that names them all.
   */
  public static GlobalLock closedWorld() {
    return new GlobalLock(LockDomain.closedWorld());
  }

  /** Creates a stand-in whose threads run in parallel, as JRuby's do. */
  public static GlobalLock none() {
    return new GlobalLock(LockDomain.parallel());
  }

  /**
   * Starts a thread under this lock. It belongs to the caller's Ractor.
   *
   * @throws IllegalStateException if the lock is closed
   */
  public <T extends @Nullable Object> RubyThread<T> start(Callable<T> body) {
    return RubyThread.start(domain, body, body);
  }

  /** Starts a thread that has no result. See {@link #start(Callable)}. */
  public RubyThread<@Nullable Void> start(Action<?> body) {
    return RubyThread.start(domain, body.asComputation()::compute, body);
  }

  /**
   * Runs the body on another thread, which has none of the caller's thread-locals, scoped values,
   * monitors or transaction. That thread is new, and runs under this lock. Returns what it returns
   * or throws what it throws.
   *
   * @throws InterruptedException if the caller is interrupted, which kills the new thread
   * @throws DeadlockException if the body needs a monitor that the caller holds, or a class that it
   *     is initialising
   * @throws CancellationException if someone else killed the new thread
   * @throws IllegalStateException if the lock is closed
   */
  @SuppressWarnings({"unchecked", "NullAway"}) // The result came from the body.
  public <T extends @Nullable Object, X extends Exception> T call(Computation<T, X> body)
      throws X, InterruptedException {
    requireNonNull(body, "body");
    Initialisers.refuse(body);
    Context self = Context.enterInterruptibly(domain);
    Callable<T> task = CarriedContext.around(body::compute);
    ManagedThread thread = ManagedThread.under(domain);
    thread.setReportsFailure(false);
    try (Delegation call = new Delegation(self)) {
      thread.main().bePartOf(call);
      RubyThread.launch(thread, task, false);
      awaitOrKill(thread);
    }
    Throwable failure = thread.observeFailure();
    if (failure instanceof KilledError) {
      throw new CancellationException("the thread that ran the call was killed");
    }
    if (failure != null) {
      throw Failures.sneak(failure);
    }
    return (T) thread.result();
  }

  private static void awaitOrKill(ManagedThread thread) throws InterruptedException {
    try {
      thread.end().await(Times.FOREVER);
    } catch (Throwable disturbance) {
      thread.setReportsFailure(true);
      thread.kill();
      throw disturbance;
    }
  }

  /**
   * Runs a body without a result on another thread, which has none of the caller's thread-locals or
   * scoped values. See {@link #call}.
   */
  public <X extends Exception> void run(Action<X> body) throws X, InterruptedException {
    Initialisers.refuse(body);
    call(body.asComputation());
  }

  /**
   * Lets waiting threads run if the caller's timeslice is over, and throws a pending {@link
   * RubyThread#raise raise} or {@link RubyThread#kill kill}. Put it in long computations. Rubato's
   * own operations begin with one.
   */
  public static void checkpoint() {
    if (CheckpointFlag.isWanted()) {
      Context.self().checkpoint();
    }
  }

  /**
   * Runs the body without the caller's lock, then waits for the lock again. CRuby's {@code
   * rb_thread_call_without_gvl}. Use it around files, DNS and native code. The body runs in
   * parallel with the lock's other threads, so it must leave their data alone. A class initialiser
   * or loader keeps the lock all the same, since the next holder might need the class.
   */
  public static <T extends @Nullable Object, X extends Exception> T without(Computation<T, X> body)
      throws X {
    Context self = Context.enter(body);
    boolean left = self.stepOutside();
    try {
      return body.compute();
    } finally {
      if (left) {
        self.retakeLock();
      }
    }
  }

  /** Runs a body that has no result. See {@link #without(Computation)}. */
  public static <X extends Exception> void without(Action<X> body) throws X {
    without(body.asComputation());
  }

  /**
   * Waits for this lock's threads to end. Meanwhile only they may start more, and afterwards nobody
   * may. A raise, a kill or a time limit that arrives meanwhile, or is unwinding the caller, kills
   * them instead, and goes on once they have ended. A Java interrupt does the same, and stays set.
   *
   * @throws IllegalStateException if called by one of this lock's threads
   */
  @Override
  public void close() {
    domain.close();
  }
}
