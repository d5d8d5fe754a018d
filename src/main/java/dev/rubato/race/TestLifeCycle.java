package dev.rubato.race;

import static java.util.Objects.requireNonNull;

import dev.rubato.internal.engine.support.Failures;
import dev.rubato.internal.explore.load.Subject;
import dev.rubato.internal.explore.model.ModelledCall;
import dev.rubato.internal.explore.run.Caller;
import dev.rubato.race.TwinClass.Slot;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.AfterTestExecutionCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.BeforeTestExecutionCallback;
import org.junit.jupiter.api.extension.Extension;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.InvocationInterceptor.Invocation;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;
import org.junit.jupiter.api.extension.TestInstancePostProcessor;
import org.junit.jupiter.api.extension.TestInstancePreDestroyCallback;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.function.ThrowingConsumer;
import org.junit.platform.commons.support.ReflectionSupport;

/**
 * One schedule of a test: all that JUnit would do if it ran this test alone, in JUnit's order. Each
 * stage of the set-up first stacks its clean-up, so the stack is right wherever a schedule ends.
 */
final class TestLifeCycle implements Subject.Tidy {
  /** One of the methods of {@link InvocationInterceptor}. */
  private interface Interception {
    void intercept(
        InvocationInterceptor interceptor,
        Invocation<@Nullable Void> invocation,
        ReflectiveInvocationContext<Method> call,
        ExtensionContext context)
        throws Throwable;
  }

  private record MethodCall(
      Class<?> getTargetClass,
      Method getExecutable,
      List<@Nullable Object> getArguments,
      Optional<Object> getTarget)
      implements ReflectiveInvocationContext<Method> {}

  /** A piece of clean-up. Under a token of version 1, only the test's own methods take steps. */
  private record CleanUp(Executable code, boolean isMethod) {}

  private final ExtensionContext original;
  private final Method test;
  private final List<Class<? extends Extension>> testExtensions;
  private final TestObjects objects;
  private final ScheduleContext root;
  private final List<ScheduleContext> classContexts = new ArrayList<>();
  private final Deque<CleanUp> cleanUps = new ArrayDeque<>();

  TestLifeCycle(
      ExtensionContext original,
      Method test,
      List<Class<? extends Extension>> testExtensions,
      TestObjects objects) {
    this.original = original;
    this.test = test;
    this.testExtensions = testExtensions;
    this.objects = objects;
    this.root = new ScheduleContext(original.getRoot(), objects.instances);
  }

  @Override
  public @Nullable Void call() {
    run(
        () -> {
          later(root::close);
          for (TwinClass owner : objects.classes) {
            setUpClass(owner);
          }
          runTest();
        });
    boolean isVersion1 = requireNonNull(Caller.current()).run().version() == 1;
    for (Iterator<CleanUp> left = cleanUps.iterator(); left.hasNext(); ) {
      CleanUp next = left.next();
      if (next.isMethod || !isVersion1) {
        left.remove();
        run(next.code);
      }
    }
    return null;
  }

  @Override
  public boolean isTidy() {
    return cleanUps.isEmpty();
  }

  @Override
  public void tidy(@Nullable Throwable failure) {
    root.failure = failure;
    while (!cleanUps.isEmpty()) {
      run(cleanUps.pop().code);
    }
  }

  private void setUpClass(TwinClass owner) throws Throwable {
    ScheduleContext outer = classContexts.isEmpty() ? root : classContexts.getLast();
    ScheduleContext scope = outer.forClass(owner.context, owner.type);
    ExtensionContext context = scope.view;
    classContexts.add(scope);
    later(scope::close);
    objects.register(owner, owner.extensions);
    objects.prepareFields(owner, null);
    closeLater(owner, null);
    if (owner.isPerClass) {
      instantiate();
    }
    Object instance = owner.isPerClass ? objects.instances.getLast() : null;
    later(AfterAllCallback.class, callback -> callback.afterAll(context));
    for (BeforeAllCallback callback : objects.extensions(BeforeAllCallback.class)) {
      callback.beforeAll(context);
    }
    objects.completeFields(owner, null);
    later(owner, owner.afterAll, instance, context, InvocationInterceptor::interceptAfterAllMethod);
    for (Method method : owner.beforeAll) {
      invoke(owner, method, instance, context, InvocationInterceptor::interceptBeforeAllMethod);
    }
    Interception none = (_, invocation, _, _) -> invocation.proceed();
    later(owner, owner.afterInvocation, instance, context, none);
    for (Method method : owner.beforeInvocation) {
      invoke(owner, method, instance, context, none);
    }
  }

