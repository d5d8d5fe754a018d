package dev.rubato.internal.engine.thread;

import dev.rubato.internal.engine.carrier.Parking;
import dev.rubato.internal.engine.support.Failures;
import dev.rubato.internal.engine.support.Handles;
import dev.rubato.internal.engine.support.Phase;
import dev.rubato.internal.engine.support.ReleasableLocal;
import dev.rubato.internal.engine.support.Spinner;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** A plain Java thread, platform or virtual. It belongs to the main Ractor and holds no lock. */
public final class Guest extends Context {
  /*
   * A plain thread cannot mount its own fibers, so each switch crosses to a carrier and back. A
   * fiber that it resumes in a tight loop therefore hovers: it gives the turn back while it is
   * still mounted, and spins for the next resume in place of the carrier's search for work.
   *
   * LANDED ──the fiber yields──▶ HOVERING ──the thread resumes it──▶ LANDED
   * HOVERING ──it gives up, or the thread wants another──▶ LANDING ──it has unmounted──▶ LANDED
   *
   * Until LANDED the thread switches to no other fiber, since that could mount this one again.
   */
  private static final int LANDED = 0;
  private static final int HOVERING = 1;
  private static final int LANDING = 2;

  /** So many quick resumes in a row make a tight loop. */
  private static final int STREAK = 8;

  /** A longer pause dwarfs what hovering saves. */
  private static final long HOVER_NANOS = 4_000;

  private static final VarHandle FLIGHT =
      Handles.field(MethodHandles.lookup(), "flight", int.class);
  private static final ReleasableLocal<Guest> OWN = new ReleasableLocal<>();

  private final Thread thread = Thread.currentThread();
  private final Spinner spinner = new Spinner();

  /** Null for a platform thread. A virtual one does not spin while others wait there to run. */
  private final @Nullable ForkJoinPool scheduler = Parking.jdkScheduler();

  @SuppressWarnings("UnnecessaryLambda") // Made once: a wait for a fiber must not need memory.
  private final BooleanSupplier hasTurn = () -> !waitingInPlace;

  /**
   * Set before the thread's last look at its condition. A waker writes the condition and then reads
   * this, so one of the two sees the other, and a thread that only spins costs no system call.
   */
  private volatile boolean parking;

  private volatile int flight;

  @SuppressWarnings("UnnecessaryLambda") // As above.
  private final BooleanSupplier isTold = () -> flight != HOVERING;

  /** The ID of the last fiber to switch here. A reference would keep it from being collected. */
  private long partner;

  /** How often in a row it has. Each switch publishes these two. */
  private int streak;

  private Guest() {
    super(new LogicalThread(Thread.currentThread().getName(), null, null).main);
    track.begin(this);
  }

  /** Returns the context of a caller that is not its own exception handler's. */
  static Context ofCaller() {
    Guest known = OWN.get();
    return known != null ? known : firstSight();
  }

  private static Context firstSight() {
    Strand strand = Strand.current();
    if (strand != null) {
      return strand;
    }
    Guest adopted = new Guest();
    OWN.set(adopted);
    return adopted;
  }

  /** Returns the caller's context if it is a plain thread that has used Rubato, or else null. */
  public static @Nullable Context known() {
    return OWN.get();
  }

  /** Makes plain threads forget Rubato after a shutdown. One that holds a mutex stays its owner. */
  public static void letGo() {
    OWN.letGo();
  }

  @Override
  public void holdIfExiting() {
    Phase.holdIfExiting();
  }

  @Override
  public Thread thread() {
    return thread;
  }

  @Override
  @SuppressWarnings("ThreadPriorityCheck") // Yielding is what the caller asked for.
  public void pass() {
    Thread.yield();
  }

  @Override
  public void wake() {
    if (parking) {
      parking = false;
      LockSupport.unpark(thread);
    }
  }

  @Override
  void suspendFor(Context target) {
    waitingInPlace = true;
    boolean again = target.thread().threadId() == partner;
    boolean told =
        flight == HOVERING && FLIGHT.compareAndSet(this, HOVERING, again ? LANDED : LANDING);
    if (!(told && again)) {
      while (flight != LANDED) {
        Failures.giveWay();
      }
      target.schedule();
    }
    if (!spinner.spinUntil(hasTurn)) {
      waitInPlace();
    }
  }

  /**
   * For a fiber that is about to switch here. Returns true if it has been resumed already.
   * Otherwise it must unmount and {@link #schedule} this thread as usual.
   */
  boolean hover(Strand fiber) {
    long id = fiber.thread().threadId();
    if (id != partner || parking) {
      partner = id;
      streak = 0;
    }
    if (streak < STREAK) {
      streak++;
      return false;
    }
    // If this thread ended, its scheduled fibers would run without it, and might resume that one.
    if (home.scheduler != null || fiber.mount.hasRivals()) {
      return false;
    }
    FLIGHT.setRelease(this, HOVERING);
    endWaitInPlace();
    if (!Spinner.spin(isTold, HOVER_NANOS)) {
      FLIGHT.compareAndSet(this, HOVERING, LANDING);
    }
    if (flight == LANDED) {
      return true;
    }
    streak = 0;
    return false;
  }

  @Override
  void schedule() {
    if (flight == LANDING) {
      flight = LANDED;
    } else {
      endWaitInPlace();
    }
  }

  @Override
  public boolean spinUntil(BooleanSupplier condition) {
    boolean inTheWay =
        scheduler != null
            && (scheduler.getQueuedTaskCount() > 0 || scheduler.hasQueuedSubmissions());
    return !inTheWay && spinner.spinUntil(condition);
  }

  @Override
  public void prepareToPark() {
    parking = true;
  }
}
