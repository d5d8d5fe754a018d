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

  @Override
  ClassCopier firstCopier() {
    return new ClassCopier() {
      @Override
      Object copy(Object original, int entry, Copier copier) {
        return copier.finish(entry, duplicate.apply(original));
      }
    };
  }
}
