package dev.rubato.ractor;

import static java.util.Objects.requireNonNull;

import dev.rubato.error.DeadlockException;
import dev.rubato.error.IsolationException;
import dev.rubato.error.TimeoutExpiredException;
import dev.rubato.function.Shareable;
import dev.rubato.internal.engine.carrier.Roster;
import dev.rubato.internal.engine.interrupt.Edges;
import dev.rubato.internal.engine.life.ExitHook;
import dev.rubato.internal.engine.life.ManagedThread;
import dev.rubato.internal.engine.support.CarriedContext;
import dev.rubato.internal.engine.support.Failures;
import dev.rubato.internal.engine.support.Patience;
import dev.rubato.internal.engine.support.Times;
import dev.rubato.internal.engine.sync.Awaitable;
import dev.rubato.internal.engine.sync.Completion;
import dev.rubato.internal.engine.sync.InitialiserHold;
import dev.rubato.internal.engine.sync.Initialisers;
import dev.rubato.internal.engine.thread.Context;
import dev.rubato.internal.engine.thread.LogicalThread;
import dev.rubato.internal.scan.Bodies;
import dev.rubato.internal.scan.Reception;
import java.io.Serializable;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A fixed number of {@link Ractor}s that run jobs in parallel. It is the worker pool that Ruby
 * programs build from Ractors and ports.
 *
 * <p>A job is checked as the body of a Ractor is. Its argument, its result and what it throws cross
 * as messages do. It finds nothing that an earlier job left in a {@code ThreadLocal} or in fiber
 * storage. It is either refused, with nothing moved, or run exactly once unless it is cancelled
 * first. A worker that is stopped, or whose job throws an {@link Error}, is replaced.
 *
 * <p>Any Ractor may hold the pool and give it jobs. Workers do not keep the JVM alive, but at its
 * exit the accepted jobs get some seconds to run.
 */
@Shareable
public final class RactorPool implements AutoCloseable {
  /** Code that a worker runs on one argument. Ruby has no equivalent. */
  @FunctionalInterface
  public interface Job<A extends @Nullable Object, R extends @Nullable Object>
      extends Serializable {
    /** Runs in a worker, and returns the result. */
    R run(A argument) throws Exception;
  }

  /**
   * Code that a worker runs on one item, with that worker's own context. Ruby has no equivalent.
   */
  @FunctionalInterface
  public interface JobWith<
          C extends @Nullable Object, A extends @Nullable Object, R extends @Nullable Object>
      extends Serializable {
    /** Runs in a worker, and returns the result. */
    R run(C context, A item) throws Exception;
  }

  private static final int DEFAULT_BACKLOG = 16_384;
  private static final AtomicLong NUMBERS = new AtomicLong();
  private static final String ROLE = "the job of a RactorPool";
  private static final String REMEDY =
      "Copy what it needs into local variables, or pass it in: pool.submit(arg, copy -> ...) or"
          + " pool.map(context, items, (copy, item) -> ...).";

  private final String name = "pool-" + NUMBERS.incrementAndGet();
  private final long created = Edges.now();
  private final Backlog backlog;
  private final Crew crew;

  /** The threads that complete futures; see {@link RelayedFuture}. */
  private final Roster<ManagedThread> couriers = new Roster<>();

  private final CourierLines lines = new CourierLines(couriers);

  /** Published by the start of the workers. */
  private Roster.@Nullable Entry<ExitHook.Jobs> placeAtExit;

  private RactorPool(int workers, int capacity) {
    backlog = new Backlog(capacity);
    crew = new Crew(name, workers, backlog, () -> ExitHook.POOLS.remove(placeAtExit));
  }

  /** Starts a pool with a {@linkplain #create(int, int) backlog} of 16,384. */
  public static RactorPool create(int workers) {
    return create(workers, DEFAULT_BACKLOG);
  }

  /**
   * Starts a pool.
   *
   * @param backlog how many jobs may wait for a worker before submitters wait too
   * @throws IllegalArgumentException if either number is not positive
   */
  public static RactorPool create(int workers, int backlog) {
    if (workers <= 0 || backlog <= 0) {
      throw new IllegalArgumentException(
          "a pool needs at least one worker and a backlog of at least one, not %d and %d"
              .formatted(workers, backlog));
    }
    RactorPool pool = new RactorPool(workers, backlog);
    if (Context.enter(pool).home().simulation() == null) {
      pool.placeAtExit = ExitHook.POOLS.add(pool.new AtExit());
    }
    try {
      pool.crew.start();
    } catch (IllegalStateException shutDown) {
      ExitHook.POOLS.remove(pool.placeAtExit);
      throw shutDown;
    }
    Brood brood = Supervisor.broodOf(Context.self());
    if (brood != null) {
      brood.add(pool);
    }
    return pool;
  }

