package dev.rubato.embedding;

import static dev.rubato.testing.Waits.LONG;
import static dev.rubato.testing.Waits.parked;
import static dev.rubato.testing.Waits.quiet;
import static dev.rubato.testing.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.rubato.GlobalLock;
import dev.rubato.Rubato;
import dev.rubato.RubyThread;
import dev.rubato.Timeouts;
import dev.rubato.error.RactorFailedException;
import dev.rubato.error.TimeoutExpiredException;
import dev.rubato.fiber.Async;
import dev.rubato.fiber.Fiber;
import dev.rubato.fiber.Generator;
import dev.rubato.function.Action;
import dev.rubato.ractor.Ractor;
import dev.rubato.ractor.RactorPool;
import dev.rubato.sharing.Trusted;
import dev.rubato.sync.ConditionVariable;
import dev.rubato.sync.Mutex;
import dev.rubato.sync.SizedQueue;
import dev.rubato.sync.ThreadQueue;
import dev.rubato.testing.Exclusion;
import java.lang.ref.Reference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

@InFreshJvm("-Xmx16m -XX:+UseSerialGC")
class OutOfMemoryTest {
  private static final Duration MOMENT = Duration.ofNanos(200_000);

  private final Exclusion underLock = new Exclusion();
  private final List<RubyThread<?>> bystanders = new ArrayList<>();
  private final List<AtomicLong> progress = new ArrayList<>();
  private volatile boolean over;

  /** Fills the heap to its last bytes, and lets go of it as it throws. */
  private static int exhaust() {
    Object hoard = fill();
    try {
      return new long[1 << 24].length;
    } finally {
      Reference.reachabilityFence(hoard);
    }
  }

  /** Returns what fills the heap. */
  private static Object fill() {
    Object[] hoard = {};
    for (int size = 1 << 14; ; ) {
      try {
        Object[] more = new Object[size];
        more[0] = hoard;
        hoard = more;
      } catch (OutOfMemoryError full) {
        if (size == 1) {
          return hoard;
        }
        size = Math.max(1, size / 64);
      }
    }
  }

  /** By then the carriers have run, and so linked, the code by which they come to rest. */
  private static void awaitIdleRuntime() {
    for (Thread thread : Thread.getAllStackTraces().keySet()) {
      if (thread.getName().equals("rubato-watchdog")) {
        until(() -> thread.getState() == Thread.State.WAITING);
      }
    }
  }

  /** The test's own thread must not be the one that is struck. */
  private static int exhaustOnceParked(Trusted<Thread> caller) {
    until(() -> caller.get().getState() == Thread.State.WAITING);
    return exhaust();
  }

  @Test
  void aFullHeapEndsOnlyTheThreadFiberRactorOrJobThatFilledIt() throws Exception {
    GlobalLock.create().run(() -> {});
    awaitIdleRuntime();
    ThreadQueue<Integer> queue = new ThreadQueue<>();
    RubyThread<Integer> bystander = parked(() -> queue.pop(LONG));
    Trusted<Thread> main = Trusted.of(Thread.currentThread());
    Mutex mutex = new Mutex();
    List<Action<?>> hoarders =
        List.of(
            () -> quiet(() -> mutex.tryLock() ? exhaustOnceParked(main) : 0).join(),
            () -> Fiber.<Integer, Integer>create((_, _) -> exhaustOnceParked(main)).resume(0),
            () -> Async.call(_ -> exhaustOnceParked(main)),
            () ->
                Ractor.builder()
                    .reportOnException(false)
                    .start(_ -> exhaustOnceParked(main))
                    .join());

    for (Action<?> hoarder : hoarders) {
      Throwable thrown = catchThrowable(hoarder::run);
      assertThat(thrown.getCause() == null ? thrown : thrown.getCause())
          .isInstanceOf(OutOfMemoryError.class);
    }

    // Last, so that no other hoarder strikes while the pool replaces its worker.
    RactorPool pool = RactorPool.create(1);
    assertThat(catchThrowable(() -> pool.map(List.of(0), _ -> exhaustOnceParked(main))))
        .isInstanceOf(OutOfMemoryError.class);

    assertThat(mutex.isLocked()).isFalse();
    assertThat(pool.map(List.of(1), n -> n + 1)).containsExactly(2);
    queue.push(1);
    assertThat(bystander.value()).isEqualTo(1);
    Rubato.shutdown(LONG);
  }

  /** Fills the heap for good, as a leak does. */
  private static int leakOnceParked(Trusted<Thread> caller, Trusted<Object[]> leak) {
    until(() -> caller.get().getState() == Thread.State.WAITING);
    leak.get()[0] = fill();
    return new long[1 << 24].length;
  }

