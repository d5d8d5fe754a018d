package dev.rubato.internal.explore.model;

import static java.util.Objects.requireNonNull;

import dev.rubato.internal.explore.run.Caller;
import dev.rubato.internal.explore.run.Execution;
import dev.rubato.internal.explore.run.ExploredThread;
import dev.rubato.internal.explore.run.Heap;
import dev.rubato.internal.explore.run.Mode;
import dev.rubato.internal.weave.Site;
import dev.rubato.internal.weave.Site.Member;
import dev.rubato.internal.weave.Weaver;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.lang.reflect.InaccessibleObjectException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/**
 * Makes each call on a mock of Mockito's a step. Such a call passes no hook, so every new mock gets
 * a handler in front of its own. Rubato does not depend on Mockito, and reaches it by reflection.
 */
public final class MockModel {
  private static final String PROGRESS = "org.mockito.internal.progress.";
  private static final String HANDLER = "org.mockito.invocation.MockHandler";
  private static final String MAKER = "org.mockito.plugins.MockMaker";

  private final Execution run;

  private MockModel(Execution run) {
    this.run = run;
  }

  /** Returns a body that follows the mocks which its thread makes, or an extension makes on it. */
  public static Callable<? extends @Nullable Object> following(
      Callable<? extends @Nullable Object> body, Execution run) {
    if (!run.code.weaver.evidence.exists(HANDLER)) {
      return body;
    }
    return () -> {
      new MockModel(run).listen(run.self());
      return body.call();
    };
  }

  /** The static methods of {@code Mockito}, of which {@code reset} drops a mock's handler. */
  static @Nullable Object onStatic(Call call, Model general) throws Throwable {
    MockModel model = new MockModel(call.run);
    model.listen(call.thread);
    if (call.name().equals("reset") && call.arguments[0] instanceof Object[] mocks) {
      call.afterwards(() -> Arrays.stream(mocks).filter(Objects::nonNull).forEach(model::follow));
    }
    return general.apply(call);
  }

  /** Mockito keeps its listeners for each thread, so this one ends with the execution. */
  private void listen(ExploredThread thread) {
    Heap.Shadow shadow = run.heap.of(thread);
    if (shadow.state != null || run.version() == 1) {
      return;
    }
    shadow.state = this;
    try {
      Object listener =
          proxy(
              "org.mockito.listeners.MockCreationListener",
              (self, method, arguments) -> {
                if (method.getName().equals("onMockCreated")) {
                  follow(arguments[0]);
                }
                return method.getDeclaringClass() == Object.class
                    ? method.invoke(this, arguments)
                    : null;
              });
      Object progress = invoke(PROGRESS + "ThreadSafeMockingProgress", "mockingProgress", null);
      invoke(PROGRESS + "MockingProgress", "addListener", progress, listener);
    } catch (ReflectiveOperationException failure) {
      giveUp(failure);
    }
  }

  private void follow(Object mock) {
    if (run.version() == 1) {
      return;
    }
    try {
      Object maker =
          invoke("org.mockito.internal.configuration.plugins.Plugins", "getMockMaker", null);
      Object real = invoke("org.mockito.internal.util.MockUtil", "getMockHandler", null, mock);
      Object handler =
          proxy(HANDLER, (_, method, arguments) -> handle(mock, real, method, arguments));
      invoke(MAKER, "resetMock", maker, mock, handler, invoke(HANDLER, "getMockSettings", real));
    } catch (ReflectiveOperationException failure) {
      giveUp(failure);
    }
  }

  private @Nullable Object handle(Object mock, Object real, Method method, Object[] arguments)
      throws Throwable {
    Caller caller = Caller.current();
    Call call = null;
    if (method.getName().equals("handle") && caller != null && caller.run() == run && !run.isSolo) {
      call = open(caller, mock, arguments[0]);
    }
    Object result;
    try {
      if (call != null) {
        call.hasStepped = true;
        call.step(run.heap.cellFor(mock));
        call.use(run.heap.cellFor(mock), Mode.UPDATE);
        renumber(arguments[0]);
        call.worksOn(OutputModel.cellOf(run), Mode.POKE); // InOrder sees across mocks.
        Callbacks.follow(call, false);
      }
      result = method.invoke(real, arguments);
    } catch (InvocationTargetException | Error failure) {
      Throwable thrown = failure instanceof Error ? failure : requireNonNull(failure.getCause());
      if (call == null) {
        throw thrown;
      }
      return call.threw(thrown);
    }
    return call == null ? result : call.returned(result);
  }

  private Call open(Caller caller, Object mock, Object invocation)
      throws ReflectiveOperationException {
    String type = "org.mockito.invocation.InvocationOnMock";
    Method method = (Method) invoke(type, "getMethod", invocation);
    String owner = method.getDeclaringClass().getName();
    String descriptor = MethodType.methodType(method.getReturnType()).descriptorString();
    Weaver weaver = run.code.weaver;
    StackTraceElement place =
        Arrays.stream(new Throwable().getStackTrace())
            .filter(frame -> weaver.weaves(frame.getClassName()))
            .dropWhile(frame -> frame.getClassName().equals(owner))
            .map(
                f ->
                    new StackTraceElement(f.getClassName(), "", f.getFileName(), f.getLineNumber()))
            .findFirst()
            .orElse(new StackTraceElement(owner, method.getName(), null, -1));
    Site site = weaver.siteOf(new Member(owner, method.getName(), descriptor), place);
    return new Call(caller, mock, (Object[]) invoke(type, "getArguments", invocation), site);
  }

  /** {@code InOrder} goes by a number, which the invocation got before its switch point. */
  private void renumber(Object invocation) {
    try {
      Field number = invocation.getClass().getDeclaredField("sequenceNumber");
      number.setAccessible(true);
      number.set(invocation, invoke(PROGRESS + "SequenceNumber", "next", null));
    } catch (ReflectiveOperationException | InaccessibleObjectException failure) {
      giveUp(failure);
    }
  }

  private void giveUp(Exception failure) {
    run.code.noteGap("threads do not switch at the mocks of this Mockito: " + failure);
  }

  private Object proxy(String name, InvocationHandler handler) throws ClassNotFoundException {
    Class<?> type = run.code.loader().loadClass(name);
    return Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler);
  }

  private Object invoke(String owner, String name, @Nullable Object receiver, Object... arguments)
      throws ReflectiveOperationException {
    for (Method method : run.code.loader().loadClass(owner).getMethods()) {
      if (method.getName().equals(name) && method.getParameterCount() == arguments.length) {
        return method.invoke(receiver, arguments);
      }
    }
    throw new NoSuchMethodException(owner + "." + name);
  }
}
