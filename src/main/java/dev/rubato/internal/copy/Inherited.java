package dev.rubato.internal.copy;

import static java.util.Objects.requireNonNull;

import dev.rubato.internal.engine.support.Failures;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.TreeSet;
import java.util.Vector;
import org.jspecify.annotations.Nullable;

/**
 * Reads and fills the JDK collection that a class extends, as calls on {@code super} would. An
 * override could drop, double or count elements, so the methods are those that call no others.
 */
final class Inherited {
  private final MethodHandles.Lookup lookup;
  private final Class<?> base;
  private final boolean isMap;
  private final MethodHandle read;
  private final MethodHandle add;
  private final MethodHandle clear;
  private final MethodHandle size;
  private final @Nullable MethodHandle comparator;
  private final @Nullable VarHandle modCount;

  Inherited(Class<?> type, Class<?> base) throws ReflectiveOperationException {
    Class<?> child = type;
    while (child.getSuperclass() != base) {
      child = child.getSuperclass();
    }
    Inherited.class.getModule().addReads(child.getModule());
    this.lookup = MethodHandles.privateLookupIn(child, MethodHandles.lookup());
    this.base = base;
    isMap = Map.class.isAssignableFrom(base);
    read = method(isMap ? "entrySet" : base == TreeSet.class ? "iterator" : "toArray");
    String adder =
        base == ArrayDeque.class ? "addLast" : base == PriorityQueue.class ? "offer" : "add";
    add = isMap ? method("put", Object.class, Object.class) : method(adder, Object.class);
    clear = method(Vector.class.isAssignableFrom(base) ? "removeAllElements" : "clear");
    size = method("size");
    comparator = CollectionShape.hasSetting(base) ? method("comparator") : null;
    modCount =
        List.class.isAssignableFrom(base)
            ? lookup.findVarHandle(child, "modCount", int.class)
            : null;
  }

  private MethodHandle method(String name, Class<?>... parameters)
      throws ReflectiveOperationException {
    MethodHandle handle =
        lookup.unreflectSpecial(base.getMethod(name, parameters), lookup.lookupClass());
    return handle.asType(handle.type().generic());
  }

  /** The parts, as a {@link CollectionShape} has them. */
  @Nullable Object[] parts(Object original) {
    List<@Nullable Object> parts = new ArrayList<>();
    if (comparator != null) {
      parts.add(call(comparator, original));
    }
    switch (requireNonNull(call(read, original))) {
      case Object[] elements -> Collections.addAll(parts, elements);
      case Iterator<?> elements -> elements.forEachRemaining(parts::add);
      case Object entries -> {
        for (Object each : (Set<?>) entries) {
          parts.add(((Map.Entry<?, ?>) each).getKey());
          parts.add(((Map.Entry<?, ?>) each).getValue());
        }
      }
    }
    return parts.toArray();
  }

  /** A subclass of a list may keep this number, to tell whether a cache is out of date. */
  int modCount(Object original) {
    return modCount == null ? 0 : (int) modCount.get(original);
  }

  /** The number of elements, or of keys and values. */
  int size(Object copy) {
    return (isMap ? 2 : 1) * (Integer) requireNonNull(call(size, copy));
  }

  void refill(Object copy, @Nullable Object[] contents, @Nullable Object changes) {
    call(clear, copy);
    try {
      for (int i = 0; i < contents.length; i += isMap ? 2 : 1) {
        Object _ =
            isMap
                ? (Object) add.invokeExact(copy, contents[i], contents[i + 1])
                : (Object) add.invokeExact(copy, contents[i]);
      }
    } catch (Throwable e) {
      throw Failures.sneak(e);
    }
    if (modCount != null) {
      modCount.set(copy, changes);
    }
  }

  private static @Nullable Object call(MethodHandle method, Object target) {
    try {
      return (Object) method.invokeExact(target);
    } catch (Throwable e) {
      throw Failures.sneak(e);
    }
  }
}
