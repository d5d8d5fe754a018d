package dev.rubato.internal.engine.life;

import dev.rubato.internal.engine.carrier.Roster;
import dev.rubato.internal.engine.carrier.SpinLock;
import dev.rubato.internal.engine.support.Headroom;
import dev.rubato.internal.engine.thread.Context;
import dev.rubato.internal.engine.thread.LogicalThread;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A thread of its creator's Ractor, under its creator's lock if that has one, which starts only if
 * it is called for. The lock's close and the Ractor's end call for it, so they treat it as any
 * other of their threads.
 */
public final class Standby extends SpinLock {
  final RactorScope owner;
  final Map<Object, Object> storage;
  final int priority;
  final @Nullable ClassLoader loader = Thread.currentThread().getContextClassLoader();

  /** Null if the creator has no lock. */
  private final @Nullable LockDomain domain;

  private Roster.@Nullable Entry<Standby> placeInRactor;
  private Roster.@Nullable Entry<Standby> placeInDomain;

  /** Null once the thread has started, or is not needed. The lock is held over the start. */
  private @Nullable Consumer<ManagedThread> starter;

  /** Prepares a thread, which the starter will be given to start. */
  public Standby(Context creator, Consumer<ManagedThread> starter) {
    LogicalThread home = creator.home();
    ManagedThread.noteLockShared(home);
    owner = RactorScope.of(home);
    storage = creator.storage();
    priority = home.priority();
    domain = home.lock() == null ? null : ManagedThread.domainOf(home);
    this.starter = starter;
  }

  /**
   * For the creator. Returns false if the thread has started at once instead, as it must for a
   * simulation or a closed world, which reason only about the threads that exist.
   *
   * @throws IllegalStateException if the Ractor is ending or Rubato is shut down
   */
  public boolean standBy(Context creator) {
    Headroom.ensureToBegin();
    if (creator.home().simulation() == null && (domain == null || domain.world == null)) {
      placeInRactor = owner.standbys().add(this);
      placeInDomain = domain == null ? null : domain.standbys.add(this);
      if (placeInRactor != null && (domain == null || placeInDomain != null)) {
        return true;
      }
    }
    Consumer<ManagedThread> start = dismiss();
    if (start != null) {
      start.accept(ManagedThread.under(domain != null ? domain : LockDomain.parallel()));
    }
    return false;
  }

  /**
   * Starts the thread. Any thread may call this.
   *
   * @return false if it had been started or dismissed before
   */
  public boolean call() {
    lock();
    boolean stoodBy = starter != null;
    try {
      if (starter != null) {
        starter.accept(ManagedThread.standingBy(this, domain));
      }
      starter = null;
    } catch (IllegalStateException shutDown) {
      starter = null; // The thread skips its body, and still runs its epilogue.
    } finally {
      unlock();
    }
    dismiss();
    return stoodBy;
  }

  /** Lets the caller, a thread that stood by for the same creator, take the place of this one. */
  public void handOverTo(Context self) {
    dismiss();
    self.setStorage(storage);
    self.thread().setContextClassLoader(loader);
    self.home().setPriority(priority);
  }

  /** Starts the threads that stand by on a roster. Those that come later start at once. */
  static void callAll(Roster<Standby> standbys) {
    standbys.close().forEach(Standby::call);
  }

  /** Says that the thread is not needed. Returns the starter if it was still standing by. */
  public @Nullable Consumer<ManagedThread> dismiss() {
    lock();
    Consumer<ManagedThread> unused = starter;
    starter = null;
    unlock();
    owner.standbys().remove(placeInRactor);
    if (domain != null) {
      domain.standbys.remove(placeInDomain);
    }
    return unused;
  }
}
