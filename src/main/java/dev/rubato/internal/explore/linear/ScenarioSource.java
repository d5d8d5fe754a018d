package dev.rubato.internal.explore.linear;

import dev.rubato.internal.explore.linear.Scenario.Call;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Makes up scenarios: first each pair of operations against each other, and then ever larger ones.
 *
 * <p>Each part draws from its own few operations and arguments. An even mix would hardly ever fill
 * a structure, drain it, or bring two threads to one key.
 */
public final class ScenarioSource {
  /** How often each pair is tried, each time after one more initial call. */
  private static final int PAIR_ROUNDS = 3;

  /** After each this many scenarios, a thread may make one more call. */
  private static final int GROWTH = 80;

  private static final int LONGEST_THREAD = 5;

  /** Enough to outgrow a capacity of 16, or of 32. */
  private static final int LONGEST_START = 34;

  private static final int FINAL_CALLS = 6;

  private final List<DeclaredOperation> operations;
  private final SplittableRandom random;
  private final Deque<Scenario> pairs = new ArrayDeque<>();
  private int grown;

  /** Where the present scenario's favourite arguments begin, in each operation's list. */
  private int firstArgument;

  public ScenarioSource(List<DeclaredOperation> operations, long seed) {
    this.operations = operations;
    this.random = new SplittableRandom(seed);
    for (int round = 0; round < PAIR_ROUNDS; round++) {
      for (int one = 0; one < operations.size(); one++) {
        for (int other = 0; other <= one; other++) {
          int spread = round + 1;
          pairs.add(
              around(List.of(List.of(call(other, spread)), List.of(call(one, spread))), round));
        }
      }
    }
  }

  public Scenario next() {
    if (!pairs.isEmpty()) {
      return pairs.remove();
    }
    firstArgument = random.nextInt(1 << 16);
    int longest = Math.min(LONGEST_THREAD, 2 + grown++ / GROWTH);
    List<List<Call>> threads = new ArrayList<>();
    if (random.nextInt(3) > 0) {
      // A call that is overtaken by many shows stale reads and ABA, and takes few schedules.
      threads.add(calls(1));
      threads.add(calls(2 + random.nextInt(longest)));
    } else {
      for (int left = random.nextInt(4) == 0 ? 3 : 2; left > 0; left--) {
        threads.add(calls(1 + random.nextInt(1 + random.nextInt(longest + 1))));
      }
    }
    boolean isLong = longest == LONGEST_THREAD && random.nextInt(6) == 0;
    return around(threads, random.nextInt(1 + (isLong ? LONGEST_START : 2 * longest)));
  }

  private Scenario around(List<List<Call>> threads, int initialCalls) {
    List<List<Call>> parts = new ArrayList<>(threads);
    parts.addFirst(calls(initialCalls));
    List<Call> last = new ArrayList<>();
    while (last.size() < FINAL_CALLS) {
      last.addAll(calls(FINAL_CALLS / 2));
    }
    parts.addLast(last);
    return new Scenario(parts);
  }

  private List<Call> calls(int count) {
    int[] chosen =
        switch (random.nextInt(3)) {
          case 0 -> IntStream.range(0, operations.size()).toArray();
          case 1 -> random.ints(2, 0, operations.size()).toArray();
          default -> new int[] {random.nextInt(operations.size())};
        };
    int spread = random.nextBoolean() ? 2 : 1 << 16;
    return Stream.generate(() -> call(chosen[random.nextInt(chosen.length)], spread))
        .limit(count)
        .toList();
  }

  private Call call(int operation, int spread) {
    int argument = firstArgument + random.nextInt(spread);
    return new Call(operation, argument % operations.get(operation).variants());
  }
}
