package dev.rubato.error;

/** A fiber was switched to or from in a state that forbids it. Ruby's {@code FiberError}. */
public final class FiberException extends IllegalStateException {
  private static final long serialVersionUID = 1L;

  /** Creates the exception with a message that gives the cause and the remedy. */
  public FiberException(String message) {
    super(message);
  }
}
