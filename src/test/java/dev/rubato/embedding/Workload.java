package dev.rubato.embedding;

import dev.rubato.GlobalLock;
import dev.rubato.RubyThread;
import dev.rubato.Timeouts;
import dev.rubato.error.KilledError;
import dev.rubato.error.RactorFailedException;
import dev.rubato.error.TimeLimitError;
import dev.rubato.error.TimeoutExpiredException;
import dev.rubato.fiber.Async;
import dev.rubato.fiber.Fiber;
import dev.rubato.fiber.Generator;
import dev.rubato.function.Action;
import dev.rubato.ractor.Exit;
import dev.rubato.ractor.Port;
import dev.rubato.ractor.Ractor;
import dev.rubato.ractor.RactorPool;
import dev.rubato.sharing.Owned;
import dev.rubato.sync.SizedQueue;
import dev.rubato.sync.ThreadQueue;
import dev.rubato.testing.SharedLocks;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;

/** The primitives that the {@link Soak}'s threads share, and what they do with them. */
final class Workload {
  /** The one failure that is meant to happen. */
  static final class Blow extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  private record Crash() {}

  private record Question(long id, Port<Long> answer) {}

  /** The Ractors that have a thread for as long as the soak: the relay, and the pool's workers. */
  static final int RACTORS = 3;

  private static final Duration HOUR = Duration.ofHours(1);

  private final Ledger queued = new Ledger("queues");
  private final Ledger posted = new Ledger("ports");
  private final Ledger submitted = new Ledger("pool");
  private final AtomicLong ids = new AtomicLong();
  private final AtomicLong churnIds = new AtomicLong();

  private final SizedQueue<Long> sized = new SizedQueue<>(2);
  private final ThreadQueue<Long> unbounded = new ThreadQueue<>();
  private final Port<Long> port = Port.bounded(2);
  private final Port<Long> relayed = Port.bounded(64);
  private final Ractor<Object, Void> relay = startRelay(relayed);
  private final RactorPool pool = RactorPool.create(RACTORS - 1, 8);

  private final SharedLocks locks = new SharedLocks();
  private final Handlers handlers = new Handlers();

  private static Ractor<Object, Void> startRelay(Port<Long> relayed) {
    return Ractor.builder()
        .inboxCapacity(4)
        .restartOnFailure(Integer.MAX_VALUE, Duration.ofMillis(100))
        .spawn(
            inbox -> {
              for (Object message : inbox) {
                switch (message) {
                  case Owned<?> box -> relayed.send(((long[]) box.take())[0]);
                  case List<?> copy -> relayed.send((Long) copy.getFirst());
                  case Question(long id, Port<Long> answer) -> answer.send(-id);
                  default -> throw new Blow();
                }
              }
            });
  }

  /** Returns a step, which may run under a timeout, without the lock, in a fiber or in tasks. */
  Action<Exception> disguise(SplittableRandom random, Action<Exception> step) {
    Duration limit = Duration.ofNanos(1 + random.nextInt(1_000_000));
    return switch (random.nextInt(13)) {
      case 0, 1 -> () -> Timeouts.run(limit, step);
      case 2 -> () -> GlobalLock.without(step);
      case 3 ->
          () -> Fiber.<Void, Void>create((_, _) -> step.asComputation().compute()).resume(null);
      case 4 -> {
        Action<Exception> sibling = pick(random);
        yield () ->
            Async.run(
                task -> {
                  task.spawn(step);
                  task.withTimeout(limit, sibling.asComputation());
                });
      }
      case 5 -> disguise(random, disguise(random, step));
      case 6 -> () -> Timeouts.run(limit, () -> swallowing(step));
      case 7 ->
          () -> Generator.of(out -> out.yield(step.asComputation().compute())).forEach(_ -> {});
      case 8 ->
          () -> {
            try (GlobalLock lock = GlobalLock.create()) {
              lock.start(step);
            }
          };
      default -> step;
    };
  }

  /** Drops a kill or a time limit, which has to take effect all the same. */
  private static void swallowing(Action<Exception> step) throws Exception {
    try {
      step.run();
    } catch (KilledError | TimeLimitError _) {
      Thread.onSpinWait();
    }
  }

