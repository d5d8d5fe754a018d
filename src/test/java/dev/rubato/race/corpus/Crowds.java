package dev.rubato.race.corpus;

import java.util.Arrays;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;

/** Bugs that need one thread among 50 or 100 at the wrong moment. None has a data race. */
final class Crowds {
  private Crowds() {}

  /** One reader must look after the first writer has set the host, and before any sets the port. */
  static final class OneReaderIn100 extends Program {
    private volatile String host;
    private volatile int port;
    private volatile boolean halfSet;

    OneReaderIn100(boolean fixed) {
      super(fixed);
    }

    @Override
    void run() throws Exception {
      inParallel(100, index -> index == 99 ? this::connect : this::configure);
      check(!halfSet, "the host had no port");
    }

    private void configure() {
      if (fixed) {
        port = 443;
      }
      host = "localhost";
      port = 443;
    }

    private void connect() {
      halfSet = host != null && port == 0;
    }
  }

  /** As above, but each half is set under its own lock, and the reader starts amid the writers. */
  static final class TwoStagesIn50 extends Program {
    private final Object indexLock = new Object();
    private final Object storeLock = new Object();
    private boolean indexed;
    private boolean stored;
    private boolean dangling;

    TwoStagesIn50(boolean fixed) {
      super(fixed);
    }

    @Override
    void run() throws Exception {
      inParallel(50, index -> index == 25 ? this::lookUp : this::save);
      check(!dangling, "the index pointed at nothing");
    }

    private void save() {
      if (fixed) {
        store();
      }
      synchronized (indexLock) {
        indexed = true;
      }
      if (!fixed) {
        store();
      }
    }

    private void store() {
      synchronized (storeLock) {
        stored = true;
      }
    }

    private void lookUp() {
      synchronized (indexLock) {
        if (!indexed) {
          return;
        }
      }
      synchronized (storeLock) {
        dangling = !stored;
      }
    }
  }

  /** One thread of 50 updates the stock under another lock than the rest. */
  static final class OneWrongLockIn50 extends Program {
    private final Object stockLock = new Object();
    private final Object returnsLock = fixed ? stockLock : new Object();
    private volatile int stock = 49;

    OneWrongLockIn50(boolean fixed) {
      super(fixed);
    }

    @Override
    void run() throws Exception {
      inParallel(
          50, index -> index == 17 ? () -> adjust(returnsLock, 1) : () -> adjust(stockLock, -1));
      check(stock == 1, "the stock is miscounted");
    }

    private void adjust(Object lock, int change) {
      synchronized (lock) {
        int before = stock;
        stock = before + change;
      }
    }
  }

  /** The latch is one short, which shows only if the thread that starts first ends last. */
  static final class StragglerIn100 extends Program {
    private static final int PARTS = 100;
    private final CountDownLatch parts = new CountDownLatch(fixed ? PARTS : PARTS - 1);
    private volatile boolean hasHeader;

    StragglerIn100(boolean fixed) {
      super(fixed);
    }

    @Override
    void run() throws Exception {
      Thread download = start(() -> inParallel(PARTS, part -> () -> fetch(part)));
      parts.await();
      boolean readable = hasHeader;
      download.join();
      check(readable, "the header had not arrived");
    }

    private void fetch(int part) {
      if (part == 0) {
        hasHeader = true;
      }
      parts.countDown();
    }
  }

  /** Each of 50 threads has a shard. One locks another's shard, and then the table. */
  static final class OneInversionIn50 extends Program {
    private final Object table = new Object();
    private final Object[] shards = new Object[50];
    private int changes;

    OneInversionIn50(boolean fixed) {
      super(fixed);
    }

    @Override
    void run() throws Exception {
      Arrays.setAll(shards, _ -> new Object());
      inParallel(
          shards.length, index -> index == 40 ? this::evict : () -> change(table, shards[index]));
      check(changes == shards.length, "a change was lost");
    }

    private void evict() {
      if (fixed) {
        change(table, shards[7]);
      } else {
        change(shards[7], table);
      }
    }

    private void change(Object first, Object second) {
      synchronized (first) {
        synchronized (second) {
          changes++;
        }
      }
    }
  }

  /** Of 100 threads that draw a ticket, only the one that ends the roll can erase a draw. */
  static final class RolloverIn100 extends Program {
    private static final int ROLL = 64;
    private final AtomicInteger next = new AtomicInteger();

    RolloverIn100(boolean fixed) {
      super(fixed);
    }

    @Override
    void run() throws Exception {
      inParallel(100, _ -> this::draw);
      check(next.get() == 100 - ROLL, "a ticket was forgotten");
    }

    private void draw() {
      if (next.incrementAndGet() == ROLL) {
        if (fixed) {
          next.addAndGet(-ROLL);
        } else {
          next.set(0);
        }
      }
    }
  }
}
