package dev.rubato.libraries.races;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ConcurrentHashMultiset;
import dev.rubato.race.Explorer;
import dev.rubato.race.RaceReport;
import dev.rubato.race.Races;
import java.util.List;
import java.util.Queue;
import org.jctools.queues.atomic.MpmcAtomicArrayQueue;
import org.jctools.queues.atomic.SpscAtomicArrayQueue;
import org.junit.jupiter.api.Test;

/** Checks of linearizability look inside libraries' structures. */
class LinearizableLibrariesTest {
  private static final List<Integer> ITEMS = List.of(1, 2);
  private static final Explorer BRIEF = Races.configure().maxSchedules(3_000);

  @Test
  void guavasMultisetCountsEachElementAtomically() {
    BRIEF
        .linearizability(() -> ConcurrentHashMultiset.<Integer>create())
        .operation("add", ITEMS, (set, item) -> set.add(item, 1))
        .operation("remove", ITEMS, (set, item) -> set.remove(item))
        .operation("count", ITEMS, (set, item) -> set.count(item))
        .check();
  }

  @Test
  void itsSizeIsNotAtomic() {
    RaceReport report =
        Races.linearizability(() -> ConcurrentHashMultiset.<Integer>create())
            .operation("add", ITEMS, (set, item) -> set.add(item, item))
            .operation("size", set -> set.size())
            .explore();

    assertThat(report.toString()).startsWith("Not linearizable").contains("size() ...");
  }

  @Test
  void queueForManyThreadsIsLinearizable() {
    BRIEF
        .linearizability(() -> new MpmcAtomicArrayQueue<Integer>(2))
        .operation("offer", ITEMS, Queue::offer)
        .operation("poll", Queue::poll)
        .check();
  }

  @Test
  void itsRelaxedPollIsNot() {
    RaceReport report =
        Races.linearizability(() -> new MpmcAtomicArrayQueue<Integer>(4))
            .operation("offer", ITEMS, Queue::offer)
            .operation("relaxedPoll", MpmcAtomicArrayQueue::relaxedPoll)
            .explore();

    assertThat(report.toString()).startsWith("Not linearizable").contains("relaxedPoll() -> null");
  }

  @Test
  void queueForOneProducerIsNot() {
    RaceReport report =
        Races.linearizability(() -> new SpscAtomicArrayQueue<Integer>(4))
            .operation("offer", ITEMS, Queue::offer)
            .operation("poll", Queue::poll)
            .explore();

    assertThat(report.failed()).isTrue();
  }
}
