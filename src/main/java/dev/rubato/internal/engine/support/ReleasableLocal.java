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
 * loader alive for as long as any thread of the server that has ever called it.
 */
public final class ReleasableLocal<T> {
  /** A cell holds the value or else a weak reference to it. No class here may be Rubato's own. */
  @SuppressWarnings("ThreadLocalUsage") // This object is what a static field holds.
  private final ThreadLocal<@Nullable AtomicReference<Object>> own = new ThreadLocal<>();

  private final Set<Reference<AtomicReference<Object>>> cells = ConcurrentHashMap.newKeySet();
  private final ReferenceQueue<AtomicReference<Object>> departed = new ReferenceQueue<>();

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
    return (T) (held instanceof Reference ? ((Reference<?>) cell.get()).get() : held);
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
