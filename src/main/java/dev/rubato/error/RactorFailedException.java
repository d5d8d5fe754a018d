package dev.rubato.error;

import dev.rubato.ractor.Ractor;
import org.jspecify.annotations.Nullable;

/** A Ractor ended with an exception, of which the cause is a copy. Ruby's {@code RemoteError}. */
public final class RactorFailedException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final transient @Nullable Ractor<?, ?> ractor;

  /** Creates the exception for a Ractor and a copy of what it threw. */
  public RactorFailedException(Ractor<?, ?> ractor, Throwable cause) {
    super(ractor + " failed: " + cause, cause);
    this.ractor = ractor;
  }

  /** Returns the Ractor that failed, or null if this exception was deserialised. */
  public @Nullable Ractor<?, ?> ractor() {
    return ractor;
  }
}
