package dev.rubato.race;

import java.lang.reflect.Method;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;
import org.junit.platform.commons.support.AnnotationSupport;
import org.opentest4j.TestAbortedException;

/**
 * Runs a {@link RaceTest} in the explorer, in place of JUnit's own calls on the test instance. The
 * annotation registers it.
 */
final class RaceTestExtension implements InvocationInterceptor {
  private static final ExtensionContext.Namespace NAMESPACE =
      ExtensionContext.Namespace.create(RaceTest.class);

  /** What JUnit resolved for the parameters of each method. */
  private record Arguments(Map<Method, List<@Nullable Object>> byMethod) {}

  @Override
  public void interceptBeforeEachMethod(
      Invocation<@Nullable Void> invocation,
      ReflectiveInvocationContext<Method> call,
      ExtensionContext context) {
    record(call, context);
    invocation.skip();
  }

  @Override
  public void interceptAfterEachMethod(
      Invocation<@Nullable Void> invocation,
      ReflectiveInvocationContext<Method> call,
      ExtensionContext context) {
    invocation.skip();
  }

  @Override
  public void interceptTestMethod(
      Invocation<@Nullable Void> invocation,
      ReflectiveInvocationContext<Method> call,
      ExtensionContext context) {
    invocation.skip();
    RaceTest test =
        AnnotationSupport.findAnnotation(call.getExecutable(), RaceTest.class).orElseThrow();
    var subject =
        new TestSubject(
            context.getRequiredTestInstances().getAllInstances(),
            call.getExecutable(),
            record(call, context));
    try {
      context.publishReportEntry(
          "races",
          explorerFor(test).check(subject, test.replay(), "@RaceTest(replay = \"%s\")").toString());
    } catch (AssertionError failed) {
      if (failed.getCause() instanceof TestAbortedException assumption) {
        throw assumption;
      }
      throw failed;
    }
  }

  private static Map<Method, List<@Nullable Object>> record(
      ReflectiveInvocationContext<Method> call, ExtensionContext context) {
    ExtensionContext.Store store = context.getStore(NAMESPACE);
    Arguments arguments = store.get(Arguments.class, Arguments.class);
    if (arguments == null) {
      arguments = new Arguments(new HashMap<>());
      store.put(Arguments.class, arguments);
    }
    arguments.byMethod.put(call.getExecutable(), call.getArguments());
    return arguments.byMethod;
  }

  private static Explorer explorerFor(RaceTest test) {
    Explorer explorer = Races.configure();
    explorer = test.maxSchedules() == 0 ? explorer : explorer.maxSchedules(test.maxSchedules());
    explorer = test.maxSteps() == 0 ? explorer : explorer.maxSteps(test.maxSteps());
    explorer = test.seed() == 0 ? explorer : explorer.seed(test.seed());
    explorer =
        test.maxStallMillis() < 0
            ? explorer
            : explorer.maxStall(Duration.ofMillis(test.maxStallMillis()));
    explorer = test.ignoreDataRaces() ? explorer.ignoreDataRaces() : explorer;
    return test.allowUncontrolled() ? explorer.allowUncontrolled() : explorer;
  }
}
