package dev.rubato.internal.engine.sync;

import static java.lang.constant.ConstantDescs.CLASS_INIT_NAME;

import dev.rubato.error.DeadlockException;
import dev.rubato.internal.engine.stack.Lambdas;
import dev.rubato.internal.engine.support.ClassCache;
import dev.rubato.internal.engine.thread.Context;
import dev.rubato.internal.engine.thread.Stall;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Tells when a body needs a class that the caller is initialising. Until that ends, the JVM blocks
 * any other Java thread that needs the class, pinned and deaf to interrupts. The body of a lambda
 * is a static method, so it needs the class in which it was written.
 */
public final class Initialisers {

  /** Whether a lambda has been seen not to wait for its class, which is then so for good. */
  private static final ClassCache<AtomicBoolean> CLEARED =
      new ClassCache<>() {
        @Override
        protected AtomicBoolean compute(Class<?> type) {
          return new AtomicBoolean();
        }
      };

  private Initialisers() {}

  /**
   * For a caller that is about to wait while another Java thread runs the body.
   *
   * @throws DeadlockException if the body would wait for the caller's class initialiser
   */
  public static void refuse(Object body) {
    String className = neededBy(body);
    if (className != null) {
      throw deadlock(className);
    }
  }

  static DeadlockException deadlock(String className) {
    return new DeadlockException(
        ("the class initialiser of %s waits for a lambda of that class on another Java thread,"
                + " which the JVM holds back until the initialiser has ended. %s")
            .formatted(className, Stall.REMEDY));
  }

  /** Returns the class that the caller is initialising and that the body needs, if any. */
  static @Nullable String neededBy(Object body) {
    Class<?> type = body.getClass();
    AtomicBoolean cleared = CLEARED.get(type);
    if (cleared.get() || Context.self().home().simulation() != null) {
      return null;
    }
    String host = Lambdas.hostOf(type);
    if (host != null && isInitialising(host) && Lambdas.needsItsHost(type, host)) {
      return host;
    }
    cleared.set(true);
    return null;
  }

  /** Whether the caller is in the initialiser of any class. */
  public static boolean areRunning(Context self) {
    return (self.isPinned() || self.home().simulation() != null)
        && StackWalker.getInstance()
            .walk(frames -> frames.anyMatch(at -> at.getMethodName().equals(CLASS_INIT_NAME)));
  }

  /** Not by a {@link StackWalker}, whose start would delay the first result in a cold JVM. */
  static boolean isInitialising(String className) {
    for (StackTraceElement frame : new Throwable().getStackTrace()) {
      if (frame.getMethodName().equals(CLASS_INIT_NAME) && frame.getClassName().equals(className)) {
        return true;
      }
    }
    return false;
  }
}
