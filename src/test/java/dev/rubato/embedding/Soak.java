package dev.rubato.embedding;

import dev.rubato.GlobalLock;
import dev.rubato.Rubato;
import dev.rubato.RubyThread;
import dev.rubato.embedding.Workload.Blow;
import dev.rubato.error.KilledError;
import dev.rubato.error.TimeoutExpiredException;
import dev.rubato.function.Action;
import dev.rubato.internal.engine.life.LivingThreads;
import dev.rubato.ractor.Ractor;
import dev.rubato.sync.SizedQueue;
import dev.rubato.testing.Exclusion;
import dev.rubato.testing.SlowMachine;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.locks.LockSupport;

/**
 * Strikes threads of every kind while they use every primitive, in rounds. After each round the
 * books must balance, and the heap and the number of threads must be what they were.
 *
 * <p>The seed fixes each thread's choices and the blows, but not how they interleave.
 */
final class Soak {
  private static final int BLOWS_PER_ROUND = 2_000;

  /** Classes are still being loaded in these. */
  private static final int WARM_UP_ROUNDS = 2;

  private static final long HEAP_SLACK = 4 << 20;

  /** Carriers come and go with the machine's load, but there is never one without a thread. */
  private static final int THREAD_SLACK = 100 + 3 * Runtime.getRuntime().availableProcessors();

  private static final Duration PATIENCE = Duration.ofSeconds(Long.getLong("soak.patience", 45));

  /** A global lock, and a queue that only its own threads use during a round. */
  private record Realm(GlobalLock lock, Exclusion exclusion, SizedQueue<Long> queue) {
    Realm(GlobalLock lock, int capacity) {
      this(lock, new Exclusion(), new SizedQueue<>(capacity));
    }
  }

  private final SplittableRandom random;
  private final Workload workload = new Workload();
  private final List<Realm> realms =
      List.of(
          new Realm(GlobalLock.create(Duration.ofMillis(1)), 1),
          new Realm(GlobalLock.create(), 16));
  private final List<Worker> workers = new ArrayList<>();
  private final GlobalLock none = GlobalLock.none();
  private volatile boolean working;

  private Soak(long seed) {
    random = new SplittableRandom(seed);
  }

  public static void main(String[] args) throws Exception {
    long seed = Long.getLong("soak.seed", 1);
    Duration length = Duration.ofSeconds(Long.getLong("soak.seconds", 10));
    System.out.println("seed " + seed);
    SlowMachine.expectDelays();
    Thread.setDefaultUncaughtExceptionHandler((_, thrown) -> failUnlessMeant(thrown));
    new Soak(seed).run(length);
    Rubato.shutdown(PATIENCE);
  }

  private static void failUnlessMeant(Throwable thrown) {
    boolean meant =
        thrown instanceof Blow
            || thrown instanceof TimeoutExpiredException
            || thrown instanceof InterruptedException
            || thrown instanceof RejectedExecutionException
            || thrown.getClass() == KilledError.class;
    if (thrown instanceof ExecutionException || thrown instanceof CompletionException) {
      failUnlessMeant(thrown.getCause());
    } else if (!meant) {
      thrown.printStackTrace();
      Runtime.getRuntime().halt(1);
    }
  }

  private void run(Duration length) throws Exception {
    LongSummaryStatistics heap = new LongSummaryStatistics();
    LongSummaryStatistics threads = new LongSummaryStatistics();
    long start = System.nanoTime();
    int rounds = 0;
    while (heap.getCount() < 2 || System.nanoTime() - start < length.toNanos()) {
      round();
      if (++rounds > WARM_UP_ROUNDS) {
        checkFlat("bytes of heap", heap, usedHeap(), HEAP_SLACK);
        checkFlat("platform threads", threads, Thread.getAllStackTraces().size(), THREAD_SLACK);
      }
    }
    System.out.printf(
        "%d s, %d rounds, %d mixed operations, %d items churned, %d blows;"
            + " heap %d to %d kB; %d to %d platform threads%n",
        Duration.ofNanos(System.nanoTime() - start).toSeconds(),
        rounds,
        workload.operations(),
        workload.itemsChurned(),
        rounds * BLOWS_PER_ROUND,
        heap.getMin() >> 10,
        heap.getMax() >> 10,
        threads.getMin(),
        threads.getMax());
  }

  private static long usedHeap() {
    System.gc();
    return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
  }

  private static void checkFlat(String what, LongSummaryStatistics seen, long now, long slack) {
    seen.accept(now);
    if (now > seen.getMin() + slack) {
      throw new AssertionError(what + " grew from " + seen.getMin() + " to " + now);
    }
  }

