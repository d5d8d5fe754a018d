package dev.rubato.race.corpus;

import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicIntegerArray;

/** Bounded buffers. */
final class Buffers {
  private Buffers() {}

  /** Two producers and two consumers pass one item each through a buffer of one. */
  abstract static class Exchange extends Program {
    final Queue<Integer> items = new ArrayDeque<>();

    Exchange(boolean fixed) {
      super(fixed);
    }

    abstract void put(int item) throws InterruptedException;

    /** Returns zero if there was nothing to take. */
    abstract int take() throws InterruptedException;

    @Override
    void run() throws Exception {
      int[] taken = new int[2];
      inParallel(() -> put(1), () -> put(2), () -> taken[0] = take(), () -> taken[1] = take());
      check(taken[0] + taken[1] == 3, "a consumer took from an empty buffer");
    }
  }

  /** A consumer that is woken does not test again, though another may have been quicker. */
  static final class IfInsteadOfWhile extends Exchange {
    IfInsteadOfWhile(boolean fixed) {
      super(fixed);
    }

    @Override
    synchronized void put(int item) throws InterruptedException {
      while (!items.isEmpty()) {
        wait();
      }
      items.add(item);
      notifyAll();
    }

    @Override
    synchronized int take() throws InterruptedException {
      while (items.isEmpty()) {
        wait();
        if (!fixed) {
          break;
        }
      }
      notifyAll();
      return items.isEmpty() ? 0 : items.remove();
    }
  }

  /** Producers and consumers share a wait set, so {@code notify} can wake the wrong kind. */
  static final class NotifyWakesWrongSide extends Exchange {
    NotifyWakesWrongSide(boolean fixed) {
      super(fixed);
    }

    @Override
    synchronized void put(int item) throws InterruptedException {
      awaitSize(0);
      items.add(item);
    }

    @Override
    synchronized int take() throws InterruptedException {
      awaitSize(1);
      return items.remove();
    }

    private void awaitSize(int size) throws InterruptedException {
      while (items.size() != size) {
        wait();
      }
      if (fixed) {
        notifyAll();
      } else {
        notify();
      }
    }
  }

  /** A consumer takes the buffer's lock, and then waits for an item. */
  static final class SemaphoresSwapped extends Exchange {
    private final Semaphore free = new Semaphore(1);
    private final Semaphore filled = new Semaphore(0);
    private final Semaphore guard = new Semaphore(1);

    SemaphoresSwapped(boolean fixed) {
      super(fixed);
    }

    @Override
    void put(int item) throws InterruptedException {
      free.acquire();
      guard.acquire();
      items.add(item);
      guard.release();
      filled.release();
    }

    @Override
    int take() throws InterruptedException {
      (fixed ? filled : guard).acquire();
      (fixed ? guard : filled).acquire();
      int item = items.remove();
      guard.release();
      free.release();
      return item;
    }
  }

  /** The consumer of a ring frees a slot before it has read it. Both sides spin. */
  static final class RingSlotFreedEarly extends Program {
    private static final int CAPACITY = 2;
    private final AtomicIntegerArray slots = new AtomicIntegerArray(CAPACITY);
    private volatile int head;
    private volatile int tail;

    RingSlotFreedEarly(boolean fixed) {
      super(fixed);
    }

    @Override
    void run() throws Exception {
      Thread producer =
          start(
              () -> {
                put(1);
                put(2);
                put(3);
              });
      List<Integer> taken = List.of(take(), take(), take());
      producer.join();
      check(taken.equals(List.of(1, 2, 3)), "an item was overwritten");
    }

    private void put(int item) {
      int position = tail;
      while (position - head == CAPACITY) {
        Thread.onSpinWait();
      }
      slots.set(position % CAPACITY, item);
      tail = position + 1;
    }

    private int take() {
      int position = head;
      while (position == tail) {
        Thread.onSpinWait();
      }
      if (!fixed) {
        head = position + 1;
      }
      int item = slots.get(position % CAPACITY);
      head = position + 1;
      return item;
    }
  }
}