  /** Returns one use of one primitive. */
  Action<Exception> pick(SplittableRandom random) {
    long id = ids.incrementAndGet();
    Duration brief = Duration.ofNanos(random.nextInt(200_000));
    Duration wait = random.nextInt(8) == 0 ? HOUR : brief;
    return switch (random.nextInt(30)) {
      case 0 -> () -> queued.in(id, sized.push(id, wait));
      case 1 -> () -> queued.out(wait.equals(HOUR) ? sized.pop() : sized.pop(wait));
      case 2 -> () -> queued.in(id, unbounded.add(id));
      case 3, 4 -> () -> queued.out(unbounded.pop(brief));
      case 5 -> () -> posted.in(id, port.send(id, wait));
      case 6 -> () -> posted.out(port.receive(wait));
      case 7, 8 -> () -> posted.out(Ractor.select(brief, relayed, port).value());
      case 9 -> () -> posted.in(id, relay.send(new ArrayList<>(List.of(id)), wait));
      case 10 -> () -> move(id, wait);
      case 11 -> () -> relay.send(new Crash(), brief);
      case 12 -> () -> expect(-id, relay.<Long>ask(answer -> new Question(id, answer), wait));
      case 13 -> () -> locks.waitUnderMutex(brief);
      case 14 -> () -> locks.waitInMonitor(brief);
      case 15 -> () -> expect(id, RubyThread.start(() -> id).value());
      case 16 -> () -> Thread.sleep(brief);
      case 17 -> () -> generate(id);
      case 18 -> () -> watchARactorEnd(id);
      case 19 -> () -> submit(id, wait);
      case 20 -> () -> expect(List.of(-id, 0L), pool.map(List.of(id, 0L), Workload::negate, wait));
      case 21 -> () -> pool.submit(brief, Workload::nap, wait).cancel(id % 2 == 0);
      case 22 -> () -> closeAPool(brief);
      case 23 -> () -> handlers.send(id, wait);
      case 24 -> () -> handlers.sendAfter(id, brief);
      case 25 -> () -> expect(-id, handlers.ask(id, wait));
      case 26 -> () -> expect(-id, handlers.askAsync(id, wait));
      case 27, 28 -> () -> handlers.stopOneAtWork(id, brief);
      default -> () -> RubyThread.sleep(brief);
    };
  }

  /** Passes items in quick succession, which is when a queue and its waiters change their ways. */
  void churn(SizedQueue<Long> queue, boolean producing) throws InterruptedException {
    for (int i = 0; i < 100; i++) {
      if (producing) {
        long id = churnIds.decrementAndGet();
        queue.push(id);
        queued.in(id, true);
      } else {
        queued.out(queue.pop());
      }
    }
  }

  private void move(long id, Duration wait) throws InterruptedException {
    Owned<long[]> box = Owned.create(() -> new long[] {id});
    boolean sent = false;
    try {
      sent = relay.send(box, wait);
    } finally {
      posted.in(id, sent);
      expect(sent, box.isMoved());
    }
  }

  private static void generate(long id) {
    Generator<Long> numbers = Generator.of(out -> List.of(id, id + 1, id + 2).forEach(out::yield));
    expect(id, numbers.next());
    expect(id + 1, numbers.next());
    if (id % 2 == 0) {
      numbers.close();
    }
  }

  private static void watchARactorEnd(long id) throws InterruptedException {
    Ractor<Long, Long> ractor = Ractor.start(inbox -> negate(inbox.receive()));
    Port<Exit> exits = new Port<>();
    try {
      ractor.monitor(exits);
      ractor.send(id);
      Exit.Reason reason = exits.receive().reason();
      expect(fails(id) ? Exit.Reason.FAILED : Exit.Reason.RETURNED, reason);
      expect(-id, ractor.value());
    } catch (RactorFailedException failure) {
      expect(true, fails(id));
    } finally {
      ractor.stop();
    }
  }

  private void submit(long id, Duration wait) throws Exception {
    Ledger ledger = submitted;
    RactorPool.Job<Long, Long> job =
        n -> {
          ledger.out(n);
          return negate(n);
        };
    var future = pool.submit(id, job, wait);
    ledger.in(id, true);
    expect(-id, future.get());
  }

  private static int nap(Duration length) throws InterruptedException {
    Thread.sleep(length);
    return 0;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // It is the close that waits.
  private static void closeAPool(Duration length) {
    try (RactorPool own = RactorPool.create(1)) {
      own.submit(length, Workload::nap);
    }
  }

  private static long negate(long id) {
    if (fails(id)) {
      throw new Blow();
    }
    return -id;
  }

  private static boolean fails(long id) {
    return id % 3 == 1;
  }

  private static void expect(Object expected, Object actual) {
    if (!expected.equals(actual)) {
      throw new AssertionError("expected " + expected + " but got " + actual);
    }
  }

  long operations() {
    return ids.get();
  }

  long itemsChurned() {
    return -churnIds.get();
  }

  /** With no worker at work, empties everything and says what is amiss, or still under way. */
  List<String> audit(List<SizedQueue<Long>> churned) throws InterruptedException {
    List<Long> left = new ArrayList<>();
    sized.drainTo(left);
    unbounded.drainTo(left);
    churned.forEach(queue -> queue.drainTo(left));
    left.forEach(queued::out);
    for (Port<Long> source : List.of(port, relayed)) {
      drain(source);
    }
    List<String> faults = new ArrayList<>();
    for (Ledger ledger : List.of(queued, posted, submitted)) {
      faults.addAll(ledger.faults());
    }
    faults.addAll(locks.faults());
    faults.addAll(handlers.audit());
    if (sized.numWaiting() + unbounded.numWaiting() > 0) {
      faults.add("a place in a queue's line was left behind");
    }
    return faults;
  }

  private void drain(Port<Long> source) throws InterruptedException {
    try {
      while (true) {
        posted.out(source.receive(Duration.ZERO));
      }
    } catch (TimeoutExpiredException empty) {
      // That was all, for now.
    }
  }
}
