package dev.rubato.race.corpus;

import java.util.Arrays;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/** Threads that wait for each other. */
final class Deadlocks {
  private Deadlocks() {}

  /** Each transfer locks its source first. */
  static final class OpposingTransfers extends Program {
    private static final class Account {
      final int number;
      int balance;

      Account(int number) {
        this.number = number;
      }
    }

    OpposingTransfers(boolean fixed) {
      super(fixed);
    }

    @Override
    void run() throws Exception {
      Account checking = new Account(1);
      Account savings = new Account(2);
      inParallel(() -> transfer(checking, savings), () -> transfer(savings, checking));
      check(checking.balance == 0 && savings.balance == 0, "the transfers did not cancel out");
    }

    private void transfer(Account from, Account to) {
      boolean swap = fixed && from.number > to.number;
      synchronized (swap ? to : from) {
        synchronized (swap ? from : to) {
          from.balance--;
          to.balance++;
        }
      }
    }
  }

  /** All five must hold one fork at the same moment. */
  static final class Philosophers extends Program {
    private static final int SEATS = 5;
    private final Lock[] forks = new Lock[SEATS];
    private final AtomicInteger meals = new AtomicInteger();

    Philosophers(boolean fixed) {
      super(fixed);
    }

    @Override
    void run() throws Exception {
      Arrays.setAll(forks, _ -> new ReentrantLock());
      inParallel(SEATS, seat -> () -> dine(seat, (seat + 1) % SEATS));
      check(meals.get() == SEATS, "somebody went hungry");
    }

    private void dine(int left, int right) {
      Lock first = forks[fixed ? Math.min(left, right) : left];
      Lock second = forks[fixed ? Math.max(left, right) : right];
      first.lock();
      try {
        second.lock();
        try {
          meals.incrementAndGet();
        } finally {
          second.unlock();
        }
      } finally {
        first.unlock();
      }
    }
  }

  /** A model calls its view with its own lock held, while the view is reading the model. */
  static final class CallbackUnderLock extends Program {
    private final Object view = new Object();
    private int value;
    private int shown;

    CallbackUnderLock(boolean fixed) {
      super(fixed);
    }

    @Override
    void run() throws Exception {
      inParallel(() -> set(7), this::repaint);
      check(shown == 7, "the view is out of date");
    }

    private void set(int newValue) {
      synchronized (this) {
        value = newValue;
        if (!fixed) {
          repaint();
        }
      }
      if (fixed) {
        repaint();
      }
    }

    private synchronized int get() {
      return value;
    }

    private void repaint() {
      synchronized (view) {
        shown = get();
      }
    }
  }

  /** {@code wait} releases the inner monitor, and keeps the outer one that the notifier needs. */
  static final class NestedMonitor extends Program {
    private final Object inner = new Object();
    private final Object outer = fixed ? inner : new Object();
    private boolean delivered;

    NestedMonitor(boolean fixed) {
      super(fixed);
    }

    @Override
    void run() throws Exception {
      inParallel(this::deliver, this::collect);
    }

    private void deliver() {
      synchronized (outer) {
        synchronized (inner) {
          delivered = true;
          inner.notifyAll();
        }
      }
    }

    private void collect() throws InterruptedException {
      synchronized (outer) {
        synchronized (inner) {
          while (!delivered) {
            inner.wait();
          }
        }
      }
    }
  }

  /** Tasks wait for subtasks that are queued behind them, once they fill the pool. */
  static final class PoolStarvation extends Program {

    PoolStarvation(boolean fixed) {
      super(fixed);
    }

    @Override
    void run() throws Exception {
      try (ExecutorService pool = Executors.newFixedThreadPool(2);
          ExecutorService spare = Executors.newSingleThreadExecutor()) {
        ExecutorService subtasks = fixed ? spare : pool;
        Future<Integer> first = pool.submit(() -> subtasks.submit(() -> 1).get());
        Future<Integer> second = pool.submit(() -> subtasks.submit(() -> 2).get());
        check(first.get() + second.get() == 3, "a subtask gave a wrong result");
      }
    }
  }

  /** Each thread raises its flag and spins until the other's is down. */
  static final class AfterYou extends Program {
    private final AtomicIntegerArray wants = new AtomicIntegerArray(2);

    AfterYou(boolean fixed) {
      super(fixed);
    }

    @Override
    void run() throws Exception {
      inParallel(() -> pass(0), () -> pass(1));
    }

    private void pass(int self) {
      wants.set(self, 1);
      while (wants.get(1 - self) == 1) {
        if (fixed && self == 1) {
          wants.set(1, 0);
          while (wants.get(0) == 1) {
            Thread.onSpinWait();
          }
          wants.set(1, 1);
        }
      }
      wants.set(self, 0);
    }
  }
}
