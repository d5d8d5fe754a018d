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
    return (Constructor<?>)
        call("newConstructor", new Class<?>[] {Class.class, Constructor.class}, type, toCall);
  }

  /**
   * Returns one step of a class's serialization, such as {@code writeReplace}, or null if the class
   * has no such step.
   */
  public static @Nullable MethodHandle step(String name, Class<?> type) {
    try {
      return (MethodHandle) call(name, new Class<?>[] {Class.class}, type);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("this JDK gives no " + name + " for " + type.getName(), e);
    }
  }

  private static Object call(String name, Class<?>[] parameters, Object... arguments)
      throws ReflectiveOperationException {
    Class<?> type = Class.forName("sun.reflect.ReflectionFactory");
    Object factory = type.getMethod("getReflectionFactory").invoke(null);
    return type.getMethod(name + "ForSerialization", parameters).invoke(factory, arguments);
  }
}
