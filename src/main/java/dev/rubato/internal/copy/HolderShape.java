package dev.rubato.internal.copy;

import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A JDK object that a factory method makes from all of its parts, as {@code List.of} does. */
final class HolderShape extends Shape {
  private final Function<Object, @Nullable Object[]> takeApart;
  private final BiFunction<Object, @Nullable Object[], Object> rebuild;

  /** The path to each part, or none for the contents of a collection. */
  private final String[] steps;

  private HolderShape(
      Kind kind,
      boolean keyed,
      Function<Object, @Nullable Object[]> takeApart,
      BiFunction<Object, @Nullable Object[], Object> rebuild,
      String... steps) {
    super(kind, ALL_PARTS, keyed);
    this.takeApart = takeApart;
    this.rebuild = rebuild;
    this.steps = steps;
  }

  /** An object with a fixed number of parts. */
  static Shape of(
      Kind kind,
      Function<Object, @Nullable Object[]> takeApart,
      BiFunction<Object, @Nullable Object[], Object> rebuild,
      String... steps) {
    return new HolderShape(kind, false, takeApart, rebuild, steps);
  }

  /** An immutable collection or map. */
  static Shape ofContents(Class<?> type, BiFunction<Object, @Nullable Object[], Object> rebuild) {
    return new HolderShape(Kind.FROZEN, JdkTypes.isKeyed(type), CollectionShape::contents, rebuild);
  }

  @Override
  @Nullable Object[] parts(Object original) {
    return takeApart.apply(original);
  }

  @Override
  Object create(Object original, @Nullable Object[] parts) {
    return rebuild.apply(original, parts);
  }

  @Override
  boolean isIntact(Object copy, @Nullable Object[] parts) {
    return CollectionShape.findsItsKeys(copy);
  }

  @Override
  String step(Object original, int part) {
    return steps.length == 0 ? CollectionShape.stepInto(original, part) : steps[part];
  }
}
