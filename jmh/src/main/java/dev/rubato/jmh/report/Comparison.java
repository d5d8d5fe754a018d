package dev.rubato.jmh.report;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * Runs the comparison and writes it into the manual: the tables of {@code performance.md}, each
 * between its markers, and beside that page a chart and the figures themselves.
 */
public final class Comparison {
  private final Map<String, List<Table>> sections;
  private final Path page;
  private final Path chart;
  private final Path figures;

  Comparison(Map<String, List<Table>> sections, Path docs) {
    this.sections = sections;
    page = docs.resolve("performance.md");
    chart = docs.resolve("performance.svg");
    figures = docs.resolve("performance.tsv");
  }

  /** Takes the manual's directory, and then the sections to run, or none for all. */
  public static void main(String[] arguments) throws IOException {
    long start = System.nanoTime();
    new Comparison(Sections.all(), Path.of(arguments[0]))
        .run(
            List.of(arguments).subList(1, arguments.length),
            Machine.describe(),
            cell -> {
              Figure figure = cell.measure();
              long seconds = (System.nanoTime() - start) / 1_000_000_000;
              System.out.printf("%5d s  %s: %s%n", seconds, cell, figure.wallText());
              return figure;
            });
  }

  /** Writes after each section, so a run that is cut short keeps those that it has finished. */
  void run(List<String> chosen, String machine, Function<Cell, Figure> meter) throws IOException {
    if (!sections.keySet().containsAll(chosen)) {
      throw new IllegalArgumentException(
          "not all of " + chosen + " are sections. Choose from " + sections.keySet());
    }
    Results results = Files.exists(figures) ? Results.read(figures) : new Results(machine);
    if (!results.machine.equals(machine)) {
      if (!chosen.isEmpty()) {
        throw new IllegalArgumentException(
            "the other sections were measured on " + results.machine + ". Run them all.");
      }
      results = new Results(machine);
    }
    render(results); // A missing marker is reported before the wait.
    for (String name : chosen.isEmpty() ? sections.keySet() : chosen) {
      for (Cell cell :
          sections.get(name).stream().map(Table::cells).flatMap(List::stream).distinct().toList()) {
        results.put(cell, meter.apply(cell));
      }
      results.write(figures);
      Files.writeString(page, render(results));
      Files.writeString(chart, Chart.of(measured(results), results));
    }
  }

  private List<Table> tables() {
    return sections.values().stream().flatMap(List::stream).toList();
  }

  private List<Table> measured(Results results) {
    return tables().stream().filter(t -> t.cells().stream().allMatch(results::has)).toList();
  }

  private String render(Results results) throws IOException {
    List<Table> measured = measured(results);
    String text = fill(Files.readString(page), "machine", Chart.escape(results.machine) + ".\n");
    for (Table table : tables()) {
      String markdown = measured.contains(table) ? table.markdown(results) : "Not measured.\n";
      text = fill(text, table.id, markdown);
    }
    return fill(text, "growth", Table.growth(measured, results));
  }

  private String fill(String text, String id, String content) {
    String opening = "<!-- " + id + " -->";
    String closing = "<!-- /" + id + " -->";
    int from = text.indexOf(opening);
    int to = text.indexOf(closing, from);
    if (from < 0 || to < 0) {
      throw new IllegalArgumentException(
          "%s has no place for a table. Add the lines %s and %s".formatted(page, opening, closing));
    }
    return text.substring(0, from) + opening + "\n\n" + content + "\n" + text.substring(to);
  }
}
