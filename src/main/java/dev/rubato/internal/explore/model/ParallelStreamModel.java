package dev.rubato.internal.explore.model;

import dev.rubato.internal.engine.support.Failures;
import dev.rubato.internal.explore.load.ThreadSafety;
import dev.rubato.internal.explore.run.Caller;
import dev.rubato.internal.explore.run.Cell;
import dev.rubato.internal.explore.run.Execution;
import dev.rubato.internal.explore.run.ExploredThread;
import dev.rubato.internal.explore.run.Heap;
import dev.rubato.internal.explore.run.Mode;
import dev.rubato.internal.weave.NameSet;
import dev.rubato.internal.weave.Site.Member;
import dev.rubato.internal.weave.WeavingLoader;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.concurrent.ForkJoinTask;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import java.util.function.BinaryOperator;
import java.util.function.DoubleBinaryOperator;
import java.util.function.Function;
import java.util.function.IntBinaryOperator;
import java.util.function.IntConsumer;
import java.util.function.LongBinaryOperator;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.BaseStream;
import java.util.stream.Collector;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/**
 * Parallel streams, whose real tasks would go to the JDK's own threads. The real stream keeps its
 * stateless stages. Its terminal operation splits it, runs each part as a sequential stream in a
 * task of {@link ForkJoinWorkers}, and combines the results. A stateful stage gathers what comes
 * before it in the same way, and is the source of a new stream.
 */
final class ParallelStreamModel implements Model {
  private static final NameSet STATEFUL =
      NameSet.of("sorted distinct limit skip takeWhile dropWhile gather");
  private static final NameSet SEARCHES =
      NameSet.of("anyMatch allMatch noneMatch findAny findFirst");
  private static final NameSet TERMINAL =
      NameSet.of(
          """
          forEach forEachOrdered toArray toList reduce collect min max count sum average
          summaryStatistics
          """);

  /** Gives sixteen parts, as the JDK does on four processors. */
  private static final int MAX_DEPTH = 4;

  /** A source that is longer may be endless, and rely on a stage that stops early. */
  private static final long SURELY_FINITE = 100_000;

  /** Marks a sequential stream with a stateful stage, which the JDK cannot split by itself. */
  private static final Object HAS_STATE = new Object();

  private final Member method;
  private final String name;
  private final Model general;

  ParallelStreamModel(Member method, Model general) {
    this.method = method;
    this.name = method.name();
    this.general = general;
  }

  @Override
  public @Nullable Object apply(Call call) throws Throwable {
    if (call.run.version() == 1) {
      return name.equals("parallel")
          ? ExecutorModel.sequential(call, general)
          : general.apply(call);
    }
    BaseStream<?, ?> stream = (BaseStream<?, ?>) call.receiver();
    Object result = general.apply(call);
    if (stream.isParallel()) {
      boolean ends = TERMINAL.contains(name) || SEARCHES.contains(name);
      Operation operation = new Operation(call, stream);
      return ends ? operation.evaluate() : STATEFUL.contains(name) ? operation.barrier() : result;
    }
    Heap heap = call.run.heap;
    boolean hasState = heap.of(stream).state == HAS_STATE;
    if (hasState && name.equals("parallel")) {
      call.gap("follows a stateful stage, up to which the stream ran on one thread");
      return lazily(
          stream,
          () -> Spliterators.spliteratorUnknownSize(stream.iterator(), Spliterator.ORDERED));
    }
    if (hasState || STATEFUL.contains(name)) {
      call.alsoObserve(
          next -> {
            if (next instanceof BaseStream) {
              heap.of(next).state = HAS_STATE;
            }
          });
    }
    return result;
  }

  /** Runs an action for each index, as a parallel stream would. */
  static void forEachIndex(Call call, int count, IntConsumer action) {
    split(
        call,
        IntStream.range(0, count).spliterator(),
        0,
        part -> {
          ((Spliterator.OfInt) part).forEachRemaining(action);
          return part;
        },
        (first, _) -> first);
  }

  private static <R extends @Nullable Object> R split(
      Call call,
      Spliterator<?> whole,
      int depth,
      Function<Spliterator<?>, R> leaf,
      BinaryOperator<R> combiner) {
    Caller caller = Caller.current();
    boolean isLarge = caller != null && whole.estimateSize() > 1;
    if (isLarge && depth == MAX_DEPTH) {
      call.gap("was split only sixteen ways");
    }
    Spliterator<?> prefix = isLarge && depth < MAX_DEPTH ? whole.trySplit() : null;
    if (prefix == null || caller == null) {
      return leaf.apply(whole);
    }
    ForkJoinTask<R> rest =
        ForkJoinTask.adapt(
            ForkJoinTaskModel.endingInStep(() -> split(call, whole, depth + 1, leaf, combiner)));
    ForkJoinWorkers workers = ForkJoinWorkers.around(caller);
    workers.submit(caller.thread(), rest, true, !workers.isCommon);
    R first = split(call, prefix, depth + 1, leaf, combiner);
    return combiner.apply(first, ForkJoinTaskModel.join(caller, rest));
  }

