package dev.rubato.race;

import dev.rubato.internal.explore.load.Transplant;
import dev.rubato.internal.weave.Hooks;
import dev.rubato.internal.weave.WeavingLoader;
import dev.rubato.race.TwinClass.Slot;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Parameter;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.TestReporter;
import org.junit.jupiter.api.extension.Extension;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolutionException;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.jupiter.api.extension.TestInstanceFactory;
import org.junit.jupiter.api.extension.TestInstanceFactoryContext;
import org.junit.jupiter.api.extension.TestInstancePreConstructCallback;
import org.junit.jupiter.api.io.TempDir;
import org.junit.platform.commons.support.ReflectionSupport;

/** The instances and extensions of one schedule, and the values for their fields and parameters. */
final class TestObjects {
  private record Info(
      String getDisplayName,
      Set<String> getTags,
      Optional<Class<?>> getTestClass,
      Optional<Method> getTestMethod)
      implements TestInfo {}

  private record Wanted(Parameter getParameter, int getIndex, Optional<Object> getTarget)
      implements ParameterContext {}

  private record Construction(Class<?> getTestClass, Optional<Object> getOuterInstance)
      implements TestInstanceFactoryContext {}

  /** Outermost first, as are the instances. */
  final List<TwinClass> classes;

  final List<Object> instances = new ArrayList<>();
  private final List<Extension> extensions = new ArrayList<>();
  private final IdentityHashMap<Slot, @Nullable Object> initialValues = new IdentityHashMap<>();
  private final Injections injections;
  private final TempDirectories directories;
  private final Transplant transplant;

  TestObjects(
      List<TwinClass> classes,
      Injections injections,
      TempDirectories directories,
      Transplant transplant) {
    this.classes = classes;
    this.injections = injections;
    this.directories = directories;
    this.transplant = transplant;
  }

  /** Returns the extensions of a kind that have been registered so far, in that order. */
  <T> List<T> extensions(Class<T> kind) {
    return extensions.isEmpty()
        ? List.of()
        : extensions.stream().filter(kind::isInstance).map(kind::cast).toList();
  }

  void register(TwinClass owner, List<Class<? extends Extension>> declared) {
    for (Class<? extends Extension> type : declared) {
      if (owner.repeats(type) && extensions.stream().noneMatch(each -> each.getClass() == type)) {
        extensions.add(ReflectionSupport.newInstance(type));
      }
    }
  }

  /** Makes the next instance, within the last. */
  Object construct(TwinClass owner, ExtensionContext context) throws Exception {
    Optional<Object> outer =
        instances.isEmpty() ? Optional.empty() : Optional.of(instances.getLast());
    Construction construction = new Construction(owner.type, outer);
    for (var callback : extensions(TestInstancePreConstructCallback.class)) {
      callback.preConstructTestInstance(construction, context);
    }
    List<TestInstanceFactory> factories = extensions(TestInstanceFactory.class);
    if (factories.isEmpty()) {
      Constructor<?> constructor = owner.constructors.getFirst();
      constructor.setAccessible(true);
      instances.add(
          constructor.newInstance(arguments(owner, constructor, outer.orElse(null), context)));
    } else {
      instances.add(factories.getFirst().createTestInstance(construction, context));
    }
    return instances.getLast();
  }

  /**
   * Sets the fields that JUnit itself would, and registers the extensions that fields hold.
   *
   * @param instance null for the static fields
   */
  void prepareFields(TwinClass owner, @Nullable Object instance) throws Throwable {
    for (Slot slot : owner.slots(instance)) {
      Class<?> declarer = slot.twin().getDeclaringClass();
      if (instance == null
          && WeavingLoader.defines(declarer)
          && !Modifier.isFinal(slot.twin().getModifiers())) {
        Hooks.initialize(declarer.getName(), declarer); // Reflection would see the last schedule's.
      }
      Object given = TwinClass.read(slot.original(), owner.original);
      if (slot.isTempDir()) {
        String name = slot.twin() + "@" + classes.indexOf(owner);
        slot.twin()
            .set(
                instance,
                directories.get(name, slot.twin().getType(), instance == null ? null : given));
      } else if (slot.isParameter()) {
        slot.twin().set(instance, copy(owner, given));
      } else if (slot.isExtension() && slot.twin().get(instance) instanceof Extension extension) {
        if (owner.repeats(extension.getClass())) {
          extensions.add(extension);
        } else {
          adopt(slot, instance, given);
        }
      } else {
        initialValues.put(slot, slot.twin().get(instance));
      }
    }
  }

