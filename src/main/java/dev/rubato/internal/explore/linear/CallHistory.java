package dev.rubato.internal.explore.linear;

import dev.rubato.internal.explore.linear.Scenario.Call;
import dev.rubato.internal.explore.run.ThreadTable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** When each call of one execution began and returned, and with what. */
public final class CallHistory {
  /** One call. Its times count the beginnings and returns before them. */
  static final class Entry {
    final Call call;
    final int column;
    final int began;
    int returned = -1;
    @Nullable Object result = CallResult.Mark.WAITS;

    private Entry(Call call, int column, int began) {
      this.call = call;
      this.column = column;
      this.began = began;
    }

    String describe(List<DeclaredOperation> operations) {
      return operations.get(call.operation()).describe(call.argument());
    }
  }

  final Scenario scenario;

  /** In the order in which they returned. */
  final List<Entry> finished = new ArrayList<>();

  final List<Entry> pending = new ArrayList<>();

  private int time;

  CallHistory(Scenario scenario) {
    this.scenario = scenario;
  }

  Entry begin(Call call, int column) {
    pending.add(new Entry(call, column, time++));
    return pending.getLast();
  }

  void end(Entry entry, @Nullable Object result) {
    entry.returned = time++;
    entry.result = result;
    pending.remove(entry);
    finished.add(entry);
  }

  List<Call> calls() {
    return finished.stream().map(entry -> entry.call).toList();
  }

  /** Describes the first call that ended otherwise here than in a history of the same calls. */
  Optional<String> firstDifference(CallHistory other, List<DeclaredOperation> operations) {
    for (int i = 0; i < other.finished.size(); i++) {
      Entry theirs = other.finished.get(i);
      Object result = i < finished.size() ? finished.get(i).result : CallResult.Mark.WAITS;
      if (!Objects.equals(result, theirs.result)) {
        String call = theirs.describe(operations);
        return Optional.of(
            call
                + CallResult.describe(result)
                + " in place of "
                + call
                + CallResult.describe(theirs.result));
      }
    }
    return Optional.empty();
  }

  public static String threadName(int column) {
    return column == 0 ? "main" : "thread-" + column;
  }

  /**
   * Lays the calls out with a column for each thread and time running down. A call that overlaps
   * another has a row for its beginning and one for its return.
   */
  public String table(List<DeclaredOperation> operations) {
    List<ThreadTable.Row> rows =
        new ArrayList<>(Collections.nCopies(time, new ThreadTable.Row(0, "", "")));
    for (Entry entry : Stream.concat(finished.stream(), pending.stream()).toList()) {
      String call = entry.describe(operations);
      if (entry.returned != entry.began + 1) {
        rows.set(entry.began, new ThreadTable.Row(entry.column, call + " ...", ""));
        call = "... " + call;
      }
      if (entry.returned >= 0) {
        String text = call + CallResult.describe(entry.result);
        rows.set(entry.returned, new ThreadTable.Row(entry.column, text, ""));
      }
    }
    rows.removeIf(row -> row.text().isEmpty());
    List<String> headings =
        IntStream.rangeClosed(0, scenario.threads()).mapToObj(CallHistory::threadName).toList();
    return ThreadTable.layOut(headings, rows);
  }
}
