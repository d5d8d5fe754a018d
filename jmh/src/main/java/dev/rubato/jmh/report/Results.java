package dev.rubato.jmh.report;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** The figures of one machine. They are kept in a file, so that a section can be run alone. */
final class Results {
  private static final String HEADER = "JMH arguments\twall, ns\terror, ns\tCPU, ns\tbytes";

  final String machine;
  private final Map<String, Figure> figures = new TreeMap<>();

  Results(String machine) {
    this.machine = machine;
  }

  static Results read(Path file) throws IOException {
    List<String> lines = Files.readAllLines(file);
    Results results = new Results(lines.getFirst());
    for (String line : lines.subList(2, lines.size())) {
      List<String> fields = List.of(line.split("\t", -1));
      double[] numbers = fields.stream().skip(1).mapToDouble(Double::parseDouble).toArray();
      results.figures.put(
          fields.getFirst(), new Figure(numbers[0], numbers[1], numbers[2], numbers[3]));
    }
    return results;
  }

  void write(Path file) throws IOException {
    List<String> lines = new ArrayList<>(List.of(machine, HEADER));
    figures.forEach(
        (cell, figure) ->
            lines.add(
                String.format(
                    Locale.ROOT,
                    "%s\t%.3f\t%.3f\t%.3f\t%.3f",
                    cell,
                    figure.wall(),
                    figure.error(),
                    figure.cpu(),
                    figure.bytes())));
    Files.write(file, lines);
  }

  void put(Cell cell, Figure figure) {
    figures.put(cell.toString(), figure);
  }

  void remove(Cell cell) {
    figures.remove(cell.toString());
  }

  /** Forgets the figures of all other cells. */
  void retain(List<Cell> cells) {
    figures.keySet().retainAll(cells.stream().map(Cell::toString).toList());
  }

  Optional<Figure> of(Cell cell) {
    return Optional.ofNullable(figures.get(cell.toString()));
  }
}
