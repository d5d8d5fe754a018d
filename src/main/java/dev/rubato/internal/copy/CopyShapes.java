package dev.rubato.internal.copy;

import static java.util.Objects.requireNonNullElse;

import dev.rubato.internal.code.Linker;
import dev.rubato.internal.proof.Rule;
import dev.rubato.internal.proof.Rule.Verdict;
import dev.rubato.internal.proof.Rules;
import java.io.Serializable;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.function.Function;

/** Chooses how the instances of a class are copied, when they are not shared. */
public final class CopyShapes {
  private CopyShapes() {}

  /** Whether somebody has said how this class is copied, and so that a copy is right. */
  static boolean isPrescribed(Class<?> type) {
    Rule rule = Rules.of(type);
    return (rule != null && rule.verdict() == Verdict.COPY) || Prescriptions.of(type) != null;
  }

  /** Has a function copy the instances of a type and its subtypes from now on. */
  @SuppressWarnings("unchecked") // It is given only instances of the type.
  public static <T> void prescribe(Class<T> type, Function<? super T, ? extends T> function) {
    if (type.isPrimitive()
        || type.isArray()
        || BoxShape.isBox(type)
        || type.isAssignableFrom(ArrayList.class)
        || type.isAssignableFrom(HashMap.class)) {
      throw new IllegalArgumentException(
          "cannot replace the copying of "
              + type.getTypeName()
              + ", which covers primitives, arrays, boxes or the JDK's plain collections. Name a narrower type.");
    }
    Prescriptions.add(type, (Function<Object, ?>) function);
    Shapes.forget();
  }

  /** For a class that is not the JDK's, the shape is a new object unless it refuses. */
  static Shape of(Class<?> type) {
    if (type.isArray()) {
      return ArrayShape.of(type);
    }
    if (BoxShape.isBox(type)) {
      return BoxShape.INSTANCE;
    }
    if (type == Pinned.class || type == WeakReference.class) {
      return Views.weakReference();
    }
    if (TypeRules.isRubatoPrimitive(type)) {
      return RefusedShape.RUBATO;
    }
    Shape prescribed = Prescriptions.of(type);
    if (prescribed != null) {
      return prescribed;
    }
    Rule rule = Rules.of(type);
    if (rule != null && rule.verdict() == Verdict.REFUSE) {
      return new RefusedShape(
          ", which a rule refuses (" + rule.place() + ")",
          "Create it where it is used, or hand it over in Owned.adopt(it).");
    }
    return rule != null && rule.verdict() == Verdict.COPY
        ? byRule(type, rule)
        : usual(type, List.of());
  }

  private static Shape byRule(Class<?> type, Rule rule) {
    if (!rule.names("by").isEmpty()) {
      String method = rule.names("by").getFirst();
      Class<?> named = requireNonNullElse(Linker.load(rule.type(), type), type);
      return Prescriptions.calling(
          original -> rule.call(original, method), named, method + "() (" + rule.place() + ")");
    }
    Shape shape = usual(type, rule.names("without"));
    for (String name : rule.names("without")) {
      if (!(shape instanceof RefusedShape)
          && !(shape instanceof FieldShape copied && copied.fields.drops(name))) {
        return new RefusedShape(
            ", which has no field `" + name + "` that a copy could do without",
            "Correct the rule at " + rule.place() + ".");
      }
    }
    return shape;
  }

  private static Shape usual(Class<?> type, List<String> without) {
    if (Throwable.class.isAssignableFrom(type)) {
      return new ThrowableShape(type, without);
    }
    if (JdkTypes.isJdk(type) && !type.isHidden()) {
      if (type == SoftReference.class) {
        return Views.reference(SoftReference::new);
      }
      return type.getName().matches("java.util.Collections.*SetFromMap")
          ? new SetFromMapShape(type, Shapes::of)
          : Views.ofJdk(type, JdkShapes.of(type));
    }
    Shape guava = GuavaShapes.of(type);
    if (guava != null) {
      return guava;
    }
    return JdkTypes.hidesFields(type) || holdsAddress(type)
        ? RefusedShape.RESOURCE
        : byFields(type, without);
  }

  /**
   * Whether a class that calls native code has a {@code long}, which a copy would share in effect.
   */
  private static boolean holdsAddress(Class<?> type) {
    var linker = new Linker();
    return TypeRules.fields(type).stream().anyMatch(field -> field.getType() == long.class)
        && linker.supertypes(type).stream()
            .map(linker::code)
            .anyMatch(code -> code != null && code.hasNativeMethods());
  }

  private static Shape byFields(Class<?> type, List<String> without) {
    List<Field> fields = TypeRules.fields(type);
    // From the subclass up, so that its own fields are accessible by the time a JDK class is met.
    for (Field field : fields.reversed()) {
      Class<?> owner = field.getDeclaringClass();
      if (TypeRules.isRubatoPrimitive(owner)) {
        return RefusedShape.RUBATO;
      }
      if (JdkTypes.isJdk(owner) && owner != type) {
        return SubclassShape.of(type, fields, without);
      }
      if (JdkTypes.isJdk(owner) || !field.trySetAccessible()) {
        if (type.isHidden() && Serializable.class.isAssignableFrom(type)) {
          return new SerializedLambdaShape();
        }
        return JdkTypes.isJdk(owner) ? RefusedShape.JDK_LAMBDA : RefusedShape.closed(owner);
      }
    }
    if (type.isRecord() || type.isHidden()) {
      return RecordShape.of(type, fields, without);
    }
    ObjectShape shape = ObjectShape.of(type, fields, without);
    return without.isEmpty() ? Views.ofLibrary(type, shape) : shape;
  }
}
