package dev.rubato.testing;

import dev.rubato.GlobalLock;
import dev.rubato.internal.engine.support.Failures;
import java.lang.reflect.Method;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;

/**
 * Runs each test as the main thread of a new lock, as a Ruby script runs, and kills the threads
 * that it leaves behind. The timeslice is long, so that threads switch only where the test says.
 */
public final class OnRubyThread implements InvocationInterceptor {
  @Override
  public void interceptTestMethod(
      Invocation<Void> test, ReflectiveInvocationContext<Method> method, ExtensionContext context)
      throws InterruptedException {
    GlobalLock lock = GlobalLock.create(Waits.LONG);
    try {
      lock.run(
          () -> {
            try {
              test.proceed();
            } catch (Throwable failure) {
              throw Failures.sneak(failure);
            }
          });
    } finally {
      Thread.currentThread().interrupt();
      lock.close();
      Thread.interrupted();
    }
  }
}
