package dev.rubato.error;

/** A closed port was sent to, or has no message left. Ruby's {@code Ractor::ClosedError}. */
public final class PortClosedException extends IllegalStateException {
  private static final long serialVersionUID = 1L;

  /** Creates the exception with a message that gives the cause and the remedy. */
  public PortClosedException(String message) {
    super(message);
  }
}
