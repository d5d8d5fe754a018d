package dev.rubato.internal.copy;

import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A record or a lambda, whose fields only its constructor can set. A record's constructor is user
 * code that may store something other than its arguments, so the result is checked.
 */
final class RecordShape extends Shape {
  private final Fields fields;
  private final Constructor<?> constructor;

  /** Whether the constructor has been seen to make a defensive copy. Only a hint. */
  private boolean rewrites;

  /** How often it has been seen to leave its arguments as they were. Only a hint. */
  private int glances;

  private RecordShape(Fields fields, Constructor<?> constructor) {
    super(Kind.FROZEN, ALL_PARTS, /* inspectsParts= */ true);
    this.fields = fields;
    this.constructor = constructor;
  }

  static Shape of(Class<?> type, List<Field> fields) {
    Class<?>[] types = fields.stream().map(Field::getType).toArray(Class<?>[]::new);
    try {
      Constructor<?> constructor = type.getDeclaredConstructor(types);
      constructor.setAccessible(true);
      return new RecordShape(new Fields(fields), constructor);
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
    @Nullable Object[] arguments = new Object[fields.all.size()];
    for (int i = 0, part = 0; i < arguments.length; i++) {
      Field field = fields.all.get(i);
      boolean open = part < parts.length && fields.open.get(part) == field;
      arguments[i] = open ? Fields.fitting(field, parts[part++]) : Fields.get(field, original);
    }
    int[] before = glances < USES_BEFORE_COMPILING ? glance(arguments) : null;
    Object copy = Fields.construct(constructor, arguments);
    for (int i = 0; i < arguments.length; i++) {
      Field field = fields.all.get(i);
      Object stored = Fields.get(field, copy);
      boolean changedInPlace = before != null && ContentEquality.glance(arguments[i]) != before[i];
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
    if (before != null) {
      glances++;
    }
    return copy;
  }

  @Override
  @Nullable ClassCopier compile() {
    return rewrites || fields.all.size() > CopierCompiler.MAX_FIELDS
        ? null
        : new CopierCompiler(fields, constructor).forFrozen(this, true);
  }

  private static int[] glance(@Nullable Object[] arguments) {
    int[] prints = new int[arguments.length];
    for (int i = 0; i < prints.length; i++) {
      prints[i] = ContentEquality.glance(arguments[i]);
    }
    return prints;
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
