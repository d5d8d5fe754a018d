package dev.rubato.internal.copy;

import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A thread-safe set that compares by identity and keeps no member alive. Nothing is removed. */
public final class WeakIdentitySet {
  private static final int MIN_SLOTS = 64;

  private static final class Member extends WeakReference<Object> {
    Member(Object value) {
      super(value);
    }
  }

  /*
   * Open addressing, at most half full. Readers take no lock: a slot only ever goes from empty to
   * taken, and whoever was safely handed a member also sees the slot that was written before.
   */
  private volatile @Nullable Member[] slots = new Member[MIN_SLOTS];

  /** Slots in use, dead members included. Guarded by this. */
  private int taken;

  /** Creates an empty set. */
  public WeakIdentitySet() {}

  /** Takes no lock and allocates nothing. */
  public boolean contains(Object value) {
    @Nullable Member[] table = slots;
    int mask = table.length - 1;
    for (int i = System.identityHashCode(value) & mask; ; i = (i + 1) & mask) {
      Member member = table[i];
      if (member == null) {
        return false;
      }
      if (member.refersTo(value)) {
        return true;
      }
    }
  }

  /** Adds an object for as long as it lives. */
  public synchronized void add(Object value) {
    if (contains(value)) {
      return;
    }
    if (2 * (taken + 1) > slots.length) {
      dropTheDead();
    }
    insert(slots, value);
  }

  /** The members that are still alive, in no order. */
  public List<Object> members() {
    List<Object> alive = new ArrayList<>();
    for (Member member : slots) {
      Object value = member == null ? null : member.get();
      if (value != null) {
        alive.add(value);
      }
    }
    return alive;
  }

  private void dropTheDead() {
    List<Object> alive = members();
    @Nullable Member[] table =
        new Member[Math.max(MIN_SLOTS, Integer.highestOneBit(alive.size()) * 8)];
    taken = 0;
    for (Object value : alive) {
      insert(table, value);
    }
    slots = table;
  }

  private void insert(@Nullable Member[] table, Object value) {
    int mask = table.length - 1;
    int i = System.identityHashCode(value) & mask;
    while (table[i] != null) {
      i = (i + 1) & mask;
    }
    table[i] = new Member(value);
    taken++;
  }
}
