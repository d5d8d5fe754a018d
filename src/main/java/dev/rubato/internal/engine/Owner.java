package dev.rubato.internal.engine;

import org.jspecify.annotations.Nullable;

/** The identity of one life of a Ractor: whose thread this is, and whose port. */
public final class Owner {
  /** The owner of plain Java threads, and of every thread that they start. */
  public static final Owner MAIN = new Owner(null);

  private final LockDomain domain = LockDomain.serial(LockDomain.DEFAULT_TIMESLICE);
  private final @Nullable Object handle;

  /** Threads that end with this owner. Its first thread, which ends it, is not among them. */
  final Roster<LogicalThread> threads = new Roster<>();

  private final Roster<Channel<?>> awaitedChannels = new Roster<>();

  /** Creates an owner with a lock of its own, on behalf of a public object. */
  public Owner(@Nullable Object handle) {
    this.handle = handle;
  }

  /** Returns the caller's owner. */
  public static Owner current() {
    return Context.self().home.owner();
  }

  /** Returns the public object, or null for {@link #MAIN}. */
  public @Nullable Object handle() {
    return handle;
  }

  /** Returns the owner's own lock. */
  public LockDomain domain() {
    return domain;
  }

  /**
   * Returns the channels on which senders are waiting, which the owner closes when it ends. Others
   * need no list, so a dropped port is garbage: their senders ask {@link #hasEnded}.
   */
  public Roster<Channel<?>> awaitedChannels() {
    return awaitedChannels;
  }

  /** Whether {@link #end} has finished with the owner's threads. */
  public boolean hasEnded() {
    return awaitedChannels.isClosed();
  }

  /** Kills the owner's other threads, waits for them, and turns away those who wait to send. */
  public void end() {
    LogicalThread.killAndAwait(threads.close());
    Context self = Context.touch(this);
    for (Channel<?> channel : awaitedChannels.close()) {
      self.access(channel);
      channel.close();
    }
  }
}
