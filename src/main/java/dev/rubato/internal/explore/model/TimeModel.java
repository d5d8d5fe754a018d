package dev.rubato.internal.explore.model;

import static dev.rubato.internal.weave.Probe.PROCEED;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.rubato.internal.explore.run.Caller;
import dev.rubato.internal.explore.run.Execution;
import dev.rubato.internal.explore.run.ExploredThread;
import dev.rubato.internal.explore.run.Mode;
import dev.rubato.internal.explore.run.VirtualClock;
import dev.rubato.internal.explore.run.Wait;
import dev.rubato.internal.weave.Site;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Calendar;
import java.util.concurrent.DelayQueue;
import java.util.concurrent.Delayed;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Sleeps and clocks, which follow the execution's {@link VirtualClock}, and the rest of System. */
final class TimeModel {
  private TimeModel() {}

  static void sleep(Call call, long nanos) throws InterruptedException {
    VirtualClock clock = call.run.clock;
    if (!clock.isShort(nanos)) {
      call.thread.spin.hadEffect(); // A short sleep in a loop is only a polite way to spin.
    }
    Wait wait = new Wait(Wait.SLEEPS, null, () -> nanos <= 0);
    call.await(null, wait.until(clock.after(nanos)).interruptible(true));
    Call.throwIfInterrupted();
  }

  static @Nullable Object onSystem(Call call, Model general) throws Throwable {
    switch (call.name()) {
      case "nanoTime" -> {
        read(call);
        return call.run.clock.now();
      }
      case "currentTimeMillis" -> {
        return read(call).toEpochMilli();
      }
      case "identityHashCode" -> {
        return call.arguments[0] == null
            ? PROCEED
            : call.run.heap.of(call.argument(0, Object.class)).hash(call.thread);
      }
      case "getProperty" -> call.step(call.run.heap.cellFor(System.getProperties()), Mode.ACQUIRE);
      case "setProperty", "clearProperty" ->
          call.step(call.run.heap.cellFor(System.getProperties()), Mode.UPDATE);
      case "getProperties" -> call.run.code.readsProperties = true;
      case "exit" -> throw new AssertionError("System.exit(" + call.arguments[0] + ") was called");
      default -> {
        return general.apply(call);
      }
    }
    return PROCEED;
  }

  /** Answers {@code Instant.now()} and its kin through their overload that takes a clock. */
  static @Nullable Object onNow(Call call) throws ReflectiveOperationException {
    Object given = call.arguments.length == 0 ? ZoneId.systemDefault() : call.arguments[0];
    if (given instanceof Clock clock && clock.equals(Clock.system(clock.getZone()))) {
      given = clock.getZone();
    }
    if (!(given instanceof ZoneId zone)) {
      return PROCEED;
    }
    Clock stopped = Clock.fixed(read(call), zone);
    return Class.forName(call.site.member.owner())
        .getMethod("now", Clock.class)
        .invoke(null, stopped);
  }

  static Object onCalendar(Call call) {
    long now = read(call).toEpochMilli();
    return call.observe(
        result -> {
          if (result instanceof Calendar calendar) {
            calendar.setTimeInMillis(now);
          }
        });
  }

  static @Nullable Object onClock(Call call) {
    return switch (call.name()) {
      case "instant" -> read(call);
      case "millis" -> read(call).toEpochMilli();
      default -> PROCEED;
    };
  }

  static @Nullable Object onTimeUnit(Call call) throws InterruptedException {
    if (!call.name().equals("sleep") && !call.name().startsWith("timed")) {
      return PROCEED;
    }
    long nanos =
        ((TimeUnit) call.receiver()).toNanos(call.argument(call.arguments.length - 1, Long.class));
    if (nanos > 0) {
      switch (call.name()) {
        case "timedWait" -> LockModel.await(call, call.argument(0, Object.class), nanos);
        case "timedJoin" -> ThreadModel.join(call, call.argument(0, Thread.class), nanos);
        default -> sleep(call, nanos);
      }
    }
    return null;
  }

  /** The real queue would wait in real time for a delay that is counted in virtual time. */
  static @Nullable Object onDelayQueue(Call call, Model general) throws Throwable {
    DelayQueue<?> queue = (DelayQueue<?>) call.receiver();
    if (!call.name().equals("take") && !(call.name().equals("poll") && call.arguments.length > 0)) {
      Object result = general.apply(call);
      call.runAtomically(false);
      return result;
    }
    long limit = call.deadline();
    while (true) {
      call.stepAlone();
      call.use(call.run.heap.cellFor(queue), Mode.UPDATE);
      Call.throwIfInterrupted();
      Delayed expired = call.thread.<@Nullable Delayed>atomically(queue::poll);
      Delayed head = queue.peek();
      long delay =
          head == null
              ? VirtualClock.NEVER
              : call.thread.atomically(() -> head.getDelay(NANOSECONDS));
      long due = call.run.clock.after(delay);
      if (expired != null || call.run.clock.now() >= limit) {
        return expired;
      }
      Wait wait = new Wait("waits for", queue, () -> queue.peek() != head);
      call.await(null, wait.until(Math.min(due, limit)).interruptible(true));
    }
  }

  private static Instant read(Call call) {
    Instant now = read(call.caller, call.site);
    call.show();
    return now;
  }

  static Instant read(Caller caller, Site site) {
    Execution run = caller.run();
    ExploredThread thread = caller.thread();
    run.scheduler.step(thread, site, null);
    thread.spin.hadEffect();
    if (run.clock.tick()) {
      run.isInexact = true;
      thread.isTired = true;
    }
    return run.clock.instant();
  }
}
