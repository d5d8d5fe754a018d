package dev.rubato.error;

/**
 * Unwinds a killed thread, a stopped task or Ractor, or a closed fiber. Being an error, it runs
 * {@code finally} blocks and skips most handlers. Code that catches it should throw it again. Ruby
 * has no object for this.
 */
public final class KilledError extends Error {
  private static final long serialVersionUID = 1L;

  /** Creates the error for one kill. */
  public KilledError() {
    super("the thread or fiber was killed; let this error pass");
  }
}
