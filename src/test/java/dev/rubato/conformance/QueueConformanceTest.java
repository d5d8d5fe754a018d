package dev.rubato.conformance;

import static dev.rubato.testing.Waits.LONG;
import static dev.rubato.testing.Waits.SHORT;
import static dev.rubato.testing.Waits.parked;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rubato.RubyThread;
import dev.rubato.RubyThread.Status;
import dev.rubato.error.ClosedQueueException;
import dev.rubato.sync.SizedQueue;
import dev.rubato.sync.ThreadQueue;
import dev.rubato.testing.OnRubyThread;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** What CRuby's Queue and SizedQueue do. */
@ExtendWith(OnRubyThread.class)
class QueueConformanceTest {
  private final ThreadQueue<Object> queue = new ThreadQueue<>();
  private final SizedQueue<String> sized = new SizedQueue<>(1);

  @Test
  void fifo_with_nil_items() throws Exception {
    ThreadQueue<Integer> numbers = new ThreadQueue<>(List.of(1, 2));
    assertThatThrownBy(() -> numbers.push(null)).isInstanceOf(NullPointerException.class);
    numbers.push(3);
    assertThat(List.of(numbers.pop(), numbers.pop(), numbers.pop())).containsExactly(1, 2, 3);
    numbers.push(4);
    numbers.clear();
    assertThat(numbers).isEmpty();
  }

  @Test
  void pop_without_waiting_and_with_timeout() throws Exception {
    assertThatThrownBy(queue::remove).isInstanceOf(NoSuchElementException.class);
    assertThat(queue.pop(Duration.ZERO)).isNull();
    assertThat(queue.pop(SHORT)).isNull();
    assertThat(queue.pop(SHORT.negated())).isNull();
    assertThat(queue.numWaiting()).isZero();
    queue.push("item");
    assertThat(queue.pop(Duration.ZERO)).isEqualTo("item");
  }

  @Test
  void closed_queue_drains_then_gives_nil() throws Exception {
    queue.push("last");
    queue.close();
    queue.close();
    assertThat(queue.isClosed()).isTrue();
    assertThatThrownBy(() -> queue.push(1)).isInstanceOf(ClosedQueueException.class);
    assertThat(queue.pop()).isEqualTo("last");
    assertThat(queue.pop()).isNull();
    assertThat(queue.pop(LONG)).isNull();
  }

  @Test
  void close_wakes_all_consumers() throws Exception {
    List<RubyThread<Object>> threads =
        List.of(
            parked(() -> queue.pop()), parked(() -> queue.pop()), parked(() -> queue.pop(LONG)));
    assertThat(queue.numWaiting()).isEqualTo(3);
    queue.close();
    assertThat(RubyThread.values(threads)).containsExactly(null, null, null);
    assertThat(queue.numWaiting()).isZero();
  }

  @Test
  void consumers_are_served_in_arrival_order() throws Exception {
    List<RubyThread<Object>> threads =
        Stream.generate(() -> parked(() -> queue.pop())).limit(3).toList();
    queue.addAll(List.of(0, 1, 2));
    assertThat(RubyThread.values(threads)).containsExactly(0, 1, 2);
  }

  @Test
  void interrupted_consumer_leaves_the_line() throws Exception {
    RubyThread<Object> first = parked(() -> queue.pop());
    RubyThread<Object> second = parked(() -> queue.pop());
    first.kill();
    first.join();
    assertThat(queue.numWaiting()).isEqualTo(1);
    queue.push("item");
    assertThat(second.value()).isEqualTo("item");
  }

  @Test
  void sized_capacity_must_be_positive() {
    assertThatIllegalArgumentException().isThrownBy(() -> new SizedQueue<>(0));
    assertThatIllegalArgumentException().isThrownBy(() -> new SizedQueue<>(-1));
    assertThatIllegalArgumentException().isThrownBy(() -> sized.setMax(0));
    assertThat(sized.max()).isEqualTo(1);
  }

  @Test
  void sized_push_when_full() throws Exception {
    sized.push("a");
    assertThatIllegalStateException().isThrownBy(() -> sized.add("b"));
    assertThat(sized.push("b", Duration.ZERO)).isFalse();
    assertThat(sized.push("b", SHORT)).isFalse();
    RubyThread<Boolean> producer = parked(() -> sized.push("c", LONG));
    assertThat(List.of(sized.size(), sized.numWaiting())).containsExactly(1, 1);
    assertThat(List.of(sized.pop(), sized.pop())).containsExactly("a", "c");
    assertThat(producer.value()).isTrue();
  }

  @Test
  void sized_close_fails_blocked_producers() throws Exception {
    sized.push("kept");
    List<RubyThread<?>> producers =
        List.of(parked(() -> sized.push("x")), parked(() -> sized.push("y", LONG)));
    sized.close();
    for (RubyThread<?> producer : producers) {
      assertThatThrownBy(producer::value).isInstanceOf(ClosedQueueException.class);
    }
    assertThat(sized.push("closed and full", Duration.ZERO)).isFalse();
    assertThat(sized.offer("closed and full", 0, TimeUnit.SECONDS)).isFalse();
    assertThatThrownBy(() -> sized.push("z", SHORT)).isInstanceOf(ClosedQueueException.class);
    assertThat(sized.pop()).isEqualTo("kept");
    assertThatThrownBy(() -> sized.push("z", Duration.ZERO))
        .isInstanceOf(ClosedQueueException.class);
    assertThat(sized.pop()).isNull();
  }

  @Test
  void sized_growing_max_admits_producers() throws Exception {
    sized.push("first");
    List<RubyThread<Void>> producers =
        Stream.of("a", "b", "c").map(item -> parked(() -> sized.push(item))).toList();
    sized.setMax(3);
    RubyThread.values(producers.subList(0, 2));
    assertThat(producers.getLast().status()).isEqualTo(Status.SLEEPING);
    assertThat(List.of(sized.size(), sized.numWaiting())).containsExactly(3, 1);
  }

  @Test
  void sized_shrinking_max_keeps_items() throws Exception {
    sized.setMax(3);
    sized.addAll(List.of("1", "2", "3"));
    sized.setMax(1);
    assertThat(List.of(sized.size(), sized.max())).containsExactly(3, 1);
    List<String> steps = new ArrayList<>();
    for (int i = 0; i < 3; i++) {
      steps.add(sized.pop() + " " + sized.offer("new"));
    }
    assertThat(steps).containsExactly("1 false", "2 false", "3 true");
  }
}
