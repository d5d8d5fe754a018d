package dev.rubato.race;

import java.lang.annotation.Annotation;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.stream.BaseStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.platform.commons.support.AnnotationSupport;
import org.junit.platform.commons.support.ReflectionSupport;

/**
 * The arguments of the present invocation of a parameterized class. This goes by reflection, as
 * Rubato does not depend on the module that has those.
 *
 * @param accessorType JUnit's {@code ArgumentsAccessor}
 */
record ClassArguments(Class<?> accessorType, Object accessor) {
  static final String PARAMS = "org.junit.jupiter.params.";

  /** Returns null if the class is not parameterized. */
  static @Nullable ClassArguments of(ExtensionContext context) throws ReflectiveOperationException {
    ClassLoader loader = context.getRequiredTestClass().getClassLoader();
    for (String name : List.of("ParameterInfo", "support.ParameterInfo")) {
      Class<?> type =
          ReflectionSupport.tryToLoadClass(PARAMS + name, loader).toOptional().orElse(null);
      Object info =
          type == null ? null : type.getMethod("get", ExtensionContext.class).invoke(null, context);
      if (type != null && info != null) {
        Method getter = type.getMethod("getArguments");
        return new ClassArguments(getter.getReturnType(), getter.invoke(info));
      }
    }
    return null;
  }

  List<?> all() throws ReflectiveOperationException {
    return (List<?>) accessorType.getMethod("toList").invoke(accessor);
  }

  /** Returns an argument as JUnit converts it for a parameter. */
  @Nullable Object get(int index, Class<?> type) throws ReflectiveOperationException {
    Class<?> boxed = MethodType.methodType(type).wrap().returnType();
    return type == accessorType
        ? accessor
        : accessorType.getMethod("get", int.class, Class.class).invoke(accessor, index, boxed);
  }

  /**
   * Asks the twin of the class's {@code MethodSource} for an argument that cannot be copied, such
   * as a lambda. The result is empty if it did not come from there.
   */
  Optional<Object> remake(Object argument, Class<?> twin) throws ReflectiveOperationException {
    ClassLoader woven = twin.getClassLoader();
    Class<? extends Annotation> kind =
        woven.loadClass(PARAMS + "provider.MethodSource").asSubclass(Annotation.class);
    List<@Nullable Object> rows = new ArrayList<>();
    for (Annotation source : AnnotationSupport.findRepeatableAnnotations(twin, kind)) {
      for (String name : (String[]) kind.getMethod("value").invoke(source)) {
        String[] parts = name.replace("()", "").split("#", 2);
        Class<?> owner = parts.length == 1 ? twin : woven.loadClass(parts[0]);
        ReflectionSupport.findMethod(owner, parts[parts.length - 1], "")
            .filter(method -> Modifier.isStatic(method.getModifiers()))
            .ifPresent(
                method -> rows.addAll(elements(ReflectionSupport.invokeMethod(method, null))));
      }
    }
    int row = (Integer) accessorType.getMethod("getInvocationIndex").invoke(accessor) - 1;
    int column = all().indexOf(argument);
    Object found = row < rows.size() && column >= 0 ? rows.get(row) : null;
    Class<?> tuple = woven.loadClass(PARAMS + "provider.Arguments");
    found = tuple.isInstance(found) ? tuple.getMethod("get").invoke(found) : found;
    found = found instanceof Object[] values && column < values.length ? values[column] : found;
    found = found instanceof Named<?> named ? named.getPayload() : found;
    return Optional.ofNullable(found).filter(made -> kindOf(made).equals(kindOf(argument)));
  }

  private static List<?> elements(@Nullable Object source) {
    List<@Nullable Object> all = new ArrayList<>();
    switch (source) {
      case BaseStream<?, ?> stream -> stream.iterator().forEachRemaining(all::add);
      case Iterator<?> iterator -> iterator.forEachRemaining(all::add);
      case Iterable<?> iterable -> iterable.forEach(all::add);
      case Object[] array -> Collections.addAll(all, array);
      case null, default -> {}
    }
    return all;
  }

  /** A hidden class's name ends in its address. */
  private static String kindOf(Object value) {
    return value.getClass().getName().replaceFirst("/.*", "");
  }
}
