package dev.rubato.internal.copy;

import dev.rubato.internal.engine.support.ClassCache;
import java.io.Serializable;
import java.lang.reflect.Field;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds the shape of each class, once. */
final class Shapes {
  /**
   * Replaced when a type is trusted, since that can change the shape of any class that holds it.
   */
  private static volatile Cache cache = new Cache();

  private static final class Cache extends ClassCache<Shape> {
    @Override
    protected Shape compute(Class<?> type) {
      return classify(type);
    }
  }

  private Shapes() {}

  static Shape of(Object value) {
    return cache.get(value.getClass());
  }

  static Shape ofClass(Class<?> type) {
    return cache.get(type);
  }

  /** Whether the value's class alone makes it shareable. */
  static boolean isShareableByClass(@Nullable Object value) {
    return value == null || JdkTypes.isPlainValue(value) || of(value) == Shape.SHARED;
  }

  static void forget() {
    cache = new Cache();
  }

  private static Shape classify(Class<?> type) {
    if (TypeRules.coversInstances(type)) {
      return Shape.SHARED;
    }
    if (type.isArray()) {
      return ArrayShape.of(type);
    }
    if (BoxShape.isBox(type)) {
      return BoxShape.INSTANCE;
    }
    if (TypeRules.isRubatoPrimitive(type)) {
      return RefusedShape.RUBATO;
    }
    if (Throwable.class.isAssignableFrom(type)) {
      return new ThrowableShape(type);
    }
    if (JdkTypes.isJdk(type) && !type.isHidden()) {
      return JdkShapes.of(type);
    }
    Shape guava = GuavaShapes.of(type);
    if (guava != null) {
      return guava;
    }
    return JdkTypes.hidesFields(type) ? RefusedShape.RESOURCE : byFields(type);
  }

  private static Shape byFields(Class<?> type) {
    List<Field> fields = TypeRules.fields(type);
    // From the subclass up, so that its own fields are accessible by the time a JDK class is met.
    for (Field field : fields.reversed()) {
      Class<?> owner = field.getDeclaringClass();
      if (TypeRules.isRubatoPrimitive(owner)) {
        return RefusedShape.RUBATO;
      }
      if (JdkTypes.isJdk(owner) && owner != type) {
        return SubclassShape.of(type, fields);
      }
      if (JdkTypes.isJdk(owner) || !field.trySetAccessible()) {
        if (type.isHidden() && Serializable.class.isAssignableFrom(type)) {
          return new SerializedLambdaShape();
        }
        return JdkTypes.isJdk(owner) ? RefusedShape.JDK_LAMBDA : RefusedShape.closed(owner);
      }
    }
    return type.isRecord() || type.isHidden()
        ? RecordShape.of(type, fields)
        : new ObjectShape(type, fields);
  }
}
