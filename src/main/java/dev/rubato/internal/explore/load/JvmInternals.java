package dev.rubato.internal.explore.load;

import static java.util.Objects.requireNonNull;

import dev.rubato.internal.engine.support.ClassCache;
import dev.rubato.internal.engine.support.Failures;
import dev.rubato.internal.engine.support.SerialReflection;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the explorer needs of the JVM beyond its public API. All of it is optional: without it a
 * search sees less, and its report says so.
 */
public final class JvmInternals {
  /**
   * A thread's stack, with the real monitors that it holds, outermost first.
   *
   * @param blockedOn the monitor that it waits to enter, if there is one
   */
  public record Locks(
      List<StackTraceElement> frames, List<Object> held, @Nullable Object blockedOn) {
    public boolean holds(Object monitor) {
      return held.stream().anyMatch(each -> each == monitor);
    }
  }

  private static final String SNAPSHOT = "jdk.internal.vm.ThreadSnapshot";
  private static final String UNSAFE = "jdk.internal.misc.Unsafe";

  // In an object's header, the lowest two bits are 01 unless it is locked.
  private static final int HASH_SHIFT = 11;
  private static final long HASH_AND_LOCK = ((long) Integer.MAX_VALUE << HASH_SHIFT) | 0b11;
  private static final long UNHASHED_AND_UNLOCKED = 0b01;

  private static final @Nullable Lookup TRUSTED = trustedLookup();
  private static final @Nullable MethodHandle SNAPSHOT_OF = method(SNAPSHOT, "of", Thread.class);
  private static final @Nullable MethodHandle FRAMES = method(SNAPSHOT, "stackTrace");
  private static final @Nullable MethodHandle HELD = method(SNAPSHOT, "ownedMonitorsAt", int.class);
  private static final @Nullable MethodHandle STATE = method(SNAPSHOT, "threadState");
  private static final @Nullable MethodHandle BLOCKED_ON = method(SNAPSHOT, "blockedOn");
  private static final @Nullable MethodHandle READ = unsafe("getLong", Object.class, long.class);
  private static final @Nullable MethodHandle SWAP =
      unsafe("compareAndSetLong", Object.class, long.class, long.class, long.class);

  /** Whether {@link #locksOf} and {@link #fieldsOf} may be called. */
  public static final boolean ARE_OPEN =
      Stream.of(SNAPSHOT_OF, FRAMES, HELD, STATE, BLOCKED_ON).allMatch(Objects::nonNull);

  private static final boolean KNOWS_HEADERS = READ != null && SWAP != null && hasExpectedHeaders();

  private static final ClassValue<List<MethodHandle>> GETTERS =
      new ClassCache<>() {
        @Override
        protected List<MethodHandle> compute(Class<?> type) {
          return Stream.<Class<?>>iterate(type, Objects::nonNull, Class::getSuperclass)
              .flatMap(level -> Arrays.stream(level.getDeclaredFields()))
              .filter(field -> !Modifier.isStatic(field.getModifiers()))
              .map(JvmInternals::getter)
              .toList();
        }
      };

  private JvmInternals() {}

  /** Returns the locks of the calling thread, or of one that is unmounted. */
  public static Locks locksOf(Thread thread) {
    Object snapshot = thread.isAlive() ? invoke(SNAPSHOT_OF, thread) : null;
    if (snapshot == null) {
      return new Locks(List.of(), List.of(), null);
    }
    var frames = List.of((StackTraceElement[]) requireNonNull(invoke(FRAMES, snapshot)));
    List<Object> held = new ArrayList<>();
    try {
      for (int depth = frames.size() - 1; depth >= 0; depth--) {
        ((Stream<?>) requireNonNull(HELD).invoke(snapshot, depth))
            .filter(Objects::nonNull) // The compiler has done away with that object.
            .forEach(held::add);
      }
    } catch (Throwable failure) {
      throw Failures.sneak(failure);
    }
    boolean isBlocked = invoke(STATE, snapshot) == Thread.State.BLOCKED;
    return new Locks(frames, held, isBlocked ? invoke(BLOCKED_ON, snapshot) : null);
  }

