package dev.rubato.internal.weave;

import java.lang.classfile.Attributes;
import java.lang.classfile.ClassModel;
import java.lang.classfile.FieldModel;
import java.lang.constant.ConstantDescs;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.AccessFlag;
import java.util.List;
import java.util.Map;
import java.util.Set;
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

  private static final StackWalker WALKER =
      StackWalker.getInstance(
          Set.of(StackWalker.Option.RETAIN_CLASS_REFERENCE, StackWalker.Option.SHOW_HIDDEN_FRAMES));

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
  private int running;

  /** The probe wants to hear of each use of a class in this generation. */
  private boolean isWatched;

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

  /** Tells whether a class or one of its superclasses is woven and resettable. */
  static boolean hasState(ClassIndex index, String className) {
    ClassModel type = index.isWoven(className) ? index.find(className) : null;
    return type != null
        && (isResettable(type)
            || type.superclass()
                .filter(parent -> hasState(index, ClassIndex.nameOf(parent)))
                .isPresent());
  }

  /** Tells whether the field is static and not a compile-time constant. */
  static boolean isState(FieldModel field) {
    return field.flags().has(AccessFlag.STATIC)
        && !(field.flags().has(AccessFlag.FINAL)
            && field.findAttribute(Attributes.constantValue()).isPresent());
  }

  void reset() {
    generation++;
    running = 0;
    isWatched = false;
  }

  void initialize(String name) throws Throwable {
    Entry entry = entries.get(name);
    boolean isIndirect = false;
    if (entry == null) {
      entry = find(name);
      Class<?> trigger = triggerOf(name);
      if (trigger != null && trigger.getClassLoader() == loader) {
        return; // Woven code asks next for the class that it really wants, which may be a subclass.
      }
      isIndirect = trigger != null;
    }
    if (entry.generation != generation) {
      run(name, entry, isIndirect);
      return;
    }
    ClassProbe classes = isWatched || running > 0 ? loader.probe().classes() : null;
    if (classes != null) {
      classes.needs(name);
    }
    if (entry.failure != null) {
      throw new NoClassDefFoundError("Could not initialize class " + name).initCause(entry.failure);
    }
  }

  /** If the caller is the JVM's own initialiser of the class, returns whose code set that off. */
  private static @Nullable Class<?> triggerOf(String name) {
    List<StackWalker.StackFrame> frames =
        WALKER.walk(
            all ->
                all.dropWhile(frame -> frame.getDeclaringClass() != Hooks.class)
                    .skip(1)
                    .limit(2)
                    .toList());
    boolean isReal =
        frames.size() == 2
            && frames.getFirst().getClassName().equals(name)
            && frames.getFirst().getMethodName().equals(ConstantDescs.CLASS_INIT_NAME);
    return isReal ? frames.getLast().getDeclaringClass() : null;
  }

  private void run(String name, Entry entry, boolean isIndirect) {
    entry.generation = generation;
    entry.failure = null;
    ClassProbe classes = loader.probe().classes();
    if (classes != null) {
      classes.begins(name, isIndirect);
    }
    running++;
    loader.probe().initializing();
    try {
      entry.initializer.invokeExact();
    } catch (Throwable failure) {
      entry.failure = failure;
      throw failure instanceof Error error ? error : new ExceptionInInitializerError(failure);
    } finally {
      running--;
      loader.probe().initialized(null);
      isWatched |= classes != null && classes.ends(name);
    }
  }

  private synchronized Entry find(String name) throws ReflectiveOperationException {
    Class<?> type = loader.loadClass(name);
    Hooks.class.getModule().addReads(type.getModule());
    MethodType noArguments = MethodType.methodType(void.class);
    MethodHandle initializer =
        loader.weaver.isResettable(name)
            ? MethodHandles.privateLookupIn(type, MethodHandles.lookup())
                .findStatic(type, INITIALIZER, noArguments)
            : MethodHandles.insertArguments(
                MethodHandles.lookup()
                    .bind(this, "initialize", noArguments.appendParameterTypes(String.class)),
                0,
                type.getSuperclass().getName());
    return entries.computeIfAbsent(name, _ -> new Entry(initializer));
  }
}
