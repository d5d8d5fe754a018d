package dev.rubato.internal.copy;

import dev.rubato.internal.proof.Rule;
import dev.rubato.internal.proof.Rule.Verdict;
import dev.rubato.internal.proof.Rules;
import java.io.Serializable;
import java.lang.reflect.Field;
import java.util.List;

/** Chooses how the instances of a class are copied, when they are not shared. */
final class CopyShapes {
  private CopyShapes() {}

  /** Whether somebody has said how this class is copied, and so that a copy is right. */
  static boolean isPrescribed(Class<?> type) {
    Rule rule = Rules.of(type);
    return rule != null && rule.verdict() == Verdict.COPY;
  }

  /** For a class that is not the JDK's, the shape is a new object unless it refuses. */
  static Shape of(Class<?> type) {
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
