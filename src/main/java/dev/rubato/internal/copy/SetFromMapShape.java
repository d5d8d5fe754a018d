package dev.rubato.internal.copy;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A set from {@code newSetFromMap}. Its one part is the map, which may be of any class. */
final class SetFromMapShape extends SerialShape {
  private final SerialForm form;
  private final Function<Object, Shape> shapes;

  SetFromMapShape(Class<?> type, Function<Object, Shape> shapes) {
    super(Kind.MUTABLE, type, /* inspectsParts= */ true, List.of());
    this.shapes = shapes;
    form = new SerialForm(TypeRules.fields(type).getFirst().getDeclaringClass());
  }

  /** A map that can't be copied is refused in the name of the set, which is what the user sees. */
  @Override
  @Nullable Object[] parts(Object original) {
    @Nullable Object[] parts = super.parts(original);
    Object map = requireNonNull(parts[0]);
    return shapes.apply(map) instanceof RefusedShape refused ? refused.parts(map) : parts;
  }

  @Override
  void fill(Object copy, @Nullable Object[] parts) {
    super.fill(copy, parts);
    form.finish(copy, NO_PARTS); // The set asks the map for its keys, and keeps that view.
  }

  @Override
  boolean isIntact(Object copy, @Nullable Object[] parts) {
    return CollectionShape.findsItsKeys(copy);
  }
}
