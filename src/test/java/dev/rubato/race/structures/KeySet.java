package dev.rubato.race.structures;

import java.util.concurrent.atomic.AtomicMarkableReference;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.AtomicReferenceArray;

/** Sets of small positive numbers. */
interface KeySet {
  boolean add(int key);

  boolean remove(int key);

  boolean contains(int key);

  /** Does not look for the key again when it has to try again. */
  final class CopyOnWriteSet implements KeySet {
    private record Link(int key, Link next) {}

    private final AtomicReference<Link> keys = new AtomicReference<>();
    private final boolean fixed;

    CopyOnWriteSet(boolean fixed) {
      this.fixed = fixed;
    }

    @Override
    public boolean add(int key) {
      for (boolean looks = true; ; looks = fixed) {
        Link all = keys.get();
        if (looks && has(all, key)) {
          return false;
        } else if (keys.compareAndSet(all, new Link(key, all))) {
          return true;
        }
      }
    }

    @Override
    public boolean remove(int key) {
      for (Link all = keys.get(); has(all, key); all = keys.get()) {
        if (keys.compareAndSet(all, without(all, key))) {
          return true;
        }
      }
      return false;
    }

    @Override
    public boolean contains(int key) {
      return has(keys.get(), key);
    }

    private static boolean has(Link all, int key) {
      return all != null && (all.key == key || has(all.next, key));
    }

    private static Link without(Link all, int key) {
      return all.key == key ? all.next : new Link(all.key, without(all.next, key));
    }
  }

  /** Does not check, once it has the lock, that the node before the key is still in the list. */
  final class LazyList implements KeySet {
    private static final class Entry {
      final int key;
      volatile Entry next;
      volatile boolean removed;

      Entry(int key, Entry next) {
        this.key = key;
        this.next = next;
      }
    }

    private final Entry head = new Entry(0, new Entry(Integer.MAX_VALUE, null));
    private final boolean fixed;

    LazyList(boolean fixed) {
      this.fixed = fixed;
    }

    @Override
    public boolean add(int key) {
      return change(key, true);
    }

    @Override
    public boolean remove(int key) {
      return change(key, false);
    }

    @Override
    public boolean contains(int key) {
      Entry node = head;
      while (node.key < key) {
        node = node.next;
      }
      return node.key == key && !node.removed;
    }

    private boolean change(int key, boolean adds) {
      while (true) {
        Entry before = head;
        Entry node = before.next;
        while (node.key < key) {
          before = node;
          node = node.next;
        }
        synchronized (before) {
          synchronized (node) {
            if (before.next != node || node.removed || (fixed && before.removed)) {
              continue;
            }
            if (adds == (node.key == key)) {
              return false;
            }
            node.removed = !adds;
            before.next = adds ? new Entry(key, node) : node.next;
            return true;
          }
        }
      }
    }
  }

  /** Unlinks a node with the successor that it had before it was marked. */
  final class HarrisList implements KeySet {
    private static final class Node {
      final int key;
      final AtomicMarkableReference<Node> next;

      Node(int key, Node next) {
        this.key = key;
        this.next = new AtomicMarkableReference<>(next, false);
      }
    }

    private static final class Window {
      final Node before;
      final Node node;

      Window(Node before, Node node) {
        this.before = before;
        this.node = node;
      }
    }

    private final Node head = new Node(0, new Node(Integer.MAX_VALUE, null));
    private final boolean fixed;

    HarrisList(boolean fixed) {
      this.fixed = fixed;
    }

    @Override
    public boolean add(int key) {
      while (true) {
        Window at = find(key);
        if (at.node.key == key) {
          return false;
        } else if (at.before.next.compareAndSet(at.node, new Node(key, at.node), false, false)) {
          return true;
        }
      }
    }

    @Override
    public boolean remove(int key) {
      while (true) {
        Window at = find(key);
        if (at.node.key != key) {
          return false;
        }
        Node after = at.node.next.getReference();
        Node marked = fixed ? after : at.node.next.getReference();
        if (at.node.next.compareAndSet(marked, marked, false, true)) {
          at.before.next.compareAndSet(at.node, after, false, false);
          return true;
        }
      }
    }

    @Override
    public boolean contains(int key) {
      return find(key).node.key == key;
    }

    private Window find(int key) {
      Node before = head;
      while (true) {
        Node node = before.next.getReference();
        if (node.next.isMarked()) {
          if (!before.next.compareAndSet(node, node.next.getReference(), false, false)) {
            before = head;
          }
        } else if (node.key >= key) {
          return new Window(before, node);
        } else {
          before = node;
        }
      }
    }
  }

  /** Shows a larger table to its readers, who take no lock, before it has filled it. */
  final class ResizingSet implements KeySet {
    private final boolean fixed;
    private volatile AtomicReferenceArray<Boolean> table = new AtomicReferenceArray<>(3);

    ResizingSet(boolean fixed) {
      this.fixed = fixed;
    }

    @Override
    public synchronized boolean add(int key) {
      AtomicReferenceArray<Boolean> old = table;
      if (key >= old.length()) {
        AtomicReferenceArray<Boolean> larger = new AtomicReferenceArray<>(2 * key);
        table = fixed ? old : larger;
        for (int i = 0; i < old.length(); i++) {
          larger.set(i, old.get(i));
        }
        table = larger;
      }
      return table.getAndSet(key, true) == null;
    }

    @Override
    public synchronized boolean remove(int key) {
      return key < table.length() && table.getAndSet(key, null) != null;
    }

    @Override
    public boolean contains(int key) {
      AtomicReferenceArray<Boolean> seen = table;
      return key < seen.length() && seen.get(key) != null;
    }
  }
}
