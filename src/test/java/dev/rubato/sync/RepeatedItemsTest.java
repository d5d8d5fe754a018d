package dev.rubato.sync;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;

class RepeatedItemsTest {
  /** Some are the same object, and some only equal. */
  private static final List<List<Integer>> ITEMS =
      List.of(List.of(0), new ArrayList<>(List.of(0)), List.of(1), new ArrayList<>(List.of(1)));

  @Test
  void anySequenceOfCallsLeavesWhatItLeavesInTheJdksQueue() {
    for (long seed = 0; seed < 500; seed++) {
      List<Object> expected = play(new LinkedBlockingQueue<>(), seed);
      assertThat(play(new ThreadQueue<>(), seed)).as("seed %d", seed).isEqualTo(expected);
    }
  }

  private static List<Object> play(BlockingQueue<List<Integer>> queue, long seed) {
    SplittableRandom random = new SplittableRandom(seed);
    List<Object> seen = new ArrayList<>();
    for (int step = 0; step < 60; step++) {
      List<Integer> item = ITEMS.get(random.nextInt(ITEMS.size()));
      SplittableRandom choices = random.split();
      switch (random.nextInt(10)) {
        case 0 -> seen.add(queue.remove(item));
        case 1 -> seen.add(queue.removeIf(_ -> choices.nextInt(3) == 0));
        case 2 -> seen.add(queue.drainTo(seen, 2));
        case 3 -> removeWhilePopping(queue, choices);
        default -> queue.add(item);
      }
      seen.add(queue.stream().map(System::identityHashCode).toList());
    }
    return seen;
  }

  private static void removeWhilePopping(Queue<List<Integer>> queue, SplittableRandom choices) {
    for (Iterator<List<Integer>> items = queue.iterator(); items.hasNext(); ) {
      items.next();
      int choice = choices.nextInt(4);
      if (choice == 0) {
        queue.poll(); // Perhaps the very item.
      }
      if (choice <= 1) {
        items.remove();
        return;
      }
    }
  }

  @Test
  void anItemThatTheTargetRefusesStaysInTheQueue() {
    ThreadQueue<String> queue = new ThreadQueue<>(List.of("a", "a", "b", "a"));
    Iterator<String> items = queue.iterator();
    queue.close();
    assertThatThrownBy(() -> queue.drainTo(new ArrayBlockingQueue<>(1)))
        .isInstanceOf(IllegalStateException.class);
    assertThat(queue).containsExactly("a", "b", "a");
    assertThat(List.of(items.next(), items.next())).containsExactly("a", "a");
    items.remove();
    assertThat(queue).containsExactly("b", "a");
  }
}
