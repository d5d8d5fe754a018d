package dev.rubato.error;

/**
 * An operation would let two Ractors reach the same mutable state. Ruby's {@code
 * Ractor::IsolationError}.
 */
public final class IsolationException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** Creates the exception with a message that gives the cause and the remedy. */
  public IsolationException(String message) {
    super(message);
  }
}
