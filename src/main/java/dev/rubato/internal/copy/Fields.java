package dev.rubato.internal.copy;

import dev.rubato.internal.engine.support.SerialReflection;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** The accessible fields of a class, split into those that hold parts and those that can't. */
public final class Fields {
  static final ClassValue<Constructor<?>> ALLOCATORS =
      new ClassValue<>() {
        @Override
        protected Constructor<?> computeValue(Class<?> type) {
          return allocator(type, Object.class);
        }
      };

  final List<Field> all;

  /** The fields whose values may need copying. */
  final List<Field> open = new ArrayList<>();

  final List<Field> settled = new ArrayList<>();

  /**
   * The fields that get a given value in a copy, whatever the original has. They count as settled.
   */
  private final Map<Field, @Nullable Object> fixed;

  /** The fields whose objects cross without some of their own. */
  private final Map<Field, Fields> trimmed = new HashMap<>();

  Fields(List<Field> all) {
    this(all, Map.of(), List.of());
  }

  /**
   * Leaves out the fields that are named. A name that the class lacks is that of a field of an
   * object that it holds.
   */
  Fields(List<Field> all, Map<Field, @Nullable Object> given, List<String> without) {
    this.all = all;
    this.fixed = new HashMap<>(given);
    List<String> deeper = new ArrayList<>(without);
    all.forEach(field -> deeper.remove(field.getName()));
    for (Field field : all) {
      if (without.contains(field.getName())) {
        fixed.put(field, zero(field.getType()));
      } else if (!deeper.isEmpty() && !JdkTypes.isJdk(field.getType())) {
        List<Field> inner = TypeRules.fields(field.getType());
        if (inner.stream().anyMatch(it -> deeper.contains(it.getName()))
            && inner.stream().allMatch(Field::trySetAccessible)) {
          trimmed.put(field, new Fields(inner, Map.of(), List.of()).without(deeper));
        }
      }
      (fixed.containsKey(field) || TypeRules.isSettled(field) ? settled : open).add(field);
    }
  }

  private Fields without(List<String> names) {
    all.stream()
        .filter(it -> names.contains(it.getName()))
        .forEach(it -> fixed.put(it, zero(it.getType())));
    return this;
  }

  /** Whether a copy leaves out a field of this name, at either level. */
  boolean drops(String name) {
    return fixed.keySet().stream().anyMatch(it -> it.getName().equals(name))
        || trimmed.values().stream().anyMatch(it -> it.drops(name));
  }

  static @Nullable Object zero(Class<?> type) {
    return Array.get(Array.newInstance(type, 1), 0);
  }

  /** What a field gives to a copy. */
  @Nullable Object read(Field field, Object owner) {
    if (fixed.containsKey(field)) {
      return fixed.get(field);
    }
    Object value = get(field, owner);
    Fields inner = trimmed.get(field);
    return inner == null || value == null || value.getClass() != field.getType()
        ? value
        : inner.shallowCopy(value, (_, part) -> part);
  }

  /** The same as a method handle. */
  MethodHandle reader(Field field) throws ReflectiveOperationException {
    MethodHandles.Lookup lookup = MethodHandles.lookup();
    if (fixed.containsKey(field)) {
      return MethodHandles.dropArguments(
          MethodHandles.constant(field.getType(), fixed.get(field)), 0, Object.class);
    }
    return trimmed.containsKey(field)
        ? lookup
            .bind(this, "read", MethodType.methodType(Object.class, Field.class, Object.class))
            .bindTo(field)
        : lookup.unreflectGetter(field);
  }

  /** Another instance, with what a function makes of each field's value. */
  Object shallowCopy(
      Object original, BiFunction<Field, @Nullable Object, @Nullable Object> change) {
    Object copy = construct(ALLOCATORS.get(original.getClass()));
    all.forEach(field -> set(field, copy, change.apply(field, read(field, original))));
    return copy;
  }

  @Nullable Object[] parts(Object owner) {
    @Nullable Object[] parts = new Object[open.size()];
    for (int i = 0; i < parts.length; i++) {
      parts[i] = read(open.get(i), owner);
    }
    return parts;
  }

  /** What a constructor is to store in some fields. Without parts, the open ones get null. */
  @Nullable Object[] arguments(List<Field> parameters, Object original, @Nullable Object[] parts) {
    @Nullable Object[] arguments = new Object[parameters.size()];
    for (int i = 0; i < arguments.length; i++) {
      Field field = parameters.get(i);
      int part = open.indexOf(field);
      if (part < 0) {
        arguments[i] = read(field, original);
      } else if (parts.length > 0) {
        arguments[i] = fitting(field, parts[part]);
      }
    }
    return arguments;
  }

  /** Makes a copy that has the settled fields of its original, and none of its parts yet. */
  Object allocate(Object original, Constructor<?> allocator, @Nullable Object... arguments) {
    Object copy = construct(allocator, arguments);
    for (Field field : settled) {
      set(field, copy, read(field, original));
    }
    return copy;
  }

  /** Stores the leading parts, one in each open field. It spares a final one that has its part. */
  void fill(Object copy, @Nullable Object[] parts) {
    for (int i = 0; i < open.size(); i++) {
      Field field = open.get(i);
      if (!Modifier.isFinal(field.getModifiers()) || get(field, copy) != parts[i]) {
        set(field, copy, fitting(field, parts[i]));
      }
    }
  }

  /** The snapshot of a view may not fit its field, nor may a frozen collection. */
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

  static void set(Field field, Object owner, @Nullable Object value) {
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
    } catch (ReflectiveOperationException | IllegalArgumentException e) {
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
