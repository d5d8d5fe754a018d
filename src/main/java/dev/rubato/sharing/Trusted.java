package dev.rubato.sharing;

import dev.rubato.function.Shareable;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Your promise that one object, such as a connection pool or a {@code ConcurrentHashMap}, is safe
 * to use from several Ractors at once. It is passed by reference and never looked into. Ruby has
 * this only for C extensions.
 *
 * @param <T> the object
 * @see Sharing#trust
 */
@Shareable
public final class Trusted<T> {
  private final T value;

  private Trusted(T value) {
    this.value = value;
  }

  /** Vouches for an object, and for everything that can be put into it or taken out. */
  public static <T> Trusted<T> of(T value) {
    return new Trusted<>(Objects.requireNonNull(value, "value"));
  }

  /** Returns the object itself. */
  public T get() {
    return value;
  }

  /** Two are equal if they vouch for the same object. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Trusted<?> trusted && trusted.value == value;
  }

  @Override
  public int hashCode() {
    return System.identityHashCode(value);
  }

  @Override
  public String toString() {
    return "Trusted[" + value.getClass().getTypeName() + "]";
  }
}
