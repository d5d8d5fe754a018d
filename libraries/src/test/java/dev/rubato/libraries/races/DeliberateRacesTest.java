package dev.rubato.libraries.races;

import static dev.rubato.libraries.races.Verdicts.assertFailsAndReplays;
import static dev.rubato.libraries.races.Verdicts.assertPasses;
import static dev.rubato.libraries.races.Verdicts.both;
import static dev.rubato.libraries.races.Verdicts.twice;
import static dev.rubato.race.RaceReport.Kind.DATA_RACE;
import static dev.rubato.race.RaceReport.Kind.EXCEPTION;
import static org.assertj.core.api.Assertions.assertThat;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.rubato.libraries.races.Verdicts.Box;
import dev.rubato.race.RaceAction;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.Queue;
import okio.ByteString;
import org.HdrHistogram.Histogram;
import org.apache.commons.lang3.mutable.MutableInt;
import org.jctools.queues.MpscUnboundedArrayQueue;
import org.jctools.queues.SpscArrayQueue;
import org.junit.jupiter.api.Test;

/** Races that libraries run on purpose pass, and their unsafe classes still fail. */
@SuppressWarnings("ReturnValueIgnored") // A query is made for the memory that it uses.
class DeliberateRacesTest {
  @Test
  void cachedViewIsExcused() {
    String report =
        assertPasses(
            () -> {
              Cache<String, Integer> cache = Caffeine.newBuilder().build();
              twice(() -> cache.asMap().keySet().size());
            });
    assertThat(report).contains("keySet: it caches a value at its first use");
  }

  @Test
  void hashThatIsCachedThroughAccessorsIsExcused() {
    String report =
        assertPasses(
            () -> {
              ByteString bytes = ByteString.of((byte) 1);
              twice(bytes::hashCode);
            });
    assertThat(report).contains("ByteString.hashCode");
  }

  @Test
  void doubleCheckedRegistryIsExcused() {
    assertPasses(
        () -> {
          MeterRegistry registry = new SimpleMeterRegistry();
          twice(() -> registry.counter("calls").increment());
          assertThat(registry.counter("calls").count()).isEqualTo(2);
        });
  }

  @Test
  void queuePublishesItsItemsThroughUnsafeWhileItGrows() {
    assertPasses(
        () -> {
          Queue<Box> queue = new MpscUnboundedArrayQueue<>(2);
          RaceAction offerTwo =
              () -> {
                for (int i = 0; i < 2; i++) {
                  Box box = new Box();
                  box.value = 1;
                  queue.offer(box);
                }
              };
          both(
              offerTwo,
              () -> {
                offerTwo.run();
                assertThat(queue.remove().value).isOne();
              });
        });
  }

  @Test
  void queueForOneProducerLosesAnItemOfTwo() {
    assertFailsAndReplays(
        EXCEPTION,
        () -> {
          Queue<Integer> queue = new SpscArrayQueue<>(4);
          twice(() -> queue.offer(1));
          assertThat(queue.size()).isEqualTo(2);
        });
  }

  @Test
  void twoWritersFailThoughTheClassHasVolatileFields() {
    assertFailsAndReplays(
        DATA_RACE,
        () -> {
          Histogram histogram = new Histogram(100, 1);
          twice(() -> histogram.recordValue(5));
        });
  }

  @Test
  void oneReaderFailsIfTheClassNeverSynchronizes() {
    assertFailsAndReplays(
        DATA_RACE,
        () -> {
          MutableInt count = new MutableInt();
          both(count::increment, count::intValue);
        });
  }
}
