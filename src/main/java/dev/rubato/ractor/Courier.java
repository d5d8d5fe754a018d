package dev.rubato.ractor;

import dev.rubato.internal.engine.carrier.Roster;
import dev.rubato.internal.engine.life.ManagedThread;
import dev.rubato.internal.engine.support.CarriedContext;
import dev.rubato.internal.engine.support.Failures;
import dev.rubato.internal.engine.support.Patience;
import dev.rubato.internal.engine.thread.Context;
import org.jspecify.annotations.Nullable;

/** A thread that completes the future that it was started for, and others that are due by then. */
final class Courier {
  private final RelayedFuture<?> own;

  /** What it has claimed last. */
  private @Nullable RelayedFuture<?> claimed;

  Courier(RelayedFuture<?> own) {
    this.own = own;
  }

  void start(ManagedThread thread) {
    Roster<ManagedThread> roster = own.lines.roster;
    Roster.Entry<ManagedThread> place = roster == null ? null : roster.add(thread);
    thread.dropMasks();
    thread.start(
        this::run,
        _ -> {
          Failures.insist(this, Courier::windUp);
          if (roster != null) {
            Context.self().leave(own.lines);
            roster.remove(place);
          }
        });
  }

  private boolean run() throws InterruptedException {
    Context self = Context.self();
    own.lines.leave(own);
    RelayedFuture<?> next = own.claim() ? own : own.lines.claimNext(own.owner);
    while (next != null) {
      claimed = next;
      next.relayOn(self);
      next = isUnspoilt(self) ? own.lines.claimNext(own.owner) : null;
    }
    return true;
  }

  /** Whether the stages have left nothing on the thread that those of another future could meet. */
  private static boolean isUnspoilt(Context self) {
    return self.home().simulation() == null
        && !self.isDisturbed(Patience.INTERRUPTIBLE)
        && !self.home().isKept()
        && CarriedContext.capture() == null;
  }

  /** It may have been killed or refused at any point. */
  private void windUp() {
    own.lines.leave(own);
    if (claimed == null && own.claim()) {
      claimed = own;
    }
    if (claimed != null) {
      claimed.settleInContext();
    }
  }
}
