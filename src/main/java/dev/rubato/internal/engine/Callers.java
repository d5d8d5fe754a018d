package dev.rubato.internal.engine;

import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * The contexts of guests, and of the few strands that cannot be found otherwise. Unlike a plain
 * thread-local, another thread can let go of them. A server's threads outlive the application, and
 * would each keep its class loader alive.
 */
final class Callers {
  /**
   * A cell holds the context or, after a shutdown, a weak reference to it. So a thread that holds a
   * mutex at that moment stays its owner. No class here may be Rubato's own.
   */
  private static final ThreadLocal<@Nullable AtomicReference<Object>> OWN = new ThreadLocal<>();

  private static final Set<Reference<AtomicReference<Object>>> GUESTS =
      ConcurrentHashMap.newKeySet();
  private static final ReferenceQueue<AtomicReference<Object>> DEPARTED = new ReferenceQueue<>();

  private Callers() {}

  /** Returns the caller's context, if it has been set. */
  static @Nullable Context get() {
    AtomicReference<Object> cell;
    try {
      cell = OWN.get();
    } catch (OutOfMemoryError noRoomForANewEntry) {
      return null; // The caller may be in the middle of waking a strand.
    }
    if (cell == null) {
      return null;
    }
    Object held = cell.getPlain();
    return held instanceof Context context ? context : (Context) ((Reference<?>) cell.get()).get();
  }

  /** Sets the caller's context. */
  static void set(Context context) {
    AtomicReference<Object> cell = new AtomicReference<>(context);
    if (context instanceof Guest) {
      for (Reference<?> gone = DEPARTED.poll(); gone != null; gone = DEPARTED.poll()) {
        GUESTS.remove(gone);
      }
      GUESTS.add(new WeakReference<>(cell, DEPARTED));
      if (Shutdown.isOver()) {
        weaken(cell);
      }
    }
    OWN.set(cell);
  }

  /** Makes every plain thread's hold on its context weak. For a shutdown that is over. */
  static void letGo() {
    for (Reference<AtomicReference<Object>> guest : GUESTS) {
      weaken(guest.get());
    }
  }

  private static void weaken(@Nullable AtomicReference<Object> cell) {
    if (cell != null && cell.get() instanceof Context context) {
      cell.set(new WeakReference<>(context));
    }
  }
}
