package dev.rubato.fiber;

import static java.util.Objects.requireNonNull;

import dev.rubato.error.FiberException;
import dev.rubato.internal.engine.support.Failures;
import dev.rubato.internal.engine.sync.Initialisers;
import dev.rubato.internal.engine.thread.Context;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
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

  /** Where a block puts its elements. Ruby's {@code Enumerator::Yielder}. */
  public interface Yielder<T extends @Nullable Object> {
    /**
     * Hands an element to the reader, and returns when the reader wants another.
     *
     * @throws FiberException if the caller is not the block itself
     */
    @SuppressWarnings("NamedLikeContextualKeyword") // It is Ruby's name, and always called on out.
    void yield(T element);
  }

  private final Body<T> body;
  private final Set<Run> unfinished = new LinkedHashSet<>(0);
  private Run cursor = new Run();
  private boolean closed;

  private Generator(Body<T> body) {
    this.body = body;
  }

  /** Creates a generator. The block does not run until an element is wanted. */
  public static <T extends @Nullable Object> Generator<T> of(Body<T> body) {
    return new Generator<>(requireNonNull(body, "body"));
  }

  /** Whether there is another element, which the block runs on to find out. */
  public boolean hasNext() {
    return cursor.hasNext();
  }

  /**
   * Takes the next element.
   *
   * @throws NoSuchElementException if there is none
   */
  public T next() {
    return cursor.next();
  }

  /**
   * Returns the next element, and leaves it to be taken.
   *
   * @throws NoSuchElementException if there is none
   */
  public T peek() {
    return cursor.peek();
  }

  /** Closes the run that {@link #next} reads, and makes it start from the beginning. */
  public void rewind() {
    cursor.close();
    cursor = new Run();
  }

  @Override
  public Iterator<T> iterator() {
    return new Run();
  }

  /** Runs the block on the calling thread, which gets each element as it is yielded. */
  @Override
  public void forEach(Consumer<? super T> action) {
    requireNonNull(action, "action");
    if (Context.self().home().replaysVersion1()) {
      iterator().forEachRemaining(action);
    } else {
      push(
          element -> {
            action.accept(element);
            return true;
          });
    }
  }

  private void push(Predicate<? super T> reader) {
    if (!closed) {
      Push.<T>run(body, element -> reader.test(element) && !closed);
    }
  }

  /**
   * Returns a lazy stream of a new run. A terminal operation runs the block on the calling thread,
   * and unwinds it when it has had enough. Only the stream's iterator or spliterator needs a fiber,
   * which closing the stream closes. It never splits, so even a parallel one is read by the caller.
   */
  public Stream<T> stream() {
    Run run = new Run();
    return GeneratorSource.<T>stream(this::push, run, Context.self().home().replaysVersion1())
        .onClose(run::close);
  }

  /** {@linkplain Fiber#close Closes} every unfinished run. The generator then has no elements. */
  @Override
  public void close() {
    closed = true;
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
    private @Nullable Fiber<@Nullable Void, @Nullable Object> fiber;
    private boolean over;

    /** The block has produced {@link #element}, and the reader has yet to take it. */
    private boolean holding;

    private @Nullable Object element;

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
      Fiber<@Nullable Void, @Nullable Object> producer = fiber;
      if (producer == null) {
        Initialisers.refuse(body);
        producer =
            Fiber.create(
                (self, _) -> {
                  body.run(self::yield);
                  return null;
                });
        fiber = producer;
        unfinished.add(this);
      }
      try {
        element = producer.resume(null);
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
          over = true;
          unfinished.remove(this);
        }
      }
    }
  }
}
