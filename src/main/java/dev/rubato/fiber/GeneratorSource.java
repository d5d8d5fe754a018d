package dev.rubato.fiber;

import java.util.Iterator;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Gatherer;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/**
 * The source of a generator's stream. It has the block push its elements unless the stream is being
 * read one at a time.
 *
 * <p>A spliterator cannot tell when a short-circuiting operation has had enough, but a gatherer
 * can. So the elements come in parts, which are flattened: all in one gathered part, or else one in
 * each.
 */
final class GeneratorSource<T extends @Nullable Object>
    extends Spliterators.AbstractSpliterator<Stream<T>> {
  private static final StackWalker WALKER =
      StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);

  private final Consumer<Predicate<? super T>> push;
  private final Iterator<T> pull;

  private boolean pulling;
  private boolean pushed;

  private GeneratorSource(Consumer<Predicate<? super T>> push, Iterator<T> pull) {
    super(Long.MAX_VALUE, Spliterator.ORDERED);
    this.push = push;
    this.pull = pull;
  }

  /**
   * Returns a stream that reads one run, in one of two ways.
   *
   * @param push gives elements to a reader for as long as that returns true
   */
  static <T extends @Nullable Object> Stream<T> stream(
      Consumer<Predicate<? super T>> push, Iterator<T> pull, boolean mustPull) {
    GeneratorSource<T> source = new GeneratorSource<>(push, pull);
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
      return pushAll(action);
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
      pushAll(action);
    }
  }

  private boolean pushAll(Consumer<? super Stream<T>> action) {
    if (pushed) {
      return false;
    }
    pushed = true;
    Gatherer<Object, ?, T> all =
        Gatherer.ofSequential(
            (_, _, downstream) -> {
              push.accept(downstream::push);
              return false;
            });
    action.accept(Stream.<Object>of(this).gather(all));
    return true;
  }

  @Override
  public @Nullable Spliterator<Stream<T>> trySplit() {
    return null;
  }
}
