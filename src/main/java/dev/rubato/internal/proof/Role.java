package dev.rubato.internal.proof;

/** What the code that can reach a field does with it. */
public enum Role {
  /** It is set while its object is built, and stays. What it holds must be looked at. */
  FIXED,
  /** It stays, and holds one of the JDK's immutable collections. */
  IMMUTABLE,
  /** It stays, and holds an array or a plain collection that nobody can change. */
  TABLE,
  /** As {@link #TABLE}, with a comparator. */
  SORTED_TABLE,
  /** It stays, and seems to hold a thread-safe container. */
  CONTAINER,
  /** It is filled at its first use, with an equal value whoever does that. */
  CACHE,
  /** It changes, or the collection or formatter in it does, but only under one lock. */
  GUARDED,
  /** Nothing is known. */
  VARIABLE;

  public boolean isTable() {
    return this == TABLE || this == SORTED_TABLE;
  }
}
