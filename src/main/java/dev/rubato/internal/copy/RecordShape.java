package dev.rubato.internal.copy;

import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.util.Collection;
import java.util.List;
import java.util.Map;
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

  private RecordShape(Fields fields, Constructor<?> constructor) {
    super(Kind.FROZEN);
    this.fields = fields;
    this.constructor = constructor;
  }

  static Shape of(Class<?> type, List<Field> fields) {
    Class<?>[] types = new Class<?>[fields.size()];
    for (int i = 0; i < types.length; i++) {
      types[i] = fields.get(i).getType();
    }
    try {
      Constructor<?> constructor = type.getDeclaredConstructor(types);
      constructor.setAccessible(true);
      return new RecordShape(new Fields(fields), constructor);
    } catch (NoSuchMethodException _) {
      return Refused.RESOURCE; // A hidden class, but no lambda.
    }
  }

  @Override
  @Nullable Object[] parts(Object original) {
    return fields.parts(original);
  }

  @Override
  int needs(int partCount) {
    return partCount;
  }

  @Override
  Object create(Object original, @Nullable Object[] parts) {
    @Nullable Object[] arguments = new Object[fields.all.size()];
    for (int i = 0, part = 0; i < arguments.length; i++) {
      Field field = fields.all.get(i);
      boolean open = part < parts.length && fields.open.get(part) == field;
      arguments[i] = open ? Fields.fitting(field, parts[part++]) : Fields.get(field, original);
    }
    Object copy = Fields.construct(constructor, arguments);
    for (int i = 0; i < arguments.length; i++) {
      Field field = fields.all.get(i);
      Object stored = Fields.get(field, copy);
      if (stored == arguments[i]) {
        continue;
      }
      if (!rewrites && !field.getType().isPrimitive()) {
        rewrites = true;
      }
      if (!standsFor(stored, arguments[i])) {
        throw new Refusal(
            ", whose constructor changes `" + field.getName() + "` each time it runs",
            "A record is copied through its constructor. Move that step to a factory method.");
      }
    }
    return copy;
  }

  @Override
  @Nullable Shortcut compile() {
    return rewrites || fields.all.size() > ShortcutCompiler.MAX_FIELDS
        ? null
        : new ShortcutCompiler(fields, constructor).forFrozen(this, true);
  }

  /**
   * Whether what the constructor stored is the argument's equal, or passes for a defensive copy.
   */
  private static boolean standsFor(@Nullable Object stored, @Nullable Object argument) {
    if (stored == null || argument == null) {
      return false;
    }
    return Shareability.isShareableByClass(argument)
        ? argument.equals(stored)
        : size(stored) == size(argument);
  }

  private static int size(Object value) {
    return switch (value) {
      case Collection<?> collection -> collection.size();
      case Map<?, ?> map -> map.size();
      default -> value.getClass().isArray() ? Array.getLength(value) : 0;
    };
  }

  @Override
  boolean inspectsParts() {
    return true;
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
