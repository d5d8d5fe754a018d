package dev.rubato.internal.engine;

import static java.lang.constant.ConstantDescs.CLASS_INIT_NAME;

import dev.rubato.error.DeadlockException;
import dev.rubato.internal.engine.stack.CallStack;
import dev.rubato.internal.engine.stack.Lambdas;
import java.lang.StackWalker.Option;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Tells when the caller is initialising or loading a class. Until that ends, the JVM blocks any
 * other Java thread that needs the class, pinned and deaf to interrupts. The body of a lambda is a
 * static method, so it needs the class in which it was written.
 */
public final class Initialisers {
  static final String REMEDY =
      "Move the code that the other thread runs to another class, and keep it from using this one,"
          + " or do the work on first use instead of in the initialiser.";

  /** Whether a lambda has been seen not to wait for its class, which is then so for good. */
  private static final ClassCache<AtomicBoolean> CLEARED =
      new ClassCache<>() {
        @Override
        protected AtomicBoolean compute(Class<?> type) {
          return new AtomicBoolean();
        }
      };

  private static final class Loaders {
    static final StackWalker WALKER =
        StackWalker.getInstance(Set.of(Option.RETAIN_CLASS_REFERENCE, Option.DROP_METHOD_INFO));

    static boolean anyOnTheStack() {
      return WALKER.walk(
          all -> all.anyMatch(at -> ClassLoader.class.isAssignableFrom(at.getDeclaringClass())));
    }
  }

  private Initialisers() {}

  /** Whether the calling holder of a lock has a class that the lock's next holder might need. */
  static boolean mustKeepLock(Strand self) {
    // A loader that Java code has called is not pinned, and takes a longer look to find.
    LockDomain domain = self.home.domain;
    boolean suspect =
        self.isPinned() || (domain != null && domain.threads.size() > 1 && Loaders.anyOnTheStack());
    return suspect && CallStack.of(self.thread()).isPreparingAClass();
  }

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
            .formatted(className, REMEDY));
  }

  /** Returns the class that the caller is initialising and that the body needs, if any. */
  static @Nullable String neededBy(Object body) {
    Class<?> type = body.getClass();
    AtomicBoolean cleared = CLEARED.get(type);
    if (cleared.get() || Context.self().home.simulation != null) {
      return null;
    }
    String host = Lambdas.hostOf(type);
    if (host != null && isInitialising(host) && Lambdas.needsItsHost(type, host)) {
      return host;
    }
    cleared.set(true);
    return null;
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
