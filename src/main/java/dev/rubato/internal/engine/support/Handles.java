package dev.rubato.internal.engine.support;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/** Finds variable handles in static initialisers. */
public final class Handles {
  private Handles() {}

  /** Returns a handle on an instance field of the lookup's own class. */
  public static VarHandle field(MethodHandles.Lookup lookup, String name, Class<?> type) {
    try {
      return lookup.findVarHandle(lookup.lookupClass(), name, type);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(name, e);
    }
  }
}
