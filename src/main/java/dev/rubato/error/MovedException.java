package dev.rubato.error;

/** A box was used after its contents had left it. Ruby's {@code Ractor::MovedError}. */
public final class MovedException extends IllegalStateException {
  private static final long serialVersionUID = 1L;

  /** Creates the exception with a message that gives the cause and the remedy. */
  public MovedException(String message) {
    super(message);
  }
}
