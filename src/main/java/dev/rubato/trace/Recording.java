package dev.rubato.trace;

import static java.util.Objects.requireNonNull;

import dev.rubato.GlobalLock;
import dev.rubato.RubyThread;
import dev.rubato.function.Action;
import dev.rubato.internal.engine.life.Access;
import dev.rubato.internal.engine.life.LockDomain;
import dev.rubato.internal.engine.thread.LogicalThread;
import java.util.NoSuchElementException;
import org.jspecify.annotations.Nullable;

/**
 * Records when RubyThreads and Ractors run, wait for their lock and block. What Ruby's gvltools and
 * gvl-tracing gems do with the GVL instrumentation API.
 *
 * <p>Any thread may use a recording, and any number may be open at once. A closed one keeps
 * answering, with the figures of the moment at which it was closed. Its memory is bounded: see
 * {@link Builder}. Plain Java threads hold no lock, and are not recorded.
 */
public final class Recording implements AutoCloseable {
  private final Ledger ledger;

  private Recording(Ledger ledger) {
    this.ledger = ledger;
  }

  /** Starts to record all locks. */
  public static Recording start() {
    return builder().start();
  }

  /** Starts to record one lock. */
  public static Recording start(GlobalLock lock) {
    return builder().only(lock).start();
  }

  /** Records all locks while the body runs, and returns the closed recording. */
  public static <X extends Exception> Recording of(Action<X> body) throws X {
    requireNonNull(body, "body");
    try (Recording recording = start()) {
      body.run();
      return recording;
    }
  }

  /** Returns a builder, for other limits than the default ones. */
  public static Builder builder() {
    return new Builder();
  }

  /**
   * Returns the sums over all threads that the lock has had in this recording, dropped ones
   * included. It takes constant time, so it may be polled.
   *
   * @throws NoSuchElementException if the lock is not recorded, or was dropped
   */
  public Usage usage(GlobalLock lock) {
    LockDomain domain = Access.domainOf(requireNonNull(lock, "lock"));
    Usage usage = Recorder.INSTANCE.read(ledger, now -> ledger.usage(domain, now));
    if (usage == null) {
      throw new NoSuchElementException(
          "this recording is of another lock, or has dropped this one among too many others."
              + " Record it with Recording.start(lock).");
    }
    return usage;
  }

  /**
   * Returns a thread's figures, in constant time. Its fibers count as the thread.
   *
   * @throws NoSuchElementException if the thread is not in this recording, or was dropped
   */
  public Usage usage(RubyThread<?> thread) {
    LogicalThread logical = Access.threadOf(requireNonNull(thread, "thread"));
    Usage usage = Recorder.INSTANCE.read(ledger, now -> ledger.usage(logical, now));
    if (usage == null) {
      throw new NoSuchElementException(
          "this recording has not seen the thread \"%s\", or has dropped it since it ended."
                  .formatted(Text.printable(logical.name()))
              + " Record its lock while it lives, or raise maxEndedThreads.");
    }
    return usage;
  }

  /** Returns everything recorded so far. No thread can switch while this copies it. */
  public Trace trace() {
    return Recorder.INSTANCE.read(ledger, ledger::snapshot).toTrace();
  }

  /** Stops recording. Does nothing the second time. */
  @Override
  public void close() {
    Recorder.INSTANCE.close(ledger);
  }

  /**
   * Says what to record and how much of it to keep. Beyond these limits a recording needs only a
   * few hundred bytes for each thread that is alive. Ruby has no equivalent.
   */
  public static final class Builder {
    private @Nullable LockDomain only;
    private int maxSpans = 200_000;
    private int maxEndedThreads = 10_000;

    private Builder() {}

    /** Records this lock alone. */
    public Builder only(GlobalLock lock) {
      only = Access.domainOf(requireNonNull(lock, "lock"));
      return this;
    }

    /**
     * Keeps this many of the latest spans, by default 200,000. A span is a stretch of one thread's
     * running, waiting or blocking, and takes 24 bytes, which are reserved at the start.
     *
     * @throws IllegalArgumentException unless it is from 1 to 100,000,000
     */
    public Builder maxSpans(int limit) {
      maxSpans = checked("maxSpans", limit);
      return this;
    }

    /**
     * Keeps this many of the threads that ended last, by default 10,000.
     *
     * @throws IllegalArgumentException unless it is from 1 to 100,000,000
     */
    public Builder maxEndedThreads(int limit) {
      maxEndedThreads = checked("maxEndedThreads", limit);
      return this;
    }

    private static int checked(String name, int limit) {
      if (limit < 1 || limit > SpanRing.MAX_CAPACITY) {
        throw new IllegalArgumentException(
            name + " is " + limit + ". Give a number from 1 to " + SpanRing.MAX_CAPACITY + ".");
      }
      return limit;
    }

    /** Starts a recording. */
    public Recording start() {
      Ledger ledger = new Ledger(only, maxSpans, maxEndedThreads);
      Recorder.INSTANCE.open(ledger, only);
      return new Recording(ledger);
    }
  }
}
