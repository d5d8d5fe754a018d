package dev.rubato.fiber;

import static java.util.Objects.requireNonNull;

import dev.rubato.error.FiberException;
import dev.rubato.internal.engine.support.Failures;
import dev.rubato.internal.engine.sync.Initialisers;
import dev.rubato.internal.engine.thread.Simulation;
import dev.rubato.internal.engine.thread.Strand;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A lazy sequence that a block produces. Ruby's {@code Enumerator}.
 *
 * <p>{@link #forEach} and the terminal operations of a {@link #stream} run the block on the
 * reader's own thread, with its thread-locals, scoped values and monitors. Reading one element at a
 * time needs a {@link Fiber}, which is another Java thread.
 *
 * <p>{@link #next} and {@link #peek} read one run of the block. Each {@link #iterator} and {@link
 * #stream} is another run, from the start. A run belongs to the thread that first reads it. What
 * the block throws is thrown to the reader as by {@link Fiber#resume}, and ends the run.
 *
 * <p>A generator is for one thread at a time. It keeps its unfinished runs until it is closed or
 * dropped; if dropped it is collected, without running their {@code finally} blocks.
 *
 * @param <T> the elements, which may be null
 */
public final class Generator<T extends @Nullable Object> implements Iterable<T>, AutoCloseable {
  /** The block that produces the elements. Ruby's block for {@code Enumerator.new}. */
  @FunctionalInterface
  public interface Body<T extends @Nullable Object> {
    /** Gives each element to {@code out}, and returns at the end of the sequence. */
    void run(Yielder<T> out) throws Exception;
  }

  /** A block that has a {@link #result}, as every block has in Ruby. */
  @FunctionalInterface
  public interface BodyWithResult<T extends @Nullable Object> {
    /** Gives each element to {@code out}, and returns the result at the end of the sequence. */
    @Nullable Object run(Yielder<T> out) throws Exception;
  }

  /** Where a block puts its elements. Ruby's {@code Enumerator::Yielder}. */
  public interface Yielder<T extends @Nullable Object> {
    /**
     * Hands an element to the reader, and returns when the reader wants another.
     *
     * @return what the reader has {@linkplain #feed fed} it, or else null
     * @throws FiberException if the caller is not the block itself
     */
    @SuppressWarnings("NamedLikeContextualKeyword") // It is Ruby's name, and always called on out.
    @Nullable Object yield(T element);
  }

  /** Stands for a result or a feed that there is not, since either may be null. */
  private static final Object NONE = new Object();

  /** A {@link Body} or a {@link BodyWithResult}. An adapter would add a call to each run. */
  final Object body;

  private final boolean hasResult;

  // These two are made on first use, since a generator that only pushes needs neither.
  private @Nullable Set<Run> unfinished;
  private @Nullable Run cursor;

  private @Nullable Object result = NONE;

  boolean closed;

  private Generator(Object body, boolean hasResult) {
    this.body = requireNonNull(body, "body");
    this.hasResult = hasResult;
  }

  /** Creates a generator. The block does not run until an element is wanted. */
  public static <T extends @Nullable Object> Generator<T> of(Body<T> body) {
    return new Generator<>(body, false);
  }

  /** As {@link #of}, for a block that has a {@link #result}. */
  public static <T extends @Nullable Object> Generator<T> returning(BodyWithResult<T> body) {
    return new Generator<>(body, true);
  }

  void produce(Yielder<T> out) throws Exception {
    if (hasResult) {
      result = Fiber.<BodyWithResult<T>>cast(body).run(out);
    } else {
      Fiber.<Body<T>>cast(body).run(out);
      result = null;
    }
  }

  private Run cursor() {
    if (cursor == null) {
      cursor = new Run();
    }
    return cursor;
  }

  /** Whether there is another element, which the block runs on to find out. */
  public boolean hasNext() {
    return cursor().hasNext();
  }

  /**
   * Takes the next element.
   *
   * @throws NoSuchElementException if there is none
   */
  public T next() {
    return cursor().next();
  }

  /**
   * Returns the next element, and leaves it to be taken.
   *
   * @throws NoSuchElementException if there is none
   */
  public T peek() {
    return cursor().peek();
  }

  /**
   * Sets what the block's {@code yield} returns when {@link #next}, {@link #peek} or {@link
   * #hasNext} next lets it go on from there.
   *
   * @throws IllegalStateException if no yield has yet returned the value that was fed before
   */
  public void feed(@Nullable Object value) {
    Run run = cursor();
    if (run.fed != NONE) {
      throw new IllegalStateException(
          "the generator has been fed already. Read the next element before feeding it again.");
    }
    run.fed = value;
  }

  /**
   * Returns what the block returned in the last run that reached its end, however that was read:
   * null for a block from {@link #of}. If {@link #next} has begun a run, this first asks {@link
   * #hasNext}. Ruby's {@code StopIteration#result}.
   *
   * @throws IllegalStateException if that run has more elements, or no run has reached its end
   *     since the last {@link #rewind}
   */
  public @Nullable Object result() {
    if ((cursor != null && cursor.fiber != null && cursor.hasNext()) || result == NONE) {
      throw new IllegalStateException(
          "the generator's block has not returned, so there is no result. Read it to its end.");
    }
    return result;
  }

  /**
   * Makes {@link #next} start from the beginning, on any thread. The run that it was reading is
   * closed if it is the calling thread's, and otherwise dropped.
   */
  public void rewind() {
    Run run = cursor();
    if (run.fiber == null || run.fiber.core.isCallers()) {
      run.close();
    } else {
      run.forget();
    }
    cursor = null;
    result = NONE;
  }

  @Override
  public Iterator<T> iterator() {
    return new Run();
  }

  /** Runs the block on the calling thread, which gets each element as it is yielded. */
  @Override
  public void forEach(Consumer<? super T> action) {
    requireNonNull(action, "action");
    if (mustPull()) {
      iterator().forEachRemaining(action);
    } else {
      new Push<T>(this, action, null).run();
    }
  }

  /** Whether the caller replays a schedule of version 1, in which every run is a fiber. */
  private static boolean mustPull() {
    Simulation simulation = simulation();
    return simulation != null && simulation.version() == 1;
  }

  static @Nullable Simulation simulation() {
    Strand strand = Strand.current();
    return strand == null ? null : strand.home().simulation();
  }

  /**
   * Returns a lazy stream of a new run. A terminal operation runs the block on the calling thread,
   * and unwinds it when it has had enough. Only the stream's iterator or spliterator needs a fiber,
   * which closing the stream closes. It never splits, so even a parallel one is read by the caller.
   */
  public Stream<T> stream() {
    Run run = new Run();
    return GeneratorSource.<T>stream(this, run, mustPull()).onClose(run::close);
  }

  /** {@linkplain Fiber#close Closes} every unfinished run. The generator then has no elements. */
  @Override
  public void close() {
    closed = true;
    if (unfinished == null) {
      return;
    }
    Throwable failure = null;
    for (Run run : List.copyOf(unfinished).reversed()) {
      try {
        run.close();
      } catch (Throwable thrown) {
        // An error may be a kill or a timeout, which must not go unseen behind an exception.
        boolean outranks = thrown instanceof Error && !(failure instanceof Error);
        failure = outranks ? Failures.combine(thrown, failure) : Failures.combine(failure, thrown);
      }
    }
    if (failure != null) {
      throw Failures.sneak(failure);
    }
  }

  private final class Run implements Iterator<T> {
    private @Nullable Fiber<@Nullable Object, @Nullable Object> fiber;
    private boolean over;

    /** The block has produced {@link #element}, and the reader has yet to take it. */
    private boolean holding;

    private @Nullable Object element;
    private @Nullable Object fed = NONE;

    @Override
    public boolean hasNext() {
      if (over || closed) {
        return false;
      }
      if (!holding) {
        advance();
      }
      return holding;
    }

    private void advance() {
      Fiber<@Nullable Object, @Nullable Object> producer = fiber;
      boolean feeds = producer != null && fed != NONE;
      if (producer == null) {
        Initialisers.refuse(body);
        producer =
            Fiber.create(
                (self, _) -> {
                  produce(self::yield);
                  return null;
                });
        fiber = producer;
        unfinished = unfinished != null ? unfinished : new LinkedHashSet<>(0);
        unfinished.add(this);
      }
      try {
        element = producer.resume(feeds ? fed : null);
        if (feeds) {
          fed = NONE;
        }
        holding = producer.isAlive();
      } finally {
        if (!producer.isAlive()) {
          close();
        }
      }
    }

    T peek() {
      if (!hasNext()) {
        throw new NoSuchElementException(
            "the generator has no more elements. Ask hasNext() first.");
      }
      return Fiber.cast(element);
    }

    @Override
    public T next() {
      T next = peek();
      holding = false;
      element = null;
      return next;
    }

    void close() {
      try {
        if (fiber != null) {
          fiber.close();
        }
      } finally {
        if (fiber == null || !fiber.isAlive()) {
          forget();
        }
      }
    }

    void forget() {
      over = true;
      if (unfinished != null) {
        unfinished.remove(this);
      }
    }
  }
}
