package dev.rubato.internal.engine;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The threads that no {@link Owner} lists: the first of each Ractor, and timers. */
final class Roots {
  /** Several, so that processors that start Ractors at once seldom meet. A power of two. */
  private static final List<Roster<LogicalThread>> STRIPES = new ArrayList<>();

  static {
    while (STRIPES.size() < 4 * Integer.highestOneBit(CarrierPool.PARALLELISM)) {
      STRIPES.add(new Roster<>());
    }
  }

  private Roots() {}

  static Roster.@Nullable Entry<LogicalThread> add(LogicalThread thread) {
    return stripeOf(thread).add(thread);
  }

  static void remove(LogicalThread thread, Roster.Entry<LogicalThread> place) {
    stripeOf(thread).remove(place);
  }

  private static Roster<LogicalThread> stripeOf(LogicalThread thread) {
    return STRIPES.get((int) thread.main.base().thread().threadId() & (STRIPES.size() - 1));
  }

  /** Returns the first thread of each living Ractor. */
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