  /**
   * Queues a job, first waiting for room in the backlog unless the caller is one of the workers.
   *
   * <p>The future and its result belong to the caller's Ractor. Its dependent stages run there,
   * under the caller's lock if it has one, and may wait. If that Ractor ends first, the future is
   * cancelled and the job still runs.
   *
   * <p>Cancelling the future keeps the job from starting. With {@code cancel(true)}, a job that has
   * started is killed together with its worker.
   *
   * @throws RejectedExecutionException if the pool is closed; or if the caller is interrupted while
   *     it waits for room, which leaves the interrupt set
   * @throws IsolationException if the job is not isolated, or the argument cannot cross
   */
  public <A extends @Nullable Object, R extends @Nullable Object> CompletableFuture<R> submit(
      A argument, Job<A, R> job) {
    return submit(argument, job, Duration.ofNanos(Times.FOREVER));
  }

  /**
   * As {@link #submit(Object, Job)}, with a limit on the wait for room.
   *
   * @throws RejectedExecutionException also if there was no room in time
   */
  public <A extends @Nullable Object, R extends @Nullable Object> CompletableFuture<R> submit(
      A argument, Job<A, R> job, Duration timeout) {
    Reception reception = check(job);
    long nanos = Times.nanos(timeout);
    try (Cargo cargo = new Cargo(reception, job, null)) {
      InitialiserHold held = InitialiserHold.of(job);
      CarriedContext carried = CarriedContext.capture();
      @Nullable Object[] items = cargo.pack(new Object[] {argument});
      Batch batch = new Batch(afterInitialiser(job, held), reception, null, carried, items);
      JobFuture<R> future =
          new JobFuture<>(batch, backlog, lines, held == null ? null : job, carried);
      try {
        future.begin(Context.touch(couriers));
        if (!(crew.includesCaller() ? backlog.force(batch) : backlog.add(batch, nanos))) {
          throw new RejectedExecutionException(
              "the job was not run: the backlog of %s was full for %s. Wait longer, or add workers."
                  .formatted(this, timeout));
        }
      } catch (Throwable refusal) {
        future.withdraw();
        throw refusal;
      }
      cargo.commit();
      return future;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new RejectedExecutionException(
          "the job was not run: interrupted while waiting for room in the backlog", e);
    }
  }

  /**
   * Runs a job on each item, and returns the results in the order of the items. Each item is a
   * message of its own, and all have crossed before the first job starts.
   *
   * <p>When a job throws, no later item is started. Once those under way have ended, this throws a
   * copy of the first failure in the order of the items: an unchecked one itself, a checked one as
   * the cause of a {@link CompletionException}.
   *
   * @throws InterruptedException if the caller is interrupted, which cancels or kills the jobs
   * @throws RejectedExecutionException if the pool is closed
   * @throws CancellationException if the pool, or the worker of one of the jobs, was stopped
   * @throws IsolationException if the job is not isolated, or an item or result cannot cross
   * @throws DeadlockException if the caller is one of this pool's workers
   */
  public <A extends @Nullable Object, R extends @Nullable Object> List<R> map(
      Collection<? extends A> items, Job<A, R> job) throws InterruptedException {
    return map(items, job, Duration.ofNanos(Times.FOREVER));
  }

  /**
   * As {@link #map(Collection, Job)}, with a time limit.
   *
   * @throws TimeoutExpiredException if the jobs have not ended by then, which cancels or kills them
   */
  public <A extends @Nullable Object, R extends @Nullable Object> List<R> map(
      Collection<? extends A> items, Job<A, R> job, Duration timeout) throws InterruptedException {
    return run(job, withoutContext(job), null, items, timeout);
  }

  /**
   * As {@link #map(Collection, Job)}, with a context that is copied once for each worker. A worker
   * passes its copy to all its jobs of this call, so they may use it as a cache or a buffer.
   */
  public <C extends @Nullable Object, A extends @Nullable Object, R extends @Nullable Object>
      List<R> map(C context, Collection<? extends A> items, JobWith<C, A, R> job)
          throws InterruptedException {
    return map(context, items, job, Duration.ofNanos(Times.FOREVER));
  }

  /** As {@link #map(Object, Collection, JobWith)}, with a time limit. */
  public <C extends @Nullable Object, A extends @Nullable Object, R extends @Nullable Object>
      List<R> map(C context, Collection<? extends A> items, JobWith<C, A, R> job, Duration timeout)
          throws InterruptedException {
    return run(job, job, context, items, timeout);
  }

  private static Reception check(Serializable job) {
    Reception reception = Bodies.check(requireNonNull(job, "job"), ROLE, REMEDY);
    if (ExitHook.refusesJobsOf(Context.self().home())) {
      throw new RejectedExecutionException("the job was not run: the JVM is exiting.");
    }
    return reception;
  }

  private static <A extends @Nullable Object> JobWith<?, A, ?> withoutContext(Job<A, ?> job) {
    return (_, item) -> job.run(item);
  }

