package dev.rubato.internal.engine.thread;

import dev.rubato.internal.engine.support.Phase;
import dev.rubato.internal.engine.support.ReleasableLocal;
import dev.rubato.internal.engine.support.Spinner;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** A plain Java thread, platform or virtual. It belongs to the main Ractor and holds no lock. */
public final class Guest extends Context {
  private static final ReleasableLocal<Guest> OWN = new ReleasableLocal<>();

  private final Thread thread = Thread.currentThread();
  private final Spinner spinner = new Spinner();

  @SuppressWarnings("UnnecessaryLambda") // Made once: a wait for a fiber must not need memory.
  private final BooleanSupplier hasTurn = () -> !waitingInPlace;

  /**
   * Set before the thread's last look at its condition. A waker writes the condition and then reads
   * this, so one of the two sees the other, and a thread that only spins costs no system call.
   */
  private volatile boolean parking;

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
    target.schedule();
    spinner.spinUntil(hasTurn);
    waitInPlace();
  }

  @Override
  void schedule() {
    endWaitInPlace();
  }

  @Override
  public boolean spinUntil(BooleanSupplier condition) {
    return spinner.spinUntil(condition);
  }

  @Override
  public void prepareToPark() {
    parking = true;
  }
}
