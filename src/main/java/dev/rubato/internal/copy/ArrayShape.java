package dev.rubato.internal.copy;

import java.lang.reflect.Array;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** An array whose elements may need copying. */
final class ArrayShape extends Shape {
  private ArrayShape() {
    super(Kind.MUTABLE);
  }

  static Shape of(Class<?> type) {
    return TypeRules.coversSubtypes(type.getComponentType())
        ? new LeafShape(ArrayShape::shallowCopy)
        : new ArrayShape();
  }

  private static Object shallowCopy(Object array) {
    return switch (array) {
      case Object[] objects -> objects.clone();
      case byte[] bytes -> bytes.clone();
      case int[] ints -> ints.clone();
      case long[] longs -> longs.clone();
      case double[] doubles -> doubles.clone();
      case float[] floats -> floats.clone();
      case char[] chars -> chars.clone();
      case short[] shorts -> shorts.clone();
      default -> ((boolean[]) array).clone();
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
  Shortcut firstShortcut() {
    return new Shortcut.TwoStep() {
      @Override
      Object allocate(Object original) {
        return create(original, NO_PARTS);
      }

      @Override
      void fill(Object original, Object copy, QuickCopier copier) {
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
