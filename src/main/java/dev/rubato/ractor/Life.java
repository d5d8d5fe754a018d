package dev.rubato.ractor;

import static java.util.Objects.requireNonNull;

import dev.rubato.error.RactorFailedException;
import dev.rubato.internal.copy.Shipment;
import dev.rubato.internal.engine.life.ManagedThread;
import dev.rubato.internal.engine.life.RactorScope;
import dev.rubato.internal.engine.sync.Completion;
import dev.rubato.internal.scan.Reception;
import java.util.Collections;
import java.util.Map;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;

/** One run of a Ractor's body, with the lock, ports and locals that end with it. */
final class Life implements RactorScope.Tenant {
  final Ractor<?, ?> ractor;
  final RactorScope owner;

  /** Happens when the life's threads have ended, and the Ractor has restarted or ended. */
  final Completion end = new Completion();

  /** The thread that runs the body. Null before the body has begun, and in the main Ractor. */
  volatile @Nullable ManagedThread thread;

  /** A copy of what the body threw, which nobody is given; each asker gets a copy of the copy. */
  volatile @Nullable Throwable failure;

  private volatile @Nullable Map<RactorLocal<?>, RactorLocal.Slot> locals;

  /** Creates a life with an identity of its own, or else the main Ractor's. */
  Life(Ractor<?, ?> ractor, boolean main) {
    this.ractor = ractor;
    owner = main ? RactorScope.MAIN : new RactorScope(this);
  }

  static Life of(RactorScope owner) {
    return owner.tenant() instanceof Life life ? life : Ractor.main().life;
  }

  /** Does not touch the main Ractor, which is made with a port. */
  static Reception receptionOf(RactorScope owner) {
    return owner.tenant() instanceof Life life ? life.ractor.reception : Reception.OF_MAIN;
  }

  static Life current() {
    return of(RactorScope.current());
  }

  /** Returns what the body threw, for a caller that passes it on to the program. */
  Throwable copyOfFailure() {
    requireNonNull(thread).observeFailure();
    return Shipment.copyFailure(requireNonNull(failure));
  }

  RactorFailedException failedException() {
    return new RactorFailedException(
        ractor, receptionOf(RactorScope.current()).screen(copyOfFailure()));
  }

  synchronized Map<RactorLocal<?>, RactorLocal.Slot> locals() {
    Map<RactorLocal<?>, RactorLocal.Slot> map = locals;
    if (map == null) {
      map = Collections.synchronizedMap(new WeakHashMap<>());
      locals = map;
    }
    return map;
  }

  /** Lets go of what a handle that outlives the Ractor would otherwise keep. */
  void dropLocals() {
    locals = null;
  }

  @Override
  public void abandon() {
    ractor.conclude(Exit.Reason.STOPPED);
    end.complete();
  }
}
