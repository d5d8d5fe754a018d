package dev.rubato.race.structures;

import java.util.concurrent.atomic.AtomicInteger;

/** Counters. */
interface Counter {
  void add(int amount);

  int get();

  /** Reads and writes its count in two steps. */
  final class VolatileCounter implements Counter {
    private final AtomicInteger count = new AtomicInteger();
    private final boolean fixed;

    VolatileCounter(boolean fixed) {
      this.fixed = fixed;
    }

    @Override
    public void add(int amount) {
      if (fixed) {
        count.addAndGet(amount);
      } else {
        count.set(count.get() + amount);
      }
    }

    @Override
    public int get() {
      return count.get();
    }
  }

  /** Trusts a read that began and ended within one write, which shows only at a carry. */
  final class SeqLockCounter implements Counter {
    private static final int BASE = 8;

    private final AtomicInteger version = new AtomicInteger();
    private final boolean fixed;

    // Readers race on these, in the sound counter too.
    private int high;
    private int low;

    SeqLockCounter(boolean fixed) {
      this.fixed = fixed;
    }

    @Override
    public synchronized void add(int amount) {
      version.incrementAndGet();
      int sum = low + amount;
      low = sum % BASE;
      high += sum / BASE;
      version.incrementAndGet();
    }

    @Override
    public int get() {
      while (true) {
        int before = version.get();
        int count = high * BASE + low;
        if (version.get() == before && (!fixed || before % 2 == 0)) {
          return count;
        }
      }
    }
  }

  /** Adds up one cell for each amount, and so can see a later addition without an earlier one. */
  final class StripedCounter implements Counter {
    private final AtomicInteger odd = new AtomicInteger();
    private final AtomicInteger even = new AtomicInteger();
    private final boolean fixed;

    StripedCounter(boolean fixed) {
      this.fixed = fixed;
    }

    @Override
    public void add(int amount) {
      (amount % 2 == 0 ? even : odd).addAndGet(amount);
    }

    @Override
    public int get() {
      while (true) {
        int first = odd.get();
        int sum = first + even.get();
        if (!fixed || odd.get() == first) {
          return sum;
        }
      }
    }
  }
}