  /** Returns a parallel stream of the same kind as another, which it closes. */
  @SuppressWarnings("unchecked") // A spliterator only gives elements out.
  private static BaseStream<?, ?> lazily(BaseStream<?, ?> origin, Supplier<Spliterator<?>> source) {
    AtomicReference<Stream<Object>> made = new AtomicReference<>();
    Supplier<Spliterator<Object>> elements =
        () -> {
          if (!Objects.requireNonNull(made.get()).isParallel()) {
            var _ = origin.sequential(); // The last word on that holds for the whole pipeline.
          }
          return (Spliterator<Object>) source.get();
        };
    Stream<Object> objects = StreamSupport.stream(elements, Spliterator.ORDERED, true);
    made.set(objects);
    return ofKind(origin, objects.onClose(origin::close));
  }

  private static BaseStream<?, ?> ofKind(BaseStream<?, ?> kind, Stream<?> objects) {
    return switch (kind) {
      case IntStream _ -> objects.mapToInt(Integer.class::cast);
      case LongStream _ -> objects.mapToLong(Long.class::cast);
      case DoubleStream _ -> objects.mapToDouble(Double.class::cast);
      default -> objects;
    };
  }

  private static List<@Nullable Object> elementsOf(Spliterator<?> part) {
    List<@Nullable Object> elements = new ArrayList<>();
    part.forEachRemaining(elements::add);
    return elements;
  }

  private static List<@Nullable Object> concat(
      List<@Nullable Object> first, List<@Nullable Object> second) {
    first.addAll(second);
    return first;
  }

  /** One stateful or terminal operation on a parallel stream. */
  @SuppressWarnings("unchecked") // The program's compiler has matched functions and elements.
  private final class Operation {
    private final Call call;
    private final BaseStream<?, ?> stream;
    private final @Nullable Object[] arguments;

    /** What the first part to end a search has found. */
    private @Nullable Object found;

    Operation(Call call, BaseStream<?, ?> stream) {
      this.call = call;
      this.stream = stream;
      this.arguments = call.arguments;
    }

    BaseStream<?, ?> barrier() {
      applyTo(sequential(List.of())); // Refuses a bad argument at once.
      return lazily(
          stream,
          () -> {
            Spliterator<?> whole = stream.spliterator();
            boolean isEndless = whole.estimateSize() > SURELY_FINITE && !name.equals("sorted");
            boolean isOrdered = whole.hasCharacteristics(Spliterator.ORDERED);
            if (isEndless || !name.matches(isOrdered ? "sorted|distinct|limit|skip" : "sorted")) {
              call.gap("ran on one thread");
            }
            Object input = applyTo(sequential(isEndless ? whole : gather(whole).spliterator()));
            BaseStream<?, ?> output = (BaseStream<?, ?>) Objects.requireNonNull(input);
            return isEndless && !name.matches("limit|takeWhile")
                ? Spliterators.spliteratorUnknownSize(output.iterator(), Spliterator.ORDERED)
                : elementsOf(output.spliterator()).spliterator();
          });
    }

    @Nullable Object evaluate() {
      Spliterator<?> whole = stream.spliterator();
      if (SEARCHES.contains(name)) {
        return search(whole);
      }
      return switch (name) {
        case "forEach" -> inParts(whole, (_, _) -> null);
        case "count" -> inParts(whole, (a, b) -> reduce((LongBinaryOperator) Long::sum, a, b));
        case "reduce" ->
            arguments.length == 1
                ? fold(whole, call.argument(0, Object.class))
                : inParts(
                    whole,
                    (a, b) -> reduce(call.argument(arguments.length - 1, Object.class), a, b));
        case "collect" ->
            arguments.length == 1
                ? collect(whole, call.argument(0, Collector.class))
                : inParts(
                    whole,
                    (a, b) -> {
                      call.argument(2, BiConsumer.class).accept(a, b);
                      return a;
                    });
        case "min", "max" -> {
          if (arguments.length == 0) {
            yield applyTo(sequential(gather(whole)));
          }
          Comparator<Object> order = call.argument(0, Comparator.class);
          yield fold(
              whole,
              name.equals("min") ? BinaryOperator.minBy(order) : BinaryOperator.maxBy(order));
        }
        default -> applyTo(sequential(gather(whole)));
      };
    }

    private @Nullable Object inParts(
        Spliterator<?> whole, BinaryOperator<@Nullable Object> combiner) {
      return split(call, whole, 0, part -> applyTo(sequential(part)), combiner);
    }