  @Test
  void thoseWhoWaitAreToldEvenIfTheHeapStaysFull() throws Exception {
    Trusted<Thread> main = Trusted.of(Thread.currentThread());
    Trusted<Object[]> leak = Trusted.of(new Object[1]);
    RactorPool pool = RactorPool.create(1);
    pool.map(List.of(0), n -> n);
    Ractor.start(_ -> 0).join();
    Async.call(task -> task.async(_ -> 0).value());
    Thread.setDefaultUncaughtExceptionHandler((_, _) -> {});
    List<Action<?>> waits =
        List.of(
            () -> Ractor.start(_ -> leakOnceParked(main, leak)).join(),
            () ->
                Ractor.start(_ -> leakOnceParked(main, leak)).ask(_ -> 0, Duration.ofDays(1 << 20)),
            () -> Async.call(task -> task.async(_ -> leakOnceParked(main, leak)).value()),
            () -> pool.map(List.of(0), _ -> leakOnceParked(main, leak)));
    Object[] leaked = leak.get();
    for (Action<?> wait : waits) {
      awaitIdleRuntime();
      Throwable thrown = null;
      try {
        wait.run();
      } catch (Throwable told) {
        thrown = told;
      }
      leaked[0] = null;
      assertThat(thrown).isInstanceOfAny(OutOfMemoryError.class, RactorFailedException.class);
    }
    assertThat(pool.map(List.of(1), n -> n + 1)).containsExactly(2);
  }

  @Test
  void aQueueThatHasFilledTheHeapCanBeDrained() throws Exception {
    // The first time round links each call, which takes memory.
    for (boolean full : new boolean[] {false, true}) {
      ThreadQueue<String> queue = new ThreadQueue<>();
      int items = 100_000;
      GlobalLock.create().run(() -> queue.addAll(Collections.nCopies(items, "item")));
      awaitIdleRuntime();

      assertThat(drain(queue, full)).isEqualTo(items);
    }
  }

  private static int drain(ThreadQueue<String> queue, boolean full) {
    Object hoard = full ? fill() : queue;
    try {
      int drained = 0;
      while (queue.poll() != null) {
        drained++;
      }
      return drained;
    } finally {
      Reference.reachabilityFence(hoard);
    }
  }

  @Test
  void aPushThatFindsNoMemoryAddsNothing() throws Exception {
    ThreadQueue<String> queue = new ThreadQueue<>();
    int pushed = 0;
    try {
      for (; ; pushed++) {
        queue.push("item");
      }
    } catch (OutOfMemoryError full) {
      assertThat(queue).hasSize(pushed);
    }
  }

  /**
   * Not run by default: the JVM allocates when it first links a call, so a line of code that has
   * never run can fail wherever it stands.
   */
  @Test
  @EnabledIfSystemProperty(named = "exhaust", matches = "true")
  void threadsThatAreAtWorkWhileTheHeapFillsLoseNothingAndGoOn() throws Exception {
    GlobalLock lock = GlobalLock.create(Duration.ofMillis(1));
    for (GlobalLock other : List.of(lock, GlobalLock.none())) {
      startPipe(lock, other);
    }
    Mutex mutex = new Mutex();
    ConditionVariable variable = new ConditionVariable();
    Action<?> signalAndWait =
        () -> {
          variable.broadcast();
          variable.await(mutex, MOMENT);
        };
    repeat(lock, () -> mutex.synchronize(signalAndWait));
    repeat(GlobalLock.none(), () -> mutex.synchronize(signalAndWait));
    repeat(lock, () -> GlobalLock.without(() -> RubyThread.sleep(MOMENT)), underLock::visit);
    repeat(lock, RubyThread::pass, underLock::visit);
    repeat(lock, () -> Timeouts.run(MOMENT, () -> RubyThread.sleep(LONG)));
    repeat(lock, () -> lock.run(underLock::visit));
    repeat(lock, () -> Generator.of(out -> out.yield(1)).forEach(_ -> underLock.visit()));

    Trusted<Thread> main = Trusted.of(Thread.currentThread());
    for (int round = 0; round < 10; round++) {
      awaitProgress();
      Throwable thrown = catchThrowable(quiet(() -> exhaustOnceParked(main))::join);
      assertThat(thrown).isInstanceOf(OutOfMemoryError.class);
    }
    awaitProgress();

    over = true;
    Rubato.shutdown(LONG);
    RubyThread.values(bystanders);
    assertThat(underLock.overlaps()).isZero();
  }

  private void startPipe(GlobalLock from, GlobalLock to) {
    SizedQueue<Long> queue = new SizedQueue<>(1);
    AtomicLong sent = new AtomicLong();
    AtomicLong received = new AtomicLong();
    repeat(from, () -> sent.addAndGet(queue.push(sent.get(), MOMENT) ? 1 : 0));
    repeat(
        to,
        () -> {
          if (queue.pop().longValue() != received.getAndIncrement()) {
            throw new AssertionError("an item was lost or doubled");
          }
        });
  }

  private void repeat(GlobalLock lock, Action<?>... steps) {
    AtomicLong rounds = new AtomicLong();
    progress.add(rounds);
    bystanders.add(
        lock.start(
            () -> {
              for (; !over; rounds.incrementAndGet()) {
                for (Action<?> step : steps) {
                  try {
                    step.run();
                  } catch (OutOfMemoryError | TimeoutExpiredException _) {
                    // It is tried again.
                  }
                }
              }
            }));
  }

  private void awaitProgress() {
    for (AtomicLong rounds : progress) {
      long goal = rounds.get() + 10;
      until(() -> rounds.get() > goal);
    }
  }
}
