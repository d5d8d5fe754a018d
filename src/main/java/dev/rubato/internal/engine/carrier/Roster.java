package dev.rubato.internal.engine.carrier;

import dev.rubato.internal.engine.support.WaitList;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The current members of something, in order of arrival. Once closed, it admits no more. */
public final class Roster<T> extends SpinLock {
  /** One member's place. */
  public static final class Entry<T> extends WaitList.Node<Entry<T>> {
    private final T member;

    private Entry(T member) {
      this.member = member;
    }
  }

  /** Made on first use: most rosters of most Ractors stay empty. */
  private @Nullable WaitList<Entry<T>> entries;

  private volatile boolean closed;

  /** Creates an open, empty roster. */
  public Roster() {}

  /** Returns the member's place, or null if the roster is closed. */
  public @Nullable Entry<T> add(T member) {
    Entry<T> entry = new Entry<>(member);
    lock();
    try {
      if (closed) {
        return null;
      }
      if (entries == null) {
        entries = new WaitList<>();
      }
      entries.add(entry);
      return entry;
    } finally {
      unlock();
    }
  }

  /** Gives up a place, unless there was none or it was given up before. */
  public void remove(@Nullable Entry<T> entry) {
    lock();
    try {
      if (entry != null && entries != null) {
        entries.remove(entry);
      }
    } finally {
      unlock();
    }
  }

  /** Returns the members of this moment. */
  public List<T> members() {
    List<T> members = new ArrayList<>();
    lock();
    try {
      Entry<T> first = entries == null ? null : entries.first();
      for (Entry<T> entry = first; entry != null; entry = entry.next) {
        members.add(entry.member);
      }
    } finally {
      unlock();
    }
    return members;
  }

  public int size() {
    lock();
    int size = entries == null ? 0 : entries.size();
    unlock();
    return size;
  }

  /** Closes the roster and returns the members that it still has. */
  public List<T> close() {
    closed = true;
    return members();
  }

  /** Whether the roster is closed. */
  public boolean isClosed() {
    return closed;
  }
}
