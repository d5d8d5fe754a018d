package dev.rubato.race;

import static dev.rubato.race.RaceReport.Kind.DEADLOCK;
import static dev.rubato.race.Threads.assertFails;
import static dev.rubato.race.Threads.assertPasses;
import static dev.rubato.race.Threads.assertProven;
import static dev.rubato.race.Threads.together;
import static dev.rubato.race.Threads.unchecked;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rubato.race.Threads.Counter;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;

@SuppressWarnings({"ClassInitializationDeadlock", "LockOnNonEnclosingClassLiteral"})
class ClassInitialisersTest {
  static class Codec {
    static final Codec PLAIN = new PlainCodec();

    static void load() {}
  }

  static class PlainCodec extends Codec {
    static void make() {}
  }

  static class Registry {
    static final Codec DEFAULT = Codec.PLAIN;

    static void load() {}
  }

  static class Ping {
    static int value = Pong.value + 1;
  }

  static class Pong {
    static int value = Ping.value + 1;
  }

  static class Starter {
    static int value;

    static {
      unchecked(() -> together(Starter::load)).run();
    }

    static void load() {}
  }

  static class Guarded {
    static int value;

    static {
      synchronized (Counter.class) {
        value = 1;
      }
    }
  }

  interface Format {
    Format PLAIN = new PlainFormat();

    default void apply() {}
  }

  static class PlainFormat implements Format {}

  @Test
  void cycleThroughAnInterfaceIsNamed() {
    RaceReport report = assertPasses(() -> together(() -> Format.PLAIN.apply(), PlainFormat::new));
    assertThat(report.exhaustive()).isFalse();
    assertThat(report.toString())
        .contains("the initialisers of Format and PlainFormat need each other");
  }

  @Test
  void threadsThatEnterACycleAtDifferentClassesDeadlock() {
    RaceAction body = () -> together(Codec::load, PlainCodec::new);
    RaceReport report = assertFails(DEADLOCK, body);
    assertThat(report.toString())
        .contains("the initialisers of Codec and PlainCodec need each other");
    assertThat(Races.replay(report.token(), body).kind()).isEqualTo(DEADLOCK);
    assertFails(DEADLOCK, () -> together(PlainCodec::make, Registry::load));
    assertFails(
        DEADLOCK,
        () ->
            together(
                () -> assertThat(Ping.value).isPositive(),
                () -> assertThat(Pong.value).isPositive()));
  }

  @Test
  void threadsThatEnterAtTheSameClassDoNot() {
    assertProven(() -> together(PlainCodec::make, PlainCodec::new));
    assertProven(
        () ->
            together(
                Registry::load,
                () -> {
                  Registry.load();
                  PlainCodec.make();
                }));
  }

  @Test
  void cycleThatIsOrderedBeforeItsOtherUsersIsHarmless() {
    assertProven(
        () -> {
          Codec.load();
          together(Codec::load, PlainCodec::new);
        });
    assertProven(
        () -> {
          CountDownLatch loaded = new CountDownLatch(1);
          together(
              () -> {
                Codec.load();
                loaded.countDown();
              },
              () -> {
                loaded.await();
                PlainCodec.make();
              });
        });
  }

  @Test
  void initialiserThatWaitsForAUserOfItsClassDeadlocks() {
    assertThat(assertFails(DEADLOCK, Starter::load).toString())
        .contains("waits for the initialiser of Starter");
  }

  @Test
  void firstUseUnderALockThatTheInitialiserTakesIsNamed() {
    RaceReport report =
        assertPasses(
            () ->
                together(
                    () -> assertThat(Guarded.value).isOne(),
                    () -> {
                      synchronized (Counter.class) {
                        assertThat(Guarded.value).isOne();
                      }
                    }));
    assertThat(report.exhaustive()).isFalse();
    assertThat(report.toString()).contains("Guarded is first used under a lock");
  }
}
