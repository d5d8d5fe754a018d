package dev.rubato.race;

import static dev.rubato.race.RaceReport.Kind.DATA_RACE;
import static dev.rubato.race.RaceReport.Kind.EXCEPTION;
import static dev.rubato.race.Threads.assertFails;
import static dev.rubato.race.Threads.assertGap;
import static dev.rubato.race.Threads.assertProven;
import static dev.rubato.race.Threads.together;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rubato.race.Threads.Counter;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.ToIntFunction;
import org.junit.jupiter.api.Test;

/** What each mode of an atomic access publishes. */
class AccessOrderTest {
  private static void publish(Consumer<AtomicInteger> write, ToIntFunction<AtomicInteger> read)
      throws InterruptedException {
    Counter data = new Counter();
    AtomicInteger flag = new AtomicInteger();
    together(
        () -> {
          data.value = 1;
          write.accept(flag);
        },
        () -> {
          if (read.applyAsInt(flag) == 1) {
            assertThat(data.value).isOne();
          }
        });
  }

  @Test
  void publicationTakesAReleaseAndAnAcquire() {
    assertProven(() -> publish(flag -> flag.lazySet(1), AtomicInteger::getAcquire));
    assertFails(DATA_RACE, () -> publish(flag -> flag.setPlain(1), AtomicInteger::get));
    assertFails(DATA_RACE, () -> publish(flag -> flag.set(1), AtomicInteger::getOpaque));
    assertFails(
        DATA_RACE, () -> publish(flag -> flag.compareAndExchangeAcquire(0, 1), AtomicInteger::get));
  }

  private static void publishByFences(Runnable before, Runnable after) throws InterruptedException {
    publish(
        flag -> {
          before.run();
          flag.setOpaque(1);
        },
        flag -> {
          int seen = flag.getOpaque();
          after.run();
          return seen;
        });
  }

  @Test
  void fencesPublishOnlyInTheirOwnDirection() {
    assertProven(() -> publishByFences(VarHandle::releaseFence, VarHandle::acquireFence));
    assertProven(() -> publishByFences(VarHandle::fullFence, VarHandle::fullFence));
    assertFails(DATA_RACE, () -> publishByFences(VarHandle::acquireFence, VarHandle::acquireFence));
    assertFails(DATA_RACE, () -> publishByFences(VarHandle::releaseFence, () -> {}));
  }

  @Test
  void plainAccessOfAHandleIsAnOrdinaryOne() {
    assertFails(
        DATA_RACE,
        () -> {
          int[] array = {0};
          VarHandle elements = MethodHandles.arrayElementVarHandle(int[].class);
          together(() -> elements.set(array, 0, 1), () -> array[0] = 2);
        });
  }

  @Test
  void readThatCouldOvertakeAWriteIsNamed() {
    assertGap(
        "may overtake",
        () -> {
          AtomicInteger one = new AtomicInteger();
          AtomicInteger other = new AtomicInteger();
          together(
              () -> {
                one.setRelease(1);
                other.getAcquire();
              },
              () -> {
                other.setRelease(1);
                one.getAcquire();
              });
        });
  }

  private static void setWeakly(boolean retries) throws InterruptedException {
    AtomicInteger value = new AtomicInteger();
    together(
        () -> {
          while (!value.weakCompareAndSetVolatile(0, 1) && retries) {
            Thread.onSpinWait();
          }
        });
    assertThat(value.get()).isOne();
  }

  @Test
  void weakCompareAndSetMayFailWithoutCause() {
    assertProven(() -> setWeakly(true));
    String token = requireNonNull(assertFails(EXCEPTION, () -> setWeakly(false)).token());
    assertThat(Races.replay(token, () -> setWeakly(false)).kind()).isEqualTo(EXCEPTION);
  }
}
