package dev.rubato.internal.explore.model;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rubato.internal.weave.Weaver;
import dev.rubato.race.RaceReport;
import dev.rubato.race.Races;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

/** Searches that run side by side share a weaver, and so meet at its monitor. */
class SharedWeaverTest {
  private static final class Counter {
    static int made = 10;
  }

  private static void body() throws InterruptedException {
    List<Integer> list = new ArrayList<>(List.of(Counter.made));
    Thread other = Thread.ofPlatform().start(() -> assertThat("has " + list).isEqualTo("has [10]"));
    assertThat("has " + list).isEqualTo("has [10]");
    other.join();
  }

  @Test
  void waitForTheWeaverIsNoPartOfTheSchedule() throws InterruptedException {
    Weaver weaver = Selection.weaverFor(SharedWeaverTest.class);
    Races.check(SharedWeaverTest::body);
    AtomicBoolean done = new AtomicBoolean();
    Thread rival =
        Thread.ofPlatform()
            .start(
                () -> {
                  while (!done.get()) {
                    synchronized (weaver) {
                      LockSupport.parkNanos(200_000);
                    }
                    LockSupport.parkNanos(20_000);
                  }
                });
    try {
      for (int i = 0; i < 50; i++) {
        RaceReport report = Races.explore(SharedWeaverTest::body);
        assertThat(report.exhaustive()).as("%s", report).isTrue();
      }
    } finally {
      done.set(true);
      rival.join();
    }
  }
}
