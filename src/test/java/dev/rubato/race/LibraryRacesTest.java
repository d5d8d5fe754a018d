package dev.rubato.race;

import static dev.rubato.race.RaceReport.Kind.DATA_RACE;
import static dev.rubato.race.Threads.assertFails;
import static dev.rubato.race.Threads.together;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Stopwatch;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.EvictingQueue;
import com.google.common.collect.HashBiMap;
import java.util.Map;
import java.util.Queue;
import org.junit.jupiter.api.Test;

/** Which races inside a dependency are excused. */
@SuppressWarnings({"ReturnValueIgnored", "CheckReturnValue"}) // A query is made for its race.
class LibraryRacesTest {
  @Test
  void sizeHintOfAThreadSafeClassIsExcusedAndNamed() {
    RaceReport report =
        Races.configure()
            .maxSchedules(100)
            .explore(
                () -> {
                  Cache<String, Integer> cache =
                      CacheBuilder.newBuilder().concurrencyLevel(1).build();
                  together(() -> cache.put("a", 1), () -> cache.asMap().isEmpty());
                });
    assertThat(report.failed()).as("%s", report).isFalse();
    assertThat(report.toString()).contains("are excused", "Segment.modCount");
  }

  @Test
  void classThatIsNotThreadSafeFailsEvenWithOneWriter() {
    assertFails(
        DATA_RACE,
        () -> {
          Map<String, Integer> map = HashBiMap.create();
          together(() -> map.put("a", 1), map::size);
        });
    assertFails(
        DATA_RACE,
        () -> {
          Queue<Integer> queue = EvictingQueue.create(2);
          together(() -> queue.add(1), queue::size);
        });
    assertFails(
        DATA_RACE,
        () -> {
          Stopwatch watch = Stopwatch.createUnstarted();
          together(watch::start, watch::isRunning);
        });
  }

  @Test
  void aTokenOfVersion1StillEndsAtARaceThatIsNowExcused() {
    RaceReport report =
        Races.replay(
            "r1-afahwz5krvqh0n61",
            () -> {
              Cache<String, Integer> cache = CacheBuilder.newBuilder().concurrencyLevel(1).build();
              Thread writer = new Thread(() -> cache.put("a", 1));
              writer.start();
              boolean _ = cache.asMap().isEmpty();
              writer.join();
            });
    assertThat(report.kind()).isEqualTo(DATA_RACE);
  }
}
