package dev.rubato.error;

import org.jspecify.annotations.Nullable;

/** A Ractor ended with an exception, of which the cause is a copy. Ruby's {@code RemoteError}. */
public final class RactorFailedException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final transient @Nullable Object ractor;

  /** Creates the exception for a {@code Ractor} and a copy of what it threw. */
  public RactorFailedException(Object ractor, Throwable cause) {
    super(ractor + " failed: " + cause, cause);
    this.ractor = ractor;
  }

  /** Returns the {@code Ractor} that failed, or null if this exception was deserialised. */
  public @Nullable Object ractor() {
    return ractor;
  }
}
