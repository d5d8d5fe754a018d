package dev.rubato.internal.engine.life;

import static java.util.Objects.requireNonNull;

import dev.rubato.internal.engine.carrier.Roster;
import dev.rubato.internal.engine.support.Handles;
import dev.rubato.internal.engine.sync.Channel;
import dev.rubato.internal.engine.thread.Context;
import dev.rubato.internal.engine.thread.LogicalThread;
import dev.rubato.internal.engine.thread.Simulation;
import dev.rubato.internal.engine.thread.Strand;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What belongs to one life of a Ractor: its lock, threads and ports. */
public abstract class RactorScope {
  /** The scope of plain Java threads, and of every thread that they start. */
  public static final RactorScope MAIN =
      new RactorScope() {
        @Override
        public String name() {
          return "main";
        }

        @Override
        protected void abandon() {}
      };

  private static final MethodHandles.Lookup LOOKUP = MethodHandles.lookup();
  private static final VarHandle FIRST = Handles.field(LOOKUP, "first", ManagedThread.class);
  private static final VarHandle HOLDINGS = Handles.field(LOOKUP, "holdings", Holdings.class);

  /** Made on first use, since most handlers never have any of it. */
  private static final class Holdings {
    /** Those of every scope that has ended without any. */
    static final Holdings NONE = new Holdings();

    static {
      NONE.threads.close();
      NONE.awaitedChannels.close();
      NONE.standbys.close();
      NONE.endings.close();
    }

    final Roster<ManagedThread> threads = new Roster<>();
    final Roster<Channel<?>> awaitedChannels = new Roster<>();
    final Roster<Standby> standbys = new Roster<>();
    final Roster<Runnable> endings = new Roster<>();
    volatile @Nullable Runnable atShutdown;
  }

  /** Made on first use, so that a bad timeslice setting cannot break this class's initialiser. */
  private static final AtomicReference<@Nullable LockDomain> MAIN_LOCK = new AtomicReference<>();

  /** The thread that runs a Ractor's body. A handler has one only while it runs. */
  private volatile @Nullable ManagedThread first;

  private volatile @Nullable Holdings holdings;

  protected RactorScope() {}

  /** Returns the caller's scope. */
  public static RactorScope current() {
    return of(Context.self().home());
  }

  public static RactorScope of(LogicalThread thread) {
    return thread instanceof ManagedThread managed ? managed.owner() : MAIN;
  }

  /** Returns the Ractor's name. */
  public abstract String name();

  /** Counts the Ractor as stopped, although its body will never end. */
  protected abstract void abandon();

  /** Returns the lock of the threads that plain Java threads start. */
  static LockDomain mainLock() {
    if (MAIN_LOCK.get() == null) {
      MAIN_LOCK.compareAndSet(null, LockDomain.serial(LockDomain.defaultTimeslice()));
    }
    return requireNonNull(MAIN_LOCK.get());
  }

  public final @Nullable ManagedThread first() {
    return first;
  }

  public final void setFirst(@Nullable ManagedThread thread) {
    first = thread;
  }

  /** As {@code setFirst(null)}, for a caller whose lock orders it. */
  protected final void clearFirst() {
    FIRST.setOpaque(this, (ManagedThread) null);
  }

  private Holdings holdings() {
    if (holdings == null) {
      HOLDINGS.compareAndSet(this, (Holdings) null, new Holdings());
    }
    return requireNonNull(holdings);
  }

  /** Names a step for a shutdown to take, perhaps twice. Call it before the first thread starts. */
  public final void atShutdown(Runnable step) {
    holdings().atShutdown = step;
  }

  final void noteShutdown() {
    Runnable step = holdings().atShutdown;
    if (step != null) {
      step.run();
    }
  }

  /** Returns the threads that end with this scope. Its first, which ends it, is not among them. */
  final Roster<ManagedThread> otherThreads() {
    return holdings().threads;
  }

  /** Returns the scope's living threads, oldest first, as the caller's simulation knows them. */
  public final List<ManagedThread> threads() {
    Simulation simulation = Context.touch(this).home().simulation();
    return Stream.concat(Stream.ofNullable(first), otherThreads().members().stream())
        .filter(thread -> thread.simulation() == simulation && !thread.end().isDone())
        .toList();
  }

  /**
   * Returns the channels on which senders are waiting, which the scope closes when it ends. Others
   * need no list, so a dropped port is garbage: their senders ask {@link #hasEnded}.
   */
  public final Roster<Channel<?>> awaitedChannels() {
    return holdings().awaitedChannels;
  }

  /** Returns the steps that the scope takes when its threads have ended. They must not block. */
  public final Roster<Runnable> endings() {
    return holdings().endings;
  }

  Roster<Standby> standbys() {
    return holdings().standbys;
  }

  /** Whether {@link #end} has begun. */
  public final boolean isEnding() {
    Holdings held = holdings;
    return held != null && held.threads.isClosed();
  }

  /** Whether {@link #end} has finished with the scope's threads. */
  public final boolean hasEnded() {
    Holdings held = holdings;
    return held != null && held.awaitedChannels.isClosed();
  }

  /** Kills the scope's other threads, waits for them, and turns away those who wait to send. */
  public final void end() {
    if (Context.self().home().simulation() == null
        && HOLDINGS.compareAndSet(this, (Holdings) null, Holdings.NONE)) {
      return;
    }
    Holdings held = holdings();
    Standby.callAll(held.standbys);
    ManagedThread.killAndAwait(held.threads.close());
    Context self = Context.touch(this);
    self.outlast(held.threads);
    held.endings.close().forEach(Runnable::run);
    for (Channel<?> channel : held.awaitedChannels.close()) {
      self.access(channel);
      channel.close();
    }
  }

  /** Returns the name of the Ractor whose own lock the thread runs under, unless it is the main. */
  public static @Nullable String ractorLockedBy(LogicalThread thread) {
    ManagedThread first = of(thread).first;
    return first != null && first.domain == ManagedThread.domainOf(thread) ? first.name() : null;
  }

  /**
   * Returns the threads of a lock or, given none, those of the main Ractor and of each Ractor that
   * is running. Idle Ractors are left out.
   */
  public static List<ManagedThread> knownThreads(@Nullable LockDomain domain) {
    if (domain != null) {
      return domain.threads.members();
    }
    return Stream.concat(Stream.of(MAIN), Strand.mounted().map(strand -> of(strand.home())))
        .distinct()
        .flatMap(owner -> owner.threads().stream())
        .toList();
  }

  /** Returns the scopes that have a thread, and the main one in any case. */
  public static List<RactorScope> withThreads() {
    Stream<RactorScope> others = Roots.ractors().stream().map(ManagedThread::owner);
    return Stream.concat(Stream.of(MAIN), others).distinct().toList();
  }
}
