package dev.rubato.internal.copy;

/**
 * Remembers, weakly and by identity, objects that were found shareable, so that a big frozen
 * structure is walked once and not on every send. What is shareable stays so: a proof never
 * expires.
 */
final class KnownShareable {
  /** A walk over fewer parts than this is cheaper to repeat than to remember. */
  static final int WORTHWHILE = 128;

  static final WeakIdentitySet OBJECTS = new WeakIdentitySet();

  private KnownShareable() {}
}
