package dev.rubato.internal.engine.support;

import org.jspecify.annotations.Nullable;

/** A first-come list that any member can leave in constant time. Its owner guards it. */
public final class WaitList<N extends WaitList.Node<N>> {
  /** A member of at most one line. */
  public abstract static class Node<N extends Node<N>> {
    @Nullable N previous;
    public @Nullable N next;
  }

  private @Nullable N first;
  private @Nullable N last;
  private int size;

  public @Nullable N first() {
    return first;
  }

  public int size() {
    return size;
  }

  public void add(N node) {
    node.previous = last;
    if (last == null) {
      first = node;
    } else {
      last.next = node;
    }
    last = node;
    size++;
  }

  public void addFirst(N node) {
    node.next = first;
    if (first == null) {
      last = node;
    } else {
      first.previous = node;
    }
    first = node;
    size++;
  }

  /** Returns false if the node had already left. */
  public boolean remove(N node) {
    N before = node.previous;
    N after = node.next;
    if (before != null) {
      before.next = after;
    } else if (first == node) {
      first = after;
    } else {
      return false;
    }
    if (after != null) {
      after.previous = before;
    } else {
      last = before;
    }
    node.previous = null;
    node.next = null;
    size--;
    return true;
  }

  public @Nullable N poll() {
    N node = first;
    if (node != null) {
      remove(node);
    }
    return node;
  }

  /** Empties the line. Returns its first member, whose {@code next} still leads to the others. */
  public @Nullable N removeAll() {
    N all = first;
    for (N node = all; node != null; node = node.next) {
      node.previous = null;
    }
    first = null;
    last = null;
    size = 0;
    return all;
  }
}
