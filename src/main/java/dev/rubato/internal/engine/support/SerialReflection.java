package dev.rubato.internal.engine.support;

import java.lang.invoke.MethodHandle;
import java.lang.reflect.Constructor;
import org.jspecify.annotations.Nullable;

/**
 * The methods of {@code sun.reflect.ReflectionFactory} that Rubato uses. The JDK exports that class
 * for libraries, but naming it in source draws a compiler warning that cannot be suppressed.
 */
public final class SerialReflection {
  private SerialReflection() {}

  /**
   * Returns an accessible constructor that allocates {@code type} and runs {@code toCall} on it.
   */
  public static Constructor<?> newConstructor(Class<?> type, Constructor<?> toCall)
      throws ReflectiveOperationException {
    Object factory = factory();
    return (Constructor<?>)
        factory
            .getClass()
            .getMethod("newConstructorForSerialization", Class.class, Constructor.class)
            .invoke(factory, type, toCall);
  }

  /**
   * Returns one step of a class's serialization, such as {@code writeReplace}, or null if the class
   * has no such step.
   */
  public static @Nullable MethodHandle step(String name, Class<?> type) {
    try {
      Object factory = factory();
      return (MethodHandle)
          factory
              .getClass()
              .getMethod(name + "ForSerialization", Class.class)
              .invoke(factory, type);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("this JDK gives no " + name + " for " + type.getName(), e);
    }
  }

  private static Object factory() throws ReflectiveOperationException {
    return Class.forName("sun.reflect.ReflectionFactory")
        .getMethod("getReflectionFactory")
        .invoke(null);
  }
}
