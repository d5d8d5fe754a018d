package dev.rubato.fiber;

import java.util.Iterator;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.function.Consumer;
import java.util.stream.Gatherer;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/**
 * The source of a generator's stream. It has the block push its elements unless the stream is being
 * read one at a time.
 *
 * <p>A spliterator cannot tell when a short-circuiting operation has had enough, but a gatherer
 * can. So the elements come in parts, which are flattened: all in one part, which is gathered if
 * the operation may stop early, or else one in each.
 */
final class GeneratorSource<T extends @Nullable Object>
    extends Spliterators.AbstractSpliterator<Stream<T>> {
  private static final StackWalker WALKER =
      StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);

  private final Generator<T> generator;
  private final Iterator<T> pull;

  private boolean pulling;
  private boolean pushed;

  private GeneratorSource(Generator<T> generator, Iterator<T> pull) {
    super(Long.MAX_VALUE, Spliterator.ORDERED);
    this.generator = generator;
    this.pull = pull;
  }

  /** Returns a stream that reads one run, in one of two ways. */
  static <T extends @Nullable Object> Stream<T> stream(
      Generator<T> generator, Iterator<T> pull, boolean mustPull) {
    GeneratorSource<T> source = new GeneratorSource<>(generator, pull);
    source.pulling = mustPull;
    return StreamSupport.stream(source, false).flatMap(part -> part);
  }

  @Override
  public boolean tryAdvance(Consumer<? super Stream<T>> action) {
    // A pipeline that calls this itself wants all until it cancels. Its iterator calls from
    // outside.
    pulling =
        pulling
            || !(pushed
                || WALKER.getCallerClass().getName().equals("java.util.stream.ReferencePipeline"));
    if (!pulling) {
      return offer(action, Stream.<Object>of(this).gather(untilSated()));
    }
    boolean more = pull.hasNext();
    if (more) {
      action.accept(Stream.of(pull.next()));
    }
    return more;
  }

  @Override
  public void forEachRemaining(Consumer<? super Stream<T>> action) {
    if (pulling) {
      super.forEachRemaining(action);
    } else {
      offer(action, StreamSupport.stream(new All(), false));
    }
  }

  private boolean offer(Consumer<? super Stream<T>> action, Stream<T> onlyPart) {
    if (pushed) {
      return false;
    }
    pushed = true;
    action.accept(onlyPart);
    return true;
  }

  private Gatherer<Object, ?, T> untilSated() {
    return Gatherer.ofSequential(
        (_, _, downstream) -> {
          new Push<T>(generator, downstream::push, downstream::isRejecting).runApart();
          return false;
        });
  }

  /** The part for an operation that has asked for all. The block calls its first stage directly. */
  private final class All extends Spliterators.AbstractSpliterator<T> {
    All() {
      super(Long.MAX_VALUE, Spliterator.ORDERED);
    }

    /** Is called only for a parallel stream whose later stages may stop early. */
    @Override
    public boolean tryAdvance(Consumer<? super T> action) {
      forEachRemaining(action);
      return false;
    }

    @Override
    public void forEachRemaining(Consumer<? super T> action) {
      new Push<T>(generator, action, null).runApart();
    }
  }

  @Override
  public @Nullable Spliterator<Stream<T>> trySplit() {
    return null;
  }
}
