package dev.rubato.internal.copy;

import dev.rubato.internal.engine.support.SerialReflection;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The accessible fields of a class, split into those that hold parts and those that can't. */
public final class Fields {
  final List<Field> all;

  /** The fields whose values may need copying. */
  final List<Field> open = new ArrayList<>();

  private final List<Field> settled = new ArrayList<>();

  Fields(List<Field> all) {
    this.all = all;
    for (Field field : all) {
      (TypeRules.isSettled(field) ? settled : open).add(field);
    }
  }

  @Nullable Object[] parts(Object owner) {
    @Nullable Object[] parts = new Object[open.size()];
    for (int i = 0; i < parts.length; i++) {
      parts[i] = get(open.get(i), owner);
    }
    return parts;
  }

  /** Makes a copy that has the settled fields of its original, and none of its parts yet. */
  Object allocate(Object original, Constructor<?> allocator, @Nullable Object... arguments) {
    Object copy = construct(allocator, arguments);
    for (Field field : settled) {
      set(field, copy, get(field, original));
    }
    return copy;
  }

  /** Stores the leading parts, one in each open field. */
  void fill(Object copy, @Nullable Object[] parts) {
    for (int i = 0; i < open.size(); i++) {
      set(open.get(i), copy, fitting(open.get(i), parts[i]));
    }
  }

  /** A copy always fits its field. What the {@link Freezer} puts in its place may not. */
  static @Nullable Object fitting(Field field, @Nullable Object part) {
    if (part != null && !field.getType().isInstance(part)) {
      throw new Refusal(
          ", whose `" + field.getName() + "` is declared as " + field.getType().getTypeName(),
          "Declare it as a List, Set or Map.");
    }
    return part;
  }

  String step(int part) {
    String name = open.get(part).getName();
    if (name.startsWith("this$")) {
      return ".<enclosing instance>";
    }
    if (name.startsWith("arg$")) {
      return ".<capture " + name.substring("arg$".length()) + ">";
    }
    return "." + (name.startsWith("val$") ? name.substring("val$".length()) : name);
  }

  /** Reads a field that was made accessible. The owner of a static field is null. */
  public static @Nullable Object get(Field field, @Nullable Object owner) {
    try {
      return field.get(owner);
    } catch (IllegalAccessException e) {
      throw Refusal.of(e);
    }
  }

  private static void set(Field field, Object owner, @Nullable Object value) {
    try {
      field.set(owner, value);
    } catch (IllegalAccessException e) {
      throw Refusal.of(e);
    }
  }

  /** A constructor for {@code type} that runs only the given constructor of a superclass. */
  static Constructor<?> allocator(Class<?> type, Class<?> base, Class<?>... parameters) {
    try {
      return SerialReflection.newConstructor(type, base.getConstructor(parameters));
    } catch (ReflectiveOperationException e) {
      throw new IllegalArgumentException(e);
    }
  }

  static Object construct(Constructor<?> constructor, @Nullable Object... arguments) {
    try {
      return constructor.newInstance(arguments);
    } catch (InvocationTargetException e) {
      if (e.getTargetException() instanceof VirtualMachineError error) {
        throw error;
      }
      throw Refusal.of(e.getTargetException());
    } catch (ReflectiveOperationException e) {
      throw Refusal.of(e);
    }
  }

  /** The line of a {@code module-info.java} that lets us read the fields of a class. */
  public static String opensDirective(Class<?> owner) {
    Module self = Fields.class.getModule();
    return "opens "
        + owner.getPackageName()
        + (self.isNamed() ? " to " + self.getName() : "")
        + ";";
  }
}
