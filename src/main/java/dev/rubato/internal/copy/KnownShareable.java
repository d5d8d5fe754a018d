package dev.rubato.internal.copy;

import java.lang.ref.WeakReference;
import org.jspecify.annotations.Nullable;

/**
 * Remembers, weakly and by identity, objects that were found shareable, so that a big frozen
 * structure is walked once and not on every send. What is shareable stays so: a proof never
 * expires.
 */
final class KnownShareable {
  /** A walk over fewer parts than this is cheaper to repeat than to remember. */
  static final int WORTHWHILE = 128;

  private static final int MIN_SLOTS = 64;

  private static final class Proof extends WeakReference<Object> {
    final int hash;

    Proof(Object value) {
      super(value);
      hash = System.identityHashCode(value);
    }
  }

  /*
   * Open addressing, at most half full. Readers take no lock: a slot only ever goes from empty to
   * taken, and whoever was safely handed a proven object also sees the slot that was written before.
   */
  private static volatile @Nullable Proof[] slots = new Proof[MIN_SLOTS];

  /** Slots in use, dead proofs included. Guarded by the class. */
  private static int taken;

  private KnownShareable() {}

  static boolean has(Object value) {
    @Nullable Proof[] table = slots;
    int mask = table.length - 1;
    for (int i = System.identityHashCode(value) & mask; ; i = (i + 1) & mask) {
      Proof proof = table[i];
      if (proof == null) {
        return false;
      }
      if (proof.refersTo(value)) {
        return true;
      }
    }
  }

  static synchronized void add(Object value) {
    if (has(value)) {
      return;
    }
    if (2 * (taken + 1) > slots.length) {
      dropTheDead();
    }
    insert(slots, new Proof(value));
  }

  private static void dropTheDead() {
    int alive = 0;
    for (Proof proof : slots) {
      if (proof != null && !proof.refersTo(null)) {
        alive++;
      }
    }
    @Nullable Proof[] table = new Proof[Math.max(MIN_SLOTS, Integer.highestOneBit(alive) * 8)];
    taken = 0;
    for (Proof proof : slots) {
      if (proof != null && !proof.refersTo(null)) {
        insert(table, proof);
      }
    }
    slots = table;
  }

  private static void insert(@Nullable Proof[] table, Proof proof) {
    int mask = table.length - 1;
    int i = proof.hash & mask;
    while (table[i] != null) {
      i = (i + 1) & mask;
    }
    table[i] = proof;
    taken++;
  }
}
