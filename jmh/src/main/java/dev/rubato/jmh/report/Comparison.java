package dev.rubato.jmh.report;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Runs the comparison and writes it into the manual: the table of {@code performance.md}, between
 * its markers, and beside that page the figures themselves.
 */
public final class Comparison {
  private static final String PAGE = "performance.md";

  private final Table table;
  private final Path page;
  private final Path figures;

  Comparison(Table table, Path docs) {
    this.table = table;
    page = docs.resolve(PAGE);
    figures = docs.resolve("performance.tsv");
  }

  /** Takes the manual's directory, and then the sections to run, or none for all. */
  public static void main(String[] arguments) throws IOException {
    boolean smoke = Boolean.getBoolean("smoke");
    Path docs = smoke ? scratchCopy(Path.of(arguments[0])) : Path.of(arguments[0]);
    Meter meter = smoke ? Meter.SMOKE : Meter.FULL;
    long start = System.nanoTime();
    List<RuntimeException> failures =
        new Comparison(Rows.all(), docs)
            .run(
                List.of(arguments).subList(1, arguments.length),
                Machine.describe(),
                cell -> {
                  System.out.printf("%5d s  %s", (System.nanoTime() - start) / 1_000_000_000, cell);
                  String outcome = "failed";
                  try {
                    Figure figure = meter.measure(cell);
                    outcome = Table.time(figure.wall());
                    return figure;
                  } finally {
                    System.out.println(": " + outcome);
                  }
                });
    if (!failures.isEmpty()) {
      var failure =
          new IllegalStateException("some figures are missing from " + docs.resolve(PAGE));
      failures.forEach(failure::addSuppressed);
      throw failure;
    }
  }

  private static Path scratchCopy(Path docs) throws IOException {
    Path scratch = Files.createDirectories(Path.of("target", "smoke"));
    Files.copy(docs.resolve(PAGE), scratch.resolve(PAGE), StandardCopyOption.REPLACE_EXISTING);
    return scratch;
  }

  /**
   * Writes after each row, so a run that is cut short keeps those that it has finished. A cell that
   * fails loses its figure, and the run goes on.
   *
   * @return the failures
   */
  List<RuntimeException> run(List<String> chosen, String machine, Function<Cell, Figure> meter)
      throws IOException {
    List<String> sections =
        table.rows.stream().flatMap(row -> row.sections.stream()).distinct().toList();
    if (!sections.containsAll(chosen)) {
      throw new IllegalArgumentException(
          "not all of " + chosen + " are sections. Choose from " + sections);
    }
    Results results =
        chosen.isEmpty() || !Files.exists(figures) ? new Results(machine) : Results.read(figures);
    if (!results.machine.equals(machine)) {
      throw new IllegalArgumentException(
          "the other sections were measured on " + results.machine + ". Run them all.");
    }
    render(results); // A missing marker is reported before the wait.
    Run run = new Run(results, meter);
    for (Row row : table.rows) {
      if (chosen.isEmpty() || !Collections.disjoint(chosen, row.sections)) {
        row.usualCells().forEach(run::measure);
        row.furtherCells(results).forEach(run::measure);
        results.write(figures);
        Files.writeString(page, render(results));
      }
    }
    results.retain(
        table.rows.stream()
            .flatMap(
                row -> Stream.concat(row.usualCells().stream(), row.furtherCells(results).stream()))
            .toList());
    results.write(figures);
    return run.failures;
  }

  /** Measures each cell once, however many rows have it. */
  private static final class Run {
    final List<RuntimeException> failures = new ArrayList<>();
    private final Set<Cell> tried = new HashSet<>();
    private final Results results;
    private final Function<Cell, Figure> meter;

    Run(Results results, Function<Cell, Figure> meter) {
      this.results = results;
      this.meter = meter;
    }

    void measure(Cell cell) {
      if (tried.add(cell)) {
        try {
          results.put(cell, meter.apply(cell));
        } catch (RuntimeException failure) {
          results.remove(cell);
          failures.add(failure);
        }
      }
    }
  }

  private String render(Results results) throws IOException {
    String text = fill(Files.readString(page), "machine", results.machine + ".\n");
    return fill(text, "table", table.markdown(results));
  }

  private String fill(String text, String id, String content) {
    String opening = "<!-- " + id + " -->";
    String closing = "<!-- /" + id + " -->";
    int from = text.indexOf(opening);
    int to = text.indexOf(closing, from);
    if (from < 0 || to < 0) {
      throw new IllegalArgumentException(
          "%s has no place for the %s. Add the lines %s and %s"
              .formatted(page, id, opening, closing));
    }
    return text.substring(0, from) + opening + "\n\n" + content + "\n" + text.substring(to);
  }
}
