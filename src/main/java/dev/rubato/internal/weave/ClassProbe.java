package dev.rubato.internal.weave;

/** Hears which classes the initialisers and threads of woven code need. Names are binary names. */
public interface ClassProbe {
  /**
   * Comes before the initialiser of a class with static state, or of a subclass of one.
   *
   * @param isIndirect whether reflection asked for it, perhaps on behalf of a subclass
   */
  void begins(String className, boolean isIndirect);

  /** Comes after it, and tells whether {@link #needs} is of interest outside initialisers. */
  boolean ends(String className);

  /** Comes before a use of a class whose initialiser has begun. */
  void needs(String className);
}
