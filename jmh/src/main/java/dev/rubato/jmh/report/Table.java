package dev.rubato.jmh.report;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** A table of the page: Rubato's figure for each row, beside those of any peers. */
final class Table {
  enum Feature {
    /** Every row is repeated at ten times the size. */
    GROWTH,
    /** The last row is the geometric mean of the ratios. */
    MEAN,
    /** The work is in another process, whose CPU time and allocation are not known. */
    WALL_ONLY
  }

  record Row(String label, Cell own, List<Cell> peers) {
    /** The time of the best peer over Rubato's. */
    Ratio ratio(Results results) {
      Figure best =
          peers.stream()
              .map(results::of)
              .min(Comparator.comparingDouble(Figure::wall))
              .orElseThrow();
      return Ratio.of(best, results.of(own));
    }
  }

  /** Rubato's side of some work, at its usual size and at ten times that. */
  private record Growth(String label, Cell usual, Cell tenfold) {
    String markdown(Results results) {
      Figure small = results.of(usual);
      Figure big = results.of(tenfold);
      Ratio ratio = Ratio.of(big, small);
      return line(
          List.of(
              label,
              time(small, true),
              time(big, true),
              ratio.least() > 1 ? "**" + ratio + "**" : ratio.toString(),
              bytes(small) + " and " + bytes(big)));
    }
  }

  /** Names the table's markers on the page. */
  final String id;

  /** Names the table in the chart. */
  final String title;

  final List<Row> rows = new ArrayList<>();
  private final List<Growth> otherGrowths = new ArrayList<>();
  private final List<String> headings;
  private final Set<Feature> features = EnumSet.noneOf(Feature.class);

  /** The headings are of the labels, of Rubato's figures, and of each peer's. */
  Table(String id, String title, String... headings) {
    this.id = id;
    this.title = title;
    this.headings = List.of(headings);
  }

  Table with(Feature... more) {
    features.addAll(Arrays.asList(more));
    return this;
  }

  Table row(String label, Cell own, Cell... peers) {
    rows.add(new Row(label, own, List.of(peers)));
    return this;
  }

  /** Adds a row to the table of growth alone. */
  Table growth(String label, Cell usual, Cell tenfold) {
    otherGrowths.add(new Growth(label, usual, tenfold));
    return this;
  }

  private List<Growth> growths() {
    Stream<Row> repeated = features.contains(Feature.GROWTH) ? rows.stream() : Stream.empty();
    return Stream.concat(
            repeated.map(row -> new Growth(row.label(), row.own(), row.own().tenfold())),
            otherGrowths.stream())
        .toList();
  }

  boolean hasPeers() {
    return headings.size() > 2;
  }

  /** What to measure, in an order that keeps those compared close in time. */
  List<Cell> cells() {
    List<Cell> cells = new ArrayList<>();
    for (Row row : rows) {
      cells.add(row.own());
      cells.addAll(row.peers());
      if (features.contains(Feature.GROWTH)) {
        cells.add(row.own().tenfold());
      }
    }
    otherGrowths.forEach(growth -> cells.addAll(List.of(growth.usual(), growth.tenfold())));
    return cells;
  }

  String markdown(Results results) {
    boolean costs = !features.contains(Feature.WALL_ONLY);
    List<String> header = new ArrayList<>(headings);
    if (hasPeers()) {
      header.add(headings.size() > 3 ? "Ratio to the best" : "Ratio");
    }
    if (costs) {
      header.add("Bytes");
    }
    StringBuilder text = new StringBuilder(header(header));
    for (Row row : rows) {
      List<String> line = new ArrayList<>(List.of(row.label(), time(results.of(row.own()), costs)));
      row.peers().forEach(peer -> line.add(time(results.of(peer), costs)));
      if (hasPeers()) {
        line.add(row.ratio(results).markdown());
      }
      if (costs) {
        line.add(bytes(results.of(row.own())));
      }
      text.append(line(line));
    }
    if (features.contains(Feature.MEAN)) {
      double logs = rows.stream().mapToDouble(row -> Math.log(row.ratio(results).value())).sum();
      double mean = Math.exp(logs / rows.size());
      text.append("| geometric mean |")
          .append(" |".repeat(headings.size() - 1))
          .append(" " + new Ratio(mean, mean, mean).markdown() + " | |\n");
    }
    return text.toString();
  }

  /** One table of all that was repeated at ten times the size, with a heading for each source. */
  static String growth(List<Table> tables, Results results) {
    StringBuilder text =
        new StringBuilder(header(List.of("", "Usual size", "Ten times", "Growth", "Bytes, each")));
    for (Table table : tables) {
      List<Growth> growths = table.growths();
      if (!growths.isEmpty()) {
        String unit = table.headings.getFirst();
        text.append(
            "| **" + table.id + "**" + (unit.isEmpty() ? "" : ", " + unit) + " | | | | |\n");
        growths.forEach(growth -> text.append(growth.markdown(results)));
      }
    }
    return text.toString();
  }

  private static String time(Figure figure, boolean withCpu) {
    return figure.wallText()
        + (withCpu ? " (" + Figure.text(figure.cpu(), figure.wall()) + ")" : "");
  }

  private static String bytes(Figure figure) {
    return Figure.text(figure.bytes(), 10 * figure.bytes());
  }

  private static String header(List<String> headings) {
    return line(headings) + "|---|" + "--:|".repeat(headings.size() - 1) + "\n";
  }

  private static String line(List<String> cells) {
    return "| " + String.join(" | ", cells) + " |\n";
  }
}
