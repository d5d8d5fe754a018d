package dev.rubato.internal.copy;

import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A record or a lambda, whose fields only its constructor can set. A record's constructor is user
 * code that may store something other than its arguments, so the result is checked.
 */
final class RecordShape extends FieldShape {
  private final Constructor<?> constructor;

  /**
   * Whether the constructor's code may change an argument in place, so that each run is watched.
   */
  private final boolean watched;

  /** Whether the constructor has been seen to make a defensive copy. Only a hint. */
  private boolean rewrites;

  private RecordShape(Kind kind, Fields fields, Constructor<?> constructor) {
    super(kind, ALL_PARTS, /* inspectsParts= */ true, constructor.getDeclaringClass(), fields);
    this.constructor = constructor;
    this.watched = SideEffects.arePossible(constructor);
  }

  /** Takes the names of the fields that a copy does without. */
  static Shape of(Class<?> type, List<Field> fields, List<String> without) {
    Class<?>[] types = fields.stream().map(Field::getType).toArray(Class<?>[]::new);
    try {
      Constructor<?> constructor = type.getDeclaredConstructor(types);
      constructor.setAccessible(true);
      return new RecordShape(
          without.isEmpty() ? Kind.FROZEN : Kind.MUTABLE,
          new Fields(fields, Map.of(), without),
          constructor);
    } catch (NoSuchMethodException _) {
      return RefusedShape.RESOURCE; // A hidden class, but no lambda.
    }
  }

  @Override
  @Nullable Object[] parts(Object original) {
    return fields.parts(original);
  }

  @Override
  Object create(Object original, @Nullable Object[] parts) {
    @Nullable Object[] arguments = fields.arguments(fields.all, original, parts);
    Object[] before =
        watched ? Arrays.stream(arguments).map(ContentEquality::state).toArray() : null;
    Object copy = Fields.construct(constructor, arguments);
    for (int i = 0; i < arguments.length; i++) {
      Field field = fields.all.get(i);
      Object stored = Fields.get(field, copy);
      boolean changedInPlace =
          before != null && !Objects.deepEquals(ContentEquality.state(arguments[i]), before[i]);
      if (stored == arguments[i] && !changedInPlace) {
        continue;
      }
      boolean primitive = field.getType().isPrimitive();
      if (!rewrites && !primitive) {
        rewrites = true;
      }
      if (changedInPlace
          || !(primitive
              ? Objects.equals(stored, arguments[i])
              : ContentEquality.holds(stored, arguments[i]))) {
        throw new Refusal(
            ", whose constructor changes `" + field.getName() + "` each time it runs",
            "A record is copied through its constructor. Move that step to a factory method.");
      }
    }

    return copy;
  }

  @Override
  @Nullable ClassCopier compile() {
    return watched
            || rewrites
            || kind != Kind.FROZEN
            || fields.all.size() > CopierCompiler.MAX_FIELDS
        ? null
        : guarded(
            new CopierCompiler(fields, constructor, fields.all, Shapes::ofClass).partsFirst(this));
  }

  @Override
  boolean isIntact(Object copy, @Nullable Object[] parts) {
    for (int i = 0; i < parts.length; i++) {
      if (!Objects.deepEquals(Fields.get(fields.open.get(i), copy), parts[i])) {
        return false;
      }
    }
    return true;
  }

  @Override
  String step(Object original, int part) {
    return fields.step(part);
  }
}
