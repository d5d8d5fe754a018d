package dev.rubato.internal.copy;

import java.util.ArrayList;
import java.util.HashMap;
import org.jspecify.annotations.Nullable;

/**
 * Copies one ordinary message in a single optimistic pass, or gives up without having changed it.
 *
 * <p>It gives up on what only a {@link GraphWalk} can do: a cycle back into a record, a deep nest
 * of immutable objects, a set that hashed an unfinished key, and every error.
 */
final class QuickCopier extends Copier {
  // Neither class can be trusted, so these shapes never go out of date.
  private static final Shape ARRAY_LIST = Shapes.ofClass(ArrayList.class);
  private static final Shape HASH_MAP = Shapes.ofClass(HashMap.class);

  private final Object root;
  private final Shape rootShape;

  /** The last class that was looked up, since the elements of a collection tend to be alike. */
  private @Nullable Class<?> recentType;

  private Shape recentShape = ARRAY_LIST;

  /** The last class met whose instances are all shareable, which often alternates with that one. */
  private @Nullable Class<?> sharedType;

  QuickCopier(Object root, Shape rootShape, Familiar familiar) {
    super(rootShape.lastGraphSize, familiar);
    this.root = root;
    this.rootShape = rootShape;
  }

  /** Returns the copy, or null if it gave up. */
  @Nullable Object run() {
    try {
      Object copy = copy(root, rootShape);
      boolean sound = complete();
      rememberSize();
      return sound ? copy : null;
    } catch (RuntimeException _) {
      return null; // The walk will do better, or fail too and say where.
    }
  }

  /** Writes rarely, since every thread that sends this class reads the shape. */
  private void rememberSize() {
    int size = table.size();
    if (size > rootShape.lastGraphSize || size < rootShape.lastGraphSize / 2) {
      rootShape.lastGraphSize = size;
    }
  }

  @Override
  @Nullable Object copy(@Nullable Object value) {
    if (value == null) {
      return null;
    }
    Class<?> type = value.getClass();
    if (type == sharedType) {
      return value;
    }
    if (type == recentType) {
      return copy(value, recentShape);
    }
    return JdkTypes.isPlainValue(value) ? value : copy(value, shapeOf(type));
  }

  private Shape shapeOf(Class<?> type) {
    if (type == ArrayList.class) {
      return ARRAY_LIST;
    }
    if (type == HashMap.class) {
      return HASH_MAP;
    }
    Shape shape = Shapes.ofClass(type);
    if (shape.kind == Shape.Kind.SHARED) {
      sharedType = type;
    } else {
      recentType = type;
      recentShape = shape;
    }
    return shape;
  }
}
