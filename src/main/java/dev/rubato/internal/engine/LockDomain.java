package dev.rubato.internal.engine;

import dev.rubato.internal.engine.Context.Patience;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A global lock, or the lack of one, together with the threads that run under it. */
public final class LockDomain {
  /** How long a thread may keep the lock from others, unless its creator says otherwise. */
  public static final Duration DEFAULT_TIMESLICE = Duration.ofMillis(100);

  final @Nullable SerialQueue queue;
  final Roster<LogicalThread> threads = new Roster<>();

  /** Only the domain's own threads may start more. */
  volatile boolean closing;

  private LockDomain(@Nullable SerialQueue queue) {
    this.queue = queue;
  }

  /** Returns a domain whose threads run one at a time. */
  public static LockDomain serial(Duration timeslice) {
    return new LockDomain(new SerialQueue(Context.nanos(timeslice)));
  }

  /** Returns a domain whose threads run in parallel. */
  public static LockDomain parallel() {
    return new LockDomain(null);
  }

  /** Waits for all threads, then refuses new ones. If the caller is disturbed, kills them first. */
  public void close() {
    Context self = Context.touch(this);
    if (self.home.domain == this) {
      throw new IllegalStateException(
          "a GlobalLock cannot be closed by one of its own threads, since close waits for them."
              + " Close it where it was created.");
    }
    closing = true;
    if (awaitThreads(self)) {
      // A starter that read `closing` just in time may have got in since.
      threads.close();
      if (awaitThreads(self)) {
        return;
      }
    }
    LogicalThread.killAndAwait(threads.close());
  }

  /** Returns false if the caller was interrupted, raised in or killed before all had ended. */
  private boolean awaitThreads(Context self) {
    for (List<LogicalThread> left = threads.members(); !left.isEmpty(); left = threads.members()) {
      for (LogicalThread thread : left) {
        Completion end = thread.end();
        if (!end.isDone()
            && !Source.awaitAny(self, List.of(end), Context.FOREVER, Patience.INTERRUPTIBLE)) {
          return false;
        }
        thread.leaveRosters(); // It is about to, but may need the processor that this loop has.
      }
    }
    return true;
  }
}
