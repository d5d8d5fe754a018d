package dev.rubato.race.structures;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.AtomicStampedReference;

/** Stacks and queues. */
interface Container {
  /** Returns false if there is no room. */
  boolean offer(int item);

  /** Returns null if there is no item. */
  Integer poll();

  /** Takes its top off by a plain write. */
  final class TreiberStack implements Container {
    private record Link(int item, Link next) {}

    private final AtomicReference<Link> top = new AtomicReference<>();
    private final boolean fixed;

    TreiberStack(boolean fixed) {
      this.fixed = fixed;
    }

    @Override
    public boolean offer(int item) {
      while (true) {
        Link next = top.get();
        if (top.compareAndSet(next, new Link(item, next))) {
          return true;
        }
      }
    }

    @Override
    public Integer poll() {
      for (Link first = top.get(); first != null; first = top.get()) {
        if (!fixed) {
          top.set(first.next);
          return first.item;
        } else if (top.compareAndSet(first, first.next)) {
          return first.item;
        }
      }
      return null;
    }
  }

  /** Uses a node again, so that the top can come back to it while another thread looks away. */
  final class RecyclingStack implements Container {
    private static final class Cell {
      volatile int item;
      volatile Cell next;
    }

    private final AtomicStampedReference<Cell> top = new AtomicStampedReference<>(null, 0);
    private final Queue<Cell> spare = new ConcurrentLinkedQueue<>();
    private final int tick;

    RecyclingStack(boolean fixed) {
      tick = fixed ? 1 : 0;
    }

    @Override
    public boolean offer(int item) {
      Cell used = spare.poll();
      Cell node = used == null ? new Cell() : used;
      node.item = item;
      while (true) {
        int stamp = top.getStamp();
        Cell next = top.getReference();
        node.next = next;
        if (top.compareAndSet(next, node, stamp, stamp + tick)) {
          return true;
        }
      }
    }

    @Override
    public Integer poll() {
      while (true) {
        int stamp = top.getStamp();
        Cell first = top.getReference();
        if (first == null) {
          return null;
        }
        if (top.compareAndSet(first, first.next, stamp, stamp + tick)) {
          int item = first.item;
          spare.add(first);
          return item;
        }
      }
    }
  }

  /** Copies its array between two holds of the lock, which first happens at the fifth item. */
  final class GrowingStack implements Container {
    private final boolean fixed;
    private int[] items = new int[4];
    private int size;

    GrowingStack(boolean fixed) {
      this.fixed = fixed;
    }

    @Override
    public boolean offer(int item) {
      int[] larger;
      synchronized (this) {
        if (size < items.length) {
          items[size++] = item;
          return true;
        }
        larger = Arrays.copyOf(items, 2 * size);
      }
      synchronized (this) {
        if (larger.length > items.length) {
          items = fixed ? Arrays.copyOf(items, larger.length) : larger;
        }
      }
      return offer(item);
    }

    @Override
    public synchronized Integer poll() {
      return size == 0 ? null : items[--size];
    }
  }

  /** Keeps its spin lock if it finds that another thread took the last item. */
  final class SpinLockStack implements Container {
    private final AtomicBoolean locked = new AtomicBoolean();
    private final Deque<Integer> items = new ArrayDeque<>();
    private final boolean fixed;
    private volatile boolean hasItems;

    SpinLockStack(boolean fixed) {
      this.fixed = fixed;
    }

    @Override
    public boolean offer(int item) {
      lock();
      items.push(item);
      hasItems = true;
      locked.set(false);
      return true;
    }

    @Override
    public Integer poll() {
      if (!hasItems) {
        return null;
      }
      lock();
      Integer item = items.poll();
      hasItems = !items.isEmpty();
      if (item != null || fixed) {
        locked.set(false);
      }
      return item;
    }

    private void lock() {
      while (!locked.compareAndSet(false, true)) {
        Thread.onSpinWait();
      }
    }
  }

  /** Reads an item after it has moved the head, when the next taker may have cleared it. */
  final class MichaelScottQueue implements Container {
    private static final class Node {
      final AtomicReference<Node> next = new AtomicReference<>();
      Integer item;
    }

    private final AtomicReference<Node> head = new AtomicReference<>(new Node());
    private final AtomicReference<Node> tail = new AtomicReference<>(head.get());
    private final boolean fixed;

    MichaelScottQueue(boolean fixed) {
      this.fixed = fixed;
    }

    @Override
    public boolean offer(int item) {
      Node node = new Node();
      node.item = item;
      while (true) {
        Node last = tail.get();
        boolean linked = last.next.compareAndSet(null, node);
        tail.compareAndSet(last, last.next.get());
        if (linked) {
          return true;
        }
      }
    }

    @Override
    public Integer poll() {
      while (true) {
        Node first = head.get();
        Node next = first.next.get();
        if (next == null) {
          return null;
        }
        Integer early = next.item; // A data race, in the sound queue too.
        if (head.compareAndSet(first, next)) {
          first.item = null;
          return fixed ? early : next.item;
        }
      }
    }
  }

  /**
   * Calls itself empty when the first slot is claimed but not filled, although a later offer has
   * returned; and full likewise.
   */
  final class SequencedRing implements Container {
    private static final int SLOTS = 4;

    private final AtomicIntegerArray turns = new AtomicIntegerArray(new int[] {0, 1, 2, 3});
    private final int[] items = new int[SLOTS];
    private final AtomicInteger head = new AtomicInteger();
    private final AtomicInteger tail = new AtomicInteger();
    private final boolean fixed;

    SequencedRing(boolean fixed) {
      this.fixed = fixed;
    }

    @Override
    public boolean offer(int item) {
      while (true) {
        int at = tail.get();
        int turn = turns.get(at % SLOTS);
        if (turn == at && tail.compareAndSet(at, at + 1)) {
          items[at % SLOTS] = item;
          turns.set(at % SLOTS, at + 1);
          return true;
        } else if (turn < at && (!fixed || head.get() + SLOTS == at)) {
          return false;
        }
      }
    }

    @Override
    public Integer poll() {
      while (true) {
        int at = head.get();
        int turn = turns.get(at % SLOTS);
        if (turn == at + 1 && head.compareAndSet(at, at + 1)) {
          int item = items[at % SLOTS];
          turns.set(at % SLOTS, at + SLOTS);
          return item;
        } else if (turn <= at && (!fixed || tail.get() == at)) {
          return null;
        }
      }
    }
  }

  /** Takes its two locks in the other order when the incoming stack grows long. */
  final class TwoStackQueue implements Container {
    private final Deque<Integer> in = new ArrayDeque<>();
    private final Deque<Integer> out = new ArrayDeque<>();
    private final boolean fixed;

    TwoStackQueue(boolean fixed) {
      this.fixed = fixed;
    }

    @Override
    public boolean offer(int item) {
      boolean isLong;
      synchronized (in) {
        in.addLast(item);
        isLong = in.size() > 2;
      }
      if (isLong) {
        shift(fixed ? out : in, fixed ? in : out);
      }
      return true;
    }

    @Override
    public Integer poll() {
      synchronized (out) {
        if (out.isEmpty()) {
          shift(out, in);
        }
        return out.pollFirst();
      }
    }

    private void shift(Object first, Object second) {
      synchronized (first) {
        synchronized (second) {
          out.addAll(in);
          in.clear();
        }
      }
    }
  }
}
