package dev.rubato.internal.explore.run;

import java.util.List;
import java.util.StringJoiner;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Lays out a table with a column for each thread, and one for places in the code if it has any. */
public final class ThreadTable {
  /** A line, which has a text in one thread's column. */
  public record Row(int column, String text, String where) {}

  private ThreadTable() {}

  public static String layOut(List<String> headings, List<Row> rows) {
    int[] widths = headings.stream().mapToInt(String::length).toArray();
    for (Row row : rows) {
      widths[row.column] = Math.max(widths[row.column], row.text.length());
    }
    boolean hasPlaces = rows.stream().anyMatch(row -> !row.where.isEmpty());
    StringBuilder table = new StringBuilder();
    table.append(line(widths, " | ", headings::get, hasPlaces ? "where" : null));
    table.append(
        line(widths, "-+-", column -> "-".repeat(widths[column]), hasPlaces ? "-----" : null));
    for (Row row : rows) {
      IntFunction<String> cells = column -> column == row.column ? row.text : "";
      table.append(line(widths, " | ", cells, hasPlaces ? row.where : null));
    }
    return table.toString();
  }

  private static String line(
      int[] widths, String border, IntFunction<String> cells, @Nullable String where) {
    StringJoiner line = new StringJoiner(border);
    for (int column = 0; column < widths.length; column++) {
      String cell = cells.apply(column);
      line.add(cell + " ".repeat(widths[column] - cell.length()));
    }
    return (where == null ? line : line.add(where)).toString().stripTrailing() + "\n";
  }
}
