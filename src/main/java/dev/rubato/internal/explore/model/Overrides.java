package dev.rubato.internal.explore.model;

import dev.rubato.internal.engine.support.Failures;
import dev.rubato.internal.weave.WeavingLoader;
import java.lang.reflect.Method;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Calls the protected methods that the program's subclasses of the JDK's classes declare. */
final class Overrides {
  private Overrides() {}

  /** Passes null for each parameter. If no woven class declares the method, returns null. */
  static @Nullable Object call(Object receiver, String name, Class<?>... parameters) {
    for (Class<?> type = receiver.getClass();
        WeavingLoader.defines(type);
        type = type.getSuperclass()) {
      try {
        Method method = type.getDeclaredMethod(name, parameters);
        method.setAccessible(true);
        return method.invoke(receiver, new Object[parameters.length]);
      } catch (NoSuchMethodException inherited) {
        // Look in the superclass.
      } catch (ReflectiveOperationException failure) {
        throw Failures.sneak(Objects.requireNonNullElse(failure.getCause(), failure));
      }
    }
    return null;
  }
}