  /** Makes an instance of each class that has been set up and has none. */
  private void instantiate() throws Throwable {
    for (int level = objects.instances.size(); level < classContexts.size(); level++) {
      TwinClass owner = objects.classes.get(level);
      ExtensionContext context = classContexts.get(level).view;
      Object instance = objects.construct(owner, context);
      closeLater(owner, instance);
      objects.prepareFields(owner, instance);
      for (var processor : objects.extensions(TestInstancePostProcessor.class)) {
        processor.postProcessTestInstance(instance, context);
      }
    }
  }

  private void runTest() throws Throwable {
    List<TwinClass> classes = objects.classes;
    ScheduleContext scope = classContexts.getLast().forTest(original, test);
    ExtensionContext context = scope.view;
    later(scope::close);
    objects.register(classes.getLast(), testExtensions);
    instantiate();
    later(
        TestInstancePreDestroyCallback.class, callback -> callback.preDestroyTestInstance(context));
    later(AfterEachCallback.class, callback -> callback.afterEach(context));
    for (BeforeEachCallback callback : objects.extensions(BeforeEachCallback.class)) {
      callback.beforeEach(context);
    }
    for (int level = 0; level < classes.size(); level++) {
      TwinClass owner = classes.get(level);
      Object instance = objects.instances.get(level);
      objects.completeFields(owner, instance);
      later(
          owner,
          owner.afterEach,
          instance,
          context,
          InvocationInterceptor::interceptAfterEachMethod);
    }
    for (int level = 0; level < classes.size(); level++) {
      for (Method method : classes.get(level).beforeEach) {
        invoke(
            classes.get(level),
            method,
            objects.instances.get(level),
            context,
            InvocationInterceptor::interceptBeforeEachMethod);
      }
    }
    later(AfterTestExecutionCallback.class, callback -> callback.afterTestExecution(context));
    for (var callback : objects.extensions(BeforeTestExecutionCallback.class)) {
      callback.beforeTestExecution(context);
    }
    invoke(
        classes.getLast(),
        test,
        objects.instances.getLast(),
        context,
        InvocationInterceptor::interceptTestMethod);
  }

  private void invoke(
      TwinClass owner,
      Method method,
      @Nullable Object target,
      ExtensionContext context,
      Interception interception)
      throws Throwable {
    @Nullable Object[] arguments = objects.arguments(owner, method, target, context);
    MethodCall call =
        new MethodCall(owner.type, method, Arrays.asList(arguments), Optional.ofNullable(target));
    Invocation<@Nullable Void> chain =
        () -> {
          ReflectionSupport.invokeMethod(method, target, arguments);
          return null;
        };
    for (var interceptor : objects.extensions(InvocationInterceptor.class).reversed()) {
      Invocation<@Nullable Void> inner = chain;
      chain =
          () -> {
            interception.intercept(interceptor, inner, call, context);
            return null;
          };
    }
    chain.proceed();
  }

  private void closeLater(TwinClass owner, @Nullable Object instance) {
    for (Slot slot : owner.slots(instance)) {
      ModelledCall closer = slot.closer();
      if (closer != null) {
        later(() -> closer.makeOn(slot.twin().get(instance)));
      }
    }
  }

  private void later(
      TwinClass owner,
      List<Method> methods,
      @Nullable Object target,
      ExtensionContext context,
      Interception interception) {
    for (Method method : methods.reversed()) {
      cleanUps.push(new CleanUp(() -> invoke(owner, method, target, context, interception), true));
    }
  }

  private <T> void later(Class<T> kind, ThrowingConsumer<T> callback) {
    objects.extensions(kind).forEach(extension -> later(() -> callback.accept(extension)));
  }

  private void later(Executable code) {
    cleanUps.push(new CleanUp(code, false));
  }

  private static void run(Executable code) {
    try {
      code.execute();
    } catch (InvocationTargetException e) {
      throw Failures.sneak(e.getTargetException());
    } catch (Throwable e) {
      throw Failures.sneak(e);
    }
  }
}
