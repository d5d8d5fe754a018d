package dev.rubato.internal.engine;

/**
 * Unwinds a killed thread or a closed fiber. Being an error, it runs {@code finally} but skips most
 * handlers.
 */
public class Kill extends Error {
  private static final long serialVersionUID = 1L;

  /** Creates the error for one kill. */
  public Kill() {
    super("the thread or fiber was killed; let this error pass");
  }
}
