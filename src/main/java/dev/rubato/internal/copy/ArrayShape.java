package dev.rubato.internal.copy;

import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** An array whose elements may need copying. */
final class ArrayShape extends Shape {
  private ArrayShape() {
    super(Kind.MUTABLE);
  }

  static Shape of(Class<?> type) {
    return TypeRules.coversSubtypes(type.getComponentType())
        ? new LeafShape(cloner(type))
        : new ArrayShape();
  }

  static UnaryOperator<Object> cloner(Class<?> type) {
    return switch (type.getName()) {
      case "[Z" -> array -> ((boolean[]) array).clone();
      case "[B" -> array -> ((byte[]) array).clone();
      case "[C" -> array -> ((char[]) array).clone();
      case "[S" -> array -> ((short[]) array).clone();
      case "[I" -> array -> ((int[]) array).clone();
      case "[J" -> array -> ((long[]) array).clone();
      case "[F" -> array -> ((float[]) array).clone();
      case "[D" -> array -> ((double[]) array).clone();
      default -> array -> ((Object[]) array).clone();
    };
  }

  @Override
  @Nullable Object[] parts(Object original) {
    Object[] array = (Object[]) original;
    return Arrays.copyOf(array, array.length, Object[].class);
  }

  @Override
  Object create(Object original, @Nullable Object[] parts) {
    return Array.newInstance(original.getClass().getComponentType(), ((Object[]) original).length);
  }

  @Override
  void fill(Object copy, @Nullable Object[] parts) {
    System.arraycopy(parts, 0, copy, 0, parts.length);
  }

  @Override
  ClassCopier firstCopier() {
    return new ClassCopier.TwoStep() {
      @Override
      Object allocate(Object original) {
        return create(original, NO_PARTS);
      }

      @Override
      void fill(Object original, Object copy, Copier copier) {
        Object[] from = (Object[]) original;
        @Nullable Object[] to = (Object[]) copy;
        for (int i = 0; i < from.length; i++) {
          to[i] = copier.copy(from[i]);
        }
      }
    };
  }

  @Override
  boolean toleratesGaps() {
    return true;
  }
}
