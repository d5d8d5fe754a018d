package dev.rubato.race;

import dev.rubato.internal.explore.load.Subject;
import dev.rubato.internal.explore.load.Transplant;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import java.util.function.Supplier;
import org.junit.jupiter.api.extension.Extension;
import org.junit.jupiter.api.extension.ExtensionConfigurationException;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * A test method with its life cycle, to run among the woven classes.
 *
 * @param context JUnit's own, for the test method
 */
record TestSubject(ExtensionContext context, Injections injections, TempDirectories directories)
    implements Subject {
  @Override
  public Class<?> origin() {
    return context.getRequiredTestClass();
  }

  @Override
  public Supplier<Body> load(ClassLoader woven) {
    try {
      Transplant twins = new Transplant(woven);
      List<TwinClass> classes = classes(twins);
      Method test = twinOf(context.getRequiredTestMethod(), twins);
      List<Class<? extends Extension>> extensions = TwinClass.declaredOn(test);
      return () -> {
        directories.empty();
        Transplant transplant = new Transplant(woven);
        TestObjects objects = new TestObjects(classes, injections, directories, transplant);
        return new Body(new TestLifeCycle(context, test, extensions, objects), transplant);
      };
    } catch (ReflectiveOperationException e) {
      throw new ExtensionConfigurationException(
          "Cannot load " + origin().getName() + " for a @RaceTest", e);
    }
  }

  /** Returns the test's class and those around it, outermost first. */
  private List<TwinClass> classes(Transplant twins) throws ReflectiveOperationException {
    SequencedMap<Class<?>, List<ExtensionContext>> byClass = new LinkedHashMap<>();
    for (ExtensionContext outer = context.getParent().orElseThrow();
        outer.getTestClass().isPresent();
        outer = outer.getParent().orElseThrow()) {
      byClass.computeIfAbsent(outer.getRequiredTestClass(), _ -> new ArrayList<>()).addFirst(outer);
    }
    Iterator<Object> instances = context.getRequiredTestInstances().getAllInstances().iterator();
    List<TwinClass> classes = new ArrayList<>();
    for (List<ExtensionContext> contexts : byClass.reversed().values()) {
      classes.add(new TwinClass(contexts, instances.next(), twins));
    }
    return classes;
  }

  private static Method twinOf(Method method, Transplant twins)
      throws ReflectiveOperationException {
    Class<?>[] parameters = method.getParameterTypes();
    for (int i = 0; i < parameters.length; i++) {
      parameters[i] = twins.twin(parameters[i]);
    }
    return twins.twin(method.getDeclaringClass()).getDeclaredMethod(method.getName(), parameters);
  }
}
