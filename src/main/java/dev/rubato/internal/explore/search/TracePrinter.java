package dev.rubato.internal.explore.search;

import dev.rubato.internal.explore.run.Detector;
import dev.rubato.internal.explore.run.ExploredThread;
import dev.rubato.internal.explore.run.StepLog;
import dev.rubato.internal.explore.run.StepLog.Event;
import dev.rubato.internal.explore.run.ThreadTable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Lays a trace out as a table, with a column for each thread and time running down. */
final class TracePrinter {
  private static final int MAX_COLUMNS = 5;
  private static final int MAX_WIDTH = 64;

  /** A text that is too wide keeps this much of its end, where a result would be. */
  private static final int KEPT_TAIL = 12;

  /** A long stretch of one column keeps this many rows at each end. */
  private static final int STRETCH_ENDS = 8;

  /** A long table keeps this many rows at each end. */
  private static final int TABLE_ENDS = 40;

  private record Row(int column, String text, String where, boolean isRacing, int events) {
    String pattern() {
      return text.replaceAll("\\d+", "") + where;
    }
  }

  private final List<ExploredThread> columns;
  private final boolean hasOthers;

  private TracePrinter(List<Event> events, Set<Integer> culprits) {
    // After the culprits, the threads that come back after a switch tell the story.
    Map<ExploredThread, Integer> weight = new HashMap<>();
    ExploredThread previous = null;
    for (Event event : events) {
      weight.putIfAbsent(event.thread, culprits.contains(event.thread.id) ? events.size() : 0);
      weight.merge(event.thread, event.thread == previous ? 0 : 1, Integer::sum);
      previous = event.thread;
    }
    hasOthers = weight.size() > MAX_COLUMNS;
    Comparator<ExploredThread> byId = Comparator.comparingInt(thread -> thread.id);
    columns =
        weight.keySet().stream()
            .sorted(
                Comparator.<ExploredThread>comparingInt(thread -> -weight.getOrDefault(thread, 0))
                    .thenComparing(byId))
            .filter(thread -> !hasOthers || weight.getOrDefault(thread, 0) > 1)
            .limit(hasOthers ? MAX_COLUMNS - 1 : MAX_COLUMNS)
            .sorted(byId)
            .toList();
  }

  static String print(StepLog trace, Detector.@Nullable Race race, Set<Integer> culprits) {
    if (trace.events.stream().noneMatch(trace::matters)) {
      return "";
    }
    Set<Integer> racing =
        race == null ? Set.of() : Set.copyOf(List.of(race.earlier().event(), race.later().event()));
    TracePrinter printer =
        new TracePrinter(trace.events.stream().filter(trace::matters).toList(), culprits);
    List<Row> rows = new ArrayList<>();
    List<Row> stretch = new ArrayList<>();
    for (int i = 0; i < trace.events.size(); i++) {
      if (!trace.matters(trace.events.get(i))) {
        continue;
      }
      Row row = printer.row(trace.events.get(i), racing.contains(i));
      if (!stretch.isEmpty() && stretch.getFirst().column != row.column) {
        rows.addAll(printer.shortenStretch(stretch));
        stretch.clear();
      }
      stretch.add(row);
    }
    rows.addAll(printer.shortenStretch(stretch));
    return printer.table(shorten(rows, TABLE_ENDS)) + (trace.isFull() ? "(and so on)\n" : "");
  }

  private Row row(Event event, boolean isRacing) {
    int column = columns.indexOf(event.thread);
    String text = column < 0 ? event.thread.name() + ": " + event.text : event.text;
    if (text.length() > MAX_WIDTH) {
      text =
          text.substring(0, MAX_WIDTH - KEPT_TAIL - 3)
              + "..."
              + text.substring(text.length() - KEPT_TAIL);
    }
    String where =
        (event.site == null ? "" : event.site.toString()) + (isRacing ? "  <- race" : "");
    return new Row(column < 0 ? columns.size() : column, text, where, isRacing, 1);
  }

  private List<Row> shortenStretch(List<Row> stretch) {
    List<Row> rows = new ArrayList<>();
    int first = 0;
    for (int next = 1; next <= stretch.size(); next++) {
      // A loop that starts or joins many threads gives rows that differ only in a number.
      if (next == stretch.size()
          || !stretch.get(next).pattern().equals(stretch.get(first).pattern())) {
        rows.addAll(shorten(stretch.subList(first, next), 2));
        first = next;
      }
    }
    return shorten(
        rows, stretch.getFirst().column == columns.size() ? STRETCH_ENDS / 2 : STRETCH_ENDS);
  }

  private static List<Row> shorten(List<Row> rows, int ends) {
    if (rows.size() <= 2 * ends + 1) {
      return rows;
    }
    List<Row> kept = new ArrayList<>();
    int skipped = 0;
    for (int i = 0; i < rows.size(); i++) {
      Row row = rows.get(i);
      if (i >= ends && i < rows.size() - ends && !row.isRacing) {
        skipped += row.events;
        continue;
      }
      if (skipped > 0) {
        kept.add(new Row(row.column, "... " + skipped + " more", "", false, skipped));
        skipped = 0;
      }
      kept.add(row);
    }
    return kept;
  }

  private String table(List<Row> rows) {
    List<String> headings = new ArrayList<>(columns.stream().map(ExploredThread::name).toList());
    if (hasOthers) {
      headings.add("others");
    }
    return ThreadTable.layOut(
        headings,
        rows.stream().map(row -> new ThreadTable.Row(row.column, row.text, row.where)).toList());
  }
}
