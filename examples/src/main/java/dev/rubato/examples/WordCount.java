package dev.rubato.examples;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rubato.ractor.RactorPool;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Counts the words in all files under a directory, on every core. Each job fills a plain {@code
 * HashMap} of its own. One that reached for a shared map would be refused before it ran.
 */
public final class WordCount {
  private static final Pattern WORD = Pattern.compile("[\\p{L}\\p{M}]+");

  private WordCount() {}

  /** Prints the ten commonest words under the given directory, or else under {@code src}. */
  public static void main(String[] args) throws IOException, InterruptedException {
    countUnder(Path.of(args.length > 0 ? args[0] : "src")).entrySet().stream()
        .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
        .limit(10)
        .forEach(word -> System.out.printf("%,10d  %s%n", word.getValue(), word.getKey()));
  }

  static Map<String, Long> countUnder(Path directory) throws IOException, InterruptedException {
    Map<String, Long> total = new HashMap<>();
    try (RactorPool pool = RactorPool.create(Runtime.getRuntime().availableProcessors())) {
      for (Map<String, Long> counts : pool.map(filesUnder(directory), WordCount::countIn)) {
        counts.forEach((word, count) -> total.merge(word, count, Long::sum));
      }
    }
    return total;
  }

  private static List<Path> filesUnder(Path directory) throws IOException {
    try (Stream<Path> paths = Files.walk(directory)) {
      return paths.filter(Files::isRegularFile).toList();
    }
  }

  /** Runs in a worker. Bytes that are not UTF-8 separate words. */
  private static Map<String, Long> countIn(Path file) throws IOException {
    Map<String, Long> counts = new HashMap<>();
    try (var reader =
        new BufferedReader(new InputStreamReader(Files.newInputStream(file), UTF_8))) {
      reader
          .lines()
          .flatMap(line -> WORD.matcher(line.toLowerCase(Locale.ROOT)).results())
          .forEach(word -> counts.merge(word.group(), 1L, Long::sum));
    }
    return counts;
  }
}
