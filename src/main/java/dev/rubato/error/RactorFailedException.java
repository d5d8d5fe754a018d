package dev.rubato.error;

import dev.rubato.ractor.Ractor;
import org.jspecify.annotations.Nullable;

/** A Ractor ended with an exception, of which the cause is a copy. Ruby's {@code RemoteError}. */
public final class RactorFailedException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final transient @Nullable Ractor<?, ?> ractor;

  private final int unreadCount;

  /** Creates the exception for a Ractor and a copy of what it threw. */
  public RactorFailedException(Ractor<?, ?> ractor, Throwable cause) {
    this(ractor, cause, 0);
  }

  /** Creates the exception for a Ractor that has left messages in its inbox. */
  public RactorFailedException(Ractor<?, ?> ractor, Throwable cause, int unreadCount) {
    super(ractor + " failed" + describe(unreadCount) + ": " + cause, cause);
    this.ractor = ractor;
    this.unreadCount = unreadCount;
  }

  private static String describe(int unread) {
    return unread == 0 ? "" : " with " + unread + " unread message" + (unread == 1 ? "" : "s");
  }

  /** Returns how many messages the failure left {@linkplain Ractor#unread unread}. */
  public int unreadCount() {
    return unreadCount;
  }

  /** Returns the Ractor that failed, or null if this exception was deserialised. */
  public @Nullable Ractor<?, ?> ractor() {
    return ractor;
  }
}
