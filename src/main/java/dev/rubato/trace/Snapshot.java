package dev.rubato.trace;

import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.groupingBy;

import dev.rubato.internal.engine.thread.Tracer.Activity;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A {@link Ledger} as it stood at one moment, in no order yet. */
record Snapshot(
    long horizon,
    long end,
    boolean cutShort,
    Usage total,
    List<LockEntry> locks,
    long locksSeen,
    List<ThreadEntry> threads,
    long threadsSeen,
    SpanRing spans) {

  record LockEntry(long number, @Nullable String ractor, boolean serial, Usage usage) {
    String name() {
      return ractor != null ? "Ractor " + ractor : (serial ? "lock " : "parallel ") + number;
    }
  }

  /**
   * @param current what the thread is doing, which is not yet among the spans
   */
  record ThreadEntry(long number, long lock, String name, Usage usage, Span current) {}

  Trace toTrace() {
    Map<Long, List<Span>> past = spans.byThread(horizon);
    long spansKept = past.values().stream().mapToLong(List::size).sum();
    Map<Long, List<ThreadEntry>> members =
        threads.stream()
            .sorted(comparingLong(ThreadEntry::number))
            .collect(groupingBy(ThreadEntry::lock));
    List<Trace.Group> groups = new ArrayList<>();
    for (LockEntry lock : locks.stream().sorted(comparingLong(LockEntry::number)).toList()) {
      List<Trace.Lane> lanes =
          members.getOrDefault(lock.number, List.of()).stream()
              .map(thread -> lane(thread, past.getOrDefault(thread.number, List.of())))
              .toList();
      groups.add(new Trace.Group(lock.name(), lock.usage, lanes));
    }
    Trace.Dropped dropped =
        new Trace.Dropped(
            Duration.ofNanos(horizon),
            spans.added() - spansKept,
            threadsSeen - threads.size(),
            locksSeen - locks.size());
    return new Trace(Duration.ofNanos(end), total, groups, dropped, cutShort);
  }

  private Trace.Lane lane(ThreadEntry thread, List<Span> past) {
    List<Span> all = new ArrayList<>(past);
    Span current = thread.current;
    if (current.activity() != Activity.ENDED) {
      all.add(new Span(current.activity(), Math.max(current.start(), horizon), end));
    }
    return new Trace.Lane(thread.name, thread.usage, all);
  }
}
