package dev.rubato.sync;

import static dev.rubato.testing.Waits.parked;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;

import dev.rubato.RubyThread;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The queues as code sees them that knows only {@link BlockingQueue}. */
class BlockingQueueViewTest {
  @Test
  void aTimedOfferSaysWhetherItAddedTheItem() throws Exception {
    BlockingQueue<String> queue = new SizedQueue<>(1);
    assertThat(queue.offer("first", 1, TimeUnit.DAYS)).isTrue();
    assertThat(queue.offer("second", 1, TimeUnit.MILLISECONDS)).isFalse();
    assertThat(queue).containsExactly("first");
  }

  @Test
  void remainingCapacityIsTheRoomLeftAndNeverNegative() {
    SizedQueue<String> queue = new SizedQueue<>(5);
    queue.addAll(List.of("a", "b"));
    assertThat(queue.remainingCapacity()).isEqualTo(3);
    queue.setMax(1);
    assertThat(queue.remainingCapacity()).isZero();
    assertThat(new ThreadQueue<>(queue).remainingCapacity()).isEqualTo(Integer.MAX_VALUE);
  }

  @Test
  void aNullIsNotHandedToAWaitingConsumer() throws Exception {
    BlockingQueue<String> queue = new SizedQueue<>(1);
    RubyThread<String> consumer = parked(queue::take);
    assertThatNullPointerException()
        .isThrownBy(() -> queue.put(null))
        .withMessageContaining("close()");
    queue.put("item");
    assertThat(consumer.value()).isEqualTo("item");
  }

  @Test
  void anIteratorRemovesItsOwnOccurrenceAfterItsEarlierRemovals() {
    BlockingQueue<String> queue = new ThreadQueue<>(List.of("x", "y", "twice", "z", "twice"));
    Iterator<String> items = queue.iterator();
    for (int i = 0; i < 3; i++) {
      items.next();
      items.remove();
    }
    assertThat(queue).containsExactly("z", "twice");
  }

  @Test
  void anIteratorRemovesNothingThatCameAfterAClear() {
    BlockingQueue<String> queue = new ThreadQueue<>(List.of("item"));
    Iterator<String> items = queue.iterator();
    items.next();
    queue.clear();
    queue.add("item");
    items.remove();
    assertThat(queue).containsExactly("item");
  }

  @Test
  void removeDoesNotClaimAnItemThatIsPoppedWhileItLooks() {
    BlockingQueue<Object> queue = new ThreadQueue<>();
    Object poppedWhenCompared =
        new Object() {
          @Override
          public boolean equals(Object other) {
            return queue.poll() == other;
          }

          @Override
          public int hashCode() {
            return 0;
          }
        };
    queue.add(poppedWhenCompared);
    assertThat(queue.remove(poppedWhenCompared)).isFalse();
  }

  @Test
  void aQueueThatGrewLargeKeepsEveryItemAndWorksOnAfterwards() {
    BlockingQueue<Integer> queue = new ThreadQueue<>();
    List<Integer> items = IntStream.range(0, 100_000).boxed().toList();
    for (int round = 0; round < 2; round++) {
      List<Integer> drained = new ArrayList<>();
      queue.addAll(items);
      queue.drainTo(drained);
      assertThat(drained).isEqualTo(items);
    }
  }

  @Test
  void anIteratorWhoseItemHasBeenRemovedRemovesNoOther() {
    BlockingQueue<String> queue = new ThreadQueue<>(List.of("kept", "removed"));
    Iterator<String> items = queue.iterator();
    items.next();
    queue.remove(items.next());
    items.remove();
    assertThat(queue).containsExactly("kept");
  }
}
