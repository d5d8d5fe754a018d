package dev.rubato.error;

/** A wait could never end. Ruby's {@code ThreadError} for a deadlock. */
public final class DeadlockException extends IllegalStateException {
  private static final long serialVersionUID = 1L;

  /** Creates the exception with a message that gives the cause and the remedy. */
  public DeadlockException(String message) {
    super(message);
  }
}
