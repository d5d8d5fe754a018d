package dev.rubato.ractor;

import static java.util.Objects.requireNonNull;

import dev.rubato.error.KilledError;
import dev.rubato.fiber.Fiber;
import dev.rubato.internal.copy.Shipment;
import dev.rubato.internal.engine.carrier.Roster;
import dev.rubato.internal.engine.interrupt.Edges;
import dev.rubato.internal.engine.life.RactorScope;
import dev.rubato.internal.engine.support.CarriedContext;
import dev.rubato.internal.engine.support.Failures;
import dev.rubato.internal.engine.sync.Completion;
import dev.rubato.internal.engine.thread.Context;
import dev.rubato.internal.engine.thread.LogicalThread;
import dev.rubato.internal.scan.Reception;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** One call of a pool's {@code map} or {@code submit}: a job, and the items to run it on. */
final class Batch {
  /*
   * Any number of workers join in, and claim runs of items from the front, so a batch costs a few
   * queue operations however many items it has. A worker leaves only when there is nothing left to
   * claim. So the batch is done the first time that the last worker leaves, and one that comes
   * later touches no item.
   *
   * A failure bars the items after it and none before it. All of those were claimed earlier and
   * still run, so the failure that stands in the end is the one that a plain loop would have met.
   */

  /** Runs this long make the cost of a claim vanish, even for the shortest jobs. */
  private static final int LONGEST_RUN = 32;

  /** A run is at most this fraction of a worker's share of what is left, so all end together. */
  private static final int RUNS_PER_SHARE = 16;

  /** The index of a failure that bars every item. */
  private static final int CANCELLED = -1;

  /** A fiber would wrap a checked exception. */
  private record Outcome(@Nullable Object result, @Nullable Exception failure) {}

  private record Failure(int index, Throwable cause) {}

  final Completion done = new Completion();

  /** How often it stands in the {@link Backlog}, not counting as litter. */
  final AtomicInteger places = new AtomicInteger();

  private final RactorPool.JobWith<@Nullable Object, @Nullable Object, ?> job;

  /** Checks what the job is given. */
  final Reception reception;

  /** Checks the results, for the Ractor that gets them. */
  private final Reception submitter = Life.receptionOf(RactorScope.current());

  /** The original of each worker's copy, which no job is given. */
  private final @Nullable Object context;

  /** The submitter's, of which each job gets a copy. */
  private final @Nullable CarriedContext carried;

  /** Each item, until its result replaces it. Only the worker that claimed a slot touches it. */
  private final @Nullable Object[] slots;

  /** Hears of {@link #done}, perhaps twice. Set before any other thread has the batch. */
  @Nullable Runnable listener;

  private final AtomicInteger unclaimed = new AtomicInteger();
  private final AtomicInteger working = new AtomicInteger();
  private final AtomicReference<@Nullable Failure> failure = new AtomicReference<>();

  /** Stands for a failure that there was no memory to record. It bars every item. */
  private volatile @Nullable OutOfMemoryError exhaustion;

  /** The workers to kill if the batch is aborted, which closes the roster. */
  private final Roster<LogicalThread> workers = new Roster<>();

  /** Creates a batch of items, and with a context, that no Ractor holds. */
  @SuppressWarnings("unchecked") // The caller's signature ties the job to the items and context.
  Batch(
      RactorPool.JobWith<?, ?, ?> job,
      Reception reception,
      @Nullable Object context,
      @Nullable CarriedContext carried,
      @Nullable Object[] items) {
    this.reception = reception;
    this.job = (RactorPool.JobWith<@Nullable Object, @Nullable Object, ?>) job;
    this.context = context;
    this.carried = CarriedContext.cross(carried, snapshot -> reception.copy(snapshot, null));
    slots = items;
  }

  int size() {
    return slots.length;
  }

  /**
   * Runs items until none is left to claim.
   *
   * @param crewSize how many workers may be doing the same
   * @return false if the worker must end: a job left it in doubt, or a kill is on its way to it
   */
  boolean work(Context self, int crewSize) {
    self.access(this);
    Roster.Entry<LogicalThread> place = null;
    boolean sound = false;
    try {
      place = workers.add(self.home());
      if (place == null) {
        return true;
      }
      working.incrementAndGet();
      sound = runItems(self, crewSize);
    } catch (OutOfMemoryError noRoomForAFailure) {
      exhaustion = noRoomForAFailure;
      if (place == null) {
        working.incrementAndGet();
      }
    }
    self.access(this);
    // An abort closes the roster before it reads it: if it found this worker, that is seen here.
    workers.remove(place);
    boolean doomed = workers.isClosed();
    if (working.decrementAndGet() == 0) {
      finish();
    }
    return sound && !doomed;
  }

