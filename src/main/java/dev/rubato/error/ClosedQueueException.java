package dev.rubato.error;

/** An item was pushed to a closed queue. Ruby's {@code ClosedQueueError}. */
public final class ClosedQueueException extends IllegalStateException {
  private static final long serialVersionUID = 1L;

  /** Creates the exception with a message that gives the cause and the remedy. */
  public ClosedQueueException(String message) {
    super(message);
  }
}
