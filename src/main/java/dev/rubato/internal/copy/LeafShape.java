package dev.rubato.internal.copy;

import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A mutable object that holds nothing else that is mutable, such as an {@code int[]}. */
final class LeafShape extends Shape {
  private final UnaryOperator<Object> duplicate;

  LeafShape(UnaryOperator<Object> duplicate) {
    super(Kind.MUTABLE);
    this.duplicate = duplicate;
  }

  @Override
  Object create(Object original, @Nullable Object[] parts) {
    return duplicate.apply(original);
  }
}
