package dev.rubato.error;

/**
 * Unwinds a block whose time limit has run out. At the edge of that block it becomes a {@link
 * TimeoutExpiredException}, which is the one to catch. Ruby's {@code Timeout::ExitException}.
 */
public final class TimeLimitError extends Error {
  private static final long serialVersionUID = 1L;

  /** Creates the error for one time limit, which knows it by its identity. */
  public TimeLimitError() {
    super("a time limit has run out; let this error pass", null, true, false);
  }
}
