package dev.rubato.internal.engine.carrier;

import dev.rubato.internal.engine.support.CheckpointFlag;
import dev.rubato.internal.engine.support.Failures;
import dev.rubato.internal.engine.support.Phase;
import dev.rubato.internal.engine.support.PlatformThreads;
import dev.rubato.internal.engine.support.Reports;
import dev.rubato.internal.engine.support.Times;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The engine's timer thread. It reads the clock so that strands need not, and it creates the
 * carriers, so that they inherit nothing from user threads. While they all rest, it sleeps until
 * the next of the {@link Alarms}. After a shutdown it ends when they all have, and whoever next
 * needs a carrier starts another.
 */
public final class Watchdog extends Thread {
  private static final long TICK_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

  /** The tick while a strand waits for a carrier. */
  private static final long QUICK_TICK_NANOS = TimeUnit.MICROSECONDS.toNanos(200);

  /** When no carrier has taken up a strand for this long, more carriers may run. */
  private static final long STUCK_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

  private static final int IDLE_TICKS_BEFORE_SLEEP = 4;

  /** A watchdog leaves this before its last look at {@link #WANTED}; a caller does the reverse. */
  private static final AtomicReference<@Nullable Watchdog> ON_DUTY = new AtomicReference<>();

  /** The number of carriers to start. */
  private static final AtomicInteger WANTED = new AtomicInteger();

  /** Set before the last look at the carriers, each of which reads it after it wakes. */
  private volatile boolean asleep;

  private long lastProgress;

  /** Whether the watchdog is one of the reasons for {@link CheckpointFlag}. */
  private boolean anyOverdue;

  private Watchdog() {
    super(PlatformThreads.rootGroup(), null, "rubato-watchdog", 0, false);
    setDaemon(true);
  }

  /** Starts the watchdog, so that no wake-up ever has to. */
  public static void ensureStarted() {
    if (ON_DUTY.get() == null) {

      new Watchdog().takeOver();
    }
  }

  private void takeOver() {
    if (ON_DUTY.compareAndSet(null, this)) {
      try {
        start();
      } catch (Throwable noThreadToBeHad) {
        ON_DUTY.set(null);
        throw noThreadToBeHad;
      }
    }
  }

  static void requestCarrier() {
    WANTED.incrementAndGet();
    while (true) {
      try {
        ensureStarted();
        break;
      } catch (OutOfMemoryError passing) {
        Failures.awaitMemory();
      }
    }
    alert();
  }

  /** Ends the watchdog's pause or sleep. */
  static void alert() {
    LockSupport.unpark(ON_DUTY.get());
  }

  public static void rouse() {
    Watchdog watchdog = ON_DUTY.get();
    if (watchdog != null && watchdog.asleep) {
      LockSupport.unpark(watchdog);
    }
  }

  @Override
  public void run() {
    VirtualThreads.startPollers();
    int idleTicks = 0;
    while (true) {
      Thread.interrupted(); // Or parking would not block.
      for (int wanted = WANTED.getAndSet(0); wanted > 0; wanted--) {
        CarrierPool.addCarrier();
      }
      try {
        Alarms.ring();
        idleTicks = isIdle() ? idleTicks + 1 : 0;
        if (idleTicks < IDLE_TICKS_BEFORE_SLEEP) {
          pause(Alarms.shorten(tick(System.nanoTime()) ? QUICK_TICK_NANOS : TICK_NANOS));
        } else if (isNeedless() && resign()) {
          return;
        } else {
          sleepWhileIdle();
          idleTicks = 0;
        }
      } catch (OutOfMemoryError passing) {
        pause(STUCK_NANOS); // The next tick sees whatever this one missed.
      }
    }
  }

  /** Looks at every carrier. Returns whether some strand is waiting for one. */
  private boolean tick(long now) {

    CarrierPool.SHARED.promote(now);
    long slice = CarrierPool.SHARED.sliceNanos();
    boolean backlog = CarrierPool.SHARED.hasWoken();
    boolean urgent = backlog;
    boolean overdue = false;
    Carrier[] carriers = CarrierPool.carriers();
    for (Carrier carrier : carriers) {
      if (carrier.watch.observe(now, slice)) {
        lastProgress = now;
      }
      urgent |= carrier.watch.mayNeedRescue();
      overdue |= carrier.watch.isOverdue();
    }

    CheckpointFlag.update(anyOverdue, overdue);
    anyOverdue = overdue;
    if (backlog) {
      boolean allStuck = now - lastProgress >= STUCK_NANOS;
      for (Carrier carrier : carriers) {
        carrier.nudged = true;
        if (allStuck || carrier.watch.isBlocked()) {
          carrier.excuse();
        }
      }
      if (allStuck) {
        lastProgress = now;
      }
      CarrierPool.signal();
    }
    Reports.tellOfLoss();
    return urgent;
  }

  private void pause(long nanos) {
    if (WANTED.get() == 0) {
      LockSupport.parkNanos(this, nanos);
    }
  }

  private void sleepWhileIdle() {
    asleep = true;
    if (isIdle() && WANTED.get() == 0 && !isNeedless()) {
      Parking.park(this, Alarms.shorten(Times.FOREVER));
    }
    asleep = false;
    lastProgress = System.nanoTime();
  }

  private static boolean isNeedless() {
    return Phase.isOver() && CarrierPool.carriers().length == 0 && Alarms.isEmpty();
  }

  /** Returns false if a carrier was called for meanwhile, and it falls to this watchdog. */
  private boolean resign() {
    ON_DUTY.set(null);
    return WANTED.get() == 0 || !ON_DUTY.compareAndSet(null, this);
  }

  private static boolean isIdle() {
    for (Carrier carrier : CarrierPool.carriers()) {
      if (!carrier.isResting()) {
        return false;
      }
    }
    return CarrierPool.SHARED.isEmpty();
  }
}
