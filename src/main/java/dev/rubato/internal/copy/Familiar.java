package dev.rubato.internal.copy;

/**
 * What a receiver is known to cope with. A copy notices anything else in a message, at the price of
 * testing one bit for each object.
 *
 * @param structures shareable objects, which no copy looks into, that hold only those classes
 */
public record Familiar(ClassSet classes, WeakIdentitySet structures) {
  /** For a receiver that needs no check, and so never asks what was noticed. */
  public static final Familiar NOTHING = new Familiar(ClassSet.EMPTY, new WeakIdentitySet());
}
