package dev.rubato.ractor;

import dev.rubato.error.IsolationException;
import dev.rubato.error.MovedException;
import dev.rubato.internal.copy.Shipment;
import dev.rubato.internal.engine.thread.Context;
import dev.rubato.internal.scan.Reception;
import java.util.ConcurrentModificationException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a Ractor gets from its starter.
 *
 * @param storage a copy of the starter's fiber storage
 * @param brood what is stopped, and the Ractor with it, when an ancestor restarts
 * @param ownLoader whether a handler's context class loader is that of its own class
 * @param loader what that is otherwise
 */
record Heritage(
    Map<Object, Object> storage,
    @Nullable Brood brood,
    boolean ownLoader,
    @Nullable ClassLoader loader) {
  static final Heritage NONE = new Heritage(Map.of(), null, true, null);

  /**
   * Returns what the caller leaves to a new Ractor, which is {@link #NONE} if it can be.
   *
   * @param handler the class of its handler, if it has one
   */
  static Heritage of(Context starter, Reception reception, @Nullable Class<?> handler) {
    Map<Object, Object> storage = starter.storage();
    Brood brood = Supervisor.broodOf(starter);
    ClassLoader loader = starter.thread().getContextClassLoader();
    boolean ownLoader = handler == null || loader == handler.getClassLoader();
    if (storage.isEmpty() && brood == null && ownLoader) {
      return NONE;
    }
    boolean inherits = !storage.isEmpty() && !starter.home().replaysVersion1();
    return new Heritage(
        inherits ? whatCrosses(storage, reception) : Map.of(),
        brood,
        ownLoader,
        ownLoader ? null : loader);
  }

  /** Leaves out what can't be copied, and boxes, which the starter would lose. */
  private static Map<Object, Object> whatCrosses(Map<Object, Object> storage, Reception reception) {
    Map<Object, Object> crossed = new HashMap<>();
    storage.forEach(
        (key, value) -> {
          try {
            Shipment<List<Object>> entry = reception.pack(List.of(key, value));
            if (entry.moves()) {
              entry.rollBack();
            } else {
              crossed.put(entry.contents().getFirst(), entry.contents().getLast());
            }
          } catch (IsolationException
              | MovedException
              | ConcurrentModificationException staysBehind) {
            // The new Ractor has not asked for it, so its start must not fail.
          }
        });
    return Map.copyOf(crossed);
  }

  @Nullable ClassLoader loaderFor(Class<?> handler) {
    return ownLoader ? handler.getClassLoader() : loader;
  }
}
