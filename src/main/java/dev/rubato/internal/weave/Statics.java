package dev.rubato.internal.weave;

import java.lang.classfile.Attributes;
import java.lang.classfile.ClassModel;
import java.lang.classfile.FieldModel;
import java.lang.constant.ConstantDescs;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.AccessFlag;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Makes static state fresh without a new class loader, which would cost a millisecond.
 *
 * <p>Weaving moves a class's initialiser into a method that first clears its static fields, and
 * asks for it wherever the JVM would initialise the class. So each run initialises the classes that
 * it uses, at the point where a new JVM would. Enums and interfaces are left out: the JDK caches an
 * enum's constants, and an interface's fields must be final.
 */
final class Statics {
  static final String INITIALIZER = Weaver.PREFIX + "initialize";

  private static final class Entry {
    final MethodHandle initializer;
    long generation = -1;
    @Nullable Throwable failure;

    Entry(MethodHandle initializer) {
      this.initializer = initializer;
    }
  }

  private final WeavingLoader loader;

  /** By class name. Only {@link #find} adds to it. */
  private final Map<String, Entry> entries = new ConcurrentHashMap<>();

  private long generation;

  Statics(WeavingLoader loader) {
    this.loader = loader;
  }

  /** Tells whether the class has static state, and of a kind that can be put back. */
  static boolean isResettable(ClassModel type) {
    if (type.flags().has(AccessFlag.INTERFACE)
        || type.flags().has(AccessFlag.ENUM)
        || type.flags().has(AccessFlag.SYNTHETIC)) {
      return false;
    }
    return type.fields().stream().anyMatch(Statics::isState)
        || type.methods().stream()
            .anyMatch(method -> method.methodName().equalsString(ConstantDescs.CLASS_INIT_NAME));
  }

  /** Tells whether the field is static and not a compile-time constant. */
  static boolean isState(FieldModel field) {
    return field.flags().has(AccessFlag.STATIC)
        && !(field.flags().has(AccessFlag.FINAL)
            && field.findAttribute(Attributes.constantValue()).isPresent());
  }

  void reset() {
    generation++;
  }

  void initialize(String name) throws Throwable {
    Entry entry = entries.get(name);
    if (entry == null) {
      entry = find(name);
    }
    if (entry.generation != generation) {
      run(entry);
    } else if (entry.failure != null) {

      throw new NoClassDefFoundError("Could not initialize class " + name).initCause(entry.failure);
    }
  }

  private void run(Entry entry) {
    entry.generation = generation;
    entry.failure = null;
    loader.probe().initializing();
    try {
      entry.initializer.invokeExact();
    } catch (Throwable failure) {
      entry.failure = failure;
      throw failure instanceof Error error ? error : new ExceptionInInitializerError(failure);
    } finally {
      loader.probe().initialized(null);
    }
  }

  private synchronized Entry find(String name) throws ReflectiveOperationException {
    Class<?> type = loader.loadClass(name);
    Hooks.class.getModule().addReads(type.getModule());
    MethodHandle initializer =
        MethodHandles.privateLookupIn(type, MethodHandles.lookup())
            .findStatic(type, INITIALIZER, MethodType.methodType(void.class));
    return entries.computeIfAbsent(name, _ -> new Entry(initializer));
  }
}