  /** As {@link #withoutContext}, for a job that a class initialiser need not wait for. */
  private <A extends @Nullable Object> JobWith<?, A, ?> afterInitialiser(
      Job<A, ?> job, @Nullable InitialiserHold held) {
    if (held == null) {
      return withoutContext(job);
    }
    held.delays(this);
    held.delays(job);
    return (_, item) -> {
      held.await();
      return job.run(item);
    };
  }

  @SuppressWarnings("unchecked") // The results came from the job.
  private <R extends @Nullable Object> List<R> run(
      Serializable written,
      JobWith<?, ?, ?> job,
      @Nullable Object original,
      Collection<?> items,
      Duration timeout)
      throws InterruptedException {
    Reception reception = check(written);
    Initialisers.refuse(written);
    Object context = reception.copy(original, written);
    refuseWorker("map on", "Loop over the items in the job, or use a second pool.");
    TimeLimit limit = new TimeLimit(Context.enterInterruptibly(this), Times.nanos(timeout));
    if (items.isEmpty() && !isClosed()) {
      return List.of();
    }
    Batch batch;
    try (Cargo cargo = new Cargo(reception, written, context)) {
      @Nullable Object[] packed = cargo.pack(items.toArray());
      batch = new Batch(job, reception, context, CarriedContext.capture(), packed);
      if (!backlog.add(batch, limit.left())) {
        throw expired(timeout);
      }
      cargo.commit();
    }
    try {
      backlog.repeat(batch, Math.min(batch.size(), crew.size()) - 1);
      if (!batch.done.await(limit.left())) {
        throw expired(timeout);
      }
    } catch (Throwable disturbance) {
      batch.abort();
      backlog.noteCancellation(batch);
      throw disturbance;
    }
    Throwable failure = batch.failure();
    if (failure != null) {
      throw Failures.rethrow(failure);
    }
    return (List<R>) Arrays.stream(batch.results()).toList();
  }

  private TimeoutExpiredException expired(Duration timeout) {
    return new TimeoutExpiredException(this + " did not finish the jobs within " + timeout);
  }

  private void refuseWorker(String verb, String remedy) {
    if (crew.includesCaller()) {
      throw new DeadlockException(
          "a job cannot %s its own pool, which would wait for the job's worker. %s"
              .formatted(verb, remedy));
    }
  }

  /**
   * Refuses new jobs, cancels those that wait and kills those that run. Does not wait; {@link
   * #close} does.
   */
  public void stop() {
    backlog.cancelAll();
    crew.stop();
  }

  /**
   * Refuses new jobs, and waits until all others have run and their futures are complete. A raise,
   * a kill or a time limit that arrives meanwhile, or is unwinding the caller, {@linkplain #stop
   * stops} the pool instead, and goes on once the jobs have unwound. A Java interrupt does the
   * same, and stays set.
   *
   * @throws DeadlockException if the caller is one of this pool's workers
   */
  @Override
  public void close() {
    refuseWorker("close", "Close the pool where it was created.");
    backlog.close();
    Context self = Context.self();
    InitialiserHold.refuseToAwait(self, this);
    Edges.close(
        self,
        created,
        () -> awaitEnd(self, Patience.INTERRUPTIBLE),
        () -> {
          stop();
          awaitEnd(self, Patience.ENDLESS);
        });
  }

  private boolean awaitEnd(Context self, Patience patience) {
    Predicate<Completion> wait =
        end -> end.isDone() || Awaitable.awaitAny(self, List.of(end), Times.FOREVER, patience);
    if (!crew.awaitEnd(wait)) {
      return false;
    }
    backlog.awaitCancellations(self);
    self.access(couriers);
    List<ManagedThread> underWay;
    do {
      underWay = couriers.members();
      // A dependent stage that closes the pool waits for no other, which might be doing the same.
      if (underWay.contains(self.home())) {
        return true;
      }
      if (!underWay.stream().map(ManagedThread::end).allMatch(wait)) {
        return false;
      }
    } while (!underWay.isEmpty() && self.home().simulation() == null); // One may call the next.
    self.outlast(lines);
    return true;
  }

  private final class AtExit implements ExitHook.Jobs {
    @Override
    public boolean employs(LogicalThread thread) {
      return crew.includes(thread) || couriers.members().stream().anyMatch(own -> own == thread);
    }

    @Override
    public String unfinished(@Nullable LogicalThread exiter) {
      int spared = exiter != null && employs(exiter) ? 1 : 0;
      int stuck = exiter != null && crew.includes(exiter) ? 1 : 0;
      int waiting = backlog.waiting();
      boolean idle = waiting == 0 && crew.busy() <= stuck && couriers.size() <= spared;
      return idle
          ? ""
          : "%s has not finished its jobs: %d that wait are cancelled, and those that run are killed.\n"
              .formatted(RactorPool.this, waiting);
    }
  }

  /** Whether the pool refuses new jobs. */
  public boolean isClosed() {
    return backlog.isClosed();
  }

  @Override
  public String toString() {
    return "RactorPool[" + name + "]";
  }
}
