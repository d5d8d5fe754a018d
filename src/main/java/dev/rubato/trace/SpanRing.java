package dev.rubato.trace;

import dev.rubato.internal.engine.thread.Tracer.Activity;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The latest spans of all threads, in the order in which they ended. Adding allocates nothing. */
final class SpanRing {
  private static final Activity[] ACTIVITIES = Activity.values();
  private static final int ACTIVITY_BITS = 3;

  /** A thread's number and an activity, a start, and an end. */
  private static final int WORDS_PER_SPAN = 3;

  static final int MAX_CAPACITY = 100_000_000;

  private final long[] words;
  private int next;
  private long added;

  /** When the newest span that has been overwritten ended. */
  private long horizon;

  SpanRing(int capacity) {
    words = new long[capacity * WORDS_PER_SPAN];
  }

  /** Creates a copy to read from. */
  SpanRing(SpanRing original) {
    words = new long[original.size() * WORDS_PER_SPAN];
    System.arraycopy(original.words, 0, words, 0, words.length);
    next = original.next;
    added = original.added;
    horizon = original.horizon;
  }

  @SuppressWarnings("EnumOrdinal") // It never leaves this class.
  void add(long thread, Activity activity, long start, long end) {
    if (next == words.length) {
      next = 0;
    }
    horizon = words[next + 2];
    words[next++] = (thread << ACTIVITY_BITS) | activity.ordinal();
    words[next++] = start;
    words[next++] = end;
    added++;
  }

  private int size() {
    return (int) Math.min(added, words.length / WORDS_PER_SPAN);
  }

  /** Returns the time from which on no span is missing. */
  long horizon() {
    return horizon;
  }

  /** Returns how many spans were ever added. */
  long added() {
    return added;
  }

  /** Returns each thread's spans in order, without what lies before a time. */
  Map<Long, List<Span>> byThread(long from) {
    Map<Long, List<Span>> spans = new HashMap<>();
    int used = size() * WORDS_PER_SPAN;
    for (int offset = 0; offset < used; offset += WORDS_PER_SPAN) {
      int at = (next + offset) % used;
      if (words[at + 2] > from || from == 0) {
        Activity activity = ACTIVITIES[(int) (words[at] & ((1 << ACTIVITY_BITS) - 1))];
        spans
            .computeIfAbsent(words[at] >>> ACTIVITY_BITS, _ -> new ArrayList<>())
            .add(new Span(activity, Math.max(words[at + 1], from), words[at + 2]));
      }
    }
    return spans;
  }
}
