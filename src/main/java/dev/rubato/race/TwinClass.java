package dev.rubato.race;

import static dev.rubato.race.ClassArguments.PARAMS;
import static org.junit.platform.commons.support.AnnotationSupport.findAnnotatedMethods;
import static org.junit.platform.commons.support.AnnotationSupport.findAnnotation;
import static org.junit.platform.commons.support.AnnotationSupport.findRepeatableAnnotations;
import static org.junit.platform.commons.support.AnnotationSupport.isAnnotated;
import static org.junit.platform.commons.support.HierarchyTraversalMode.BOTTOM_UP;
import static org.junit.platform.commons.support.HierarchyTraversalMode.TOP_DOWN;

import dev.rubato.internal.explore.load.Transplant;
import dev.rubato.internal.explore.model.ModelledCall;
import dev.rubato.internal.weave.Packages;
import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.Extension;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.extension.TestExecutionExceptionHandler;
import org.junit.jupiter.api.io.TempDir;
import org.junit.platform.commons.support.HierarchyTraversalMode;
import org.junit.platform.commons.support.ReflectionSupport;

/**
 * The woven twin of a test class, or of one around a nested test, with what JUnit's annotations say
 * of its members. Annotations that Jupiter 5.10 lacks go by name.
 */
final class TwinClass {
  /**
   * A field.
   *
   * @param closer closes its value, if it is an {@code AutoClose}
   */
  record Slot(
      Field original,
      Field twin,
      boolean isTempDir,
      boolean isParameter,
      boolean isExtension,
      @Nullable ModelledCall closer) {}

  /** JUnit's context for the class. */
  final ExtensionContext context;

  final @Nullable ClassArguments arguments;

  /** JUnit's own instance. */
  final Object original;

  final Class<?> type;
  final boolean isPerClass;
  final List<Constructor<?>> constructors;
  final List<Class<? extends Extension>> extensions = new ArrayList<>();
  final List<Method> beforeAll;
  final List<Method> beforeInvocation;
  final List<Method> beforeEach;
  final List<Method> afterEach;
  final List<Method> afterInvocation;
  final List<Method> afterAll;

  private final List<Slot> staticSlots = new ArrayList<>();
  private final List<Slot> instanceSlots = new ArrayList<>();
  private final Map<Class<?>, Boolean> repeated = new HashMap<>();

  /** Takes all of JUnit's contexts for one class, outermost first. */
  TwinClass(List<ExtensionContext> contexts, Object original, Transplant twins)
      throws ReflectiveOperationException {
    this.context = contexts.getFirst();
    this.arguments = ClassArguments.of(contexts.getLast());
    this.original = original;
    type = twins.twin(context.getRequiredTestClass());
    isPerClass =
        context.getTestInstanceLifecycle().orElse(null) == TestInstance.Lifecycle.PER_CLASS;
    constructors =
        Arrays.stream(type.getDeclaredConstructors()).filter(each -> !each.isSynthetic()).toList();
    beforeAll = findAnnotatedMethods(type, BeforeAll.class, TOP_DOWN);
    beforeInvocation = methods(PARAMS + "BeforeParameterizedClassInvocation", TOP_DOWN);
    beforeEach = findAnnotatedMethods(type, BeforeEach.class, TOP_DOWN);
    afterEach = findAnnotatedMethods(type, AfterEach.class, BOTTOM_UP);
    afterInvocation = methods(PARAMS + "AfterParameterizedClassInvocation", BOTTOM_UP);
    afterAll = findAnnotatedMethods(type, AfterAll.class, BOTTOM_UP);

    extensions.addAll(declaredOn(type));
    List<Field> fields = new ArrayList<>(fieldsOf(context.getRequiredTestClass()));
    fields.sort(
        Comparator.comparingInt(
            field -> findAnnotation(field, Order.class).map(Order::value).orElse(Order.DEFAULT)));
    for (Field field : fields) {
      Field twin = twins.twin(field.getDeclaringClass()).getDeclaredField(field.getName());
      if (!twin.trySetAccessible()) {
        continue;
      }
      if (!Modifier.isStatic(field.getModifiers())) {
        instanceSlots.add(slot(field, twin));
      } else if (field.getAnnotations().length > 0) {
        staticSlots.add(slot(field, twin));
      }
      extensions.addAll(declaredOn(twin));
    }
    Stream.of(constructors, beforeAll, beforeEach, afterEach, afterAll)
        .flatMap(List::stream)
        .forEach(member -> extensions.addAll(declaredOn(member)));
  }

  /** Returns the fields of an instance, or for null the static ones that have annotations. */
  List<Slot> slots(@Nullable Object instance) {
    return instance == null ? staticSlots : instanceSlots;
  }

  /** Returns the extensions that an element, or any parameter of it, names. */
  static List<Class<? extends Extension>> declaredOn(AnnotatedElement element) {
    List<Class<? extends Extension>> found = new ArrayList<>();
    findRepeatableAnnotations(element, ExtendWith.class)
        .forEach(named -> found.addAll(List.of(named.value())));
    if (element instanceof Executable member) {
      Arrays.stream(member.getParameters()).forEach(each -> found.addAll(declaredOn(each)));
    }
    return found;
  }

  /**
   * Tells whether an extension runs in each schedule. One that handles failures should see the
   * verdict instead, and a library's set-up for a whole class, such as a container, is too costly.
   */
  boolean repeats(Class<?> extension) {
    String name = extension.getName();
    return repeated.computeIfAbsent(
        extension,
        _ ->
            extension != RaceTestExtension.class
                && !name.startsWith("org.junit.jupiter.")
                && !TestExecutionExceptionHandler.class.isAssignableFrom(extension)
                && !(BeforeAllCallback.class.isAssignableFrom(extension) && isFromLibrary(name)));
  }

  private boolean isFromLibrary(String className) {
    String root = rootOf(className);
    return root.startsWith("jar:") && !root.equals(rootOf(type.getName()));
  }

  private String rootOf(String className) {
    String path = className.replace('.', '/') + ".class";
    return String.valueOf(type.getClassLoader().getResource(path)).replace(path, "");
  }

  static List<Field> fieldsOf(Class<?> type) {
    return ReflectionSupport.findFields(
        type, field -> !Packages.isJdk(field.getDeclaringClass().getName()), TOP_DOWN);
  }

  /** Reads a field of JUnit's own instance through JUnit, to which a test's module is open. */
  static @Nullable Object read(Field field, Object owner) {
    return ReflectionSupport.tryToReadFieldValue(field, owner).toOptional().orElse(null);
  }

  private Slot slot(Field original, Field twin) throws ReflectiveOperationException {
    Annotation closes =
        annotation("org.junit.jupiter.api.AutoClose")
            .flatMap(kind -> findAnnotation(twin, kind))
            .orElse(null);
    return new Slot(
        original,
        twin,
        isAnnotated(twin, TempDir.class),
        annotation(PARAMS + "Parameter").filter(kind -> isAnnotated(twin, kind)).isPresent(),
        isAnnotated(twin, RegisterExtension.class),
        closes == null
            ? null
            : new ModelledCall(
                (String) closes.annotationType().getMethod("value").invoke(closes), twin));
  }

  private List<Method> methods(String annotation, HierarchyTraversalMode order) {
    return annotation(annotation)
        .map(kind -> findAnnotatedMethods(type, kind, order))
        .orElse(List.of());
  }

  private Optional<Class<? extends Annotation>> annotation(String name) {
    return ReflectionSupport.tryToLoadClass(name, type.getClassLoader())
        .toOptional()
        .map(found -> found.asSubclass(Annotation.class));
  }
}
