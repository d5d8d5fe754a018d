package dev.rubato.internal.engine;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The threads that no {@link Owner} lists: the first of each Ractor, and timers. */
final class Roots {
  private static final List<Roster<LogicalThread>> STRIPES = new ArrayList<>();

  static {
    while (STRIPES.size() < 16 * Integer.highestOneBit(CarrierPool.PARALLELISM)) {
      STRIPES.add(new Roster<>());
    }
  }

  private Roots() {}

  /** Returns a roster that other processors seldom use. Most Ractors end where they began. */
  static Roster<LogicalThread> near(Context caller) {
    Thread runner =
        caller instanceof Strand strand && strand.carrier != null
            ? strand.carrier
            : caller.thread();
    return STRIPES.get((int) runner.threadId() & (STRIPES.size() - 1));
  }

  /** Returns the first thread of each Ractor that has begun to run, and not ended. */
  static List<LogicalThread> ractors() {
    return living().filter(thread -> thread.domain != null).toList();
  }

  static List<LogicalThread> timers() {
    return living().filter(thread -> thread.domain == null).toList();
  }

  private static Stream<LogicalThread> living() {
    return STRIPES.stream()
        .flatMap(stripe -> stripe.members().stream())
        .filter(thread -> !thread.end().isDone());
  }
}