  /** Puts a copy of the extension that JUnit ran in place of one that never will. */
  private void adopt(Slot slot, @Nullable Object instance, @Nullable Object started) {
    try {
      slot.twin().set(instance, transplant.copy(started));
    } catch (IllegalArgumentException | IllegalAccessException uncopyable) {
      // Most tests never use the field, so the idle one will do.
    }
  }

  /** Copies what an extension set in JUnit's own instance, where none has set it in this one. */
  void completeFields(TwinClass owner, @Nullable Object instance) throws IllegalAccessException {
    for (Slot slot : owner.slots(instance)) {
      Object value = slot.twin().get(instance);
      if (initialValues.containsKey(slot)
          && Injections.isSame(slot.twin(), value, initialValues.get(slot))
          && injections.wasInjected(slot.original(), owner.original, value, owner.isPerClass)) {
        slot.twin().set(instance, transplant.copy(TwinClass.read(slot.original(), owner.original)));
      }
    }
  }

  /**
   * Resolves the parameters of a method or constructor.
   *
   * @param target a method's receiver, or a constructor's outer instance
   */
  @Nullable Object[] arguments(
      TwinClass owner, Executable member, @Nullable Object target, ExtensionContext context)
      throws IOException, ReflectiveOperationException {
    @Nullable Object[] values = new Object[member.getParameterCount()];
    boolean isConstructor = member instanceof Constructor;
    int first = isConstructor && target != null ? 1 : 0;
    for (int i = 0; i < values.length; i++) {
      Wanted wanted =
          new Wanted(
              member.getParameters()[i], i, Optional.ofNullable(isConstructor ? null : target));
      values[i] = i < first ? target : resolve(owner, wanted, i - first, context);
    }
    return values;
  }

  private @Nullable Object resolve(
      TwinClass owner, Wanted wanted, int position, ExtensionContext context)
      throws IOException, ReflectiveOperationException {
    Executable member = wanted.getDeclaringExecutable();
    Class<?> type = wanted.getParameter.getType();
    List<@Nullable Object> given = injections.argumentsOf(member);
    if (type == TestInfo.class) {
      return new Info(
          context.getDisplayName(),
          context.getTags(),
          context.getTestClass(),
          context.getTestMethod());
    } else if (wanted.isAnnotated(TempDir.class)) {
      String name = Injections.nameOf(member) + wanted.getIndex;
      return directories.get(name, type, given == null ? null : given.get(wanted.getIndex));
    }
    for (ParameterResolver resolver : extensions(ParameterResolver.class)) {
      if (resolver.supportsParameter(wanted, context)) {
        return resolver.resolveParameter(wanted, context);
      }
    }
    if (given != null) {
      return copy(owner, given.get(wanted.getIndex));
    } else if (type == TestReporter.class) {
      return (TestReporter) context::publishReportEntry;
    }
    boolean takesClassArguments =
        member instanceof Constructor
            || owner.beforeInvocation.contains(member)
            || owner.afterInvocation.contains(member);
    if (takesClassArguments && owner.arguments != null && position < owner.arguments.all().size()) {
      Class<?> original = new Transplant(owner.original.getClass().getClassLoader()).twin(type);
      return copy(owner, owner.arguments.get(position, original));
    }
    throw new ParameterResolutionException(
        ("A @RaceTest runs %s in every schedule, and no extension that runs there resolves its %s."
                + " Take that in the test method, in a @BeforeEach method or in a field instead.")
            .formatted(member.getName(), type.getSimpleName()));
  }

  private @Nullable Object copy(TwinClass owner, @Nullable Object given)
      throws ReflectiveOperationException {
    try {
      return transplant.copy(given);
    } catch (IllegalArgumentException refusal) {
      if (given == null || owner.arguments == null) {
        throw refusal;
      }
      return owner.arguments.remake(given, owner.type).orElseThrow(() -> refusal);
    }
  }
}