  private boolean runItems(Context self, int crewSize) {
    // A schedule of version 1 knows no such fibers.
    boolean apart = reception.usesThreadState() && !self.home().replaysVersion1();
    Object ownContext = null;
    int index = 0;
    try {
      while (true) {
        int run = Math.clamp(remaining() / crewSize / RUNS_PER_SHARE, 1, LONGEST_RUN);
        index = unclaimed.getAndAccumulate(run, this::advance);
        if (index >= limit()) {
          return true;
        }
        if (ownContext == null) {
          ownContext = Shipment.copy(context);
        }
        for (int end = advance(index, run); index < Math.min(end, limit()); index++) {
          beginJob(self);
          Object result =
              apart ? runApart(self, ownContext, slots[index]) : run(ownContext, slots[index]);
          Edges.throwIfCutShort(self, 0);
          slots[index] = submitter.transfer(result);
          self.access(this);
        }
      }
    } catch (Throwable thrown) {
      Throwable cause = Edges.supersede(self, thrown);
      fail(
          index,
          cause instanceof KilledError
              ? new CancellationException("the job's worker was stopped")
              : submitter.screen(Shipment.copyFailure(cause)));
      return !(cause instanceof Error);
    }
  }

  private @Nullable Object run(@Nullable Object ownContext, @Nullable Object item)
      throws Exception {
    try (var _ = CarriedContext.install(CarriedContext.cross(carried, Shipment::copy))) {
      try {
        return job.run(ownContext, item);
      } finally {
        Visit.end();
      }
    }
  }

  /** No API clears the locals of a thread, but each fiber is a new {@code Thread}. */
  private @Nullable Object runApart(
      Context self, @Nullable Object ownContext, @Nullable Object item) {
    String name = Thread.currentThread().getName();
    Fiber.Body<@Nullable Object, @Nullable Object> body =
        (_, _) -> {
          Thread.currentThread().setName(name);
          try {
            return new Outcome(run(ownContext, item), null);
          } catch (Exception failure) {
            return new Outcome(null, failure);
          }
        };
    try {
      Outcome outcome = (Outcome) requireNonNull(Fiber.create(body).transfer(null));
      if (outcome.failure != null) {
        throw Failures.sneak(outcome.failure);
      }
      return outcome.result;
    } finally {
      self.home().handle = null; // That RubyThread has the variables of the thread.
    }
  }

  private int remaining() {
    return slots.length - unclaimed.get();
  }

  private int advance(int from, int run) {
    return from + Math.min(run, slots.length - from);
  }

  /** Returns the first index that must not start. */
  private int limit() {
    Failure first = failure.get();
    return exhaustion != null ? CANCELLED : first == null ? slots.length : first.index();
  }

  private static void beginJob(Context self) {
    self.checkpoint();
    try {
      self.throwIfInterrupted();
    } catch (InterruptedException _) {
      // The job before left its interrupt set, and that is now cleared.
    }
  }

  private void fail(int index, Throwable cause) {
    Context.touch(this);
    failure.accumulateAndGet(
        new Failure(index, cause),
        (known, added) -> known != null && known.index() <= index ? known : added);
  }

  /** Lets no more items start, and ends the wait for those that have. No effect once done. */
  void cancel() {
    if (!done.isDone()) {
      fail(CANCELLED, new CancellationException("the job was cancelled"));
      finish();
    }
  }

  private void finish() {
    done.complete();
    if (listener != null) {
      listener.run();
    }
  }

  /** As {@link #cancel}, and kills the workers that are running items. */
  void abort() {
    cancel();
    Context.touch(this);
    workers.close().forEach(LogicalThread::kill);
  }

  /** Whether no item runs, or ever will. */
  boolean isOver() {
    return done.hasHappened() && working.get() == 0;
  }

  /** Once {@link #done}, returns a copy of what the first item to fail threw, or null. */
  @Nullable Throwable failure() {
    Failure first = failure.get();
    return first == null ? exhaustion : first.cause();
  }

  /** Once {@link #done} without a failure, returns the results, which no worker holds. */
  @Nullable Object[] results() {
    return slots;
  }
}
