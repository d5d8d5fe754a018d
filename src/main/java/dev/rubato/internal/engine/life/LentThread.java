package dev.rubato.internal.engine.life;

import static java.util.Objects.requireNonNull;

import dev.rubato.internal.engine.carrier.Carrier;
import dev.rubato.internal.engine.carrier.Mountable;
import dev.rubato.internal.engine.carrier.Ready;
import dev.rubato.internal.engine.support.Failures;
import dev.rubato.internal.engine.thread.Context;
import dev.rubato.internal.engine.thread.Strand;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A thread, with a lock of its own, that runs one handler after another without unmounting. If one
 * blocks, the thread stays with it, and the carrier takes another.
 */
public final class LentThread implements Callable<@Nullable Void>, Consumer<ManagedThread> {
  /*
   * spare ──a handler is ready──▶ lent ──the next that is ready is a handler too──▶ lent
   *   │  ▲                        │  │
   *   │  └──anything else is──────┘  └──the handler fails, or has made it its own──▶ ended
   *   └──its carrier runs out of work──▶ ended
   *
   * A spare has yielded and is in no queue, so mounting it again needs no wake-up.
   */

  /** The life of a Ractor that needs a thread only while it has messages. */
  public interface Borrower extends Ready {
    RactorScope scope();

    /**
     * Handles messages on a thread that is its scope's first. Returns true if it has given that
     * back as it found it. If it returns false or throws, the thread ends.
     */
    boolean serve(ManagedThread thread, Context self) throws Exception;

    /** Whether it must have a thread that no other has had, and that none will. */
    boolean wantsItsOwn();

    /** Follows the end of a thread that it has not given back. */
    void windUp(ManagedThread thread);

    /** Its own {@link Mountable#lingers}, which says nothing about the next on its thread. */
    boolean lingers();

    void setLingers(boolean lingers);

    /** Notes the {@linkplain Carrier#number carrier} that it runs on, and returns the last. */
    short moveTo(short carrier);

    @Override
    default @Nullable Ready runOn(Carrier carrier) {
      return lend(this, carrier);
    }
  }

  /** Read by a caller that can be told of a bad setting. A carrier cannot. */
  private static volatile @Nullable Duration timeslice;

  private final ManagedThread thread;
  private final Strand strand;

  /** Who has it now, or gets it at its next mount. */
  private @Nullable Borrower borrower;

  private final boolean exclusive;

  private LentThread(Borrower first, boolean exclusive) {
    this.exclusive = exclusive;
    thread = ManagedThread.lentTo(first.scope(), LockDomain.serial(requireNonNull(timeslice)));
    strand = thread.prepare(this, this);
    strand.attachment = this;
  }

  /** Precedes the start of a handler, and throws what the start of a thread would. */
  public static void ensureAvailable(Context starter) {
    if (timeslice == null) {
      Mountable.ensureSupported();
      timeslice = LockDomain.defaultTimeslice();
    }
    ExitHook.ensureInstalled();
    if (!starter.home().isManaged()) {
      ManagedThread.refuseIfShutDown();
    }
  }

  private static @Nullable Ready lend(Borrower borrower, Carrier carrier) {
    boolean exclusive = borrower.wantsItsOwn();
    Mountable spare = exclusive ? null : carrier.takeSpare();
    LentThread lent;
    try {
      lent =
          spare == null
              ? new LentThread(borrower, exclusive)
              : (LentThread) requireNonNull(((Strand) spare.client).attachment);
    } catch (OutOfMemoryError passing) {
      Failures.awaitMemory();
      return borrower;
    }
    lent.giveTo(borrower, carrier);
    return lent.strand.runOn(carrier);
  }

  private void giveTo(Borrower next, Carrier carrier) {
    carrier.noteOrigin(next.moveTo(carrier.number));
    borrower = next;
    RactorScope scope = next.scope();
    thread.lendTo(scope);
    scope.setFirst(thread);
    strand.mount.lingers = next.lingers();
  }

  @Override
  public @Nullable Void call() throws Exception {
    if (exclusive) {
      thread.adopt();
    }
    Mountable mount = strand.mount;
    for (Borrower now = borrower; now != null && now.serve(thread, strand); now = borrower) {
      Carrier carrier = requireNonNull(mount.carrier);
      Ready next = carrier.nextTurn();
      now.setLingers(mount.lingers);
      if (next instanceof Borrower another && !another.wantsItsOwn()) {
        giveTo(another, carrier);
      } else {
        carrier.handBack(next);
        standBy(carrier);
      }
    }
    return null;
  }

  /** Returns when it has a borrower again, or has no more use. */
  private void standBy(Carrier carrier) {
    borrower = null;
    thread.lendTo(RactorScope.MAIN); // Or it would keep the last Ractor from being collected.
    if (carrier.wantsSpare()) {
      strand.mount.standsBy = true;
      strand.mount.tryYield();
      strand.mount.standsBy = false;
    }
  }

  /** The thread's epilogue. */
  @Override
  public void accept(ManagedThread ended) {
    if (borrower != null && ended.isFirst()) {
      borrower.windUp(ended);
    }
  }
}
