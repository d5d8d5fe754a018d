package dev.rubato.race;

import static dev.rubato.race.Threads.assertProven;
import static dev.rubato.race.Threads.together;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rubato.function.Action;
import dev.rubato.race.Threads.Counter;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

/** Code that follows identity hashes takes the same steps each time. */
class IdentityHashTest {
  private enum Suit {
    CLUBS,
    DIAMONDS,
    HEARTS,
    SPADES
  }

  private static String order() throws InterruptedException {
    Map<Object, String> names = new HashMap<>();
    IdentityHashMap<Object, String> identities = new IdentityHashMap<>();
    for (Suit suit : Suit.values()) {
      names.put(suit, suit.name());
      names.put(new Object(), "object of " + suit);
      names.put(new AtomicInteger(), "atomic of " + suit);
      names.put((Supplier<Suit>) () -> suit, "lambda of " + suit);
      names.put(Thread.ofPlatform().unstarted(() -> {}), "thread of " + suit);
      identities.put(new Counter(), "counter of " + suit);
    }
    names.put(Suit.class, "Suit");
    names.put(Counter.class, "Counter");
    Counter counter = new Counter();
    Action<?> count = () -> counter.value += new EnumMap<>(Suit.class).size() + 1;
    together(count, count);
    return names.values() + " " + identities.values();
  }

  @Test
  void orderOfAHashMapIsTheSameInEverySchedule() {
    Explorer explorer = Races.configure().ignoreDataRaces();
    Outcomes<String> orders = explorer.outcomes(IdentityHashTest::order);
    assertThat(orders).hasSize(1);
    String order = orders.iterator().next();
    assertThat(explorer.replayValue(orders.tokenFor(order), IdentityHashTest::order))
        .isEqualTo(order);
  }

  @Test
  void idOfTheProcessIsNoInputOrOutput() {
    assertProven(() -> together(() -> ProcessHandle.current().pid(), () -> {}));
  }
}
