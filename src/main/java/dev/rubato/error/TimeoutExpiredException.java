package dev.rubato.error;

/** A time limit passed before the result was there. Ruby's {@code Timeout::Error}. */
public final class TimeoutExpiredException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** Creates the exception with a message that gives the cause and the remedy. */
  public TimeoutExpiredException(String message) {
    super(message);
  }
}
