package dev.rubato.race;

import java.lang.constant.Constable;
import java.lang.reflect.Array;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;

/**
 * What JUnit and its extensions gave to JUnit's own test instance. A schedule gets a copy of each
 * value that nothing supplies among the woven classes. Twins of members are known here by name.
 */
final class Injections {
  /** Annotations that say nothing about where a field's value comes from. */
  private static final Set<String> NOT_INJECTING =
      Set.of("AutoClose", "BenignRace", "Deprecated", "GuardedBy", "Nullable", "RegisterExtension");

  private final Map<String, List<@Nullable Object>> arguments = new HashMap<>();

  /** The fields as the constructor left them. JUnit shows only the innermost instance's. */
  private final IdentityHashMap<Object, Map<Field, @Nullable Object>> constructed =
      new IdentityHashMap<>();

  void noteArguments(ReflectiveInvocationContext<?> call) {
    arguments.put(nameOf(call.getExecutable()), call.getArguments());
  }

  void noteConstructed(Object instance) {
    Map<Field, @Nullable Object> values = new HashMap<>();
    for (Field field : TwinClass.fieldsOf(instance.getClass())) {
      values.put(field, TwinClass.read(field, instance));
    }
    constructed.put(instance, values);
  }

  /** Returns what JUnit resolved for a method or constructor, or null if it has not come to it. */
  @Nullable List<@Nullable Object> argumentsOf(Executable twin) {
    return arguments.get(nameOf(twin));
  }

  /**
   * Tells whether an extension has set a field. Where that was not seen, it goes by the field's
   * annotations, or by its having a value that the twin lacks.
   *
   * @param hasRunTests whether set-up methods and other tests may have set it too
   */
  boolean wasInjected(
      Field field, Object instance, @Nullable Object twinValue, boolean hasRunTests) {
    Object value = TwinClass.read(field, instance);
    boolean isStatic = Modifier.isStatic(field.getModifiers());
    Map<Field, @Nullable Object> initial = constructed.get(instance);
    if (Modifier.isFinal(field.getModifiers()) || value == null) {
      return false;
    } else if (initial != null && !isStatic) {
      return !isSame(field, value, initial.get(field));
    }
    boolean isAnnotated =
        Arrays.stream(field.getAnnotations())
            .anyMatch(found -> !NOT_INJECTING.contains(found.annotationType().getSimpleName()));
    boolean isUnset = isSame(field, twinValue, Array.get(Array.newInstance(field.getType(), 1), 0));
    // An object that the twin made for itself may have been set up by an extension since.
    boolean isPlain = value instanceof Constable;
    return isAnnotated ? isUnset || (isPlain && !isStatic) : isUnset && !hasRunTests;
  }

  static boolean isSame(Field field, @Nullable Object one, @Nullable Object other) {
    return field.getType().isPrimitive() ? Objects.equals(one, other) : one == other;
  }

  static String nameOf(Executable member) {
    return member.getDeclaringClass().getName()
        + "."
        + member.getName()
        + Arrays.toString(member.getParameterTypes());
  }
}
