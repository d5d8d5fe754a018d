package dev.rubato.ractor;

import dev.rubato.error.PortClosedException;
import dev.rubato.error.RactorFailedException;
import dev.rubato.internal.engine.sync.Awaitable;
import dev.rubato.internal.engine.thread.Context;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What {@link Ractor#select} found: a message, a closed port, or a Ractor that has ended. The pair
 * that Ruby's {@code Ractor.select} returns.
 *
 * @param <T> a type that all the sources' values have
 */
public final class Selected<T extends @Nullable Object> {
  private final Selectable<? extends T> source;

  /** What the port gave, still {@linkplain Port#unwrap wrapped}. Null if there is no message. */
  private final @Nullable Object item;

  private Selected(Selectable<? extends T> source, @Nullable Object item) {
    this.source = source;
    this.item = item;
  }

  /** Returns the port or Ractor that was ready. */
  public Selectable<? extends T> source() {
    return source;
  }

  /** Whether the source is a port that is closed and has no message left. */
  public boolean isClosed() {
    return source instanceof Port<?> && item == null;
  }

  /** Whether the source is a Ractor that ended with an exception. */
  public boolean isFailed() {
    return source instanceof Ractor<?, ?> ractor && ractor.life.failure != null;
  }

  /**
   * Returns the port's message, or the Ractor's {@linkplain Ractor#value value}.
   *
   * @throws PortClosedException if the source {@link #isClosed}
   * @throws RactorFailedException if the source {@link #isFailed}
   */
  public T value() {
    return valueOf(source);
  }

  /**
   * As {@link #value}, with the type of the source that you know it to be from.
   *
   * @throws IllegalArgumentException if that is not the {@link #source}
   */
  public <V extends @Nullable Object> V valueOf(Selectable<V> expected) {
    if (expected != source) {
      throw new IllegalArgumentException(
          "the value is from " + source + ", not " + expected + ". Compare with source() first.");
    }
    if (expected instanceof Ractor<?, V> ractor) {
      return ractor.takeValue();
    }
    if (item == null) {
      throw Port.drained();
    }
    return ((Port<V>) expected).unwrap(item);
  }

  /** Waits for the first ready source. Returns null if the time passed. */
  static <T extends @Nullable Object> @Nullable Selected<T> await(
      List<? extends Selectable<? extends T>> sources, long nanos) throws InterruptedException {
    if (sources.isEmpty()) {
      throw new IllegalArgumentException("select needs at least one port or Ractor to wait for");
    }
    Context self = Context.enterInterruptibly(sources);
    List<Awaitable> watched = new ArrayList<>(sources.size());
    for (Selectable<?> source : sources) {
      switch (source) {
        case Port<?> port -> {
          port.checkOwner(self, "select from");
          Visit.endIfFrom(port);
          watched.add(port.channel);
        }
        case Ractor<?, ?> ractor -> watched.add(ractor.endSeenBy(self));
      }
    }
    TimeLimit limit = new TimeLimit(self, nanos);
    do {
      Selected<T> found = poll(sources);
      if (found != null) {
        return found;
      }
    } while (limit.awaitAny(watched));
    return null;
  }

  /**
   * Looks for an end before it looks for messages. In one pass, a Ractor could send to a port that
   * had just been found empty and then end, and its end would overtake its message.
   */
  private static <T extends @Nullable Object> @Nullable Selected<T> poll(
      List<? extends Selectable<? extends T>> sources) {
    int firstEnded = 0;
    while (firstEnded < sources.size() && !hasEnded(sources.get(firstEnded))) {
      firstEnded++;
    }
    for (Selectable<? extends T> source : sources.subList(0, firstEnded)) {
      Object item = source instanceof Port<?> port ? port.poll() : null;
      if (item != null) {
        return new Selected<>(source, item);
      }
    }
    return firstEnded < sources.size() ? new Selected<>(sources.get(firstEnded), null) : null;
  }

  private static boolean hasEnded(Selectable<?> source) {
    return switch (source) {
      case Port<?> port -> port.touch().isDrained();
      case Ractor<?, ?> ractor -> !ractor.isAlive();
    };
  }
}
