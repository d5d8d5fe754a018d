package dev.rubato.race.corpus;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicStampedReference;

/** Algorithms built from atomics, each with one step wrong. */
final class LockFree {
  private LockFree() {}

  /** ABA: the top node is popped and pushed again under a thread that is about to pop it. */
  static final class RecycledNode extends Program {
    private static final class Node {
      volatile Node next;
    }

    private final AtomicStampedReference<Node> top = new AtomicStampedReference<>(null, 0);

    RecycledNode(boolean fixed) {
      super(fixed);
    }

    @Override
    void run() throws Exception {
      for (int i = 0; i < 3; i++) {
        push(new Node());
      }
      Node[] kept = new Node[2];
      inParallel(
          () -> kept[0] = pop(),
          () -> {
            Node borrowed = pop();
            kept[1] = pop();
            push(borrowed);
          });
      Node left = pop();
      check(left != kept[0] && left != kept[1], "a node is both taken and on the stack");
    }

    private void push(Node node) {
      int[] stamp = new int[1];
      Node first;
      do {
        first = top.get(stamp);
        node.next = first;
      } while (!replaceTop(first, node, stamp[0]));
    }

    private Node pop() {
      int[] stamp = new int[1];
      Node first;
      do {
        first = top.get(stamp);
      } while (!replaceTop(first, first.next, stamp[0]));
      return first;
    }

    private boolean replaceTop(Node expected, Node node, int stamp) {
      return top.compareAndSet(expected, node, stamp, fixed ? stamp + 1 : stamp);
    }
  }

  /** ABA: a sequence lock whose counter wraps after one write, so a reader can miss that write. */
  static final class WrappedSequence extends Program {
    private volatile int sequence;
    private volatile int low;
    private volatile int high;

    WrappedSequence(boolean fixed) {
      super(fixed);
    }

    @Override
    void run() throws Exception {
      Thread writer =
          start(
              () -> {
                advance();
                low = 1;
                high = 1;
                advance();
              });
      int difference = difference();
      writer.join();
      check(difference == 0, "the halves are from two writes");
    }

    private void advance() {
      int next = sequence + 1;
      sequence = fixed ? next : next % 2;
    }

    private int difference() {
      while (true) {
        int before = sequence;
        int difference = high - low;
        if (before % 2 == 0 && sequence == before) {
          return difference;
        }
      }
    }
  }

  /**
   * A work-stealing deque after Chase and Lev: the owner pops at the bottom, thieves at the top.
   */
  abstract static class Stealing extends Program {
    static final int NONE = -1;
    private static final int TASKS = 3;
    final AtomicInteger top = new AtomicInteger();
    volatile int bottom = TASKS;
    private final AtomicIntegerArray runs = new AtomicIntegerArray(TASKS);

    Stealing(boolean fixed) {
      super(fixed);
    }

    /** Returns the owner's next task. A task is its own index in the deque. */
    abstract int pop();

    @Override
    void run() throws Exception {
      inParallel(
          () -> {
            for (int i = 0; i < TASKS; i++) {
              perform(pop());
            }
          },
          () -> {
            perform(steal());
            perform(steal());
          });
      for (int task = 0; task < TASKS; task++) {
        check(runs.get(task) == 1, "a task did not run once");
      }
    }

    /** Ends a pop that found at most one task, for which the owner competes as a thief does. */
    int popLast(int oldest, int newest) {
      boolean won = oldest == newest && top.compareAndSet(oldest, oldest + 1);
      bottom = newest + 1;
      return won ? newest : NONE;
    }

    private int steal() {
      int oldest = top.get();
      return oldest < bottom && top.compareAndSet(oldest, oldest + 1) ? oldest : NONE;
    }

    private void perform(int task) {
      if (task != NONE) {
        runs.incrementAndGet(task);
      }
    }
  }

  /** The owner takes the last task without competing for it. */
  static final class DequeLastTask extends Stealing {
    DequeLastTask(boolean fixed) {
      super(fixed);
    }

    @Override
    int pop() {
      int newest = bottom - 1;
      bottom = newest;
      int oldest = top.get();
      boolean uncontested = fixed ? oldest < newest : oldest <= newest;
      return uncontested ? newest : popLast(oldest, newest);
    }
  }

  /** The owner reads the top before it claims the bottom, and two steals fit in between. */
  static final class DequeStaleTop extends Stealing {
    DequeStaleTop(boolean fixed) {
      super(fixed);
    }

    @Override
    int pop() {
      int newest = bottom - 1;
      if (fixed) {
        bottom = newest;
      }
      int oldest = top.get();
      bottom = newest;
      return oldest < newest ? newest : popLast(oldest, newest);
    }
  }

  /** Two threads enter a critical section under a home-made lock. */
  abstract static class Exclusion extends Program {
    private final AtomicInteger inside = new AtomicInteger();
    private volatile boolean met;

    Exclusion(boolean fixed) {
      super(fixed);
    }

    abstract void lock(int self);

    abstract void unlock(int self);

    @Override
    void run() throws Exception {
      inParallel(() -> visit(0), () -> visit(1));
      check(!met, "two threads held the lock");
    }

    private void visit(int self) {
      lock(self);
      if (inside.incrementAndGet() > 1) {
        met = true;
      }
      inside.decrementAndGet();
      unlock(self);
    }
  }

  /** Peterson's lock, giving way before raising the flag. */
  static final class PetersonSwapped extends Exclusion {
    private final AtomicIntegerArray wants = new AtomicIntegerArray(2);
    private volatile int givesWay;

    PetersonSwapped(boolean fixed) {
      super(fixed);
    }

    @Override
    void lock(int self) {
      if (fixed) {
        wants.set(self, 1);
        givesWay = self;
      } else {
        givesWay = self;
        wants.set(self, 1);
      }
      while (wants.get(1 - self) == 1 && givesWay == self) {
        Thread.onSpinWait();
      }
    }

    @Override
    void unlock(int self) {
      wants.set(self, 0);
    }
  }

  /** A spin lock on a VarHandle that does not look at whether its exchange won. */
  static final class UncheckedExchange extends Exclusion {
    private static final VarHandle STATE = MethodHandles.arrayElementVarHandle(int[].class);
    private final int[] state = new int[1];

    UncheckedExchange(boolean fixed) {
      super(fixed);
    }

    @Override
    void lock(int self) {
      int previous;
      do {
        while ((int) STATE.getAcquire(state, 0) == 1) {
          Thread.onSpinWait();
        }
        previous = (int) STATE.getAndSet(state, 0, 1);
      } while (fixed && previous == 1);
    }

    @Override
    void unlock(int self) {
      STATE.setRelease(state, 0, 0);
    }
  }
}
