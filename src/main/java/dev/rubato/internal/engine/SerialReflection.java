package dev.rubato.internal.engine;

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
    Class<?> factory = factoryClass();
    return (Constructor<?>)
        factory
            .getMethod("newConstructorForSerialization", Class.class, Constructor.class)
            .invoke(instance(factory), type, toCall);
  }

  /** Returns the {@code writeReplace} method of a serializable class, or null if it has none. */
  public static @Nullable MethodHandle writeReplace(Class<?> type)
      throws ReflectiveOperationException {
    Class<?> factory = factoryClass();
    return (MethodHandle)
        factory
            .getMethod("writeReplaceForSerialization", Class.class)
            .invoke(instance(factory), type);
  }

  private static Class<?> factoryClass() throws ClassNotFoundException {
    return Class.forName("sun.reflect.ReflectionFactory");
  }

  private static Object instance(Class<?> factory) throws ReflectiveOperationException {
    return factory.getMethod("getReflectionFactory").invoke(null);
  }
}