  /** Returns a test of whether an object's fields, short of woven ones, are as they are now. */
  public static BooleanSupplier fieldsOf(Object object) {
    List<MethodHandle> getters = GETTERS.get(ThreadSafety.jdkClassOf(object.getClass()));
    @Nullable Object[] before = getters.stream().map(getter -> invoke(getter, object)).toArray();
    return () ->
        IntStream.range(0, before.length)
            .allMatch(
                i ->
                    getters.get(i).type().returnType().isPrimitive()
                        ? Objects.equals(before[i], invoke(getters.get(i), object))
                        : before[i] == invoke(getters.get(i), object));
  }

  /**
   * Gives an object an identity hash, in the way that the JVM would have given it a random one.
   * Returns false if it has one already, or if this JVM keeps them elsewhere.
   */
  public static boolean offerHash(Object object, long seed) {
    if (!KNOWS_HEADERS) {
      return false;
    }
    long header = headerOf(object);
    long hash = Math.max(1, ((seed + 1) * 0x9e3779b97f4a7c15L) >>> 33);
    try {
      return (header & HASH_AND_LOCK) == UNHASHED_AND_UNLOCKED
          && (boolean)
              requireNonNull(SWAP).invokeExact(object, 0L, header, header | (hash << HASH_SHIFT));
    } catch (Throwable failure) {
      throw Failures.sneak(failure);
    }
  }

  private static boolean hasExpectedHeaders() {
    Object sample = new Object();
    long before = headerOf(sample) & HASH_AND_LOCK;
    long hash = (long) System.identityHashCode(sample) << HASH_SHIFT;
    return before == UNHASHED_AND_UNLOCKED && (headerOf(sample) & HASH_AND_LOCK) == (before | hash);
  }

  private static long headerOf(Object object) {
    try {
      return (long) requireNonNull(READ).invokeExact(object, 0L);
    } catch (Throwable failure) {
      throw Failures.sneak(failure);
    }
  }

  private static @Nullable Object invoke(@Nullable MethodHandle handle, Object argument) {
    try {
      return requireNonNull(handle).invoke(argument);
    } catch (Throwable failure) {
      throw Failures.sneak(failure);
    }
  }

  private static MethodHandle getter(Field field) {
    try {
      return requireNonNull(TRUSTED).unreflectGetter(field);
    } catch (IllegalAccessException impossible) {
      throw new AssertionError(impossible);
    }
  }

  private static @Nullable MethodHandle unsafe(String name, Class<?>... parameters) {
    MethodHandle method = method(UNSAFE, name, parameters);
    MethodHandle instance = method(UNSAFE, "getUnsafe");
    try {
      return method == null || instance == null ? null : method.bindTo(instance.invoke());
    } catch (Throwable failure) {
      throw Failures.sneak(failure);
    }
  }

  private static @Nullable MethodHandle method(String owner, String name, Class<?>... parameters) {
    try {
      return TRUSTED == null
          ? null
          : TRUSTED.unreflect(Class.forName(owner).getDeclaredMethod(name, parameters));
    } catch (ReflectiveOperationException anotherJdk) {
      return null;
    }
  }

  private static @Nullable Lookup trustedLookup() {
    if (!Boolean.parseBoolean(System.getProperty("dev.rubato.reflectionFactory", "true"))) {
      return null;
    }
    try {
      Constructor<?> closed =
          Lookup.class.getDeclaredConstructor(Class.class, Class.class, int.class);
      return (Lookup)
          SerialReflection.newConstructor(Lookup.class, closed).newInstance(Object.class, null, -1);
    } catch (ReflectiveOperationException anotherJdk) {
      return null;
    }
  }
}