  private void round() throws Exception {
    working = true;
    workers.clear();
    for (Realm realm : realms) {
      for (Role role : List.of(Role.MIXED, Role.MIXED, Role.PRODUCER, Role.CONSUMER)) {
        workers.add(new Worker(realm, null, role));
      }
    }
    workers.add(new Worker(null, null, Role.MIXED));
    workers.add(new Worker(null, null, Role.MIXED));
    workers.add(new Worker(null, Thread.ofPlatform().name("soak").daemon(), Role.MIXED));
    workers.add(new Worker(null, Thread.ofVirtual().name("soak"), Role.MIXED));
    for (int blow = 0; blow < BLOWS_PER_ROUND; blow++) {
      strike(random.nextInt(workers.size()));
      LockSupport.parkNanos(random.nextInt(400_000));
    }
    working = false;
    settle(this::stopWorkers);
    settle(this::audit);
  }

  private void strike(int place) {
    Worker worker = workers.get(place);
    int kind = random.nextInt(200);
    if (kind == 0) {
      workers.forEach(Worker::dumpStack);
    } else if (kind == 1 && worker.realm != null) {
      worker.realm.queue.peek();
    } else if (kind == 2) {
      Ractor.dump(); // It takes the stacks of the threads that handlers have borrowed, too.
    } else if (kind < 60) {
      worker.dumpStack();
    } else if (worker.ruby == null || kind < 80) {
      worker.java.interrupt();
    } else if (kind < 160 && worker.ruby.isAlive()) {
      worker.ruby.raise(new Blow());
    } else {
      worker.ruby.kill();
      workers.set(place, new Worker(worker.realm, null, worker.role));
    }
  }

  private List<String> stopWorkers() {
    List<String> left = new ArrayList<>();
    for (Worker worker : workers) {
      if (worker.ruby != null) {
        worker.ruby.kill();
      } else if (worker.java.isAlive()) {
        worker.java.interrupt();
        left.add("a plain thread is in " + List.of(worker.java.getStackTrace()));
      }
    }
    left.addAll(RubyThread.list().stream().map(thread -> thread + " has not ended").toList());
    return left;
  }

  private List<String> audit() throws InterruptedException {
    List<String> faults = workload.audit(realms.stream().map(Realm::queue).toList());
    if (realms.stream().anyMatch(realm -> realm.exclusion.overlaps() > 0)) {
      faults.add("two threads ran at once under one GlobalLock");
    }
    int living = LivingThreads.count();
    if (living != Workload.RACTORS) {
      faults.add(living + " threads, Ractors and timers live, not " + Workload.RACTORS);
    }
    return faults;
  }

  /** Waits until there is nothing to complain of, since messages may still be on their way. */
  private static void settle(Callable<List<String>> complaints) throws Exception {
    long start = System.nanoTime();
    for (List<String> left = complaints.call(); !left.isEmpty(); left = complaints.call()) {
      if (System.nanoTime() - start > PATIENCE.toNanos()) {
        AssertionError fault = new AssertionError(String.join("\n", left));
        try {
          Rubato.shutdown(Duration.ofSeconds(1));
        } catch (TimeoutExpiredException withStacks) {
          fault.initCause(withStacks);
        }
        throw fault;
      }
      Thread.sleep(1);
    }
  }

  private enum Role {
    MIXED,
    PRODUCER,
    CONSUMER
  }

  /** A thread under a realm's lock, a plain one, or else a RubyThread with no lock. */
  private final class Worker {
    final Realm realm;
    final Role role;
    final RubyThread<Void> ruby;

    /** The worker's own Java thread, and the one that ran its latest step. */
    volatile Thread java = Thread.ofVirtual().unstarted(() -> {});

    volatile Thread fiber = java;

    private final SplittableRandom choices = random.split();

    Worker(Realm realm, Thread.Builder plain, Role role) {
      this.realm = realm;
      this.role = role;
      if (plain == null) {
        ruby = (realm == null ? none : realm.lock).start(() -> work());
      } else {
        ruby = null;
        java = plain.start(this::work);
      }
    }

    private void work() {
      java = Thread.currentThread();
      while (working) {
        if (realm != null) {
          realm.exclusion.visit();
        }
        try {
          nextStep().run();
          GlobalLock.checkpoint();
        } catch (Exception e) {
          failUnlessMeant(e);
        }
      }
    }

    private Action<Exception> nextStep() {
      if (role != Role.MIXED) {
        return () -> workload.churn(realm.queue, role == Role.PRODUCER);
      }
      Action<Exception> step = workload.pick(choices);
      return workload.disguise(
          choices,
          () -> {
            fiber = Thread.currentThread();
            step.run();
          });
    }

    @SuppressWarnings("ReturnValueIgnored") // Taking it is what disturbs a thread.
    void dumpStack() {
      java.getStackTrace();
      fiber.getStackTrace();
    }
  }
}