    private List<@Nullable Object> gather(Spliterator<?> whole) {
      return stream.isParallel()
          ? split(call, whole, 0, ParallelStreamModel::elementsOf, ParallelStreamModel::concat)
          : elementsOf(whole);
    }

    /** Reduces to at most one element, which the real method then only wraps. */
    private @Nullable Object fold(Spliterator<?> whole, Object operator) {
      UnaryOperator<List<@Nullable Object>> shrink =
          elements -> {
            for (int i = 1; i < elements.size(); i++) {
              elements.set(0, reduce(operator, elements.getFirst(), elements.get(i)));
            }
            return new ArrayList<>(elements.subList(0, Math.min(1, elements.size())));
          };
      List<@Nullable Object> reduced =
          split(
              call,
              whole,
              0,
              part -> shrink.apply(elementsOf(part)),
              (first, second) -> shrink.apply(concat(first, second)));
      return applyTo(sequential(reduced));
    }

    /** The JDK's own concurrent collectors hold real locks, so their parts are kept apart. */
    private @Nullable Object collect(
        Spliterator<?> whole, Collector<Object, Object, Object> collector) {
      Set<Collector.Characteristics> traits = collector.characteristics();
      BiConsumer<Object, Object> accumulator = collector.accumulator();
      boolean isShared =
          traits.contains(Collector.Characteristics.CONCURRENT)
              && WeavingLoader.defines(accumulator.getClass())
              && (traits.contains(Collector.Characteristics.UNORDERED)
                  || !whole.hasCharacteristics(Spliterator.ORDERED));
      Object shared = isShared ? collector.supplier().get() : null;
      Object all =
          split(
              call,
              whole,
              0,
              part -> {
                Object container = shared == null ? collector.supplier().get() : shared;
                fills(container);
                part.forEachRemaining(element -> accumulator.accept(container, element));
                return container;
              },
              isShared ? (first, _) -> first : collector.combiner());
      return traits.contains(Collector.Characteristics.IDENTITY_FINISH)
          ? all
          : collector.finisher().apply(all);
    }

    /** A supplier may give every part the same container, which the JDK then fills unseen. */
    private void fills(@Nullable Object container) {
      if (container != null
          && ThreadSafety.of(container).isRacy()
          && Caller.current() instanceof Caller(Execution run, ExploredThread thread)) {
        Cell cell = run.heap.cellFor(container);
        run.scheduler.step(thread, call.site, cell);
        run.memory.use(thread, cell, Mode.WRITE, call.site, container);
      }
    }

    private @Nullable Object search(Spliterator<?> whole) {
      if (whole.estimateSize() > SURELY_FINITE) {
        call.gap("ran on one thread");
        return applyTo(sequential(whole));
      }
      Object nothing = applyTo(sequential(List.of()));
      if (name.equals("findFirst") && whole.hasCharacteristics(Spliterator.ORDERED)) {
        return inParts(whole, (first, second) -> Objects.equals(first, nothing) ? second : first);
      }
      Cell cell = new Cell("found", null);
      Execution run = call.run;
      Function<Spliterator<?>, Object> leaf =
          part -> {
            run.memory.step(run.self(), call.site, cell, Mode.PEEK);
            Object result = found == null ? applyTo(sequential(part)) : nothing;
            if (!Objects.equals(result, nothing)) {
              run.memory.step(run.self(), call.site, cell, Mode.POKE);
              found = found == null ? result : found;
            }
            return part;
          };
      split(call, whole, 0, leaf, (first, _) -> first);
      return found == null ? nothing : found;
    }

    private BaseStream<?, ?> sequential(List<? extends @Nullable Object> elements) {
      return ofKind(stream, elements.stream());
    }

    private BaseStream<?, ?> sequential(Spliterator<?> part) {
      return ofKind(stream, StreamSupport.stream(part, false));
    }

    private @Nullable Object applyTo(BaseStream<?, ?> other) {
      try {
        MethodType type = MethodType.fromMethodDescriptorString(method.descriptor(), null);
        return MethodHandles.publicLookup()
            .findVirtual(Class.forName(method.owner()), name, type)
            .bindTo(other)
            .invokeWithArguments(arguments);
      } catch (Throwable failure) {
        throw Failures.sneak(failure);
      }
    }

    @SuppressWarnings("NullAway") // The elements of a primitive stream are never null.
    private @Nullable Object reduce(Object operator, @Nullable Object a, @Nullable Object b) {
      return switch (operator) {
        case IntBinaryOperator ints -> ints.applyAsInt((Integer) a, (Integer) b);
        case LongBinaryOperator longs -> longs.applyAsLong((Long) a, (Long) b);
        case DoubleBinaryOperator doubles -> doubles.applyAsDouble((Double) a, (Double) b);
        default -> ((BinaryOperator<@Nullable Object>) operator).apply(a, b);
      };
    }
  }
}
