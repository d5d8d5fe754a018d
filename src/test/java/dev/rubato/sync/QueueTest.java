package dev.rubato.sync;

import static dev.rubato.testing.Waits.LONG;
import static dev.rubato.testing.Waits.parked;
import static dev.rubato.testing.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rubato.RubyThread;
import dev.rubato.error.ClosedQueueException;
import dev.rubato.testing.Caller;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

class QueueTest {
  private static final int ITEMS_EACH = 2_000;

  static Stream<Arguments> producersConsumersAndCapacities() {
    return Stream.of(Caller.values())
        .flatMap(
            producer ->
                Stream.of(Caller.values())
                    .flatMap(
                        consumer ->
                            Stream.of(1, 64).map(max -> Arguments.of(producer, consumer, max))));
  }

  @ParameterizedTest
  @MethodSource("producersConsumersAndCapacities")
  void everyItemArrivesOnceAndInItsProducersOrder(Caller producer, Caller consumer, int max)
      throws Exception {
    SizedQueue<Integer> queue = new SizedQueue<>(max);
    List<Future<Void>> producers = new ArrayList<>();
    List<Future<List<Integer>>> consumers = new ArrayList<>();
    for (int id = 0; id < 3; id++) {
      int first = id * ITEMS_EACH;
      boolean impatient = id == 0; // Its timeouts race the other side's answers.
      producers.add(producer.start(() -> produce(queue, first, impatient)));
      consumers.add(consumer.start(() -> consume(queue, impatient)));
    }
    for (Future<Void> each : producers) {
      each.get();
    }
    queue.close();
    List<Integer> all = new ArrayList<>();
    for (Future<List<Integer>> each : consumers) {
      for (int id = 0; id < 3; id++) {
        int from = id;
        assertThat(each.get().stream().filter(item -> item / ITEMS_EACH == from)).isSorted();
      }
      all.addAll(each.get());
    }
    assertThat(all.stream().sorted().toList())
        .isEqualTo(IntStream.range(0, 3 * ITEMS_EACH).boxed().toList());
  }

  private static void produce(SizedQueue<Integer> queue, int first, boolean impatient)
      throws InterruptedException {
    for (int item = first; item < first + ITEMS_EACH; ) {
      if (queue.push(item, impatient ? Duration.ofNanos(500) : LONG)) {
        item++;
      }
    }
  }

  private static List<Integer> consume(SizedQueue<Integer> queue, boolean impatient)
      throws InterruptedException {
    List<Integer> items = new ArrayList<>();
    while (!queue.isClosed() || !queue.isEmpty()) {
      Integer item = impatient ? queue.pop(Duration.ofNanos(500)) : queue.pop();
      if (item != null) {
        items.add(item);
      }
    }
    return items;
  }

  @ParameterizedTest
  @EnumSource
  void anInterruptedWaitLeavesTheQueueAsItWas(Caller caller) throws Throwable {
    SizedQueue<String> queue = new SizedQueue<>(1);
    caller.run(
        () -> {
          Thread self = Thread.currentThread();
          Runnable interrupter =
              () -> {
                until(() -> queue.numWaiting() == 1);
                self.interrupt();
              };
          Thread.startVirtualThread(interrupter);
          assertThatThrownBy(queue::pop).isInstanceOf(InterruptedException.class);
          queue.push("kept");
          Thread.startVirtualThread(interrupter);
          assertThatThrownBy(() -> queue.push("no")).isInstanceOf(InterruptedException.class);
          assertThat(Thread.interrupted()).isFalse();
        });
    assertThat(queue).containsExactly("kept");
    assertThat(queue.numWaiting()).isZero();
  }

  @Test
  void theWaiterCountIncludesBlockedProducers() throws Exception {
    SizedQueue<Integer> queue = new SizedQueue<>(1);
    queue.push(0);
    List<RubyThread<Void>> producers =
        List.of(parked(() -> queue.push(1)), parked(() -> queue.push(2)));
    assertThat(queue.numWaiting()).isEqualTo(2);
    assertThat(List.of(queue.take(), queue.take(), queue.take())).containsExactly(0, 1, 2);
    RubyThread.values(producers);
  }

  @Test
  void everyKindOfRemovalAdmitsABlockedProducer() throws Exception {
    SizedQueue<Integer> queue = new SizedQueue<>(1);
    queue.push(0);
    IntStream.rangeClosed(1, 4).forEach(item -> parked(() -> queue.push(item)));
    queue.clear();
    assertThat(queue.remove(1)).isTrue();
    assertThat(queue.removeIf(item -> item == 2)).isTrue();
    List<Integer> drained = new ArrayList<>();
    assertThat(queue.drainTo(drained)).isEqualTo(1);
    assertThat(drained).containsExactly(3);
    assertThat(queue).containsExactly(4);
  }

  @Test
  void anIteratorRemovesItsOwnOccurrenceAfterPops() {
    ThreadQueue<String> queue = new ThreadQueue<>(List.of("x", "a", "b", "a", "c", "a"));
    Iterator<String> items = queue.iterator();
    IntStream.range(0, 4).forEach(_ -> items.next());
    queue.poll();
    items.remove();
    assertThat(queue).containsExactly("a", "b", "c", "a");
  }

  @Test
  void aClosedQueueRefusesEveryKindOfAdditionAndTakeSaysSo() {
    ThreadQueue<String> queue = new ThreadQueue<>();
    queue.close();
    assertThatThrownBy(() -> queue.offer("x")).isInstanceOf(ClosedQueueException.class);
    assertThatThrownBy(() -> queue.put("x")).isInstanceOf(ClosedQueueException.class);
    assertThatThrownBy(() -> queue.offer("x", 1, TimeUnit.DAYS))
        .isInstanceOf(ClosedQueueException.class);
    assertThatThrownBy(queue::take).hasMessageContaining("pop()");
  }

  @Test
  void nullIsRefusedWithTheReason() {
    assertThatNullPointerException()
        .isThrownBy(() -> new ThreadQueue<String>().push(null))
        .withMessageContaining("close()");
  }

  @Test
  void extremeTimeLimitsDoNotOverflow() throws Exception {
    ThreadQueue<String> queue = new ThreadQueue<>();
    assertThat(queue.poll(Long.MIN_VALUE, TimeUnit.NANOSECONDS)).isNull();
    RubyThread<String> forever = parked(() -> queue.pop(ChronoUnit.FOREVER.getDuration()));
    RubyThread<String> almost = parked(() -> queue.poll(Long.MAX_VALUE - 1, TimeUnit.NANOSECONDS));
    queue.addAll(List.of("a", "b"));
    assertThat(RubyThread.values(List.of(forever, almost))).containsExactly("a", "b");
  }
}
