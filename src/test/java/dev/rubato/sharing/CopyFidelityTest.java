package dev.rubato.sharing;

import static dev.rubato.testing.Waits.SHORT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.rubato.RubyThread;
import dev.rubato.Timeouts;
import dev.rubato.error.IsolationException;
import dev.rubato.error.TimeoutExpiredException;
import dev.rubato.function.Shareable;
import dev.rubato.testing.Waits;
import java.nio.ByteBuffer;
import java.sql.DataTruncation;
import java.time.Clock;
import java.time.chrono.IsoChronology;
import java.time.format.DateTimeFormatterBuilder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.IllegalFormatConversionException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.junit.jupiter.api.Test;

/** State that a copy could drop, bend or leave shared without any error. */
// The fixtures are there to be judged and copied, not used.
@SuppressWarnings({"ArrayRecordComponent", "UnusedVariable"})
class CopyFidelityTest {
  static final class Tagged extends ArrayList<String> {
    StringBuilder tag = new StringBuilder("tag");
    int[] counts = {1, 2};
  }

  static final class Coded extends RuntimeException {
    final int code;

    Coded(int code) {
      this.code = code;
    }
  }

  static final class Leaky extends Error {
    final StringBuilder contents;

    Leaky(StringBuilder contents) {
      this.contents = contents;
    }
  }

  @Test
  void aSubclassOfACollectionKeepsCopiesOfItsOwnFields() {
    Tagged original = new Tagged();
    original.addAll(List.of("a", "b", "c"));

    Tagged copy = Sharing.copy(original);

    assertThat(copy).containsExactly("a", "b", "c");
    assertThat(copy.tag).hasToString("tag").isNotSameAs(original.tag);
    assertThat(copy.counts).containsExactly(1, 2).isNotSameAs(original.counts);
  }

  @Test
  void anExceptionKeepsItsPrimitiveFieldsAlsoWhereTheJdkHidesThem() {
    DataTruncation truncation = Sharing.copy(new DataTruncation(3, true, false, 200, 100));

    assertThat(Sharing.copy(new Coded(7)).code).isEqualTo(7);
    assertThat(truncation.getParameter()).isTrue();
    assertThat(truncation.getRead()).isFalse();
    assertThat(Sharing.copy(new IllegalFormatConversionException('d', String.class)))
        .hasMessage("d != java.lang.String");
  }

  @Test
  void slicesOfOneArrayStayConnected() {
    byte[] array = new byte[8];
    record Frame(byte[] array, ByteBuffer body) {}

    Frame copy = Sharing.copy(new Frame(array, ByteBuffer.wrap(array).slice(4, 4)));
    copy.body.put(0, (byte) 7);

    assertThat(copy.array[4]).isEqualTo((byte) 7);
    assertThat(array).containsOnly(0);
  }

  @Test
  void aRecordWhoseConstructorGrowsAnArrayOrFillsInANullIsRefused() {
    record Padded(int[] values) {
      Padded {
        values = Arrays.copyOf(values, values.length + 1);
      }
    }
    record Toggled(StringBuilder text, String mark) {
      Toggled {
        mark = mark == null ? "set" : null;
      }
    }
    assertThatThrownBy(() -> Sharing.copy(new Padded(new int[1])))
        .hasMessageContaining("whose constructor changes `values`");
    assertThatThrownBy(() -> Sharing.copy(new Toggled(new StringBuilder(), null)))
        .hasMessageContaining("whose constructor changes `mark`");
  }

  @Test
  void aRecordWhoseConstructorRejectsWhatItHoldsByNowIsRefusedWithTheCause() {
    record Batch(List<String> lines) {
      Batch {
        Objects.checkIndex(0, lines.size());
      }
    }
    Batch batch = new Batch(new ArrayList<>(List.of("line")));
    batch.lines.clear();

    assertThatThrownBy(() -> Sharing.copy(batch))
        .isInstanceOf(IsolationException.class)
        .hasCauseInstanceOf(IndexOutOfBoundsException.class);
  }

  @Test
  void makeShareableKeepsTheClassOfANestedCollectionOrRefusesIt() {
    assertThatThrownBy(() -> Sharing.makeShareable(List.of(new Tagged())))
        .hasMessageContaining("value[0] is a " + Tagged.class.getName());
    assertThat(Sharing.makeShareable(new Tagged())).isEmpty();
  }

  @Test
  void thousandsOfFrozenMapsAllStayShareable() {
    List<Map<Integer, Integer>> frozen = new ArrayList<>();
    for (int i = 0; i < 5_000; i++) {
      frozen.add(Sharing.makeShareable(new HashMap<>(Map.of(i, i))));
    }
    assertThat(frozen).allMatch(Sharing::isShareable);
  }

  @Test
  void clocksAndCalendarsAreShareableButTheirBuildersAreNot() {
    assertThat(List.of(Clock.systemUTC(), IsoChronology.INSTANCE)).allMatch(Sharing::isShareable);
    assertThat(Sharing.isShareable(new DateTimeFormatterBuilder())).isFalse();
  }

  @Test
  void aShareableFieldThatIsNotFinalMustBeVolatile() {
    final class Published {
      @Shareable volatile Object cache;
    }
    final class Unpublished {
      @Shareable Object cache;
    }
    final class Unvouched {
      volatile String name;
    }
    assertThat(Sharing.isShareable(new Published())).isTrue();
    assertThat(List.of(new Unpublished(), new Unvouched())).noneMatch(Sharing::isShareable);
  }

  @Test
  void anErrorLeavesABoxAsACopyLikeAnyOtherFailure() {
    Owned<StringBuilder> box = Owned.create(() -> new StringBuilder("inside"));
    Leaky thrown =
        catchThrowableOfType(
            Leaky.class,
            () ->
                box.update(
                    contents -> {
                      throw new Leaky(contents);
                    }));
    thrown.contents.setLength(0);
    assertThat(box.take()).hasToString("inside");
  }

  @Test
  void aTimeoutThatExpiresInsideABoxReachesItsOwnCall() {
    Owned<int[]> box = Owned.create(() -> new int[1]);
    assertThatThrownBy(() -> Timeouts.run(SHORT, () -> box.update(_ -> RubyThread.stop())))
        .isInstanceOf(TimeoutExpiredException.class);
  }

  @Test
  void aKillThatArrivesInsideABoxEndsTheThreadQuietly() throws Exception {
    Owned<int[]> box = Owned.create(() -> new int[1]);
    RubyThread<Void> thread = Waits.parked(() -> box.update(_ -> RubyThread.stop()));
    thread.kill();
    thread.join();
    assertThat(thread.status()).isEqualTo(RubyThread.Status.FINISHED);
  }

  @Test
  void aShareableInterfaceVouchesForItsImplementations() {
    @Shareable
    interface Cache {}

    final class Local implements Cache {
      int hits;
    }
    assertThat(Sharing.isShareable(new Local())).isTrue();
  }
}
