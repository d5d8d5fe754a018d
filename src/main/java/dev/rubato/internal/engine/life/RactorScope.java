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
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What belongs to one life of a Ractor: its lock, threads and ports. */
public final class RactorScope {
  /** The life of a Ractor whose scope this is. */
  public interface Tenant {
    /** Counts the Ractor as stopped, although its body will never end. */
    void abandon();
  }

  /** The scope of plain Java threads, and of every thread that they start. */
  public static final RactorScope MAIN = new RactorScope(null);

  private static final VarHandle DOMAIN =
      Handles.field(MethodHandles.lookup(), "domain", LockDomain.class);

  /** Made on first use, so that a bad timeslice setting cannot break this class's initialiser. */
  private volatile @Nullable LockDomain domain;

  /** The thread that runs a Ractor's body, once it has one. */
  volatile @Nullable ManagedThread first;

  private final @Nullable Tenant tenant;

  /** Threads that end with this scope. Its first thread, which ends it, is not among them. */
  final Roster<ManagedThread> threads = new Roster<>();

  private final Roster<Channel<?>> awaitedChannels = new Roster<>();

  private final Roster<Standby> standbys = new Roster<>();

  private final Roster<Runnable> endings = new Roster<>();

  /** What a shutdown has to do besides killing the scope's threads. */
  @Nullable Runnable atShutdown;

  /** Creates a scope with a lock of its own, for one life of a Ractor. */
  public RactorScope(@Nullable Tenant tenant) {
    this.tenant = tenant;
  }

  /** Returns the caller's scope. */
  public static RactorScope current() {
    return of(Context.self().home());
  }

  public static RactorScope of(LogicalThread thread) {
    return thread instanceof ManagedThread managed ? managed.owner() : MAIN;
  }

  /** Returns the life whose scope this is, or null for {@link #MAIN}. */
  public @Nullable Tenant tenant() {
    return tenant;
  }

  /** Names a step for a shutdown to take, perhaps twice. Call it before the first thread starts. */
  public void atShutdown(Runnable step) {
    atShutdown = step;
  }

  /** Returns the scope's own lock. */
  public LockDomain domain() {
    if (domain == null) {
      DOMAIN.compareAndSet(
          this, (LockDomain) null, LockDomain.serial(LockDomain.defaultTimeslice()));
    }
    return requireNonNull(domain);
  }

  /** Returns the scope's living threads, oldest first, as the caller's simulation knows them. */
  public List<ManagedThread> threads() {
    Simulation simulation = Context.touch(this).home().simulation();
    return Stream.concat(Stream.ofNullable(first), threads.members().stream())
        .filter(thread -> thread.simulation() == simulation && !thread.end().isDone())
        .toList();
  }

  /**
   * Returns the channels on which senders are waiting, which the scope closes when it ends. Others
   * need no list, so a dropped port is garbage: their senders ask {@link #hasEnded}.
   */
  public Roster<Channel<?>> awaitedChannels() {
    return awaitedChannels;
  }

  /** Returns the steps that the scope takes when its threads have ended. They must not block. */
  public Roster<Runnable> endings() {
    return endings;
  }

  Roster<Standby> standbys() {
    return standbys;
  }

  /** Whether {@link #end} has begun. */
  public boolean isEnding() {
    return threads.isClosed();
  }

  /** Whether {@link #end} has finished with the scope's threads. */
  public boolean hasEnded() {
    return awaitedChannels.isClosed();
  }

  /** Kills the scope's other threads, waits for them, and turns away those who wait to send. */
  public void end() {
    Standby.callAll(standbys);
    ManagedThread.killAndAwait(threads.close());
    Context self = Context.touch(this);
    endings.close().forEach(Runnable::run);
    for (Channel<?> channel : awaitedChannels.close()) {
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
}
