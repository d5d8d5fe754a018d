package dev.rubato.internal.engine.support;

import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * A thread-local that can let go of every thread's value. A plain one would keep Rubato's class
 * loader alive for as long as any thread of the server that has ever called it. It is a record so
 * that the JIT takes its fields for constants.
 *
 * @param own a cell for the value, or else for a weak reference to it. No class here may be
 *     Rubato's.
 */
public record ReleasableLocal<T>(
    ThreadLocal<@Nullable AtomicReference<Object>> own,
    Set<Reference<AtomicReference<Object>>> cells,
    ReferenceQueue<AtomicReference<Object>> departed) {
  public ReleasableLocal() {
    this(new ThreadLocal<>(), ConcurrentHashMap.newKeySet(), new ReferenceQueue<>());
  }

  /** Returns the caller's value, or null if it has none or that has been collected. */
  @SuppressWarnings("unchecked") // Only set fills a cell.
  public @Nullable T get() {
    AtomicReference<Object> cell;
    try {
      cell = own.get();
    } catch (OutOfMemoryError noRoomForANewEntry) {
      return null;
    }
    if (cell == null) {
      return null;
    }
    Object held = cell.getPlain();
    return (T) (held.getClass() == WeakReference.class ? ((Reference<?>) cell.get()).get() : held);
  }

  public void set(T value) {
    AtomicReference<Object> cell = new AtomicReference<>(value);
    for (Reference<?> gone = departed.poll(); gone != null; gone = departed.poll()) {
      cells.remove(gone);
    }
    cells.add(new WeakReference<>(cell, departed));
    if (Phase.isOver()) {
      weaken(cell);
    }
    own.set(cell);
  }

  /** Follows the end of a shutdown. A value that something else holds can still be had. */
  public void letGo() {
    cells.forEach(cell -> weaken(cell.get()));
  }

  private void weaken(@Nullable AtomicReference<Object> cell) {
    Object held = cell == null ? null : cell.get();
    if (cell != null && !(held instanceof Reference)) {
      cell.set(new WeakReference<>(held));
    }
  }
}
