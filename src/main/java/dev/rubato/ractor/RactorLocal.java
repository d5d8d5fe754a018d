package dev.rubato.ractor;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.rubato.function.Computation;
import dev.rubato.function.Shareable;
import dev.rubato.internal.engine.thread.Context;
import dev.rubato.sync.Mutex;
import org.jspecify.annotations.Nullable;

/**
 * A variable that has one value in each Ractor, which all its threads see. Ruby's {@code
 * Ractor[key]}. It is the way to keep mutable state in a static field. A restart clears it.
 *
 * @param <T> the value
 */
@Shareable
public final class RactorLocal<T> {
  /** One Ractor's value. The mutex is held only while the value is being computed. */
  static final class Slot {
    private final Mutex computing = new Mutex();
    private volatile @Nullable Object value;
  }

  /** Creates a variable that no Ractor has set. */
  public RactorLocal() {}

  /** Returns the current Ractor's value, or null if it has none. */
  public @Nullable T get() {
    return valueIn(slot());
  }

  /** Sets the current Ractor's value. Null removes it. */
  public void set(@Nullable T value) {
    slot().value = value;
  }

  /**
   * Returns the current Ractor's value, first computing it if there is none. Threads that ask
   * meanwhile wait for that result. If it throws, nothing is stored. Ruby's {@code
   * store_if_absent}.
   */
  public <X extends Exception> T computeIfAbsent(Computation<? extends T, X> initial) throws X {
    Slot slot = slot();
    T present = valueIn(slot);
    if (present != null) {
      return present;
    }
    slot.computing.lock();
    try {
      T value = valueIn(slot);
      if (value == null) {
        T computed = requireNonNull(initial.compute(), "the computed value");
        value = requireNonNullElse(valueIn(slot), computed); // One that was set meanwhile stands.
        slot.value = value;
      }
      return value;
    } finally {
      slot.computing.unlock();
    }
  }

  private Slot slot() {
    Slot slot = Life.ofCaller().locals().computeIfAbsent(this, _ -> new Slot());
    Context.touch(slot);
    return slot;
  }

  @SuppressWarnings("unchecked") // Only this variable writes to its slots.
  private @Nullable T valueIn(Slot slot) {
    return (T) slot.value;
  }
}
