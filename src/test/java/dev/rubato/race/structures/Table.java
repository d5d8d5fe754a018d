package dev.rubato.race.structures;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicReferenceArray;

/** Maps from small positive numbers. Each method returns the value that the key had, or null. */
interface Table {
  Integer put(int key, int value);

  Integer get(int key);

  Integer remove(int key);

  /** Takes a slot that another key has just claimed for its own. */
  final class ProbingTable implements Table {
    private final AtomicIntegerArray keys = new AtomicIntegerArray(4);
    private final AtomicReferenceArray<Integer> values = new AtomicReferenceArray<>(4);
    private final boolean fixed;

    ProbingTable(boolean fixed) {
      this.fixed = fixed;
    }

    @Override
    public Integer put(int key, int value) {
      for (int slot = 0; ; slot++) {
        boolean wasFree = keys.get(slot) == 0;
        if (wasFree) {
          keys.compareAndSet(slot, 0, key);
        }
        if ((wasFree && !fixed) || keys.get(slot) == key) {
          return values.getAndSet(slot, value);
        }
      }
    }

    @Override
    public Integer get(int key) {
      int slot = find(key);
      return slot < 0 ? null : values.get(slot);
    }

    @Override
    public Integer remove(int key) {
      int slot = find(key);
      return slot < 0 ? null : values.getAndSet(slot, null);
    }

    private int find(int key) {
      for (int slot = 0; keys.get(slot) != 0; slot++) {
        if (keys.get(slot) == key) {
          return slot;
        }
      }
      return -1;
    }
  }

  /** Remembers the last entry that it read, after a writer may have replaced it. */
  final class CachingTable implements Table {
    private record Entry(int key, Integer value) {}

    private final Map<Integer, Integer> entries = new ConcurrentHashMap<>();
    private final boolean fixed;
    private volatile Entry last;

    CachingTable(boolean fixed) {
      this.fixed = fixed;
    }

    @Override
    public synchronized Integer put(int key, int value) {
      last = null;
      return entries.put(key, value);
    }

    @Override
    public Integer get(int key) {
      Entry cached = last;
      if (cached != null && cached.key == key) {
        return cached.value;
      }
      Entry read;
      synchronized (this) {
        read = new Entry(key, entries.get(key));
        if (fixed) {
          last = read;
        }
      }
      if (!fixed) {
        last = read;
      }
      return read.value;
    }

    @Override
    public synchronized Integer remove(int key) {
      last = null;
      return entries.remove(key);
    }
  }
}
