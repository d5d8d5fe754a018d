package dev.rubato.ractor;

import dev.rubato.error.KilledError;
import dev.rubato.internal.engine.life.RactorScope;
import dev.rubato.internal.engine.support.Failures;
import dev.rubato.internal.engine.sync.Channel;
import dev.rubato.internal.engine.sync.Completion;
import dev.rubato.internal.engine.thread.Context;
import dev.rubato.internal.engine.thread.LogicalThread;
import dev.rubato.internal.scan.Reception;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The workers of a pool. One that must end before the backlog has drained starts its successor. */
final class Crew {
  private final String name;
  private final Backlog backlog;

  /** Each place names its worker before that starts, and the successor before that one ends. */
  private final AtomicReferenceArray<Ractor<?, ?>> places;

  /** The places whose worker has yet to see the end of the backlog. */
  private final AtomicInteger manned;

  private final AtomicInteger busy = new AtomicInteger();
  private final Runnable whenOver;

  Crew(String name, int size, Backlog backlog, Runnable whenOver) {
    this.whenOver = whenOver;
    manned = new AtomicInteger(size);
    this.name = name;
    this.backlog = backlog;
    places = new AtomicReferenceArray<>(size);
  }

  void start() {
    for (int place = 0; place < size(); place++) {
      hire(place, null);
    }
  }

  int size() {
    return places.length();
  }

  private void hire(int place, @Nullable Completion vacated) {
    Ractor<Object, @Nullable Void> worker =
        new Ractor<>(
            name + "-worker-" + (place + 1),
            Channel.UNBOUNDED,
            Reception.OF_MAIN,
            hired -> new BodyLife<>(hired, Supervisor.USUAL, _ -> work(place, hired, vacated)));
    Context.touch(this);
    places.set(place, worker);
    worker.life.atShutdown(backlog::cancelAll);
    worker.begin();
  }

  private @Nullable Void work(int place, Ractor<?, ?> worker, @Nullable Completion vacated) {
    if (vacated != null) {
      vacated.awaitUninterruptibly();
    }
    if (!drainBacklog(worker)) {
      replace(place, worker);
    } else if (manned.decrementAndGet() == 0) {
      whenOver.run();
    }
    return null;
  }

  /** The backlog's waiters depend on it, so it is tried for as long as the heap is full. */
  private void replace(int place, Ractor<?, ?> worker) {
    while (true) {
      try {
        hire(place, worker.end);
        return;
      } catch (OutOfMemoryError passing) {
        Ractor<?, ?> unstarted = places.getAndSet(place, worker);
        if (unstarted != worker) {
          unstarted.end.complete();
        }
        Failures.awaitMemory();
      }
    }
  }

  /** Returns false if the worker had to give up first. */
  private boolean drainBacklog(Ractor<?, ?> worker) {
    Context self = Context.self();
    try {
      for (Batch batch = backlog.take(); batch != null; batch = backlog.take()) {
        worker.reception = batch.reception;
        // The kill of a stop may have come too late for the job, or been swallowed there.
        if (!work(self, batch) || worker.stopping) {
          return false;
        }
      }
      return true;
    } catch (KilledError | Exception | VirtualMachineError _) {
      return false; // It was struck between jobs, so no job is to be told.
    }
  }

  private boolean work(Context self, Batch batch) {
    busy.incrementAndGet();
    try {
      return batch.work(self, size());
    } finally {
      busy.decrementAndGet();
    }
  }

  /** Returns the number of workers that have a job. */
  int busy() {
    return busy.get();
  }

  /** Whether the caller is a thread of one of the workers. */
  boolean includesCaller() {
    return includes(Context.self().home());
  }

  boolean includes(LogicalThread thread) {
    Ractor<?, ?> caller = Life.of(RactorScope.of(thread)).ractor;
    for (int place = 0; !caller.isMain() && place < size(); place++) {
      if (places.get(place) == caller) {
        return true;
      }
    }
    return false;
  }

  /** Kills the jobs that are running. The backlog must be closed and empty. */
  void stop() {
    Ractor<?, ?> caller = Ractor.current();
    boolean stopsItself = includesCaller();
    for (int place = 0; place < size(); place++) {
      Ractor<?, ?> worker = workerAt(place);
      if (worker != caller) {
        worker.stop();
      }
    }
    if (stopsItself) {
      caller.stop(); // Last, because it throws.
    }
  }

  /** Waits for every worker and its successors. Returns false as soon as one wait does. */
  boolean awaitEnd(Predicate<Completion> wait) {
    for (int place = 0; place < size(); place++) {
      Ractor<?, ?> worker;
      do {
        worker = workerAt(place);
        if (!wait.test(worker.end)) {
          return false;
        }
      } while (workerAt(place) != worker);
    }
    return true;
  }

  private Ractor<?, ?> workerAt(int place) {
    Context.touch(this);
    return places.get(place);
  }
}
