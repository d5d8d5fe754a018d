package dev.rubato.jmh.report;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;

/** The table of the page, in Markdown. */
final class Table {
  private static final String HEADER =
      """
      | Work | Rubato | CPU | Best peer | Its time | CPU | Ratio | At ten times | Copied |
      |---|--:|--:|---|--:|--:|--:|--:|--:|
      """;
  private static final String NOT_MEASURED = "?";

  final List<Row> rows = new ArrayList<>();
  private final List<Function<Results, List<String>>> lines = new ArrayList<>();

  /** Adds a row, and returns it. */
  Row row(String sections, String label, Cell own) {
    Row row = new Row(sections, label, own);
    rows.add(row);
    lines.add(results -> line(row, results));
    return row;
  }

  /** Adds a heading for the rows that follow. */
  void heading(String text) {
    lines.add(_ -> List.of("**" + text + "**", "", "", "", "", "", "", "", ""));
  }

  /** Adds the geometric means of the rows' ratios. */
  void mean(List<Row> of) {
    lines.add(
        results ->
            List.of(
                "geometric mean",
                "",
                "",
                "",
                "",
                "",
                ratio(mean(of, Row::ratio, results)),
                ratio(mean(of, Row::tenfoldRatio, results)),
                ratio(mean(of, Row::copiedRatio, results))));
  }

  private static Optional<Double> mean(
      List<Row> rows, BiFunction<Row, Results, Optional<Double>> column, Results results) {
    Optional<Double> product = Optional.of(1.0);
    for (Row row : rows) {
      product = product.flatMap(before -> column.apply(row, results).map(ratio -> before * ratio));
    }
    return product.map(all -> Math.pow(all, 1.0 / rows.size()));
  }

  String markdown(Results results) {
    StringBuilder text = new StringBuilder(HEADER);
    lines.forEach(line -> text.append("| " + String.join(" | ", line.apply(results)) + " |\n"));
    return text.toString();
  }

  private static List<String> line(Row row, Results results) {
    Optional<Figure> own = results.of(row.own);
    Optional<Row.Peer> best = row.best(results);
    Optional<Figure> peer = best.map(Row.Peer::cell).flatMap(results::of);
    return List.of(
        row.label,
        time(own.map(Figure::wall)),
        time(own.map(Figure::cpu)),
        best.map(Row.Peer::name).orElse(NOT_MEASURED),
        time(peer.map(Figure::wall)),
        time(peer.map(Figure::cpu)),
        ratio(row.ratio(results)),
        row.hasTenfold() ? ratio(row.tenfoldRatio(results)) : "",
        row.hasCopied() ? ratio(row.copiedRatio(results)) : "");
  }

  private static String time(Optional<Double> nanos) {
    return nanos.map(Table::time).orElse(NOT_MEASURED);
  }

  static String time(double nanos) {
    if (nanos < 10_000) {
      return digits(nanos) + " ns";
    }
    return nanos < 1e6 ? digits(nanos / 1e3) + " µs" : digits(nanos / 1e6) + " ms";
  }

  /** One that reads as less than one is a loss, and is in bold. */
  private static String ratio(Optional<Double> ratio) {
    return ratio
        .map(value -> (value < 0.995 ? "**%s×**" : "%s×").formatted(digits(value)))
        .orElse(NOT_MEASURED);
  }

  private static String digits(double number) {
    int decimals = number >= 99.95 ? 0 : number >= 9.995 ? 1 : 2;
    return String.format(Locale.ROOT, "%,." + decimals + "f", number);
  }
}
