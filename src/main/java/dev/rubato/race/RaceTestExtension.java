package dev.rubato.race;

import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.InvocationInterceptor.Invocation;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;
import org.junit.platform.commons.support.AnnotationSupport;
import org.opentest4j.TestAbortedException;

/**
 * Runs a {@link RaceTest} in the explorer, in place of JUnit's own calls on the test instance. The
 * annotation registers it, so JUnit makes one for each test.
 */
final class RaceTestExtension implements InvocationInterceptor {
  private final Injections injections = new Injections();

  @Override
  public <T> T interceptTestClassConstructor(
      Invocation<T> invocation,
      ReflectiveInvocationContext<Constructor<T>> call,
      ExtensionContext context)
      throws Throwable {
    injections.noteArguments(call);
    T instance = invocation.proceed();
    injections.noteConstructed(instance);
    return instance;
  }

  @Override
  public void interceptBeforeEachMethod(
      Invocation<@Nullable Void> invocation,
      ReflectiveInvocationContext<Method> call,
      ExtensionContext context) {
    injections.noteArguments(call);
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
      ExtensionContext context)
      throws IOException {
    injections.noteArguments(call);
    invocation.skip();
    RaceTest test =
        AnnotationSupport.findAnnotation(call.getExecutable(), RaceTest.class).orElseThrow();
    try (var directories = new TempDirectories()) {
      var subject = new TestSubject(context, injections, directories);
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
