package dev.rubato.internal.explore.linear;

import static java.util.stream.Collectors.joining;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.CRC32;

/**
 * The calls of one test.
 *
 * @param parts the calls that the main thread makes first, then those of each parallel thread, and
 *     then those that the main thread makes when the others have ended
 */
public record Scenario(List<List<Call>> parts) {
  private static final Pattern TOKEN =
      Pattern.compile("l1-([0-9x._]+)-[0-9a-z]+-(r\\d+-[0-9a-z]+)");

  /** An operation and its argument, each by its index. */
  record Call(int operation, int argument) {
    @Override
    public String toString() {
      return operation + "x" + argument;
    }
  }

  /** A scenario, and the token of one of its schedules. */
  public record Scheduled(Scenario scenario, String schedule) {}

  static Scenario sequential(List<Call> calls) {
    return new Scenario(List.of(calls, List.of()));
  }

  public int threads() {
    return parts.size() - 2;
  }

  /** Tells whether the first thread makes one call, and the only other makes several. */
  public boolean isOneAgainstMany() {
    return threads() == 2 && parts.get(1).size() == 1 && parts.get(2).size() > 1;
  }

  public int parallelCalls() {
    return parts.subList(1, parts.size() - 1).stream().mapToInt(List::size).sum();
  }

  /**
   * Returns the scenarios that are one change simpler: without one or two calls, or with a thread's
   * first or last call left to the main thread.
   */
  public List<Scenario> simplifications() {
    List<Scenario> simpler = new ArrayList<>();
    int last = parts.size() - 1;
    for (int width = 2; width > 0; width--) {
      for (int part = last; part >= 0; part--) {
        for (int end = parts.get(part).size(); end >= width; end--) {
          simpler.add(without(part, end - width, end, (_, _) -> {}));
        }
      }
    }
    for (int part = 1; part < last; part++) {
      int end = parts.get(part).size();
      simpler.add(without(part, 0, 1, (rest, calls) -> rest.getFirst().addAll(calls)));
      simpler.add(without(part, end - 1, end, (rest, calls) -> rest.getLast().addAll(0, calls)));
    }
    return simpler;
  }

  private Scenario without(
      int part, int from, int to, BiConsumer<List<List<Call>>, List<Call>> placer) {
    List<List<Call>> rest = new ArrayList<>();
    parts.forEach(calls -> rest.add(new ArrayList<>(calls)));
    rest.get(part).subList(from, to).clear();
    placer.accept(rest, parts.get(part).subList(from, to));
    rest.subList(1, rest.size() - 1).removeIf(List::isEmpty);
    return new Scenario(rest);
  }

  /** Returns the token for a schedule of this scenario; docs/testing-races.md gives the format. */
  public String token(String schedule, List<DeclaredOperation> operations) {
    String calls =
        parts.stream()
            .map(part -> part.stream().map(Call::toString).collect(joining(".")))
            .collect(joining("_"));
    String names =
        parts.stream()
            .flatMap(List::stream)
            .map(call -> operations.get(call.operation).name())
            .collect(joining());
    CRC32 checksum = new CRC32();
    checksum.update((calls + names).getBytes(StandardCharsets.UTF_8));
    return "l1-" + calls + "-" + Long.toString(checksum.getValue(), 36) + "-" + schedule;
  }

  /**
   * Reads a token.
   *
   * @throws IllegalArgumentException if it is mistyped, or names other operations than these
   */
  public static Scheduled parse(String text, List<DeclaredOperation> operations) {
    Matcher token = TOKEN.matcher(text.strip());
    try {
      if (token.matches()) {
        Scenario scenario =
            new Scenario(
                Arrays.stream(token.group(1).split("_", -1))
                    .map(part -> parseCalls(part, operations))
                    .toList());
        if (scenario.token(token.group(2), operations).equals(token.group())) {
          return new Scheduled(scenario, token.group(2));
        }
      }
    } catch (NumberFormatException | IndexOutOfBoundsException e) {
      throw (IllegalArgumentException) misfit(text).initCause(e);
    }
    throw misfit(text);
  }

  private static List<Call> parseCalls(String part, List<DeclaredOperation> operations) {
    List<Call> calls = new ArrayList<>();
    for (String call : part.isEmpty() ? new String[0] : part.split("\\.", -1)) {
      String[] numbers = call.split("x", 2);
      int operation = Integer.parseInt(numbers[0]);
      int variants = operations.get(operation).variants();
      calls.add(new Call(operation, Objects.checkIndex(Integer.parseInt(numbers[1]), variants)));
    }
    return calls;
  }

  private static IllegalArgumentException misfit(String text) {
    return new IllegalArgumentException(
        ("\"%s\" is not a token for these operations: it is mistyped or cut short, or they have been"
                + " renamed or reordered. Copy the whole of it, from its \"l1\" on, or run the check without it.")
            .formatted(text));
  }
}
