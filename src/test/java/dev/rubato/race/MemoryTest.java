package dev.rubato.race;

import static dev.rubato.race.RaceReport.Kind.DATA_RACE;
import static dev.rubato.race.Threads.assertFails;
import static dev.rubato.race.Threads.assertLosesUpdate;
import static dev.rubato.race.Threads.assertOutcomes;
import static dev.rubato.race.Threads.assertProven;
import static dev.rubato.race.Threads.start;
import static dev.rubato.race.Threads.together;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.util.concurrent.SettableFuture;
import dev.rubato.function.Action;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import org.junit.jupiter.api.Test;

/** Where threads switch, and which accesses are data races. */
class MemoryTest {
  private static int total;

  private static final class Fields {
    static final VarHandle PLAIN = handle();
    static final AtomicIntegerFieldUpdater<Fields> UPDATER =
        AtomicIntegerFieldUpdater.newUpdater(Fields.class, "shared");

    int plain;
    long wide;
    volatile int shared;
    @BenignRace int cached;

    static VarHandle handle() {
      try {
        return MethodHandles.lookup().findVarHandle(Fields.class, "plain", int.class);
      } catch (ReflectiveOperationException e) {
        throw new LinkageError("no such field", e);
      }
    }
  }

  @Test
  void threadsSwitchAtFieldsStaticsAndElements() {
    assertLosesUpdate(
        () -> {
          Fields fields = new Fields();
          together(() -> fields.wide++, () -> fields.wide++);
          return fields.wide;
        });
    assertLosesUpdate(
        () -> {
          together(() -> total++, () -> total++);
          return total;
        });
    assertLosesUpdate(
        () -> {
          double[] array = new double[1];
          together(() -> array[0]++, () -> array[0]++);
          return array[0];
        });
    assertThat(total).isZero();
  }

  @Test
  void threadsSwitchAtConcurrentCollections() {
    assertLosesUpdate(
        () -> {
          Map<String, Integer> map = new ConcurrentHashMap<>(Map.of("n", 0));
          Action<?> increment = () -> map.put("n", map.get("n") + 1);
          together(increment, increment);
          return map.get("n");
        });
  }

  @Test
  void handlesAndUpdatersShareTheFieldWithPlainAccesses() {
    assertLosesUpdate(
        () -> {
          Fields fields = new Fields();
          together(() -> fields.plain++, () -> Fields.PLAIN.getAndAdd(fields, 1));
          return fields.plain;
        });
    assertLosesUpdate(
        () -> {
          Fields fields = new Fields();
          together(
              () -> {
                int seen = fields.shared;
                fields.shared = seen + 1;
              },
              () -> Fields.UPDATER.incrementAndGet(fields));
          return fields.shared;
        });
    assertLosesUpdate(
        () -> {
          int[] array = new int[2];
          together(
              () -> array[1]++,
              () -> MethodHandles.arrayElementVarHandle(int[].class).getAndAdd(array, 1, 1));
          return array[1];
        });
  }

  private static class Base {
    volatile int inherited;
  }

  private static final class Derived extends Base {}

  private static void awaitWriteBy(VarHandle handle) {
    Derived derived = new Derived();
    start(() -> handle.setVolatile(derived, 1));
    while (derived.inherited == 0) {
      Thread.onSpinWait();
    }
  }

  private static VarHandle inherited() throws ReflectiveOperationException {
    return MethodHandles.lookup().findVarHandle(Derived.class, "inherited", int.class);
  }

  @Test
  void handleMayNameAFieldThroughASubclass() {
    assertProven(() -> awaitWriteBy(inherited()));
  }

  @Test
  void writeToAnUnknownPlaceEndsASpin() {
    assertProven(() -> awaitWriteBy(inherited().withInvokeExactBehavior()));
  }

  private static int copyWhileWriting(int from) throws InterruptedException {
    int[] source = {1, 1, 1, 1};
    int[] copy = new int[2];
    together(
        () -> {
          source[0] = 2;
          source[1] = 2;
        },
        () -> System.arraycopy(source, from, copy, 0, 2));
    return copy[0] + copy[1];
  }

  @Test
  void arrayCopyUsesJustTheElementsInItsRange() {
    assertThat(Races.configure().ignoreDataRaces().outcomes(() -> copyWhileWriting(0)))
        .containsExactlyInAnyOrder(2, 3, 4);
    assertFails(DATA_RACE, () -> copyWhileWriting(0));
    assertOutcomes(() -> copyWhileWriting(2), 2);
  }

  @Test
  void independentThreadsNeedOneSchedule() {
    RaceReport report =
        Races.explore(
            () -> {
              int[] slots = new int[3];
              together(() -> slots[0]++, () -> slots[1]++, () -> slots[2]++);
            });
    assertThat(report.exhaustive()).isTrue();
    assertThat(report.schedules()).isOne();
  }

  @Test
  void volatileFlagPublishesWhatCameBefore() {
    assertProven(
        () -> {
          Fields fields = new Fields();
          start(
              () -> {
                fields.plain = 1;
                fields.shared = 1;
              });
          if (fields.shared == 1) {
            assertThat(fields.plain).isOne();
          }
        });
  }

  @Test
  void raceThatDoesNoVisibleHarmIsStillReported() {
    RaceReport report =
        assertFails(
            DATA_RACE,
            () -> {
              Fields fields = new Fields();
              together(() -> fields.plain = 1, () -> fields.plain = 1);
            });
    assertThat(report.toString())
        .contains("Data race on Fields.plain", "thread-1 writes it at MemoryTest.java", "<- race");
  }

  @Test
  void benignRaceIsExcusedForThatFieldAlone() {
    assertProven(
        () -> {
          Fields fields = new Fields();
          together(() -> fields.cached = 1, () -> fields.cached = 1);
        });
    Explorer lenient = Races.configure().allowRace(Fields.class, "plain");
    lenient.check(
        () -> {
          Fields fields = new Fields();
          together(() -> fields.plain = 1, () -> fields.plain = 1);
        });
    RaceReport other =
        lenient.explore(
            () -> {
              Fields fields = new Fields();
              together(() -> fields.wide = 1, () -> fields.wide = 1);
            });
    assertThat(other.kind()).isEqualTo(DATA_RACE);
    assertThatThrownBy(() -> lenient.allowRace(Fields.class, "plian"))
        .hasMessageContaining("no field named plian");
  }

  @Test
  void codeInADependencyJarIsWoven() {
    assertFails(
        DATA_RACE,
        () -> {
          Multiset<String> bag = HashMultiset.create();
          together(() -> bag.add("a"), () -> bag.add("b"));
        });
    assertOutcomes(
        () -> {
          SettableFuture<Integer> future = SettableFuture.create();
          start(() -> future.set(1));
          start(() -> future.set(2));
          return future.get();
        },
        1,
        2);
  }
}
