package dev.rubato;

import static dev.rubato.testing.Waits.LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.rubato.error.ClosedQueueException;
import dev.rubato.error.PortClosedException;
import dev.rubato.error.TimeoutExpiredException;
import dev.rubato.fiber.Async;
import dev.rubato.fiber.Fiber;
import dev.rubato.function.Action;
import dev.rubato.ractor.Port;
import dev.rubato.ractor.Ractor;
import dev.rubato.sync.SizedQueue;
import dev.rubato.sync.ThreadQueue;
import dev.rubato.testing.SharedLocks;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Throws kills, raises, timeouts and closes at every kind of wait, and counts the items. */
class ChaosTest {
  private static final int WORKERS = 8;
  private static final int BLOWS = 1_500;

  private static final class Blow extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  private final SizedQueue<Long> sized = new SizedQueue<>(2);
  private final ThreadQueue<Long> unbounded = new ThreadQueue<>();
  private final Port<Long> port = Port.bounded(2);
  private final SharedLocks locks = new SharedLocks();

  private final AtomicLong ids = new AtomicLong();
  private final Queue<Long> put = new ConcurrentLinkedQueue<>();
  private final Queue<Long> taken = new ConcurrentLinkedQueue<>();
  private volatile boolean over;

  @ParameterizedTest
  @CsvSource({"true, 1", "true, 2", "true, 3", "false, 1", "false, 2", "false, 3"})
  void noItemIsLostOrDoubledAndNoLockIsLeftHeld(boolean locked, long seed) throws Exception {
    SplittableRandom random = new SplittableRandom(seed);
    GlobalLock lock = locked ? GlobalLock.create(Duration.ofMillis(1)) : GlobalLock.none();
    List<RubyThread<Void>> all = new ArrayList<>();
    List<RubyThread<Void>> workers = new ArrayList<>();
    while (workers.size() < WORKERS) {
      workers.add(startWorker(lock, random.split()));
    }
    // Blows count only once an item has been put, however long the workers take to get going.
    for (int blow = 0; blow < BLOWS; blow += put.isEmpty() ? 0 : 1) {
      int victim = random.nextInt(WORKERS);
      if (random.nextInt(4) == 0) {
        workers.get(victim).kill();
        all.add(workers.set(victim, startWorker(lock, random.split())));
      } else {
        workers.get(victim).raise(new Blow());
      }
      if (blow == BLOWS - 200) {
        sized.close();
        unbounded.close();
        port.close();
      }
      LockSupport.parkNanos(random.nextInt(100_000));
    }
    over = true;
    workers.forEach(RubyThread::kill);
    all.addAll(workers);
    for (RubyThread<Void> thread : all) {
      Throwable failure = catchThrowable(thread::join);
      if (failure != null) {
        assertThat(failure).isInstanceOf(Blow.class);
      }
    }

    sized.drainTo(taken);
    unbounded.drainTo(taken);
    port.forEach(taken::add);
    assertThat(put).isNotEmpty();
    assertThat(taken.stream().sorted().toList()).isEqualTo(put.stream().sorted().toList());
    assertThat(locks.faults()).isEmpty();
    assertThat(List.of(sized.numWaiting(), unbounded.numWaiting())).containsOnly(0);
  }

  private RubyThread<Void> startWorker(GlobalLock lock, SplittableRandom random) {
    RubyThread<Void> worker =
        lock.start(
            () -> {
              while (!over) {
                try {
                  Action<Exception> step = disguise(random, pick(random));
                  step.run();
                } catch (Blow
                    | TimeoutExpiredException
                    | ClosedQueueException
                    | PortClosedException
                    | InterruptedException _) {
                  // The next checkpoint throws whatever interrupted a sleep.
                }
                GlobalLock.checkpoint();
              }
            });
    worker.setReportOnException(false);
    return worker;
  }

  private static Action<Exception> disguise(SplittableRandom random, Action<Exception> step) {
    Duration limit = Duration.ofNanos(1 + random.nextInt(300_000));
    return switch (random.nextInt(6)) {
      case 0, 1 -> () -> Timeouts.run(limit, step);
      case 2 -> () -> GlobalLock.without(step);
      case 3 ->
          () -> Fiber.<Void, Void>create((_, _) -> step.asComputation().compute()).resume(null);
      case 4 -> () -> Async.run(task -> task.async(_ -> step.asComputation().compute()).value());
      default -> step;
    };
  }

  private Action<Exception> pick(SplittableRandom random) {
    long id = ids.incrementAndGet();
    Duration brief = Duration.ofNanos(random.nextInt(100_000));
    return switch (random.nextInt(13)) {
      case 0 -> () -> recordPut(id, sized.push(id, brief));
      case 1 -> () -> recordPut(id, sized.push(id, LONG));
      case 2 -> () -> recordTaken(sized.pop());
      case 3 -> () -> recordTaken(sized.pop(brief));
      case 4 -> () -> recordPut(id, unbounded.add(id));
      case 5 -> () -> recordTaken(unbounded.pop());
      case 6 -> () -> recordPut(id, port.send(id, LONG));
      case 7 -> () -> recordTaken(port.receive());
      case 8 -> () -> recordTaken(Ractor.select(port, new Port<Long>()).value());
      case 9 -> () -> locks.waitUnderMutex(brief);
      case 10 -> () -> locks.waitInMonitor(brief);
      case 11 -> () -> RubyThread.start(() -> RubyThread.sleep(brief)).join();
      default -> () -> Thread.sleep(brief);
    };
  }

  private void recordPut(long id, boolean accepted) {
    if (accepted) {
      put.add(id);
    }
  }

  private void recordTaken(Long id) {
    if (id != null) {
      taken.add(id);
    }
  }
}
