package dev.rubato.internal.engine.life;

import dev.rubato.internal.engine.carrier.CarrierPool;
import dev.rubato.internal.engine.carrier.Roster;
import dev.rubato.internal.engine.thread.Context;
import dev.rubato.internal.engine.thread.Strand;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The threads that no {@link RactorScope} lists: the first of each Ractor, and timers. */
final class Roots {
  private static final List<Roster<ManagedThread>> STRIPES = new ArrayList<>();

  static {
    while (STRIPES.size() < 16 * Integer.highestOneBit(CarrierPool.PARALLELISM)) {
      STRIPES.add(new Roster<>());
    }
  }

  private Roots() {}

  /** Returns a roster that other processors seldom use. Most Ractors end where they began. */
  static Roster<ManagedThread> near(Context caller) {
    Thread runner =
        caller instanceof Strand strand && strand.mount.carrier != null
            ? strand.mount.carrier
            : caller.thread();
    return STRIPES.get((int) runner.threadId() & (STRIPES.size() - 1));
  }

  /** Returns the first thread of each Ractor that has begun to run, and not ended. */
  static List<ManagedThread> ractors() {
    return living().filter(thread -> thread.domain != null).toList();
  }

  static List<ManagedThread> timers() {
    return living().filter(thread -> thread.domain == null).toList();
  }

  private static Stream<ManagedThread> living() {
    return STRIPES.stream()
        .flatMap(stripe -> stripe.members().stream())
        .filter(thread -> !thread.end().isDone());
  }
}
