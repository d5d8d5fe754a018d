package dev.rubato.internal.engine.sync;

import dev.rubato.internal.engine.carrier.SpinLock;
import dev.rubato.internal.engine.support.WaitList;
import dev.rubato.internal.engine.thread.Context;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The half of an {@link ExclusiveLock} that keeps its waiters in order, and says which one may
 * compete for it.
 *
 * <p>A scheduled fiber that is held up would stop the whole line, and with it perhaps the very code
 * that holds it up. So it is set aside while others wait behind it, and comes back to the front
 * when it next runs.
 */
abstract class LockLine extends SpinLock {
  /*
   * IN LINE ──first, held up, and in another's way──▶ ASIDE ──recall──▶ IN LINE
   *
   * A party's claims come back one at a time, so a loop that is held up again and again moves one
   * claim each time and not all of them. While any are aside, either one has been recalled, and
   * recalls the next when it leaves, or the oldest has been woken to recall itself.
   *
   * A held-up fiber comes to be in another's way when the line changes or when a hold begins, and
   * both end with passOverHeldUp().
   */

  private static final long STARVATION_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

  /** One wait for the lock. */
  static final class Claim extends WaitList.Node<Claim> {
    final Context context;
    private final long since;

    /** Null unless a gate has to dispatch the waiter. */
    private final @Nullable Party party;

    /** Guarded by the spin lock. */
    private boolean aside;

    /** It has been woken to recall itself. Written under the spin lock. */
    private volatile boolean summoned;

    private Claim(Context context, @Nullable LoopGate gate, LockLine line) {
      this.context = context;
      since = context.nanoTime();
      party = gate == null ? null : gate.parties.computeIfAbsent(line, _ -> new Party(gate));
    }

    boolean hasWaitedLong() {
      return context.nanoTime() - since > STARVATION_NANOS;
    }
  }

  /** The fibers of one gate that wait for one lock. */
  static final class Party {
    private final LoopGate gate;

    /** Only the gate's thread uses it. */
    private int members;

    // The rest is guarded by the spin lock.

    /** Those that have been passed over, oldest first. */
    private final WaitList<Claim> aside = new WaitList<>();

    /** The one that has come back from there, while it is in the line. */
    private @Nullable Claim recalled;

    private int inLine;

    private Party(LoopGate gate) {
      this.gate = gate;
    }
  }

  /**
   * The first waiter, which alone competes for the lock. It is set here before it reads the owner,
   * and a releaser clears the owner before it reads this, so one of the two sees the other.
   */
  volatile @Nullable Claim contender;

  /** Newcomers line up although the lock is free. A hint, on behalf of the contender. */
  boolean starving;

  private final WaitList<Claim> line = new WaitList<>();

  /** The number of claims, with those that are aside. Guarded by the spin lock. */
  private int claims;

  /** Puts the caller at the end of the line, which it must {@link #leave}. */
  final Claim join(Context self) {
    Claim claim =
        new Claim(
            self, self.track().yieldsWhenBlocked() ? (LoopGate) self.track().gate() : null, this);
    Party party = claim.party;
    if (party != null) {
      party.members++;
    }
    lock();
    claims++;
    line.add(claim);
    if (party != null) {
      party.inLine++;
    }
    elect();
    unlock();
    passOverHeldUp();
    return claim;
  }

  /** The caller must have the lock, or else {@link #wakeContender} afterwards. */
  final void leave(Claim claim) {
    Party party = claim.party;
    lock();
    claims--;
    if (party == null) {
      line.remove(claim);
    } else {
      if (claim.aside) {
        party.aside.remove(claim);
      } else {
        takeOut(claim, party);
      }
      recall(party);
    }
    elect();
    unlock();
    if (party != null && --party.members == 0) {
      party.gate.parties.remove(this);
    }
    passOverHeldUp();
  }

  /** For a waiter that has woken: takes its place again if it has been passed over. */
  final void comeBack(Claim claim) {
    Party party = claim.party;
    // A loop, since a wait for the spin lock may use up the wake-up of another summons.
    while (party != null && claim.summoned) {
      lock();
      recall(party);
      elect();
      unlock();
      passOverHeldUp();
    }
  }

  private void recall(Party party) {
    Claim oldest = party.recalled == null ? party.aside.poll() : null;
    if (oldest == null) {
      return;
    }
    oldest.aside = false;
    oldest.summoned = false;
    party.recalled = oldest;
    party.inLine++;
    if (party.gate.isHeldUp()) {
      line.add(oldest); // A new fiber runs even so, and at the front would pass itself over again.
    } else {
      line.addFirst(oldest);
    }
  }

  private void takeOut(Claim claim, Party party) {
    line.remove(claim);
    party.inLine--;
    if (party.recalled == claim) {
      party.recalled = null;
    }
  }

  private void elect() {
    Claim first = line.first();
    if (contender != first) {
      starving = false;
      contender = first;
    }
  }

  /** Sets aside the held-up fibers at the head of the line, if anyone else waits behind them. */
  final void passOverHeldUp() {
    boolean any = false;
    for (Claim first = contender; first != null && first.party != null; first = contender) {
      lock();
      Claim passed = passOverFirst();
      unlock();
      if (passed == null) {
        break;
      }
      if (passed.summoned) {
        passed.context.wake();
      }
      any = true;
    }
    if (any) {
      wakeContender();
    }
  }

  private @Nullable Claim passOverFirst() {
    Claim first = line.first();
    Party party = first == null ? null : first.party;
    if (first == null || party == null || party.inLine == line.size()) {
      return null;
    }
    party.gate.inSomeonesWay = true;
    if (!party.gate.isHeldUp()) {
      return null;
    }
    boolean oldest = party.recalled == first;
    takeOut(first, party);
    if (oldest) {
      party.aside.addFirst(first);
    } else {
      party.aside.add(first);
    }
    first.aside = true;
    first.summoned = party.recalled == null && party.aside.first() == first;
    elect();
    return first;
  }

  final void wakeContender() {
    Claim first = contender;
    if (first != null) {
      first.context.wake();
    }
  }

  /** Returns the number of threads that wait for the lock. */
  public final int waiting() {
    Context.touch(this);
    lock();
    int count = claims;
    unlock();
    return count;
  }
}
