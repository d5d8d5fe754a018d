package dev.rubato.race;

import static org.junit.platform.commons.support.HierarchyTraversalMode.BOTTOM_UP;
import static org.junit.platform.commons.support.HierarchyTraversalMode.TOP_DOWN;

import dev.rubato.internal.engine.support.Failures;
import dev.rubato.internal.explore.load.Subject;
import dev.rubato.internal.explore.load.Transplant;
import java.lang.annotation.Annotation;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.ExtensionConfigurationException;
import org.junit.platform.commons.support.AnnotationSupport;
import org.junit.platform.commons.support.HierarchyTraversalMode;
import org.junit.platform.commons.support.ReflectionSupport;

/**
 * A test method with its life cycle, to run among the woven classes.
 *
 * @param instances JUnit's own, outermost first; they supply the fields that extensions injected
 * @param arguments what JUnit resolved for the methods that it has come to so far
 */
record TestSubject(
    List<Object> instances, Method test, Map<Method, List<@Nullable Object>> arguments)
    implements Subject {
  /** A method to call on the instance at a level of nesting. */
  private record Step(int level, Method method, List<@Nullable Object> arguments) {}

  /** A field that an extension has set, such as a {@code TempDir}. */
  private record Injection(int level, Field field, Object value) {}

  @Override
  public Class<?> origin() {
    return instances.getLast().getClass();
  }

  @Override
  public Supplier<Body> load(ClassLoader woven) {
    try {
      return new Loaded(woven)::fresh;
    } catch (ReflectiveOperationException e) {
      throw new ExtensionConfigurationException(
          "Cannot load " + origin().getName() + " for a @RaceTest", e);
    }
  }

  private final class Loaded {
    private final ClassLoader woven;
    private final Transplant twins;
    private final List<Constructor<?>> constructors = new ArrayList<>();
    private final List<Injection> injections = new ArrayList<>();
    private final List<Step> first = new ArrayList<>();
    private final List<Step> steps = new ArrayList<>();

    Loaded(ClassLoader woven) throws ReflectiveOperationException {
      this.woven = woven;
      this.twins = new Transplant(woven);

      int innermost = instances.size() - 1;
      for (int level = 0; level <= innermost; level++) {
        addConstructor(level);
        addInjections(level);
        addAnnotated(level, BeforeAll.class, TOP_DOWN);
      }
      // Static set-up comes before the instance, whose field initialisers may need it.
      steps.stream()
          .filter(step -> Modifier.isStatic(step.method.getModifiers()))
          .forEach(first::add);
      steps.removeAll(first);
      for (int level = 0; level <= innermost; level++) {
        addAnnotated(level, BeforeEach.class, TOP_DOWN);
      }
      add(innermost, test);
      for (Class<? extends Annotation> annotation : List.of(AfterEach.class, AfterAll.class)) {
        for (int level = innermost; level >= 0; level--) {
          addAnnotated(level, annotation, BOTTOM_UP);
        }
      }
    }

    Body fresh() {
      Transplant transplant = new Transplant(woven);
      Callable<@Nullable Object> code =
          () -> {
            try {
              run(transplant);
              return null;
            } catch (InvocationTargetException e) {
              throw Failures.sneak(e.getTargetException());
            }
          };
      return new Body(code, transplant);
    }

    private void run(Transplant transplant) throws ReflectiveOperationException {
      for (Step step : first) {
        step.method.invoke(null);
      }
      List<Object> fresh = new ArrayList<>();
      for (Constructor<?> constructor : constructors) {
        fresh.add(
            fresh.isEmpty() ? constructor.newInstance() : constructor.newInstance(fresh.getLast()));
      }
      for (Injection injection : injections) {
        Object owner = fresh.get(injection.level);
        if (injection.field.get(owner) == null) {
          injection.field.set(owner, transplant.copy(injection.value));
        }
      }
      for (Step step : steps) {
        step.method.invoke(
            fresh.get(step.level), step.arguments.stream().map(transplant::copy).toArray());
      }
    }

    private void addConstructor(int level) throws ReflectiveOperationException {
      Class<?> type = twins.twin(instances.get(level).getClass());
      Constructor<?> constructor = type.getDeclaredConstructors()[0];
      if (constructor.getParameterCount() != Math.min(level, 1)) {
        throw unresolvable("the constructor of " + type.getName());
      }
      constructor.setAccessible(true);
      constructors.add(constructor);
    }

    private void addInjections(int level) throws ReflectiveOperationException {
      Object instance = instances.get(level);
      for (Field field :
          ReflectionSupport.findFields(instance.getClass(), TestSubject::mayBeInjected, TOP_DOWN)) {
        Object value = ReflectionSupport.makeAccessible(field).get(instance);
        if (value != null) {
          Field twin = twins.twin(field.getDeclaringClass()).getDeclaredField(field.getName());
          injections.add(new Injection(level, ReflectionSupport.makeAccessible(twin), value));
        }
      }
    }

    private void addAnnotated(
        int level, Class<? extends Annotation> annotation, HierarchyTraversalMode order)
        throws ReflectiveOperationException {
      for (Method method :
          AnnotationSupport.findAnnotatedMethods(
              instances.get(level).getClass(), annotation, order)) {
        add(level, method);
      }
    }

    private void add(int level, Method method) throws ReflectiveOperationException {
      List<@Nullable Object> given = arguments.getOrDefault(method, List.of());
      if (given.size() != method.getParameterCount()) {
        throw unresolvable(method.getName() + "()");
      }
      Class<?>[] parameters = method.getParameterTypes();
      for (int i = 0; i < parameters.length; i++) {
        parameters[i] = twins.twin(parameters[i]);
      }
      Method twin =
          twins.twin(method.getDeclaringClass()).getDeclaredMethod(method.getName(), parameters);
      twin.setAccessible(true);
      steps.add(new Step(level, twin, given));
    }
  }

  private static boolean mayBeInjected(Field field) {
    // JUnit's instance has been through nothing but its constructor and the extensions.
    return !Modifier.isFinal(field.getModifiers())
        && !field.getType().isPrimitive()
        && (!Modifier.isStatic(field.getModifiers()) || field.getAnnotations().length > 0);
  }

  private static ExtensionConfigurationException unresolvable(String what) {
    return new ExtensionConfigurationException(
        "A @RaceTest runs "
            + what
            + " in every schedule, and cannot give it parameters. Take them in the"
            + " test method or in a @BeforeEach method instead.");
  }
}
