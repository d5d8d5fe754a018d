package dev.rubato.sharing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.HashBiMap;
import com.google.common.collect.ImmutableMultiset;
import com.google.common.collect.LinkedHashMultimap;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What depends on the identity of an object: hashes, and comparisons with a sentinel. */
@SuppressWarnings("ReferenceEquality") // That is the subject.
class IdentityCopyTest {
  /** More copies than it takes for a class to get compiled code. */
  private static final int MANY = 2100;

  static final class Seat {
    int row;
  }

  abstract static class Ticket {
    final Object seat;

    Ticket(Object seat) {
      this.seat = seat;
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Ticket ticket && ticket.seat.equals(seat);
    }

    @Override
    public abstract int hashCode();
  }

  static final class Marked extends Ticket {
    private int memo = -1;

    Marked(Object seat) {
      super(seat);
    }

    @Override
    public int hashCode() {
      return memo == -1 ? compute() : memo;
    }

    private int compute() {
      memo = Objects.hash(seat);
      return memo;
    }
  }

  static final class Flagged extends Ticket {
    private int code;
    private boolean known;

    Flagged(Object seat) {
      super(seat);
    }

    @Override
    public int hashCode() {
      if (!known) {
        code = seat.hashCode();
        known = true;
      }
      return code;
    }
  }

  static final class Eager extends Ticket {
    private final int code;

    Eager(Object seat) {
      super(seat);
      code = 7 * seat.hashCode();
    }

    @Override
    public int hashCode() {
      return code;
    }
  }

  static final class ByIdentity extends Ticket {
    private final int code;

    ByIdentity(Object seat) {
      super(seat);
      code = System.identityHashCode(seat);
    }

    @Override
    public int hashCode() {
      return code;
    }
  }

  static Stream<Function<Object, Ticket>> tickets() {
    return Stream.of(Marked::new, Flagged::new, ByIdentity::new);
  }

  @ParameterizedTest
  @MethodSource("tickets")
  void aKeptHashIsTrueOfTheCopy(Function<Object, Ticket> issue) {
    Set<Ticket> sold = new HashSet<>(Set.of(issue.apply(new Seat())));
    for (int i = 0; i < MANY; i++) {
      Set<Ticket> copy = Sharing.copy(sold);
      assertThat(copy.contains(issue.apply(copy.iterator().next().seat))).isTrue();
    }
  }

  @Test
  void aHashFromTheConstructorIsRefusedOnlyIfItWouldBeStale() {
    Ticket byValue = new Eager(new BitSet());
    assertThat(Sharing.copy(byValue)).isEqualTo(byValue).hasSameHashCodeAs(byValue);
    assertThatThrownBy(() -> Sharing.copy(List.of(new Eager(new Seat()))))
        .hasMessageContainingAll("value[0] is a", "`code` keeps a hash of `seat`");
  }

  @Test
  void aForeignTableFindsEveryKeyAndValue() {
    HashBiMap<Object, Object> table = HashBiMap.create();
    IntStream.range(0, 100).forEach(i -> table.put(new ArrayList<>(List.of(i)), i));
    table.put("last", new Seat());
    assertThat(table.inverse().keySet()).hasSize(101);

    HashBiMap<Object, Object> copy = Sharing.copy(table);

    assertThat(copy).hasSize(101);
    assertThat(copy.inverse().get(copy.get("last"))).isEqualTo("last");
  }

  @Test
  void anImmutableBagIsBuiltAnew() {
    Seat seat = new Seat();
    ImmutableMultiset<Seat> copy = Sharing.copy(ImmutableMultiset.of(seat, seat, new Seat()));
    assertThat(copy.stream().map(copy::count)).containsExactly(2, 2, 1);
  }

  @Test
  void aTableThatCannotBeRefilledIsRefused() {
    LinkedHashMultimap<String, Seat> rows = LinkedHashMultimap.create();
    IntStream.range(0, 50).forEach(_ -> rows.put("front", new Seat()));
    assertThatThrownBy(() -> Sharing.copy(rows)).hasMessageContaining("can't find its own keys");
  }

  static final class Cell {
    private static final Cell END = new Cell();
    static final Cell SAMPLE = new Cell();
    static final int[] UNSET = {};
    Cell next = END;
    int[] marks = UNSET;

    boolean isLast() {
      return END == next;
    }

    boolean isUnset() {
      return marks == UNSET;
    }
  }

  record Path(List<String> steps) {
    static final Path NONE = new Path(new ArrayList<>());

    boolean exists() {
      return this != NONE;
    }
  }

  @Test
  void aSentinelKeepsItsIdentity() {
    for (int i = 0; i < MANY; i++) {
      Cell copy = Sharing.copy(new Cell());
      assertThat(copy.isLast() && copy.isUnset()).isTrue();
      assertThat(Sharing.copy(Path.NONE).exists()).isFalse();
    }
    assertThat(Sharing.isShareable(Cell.END)).isFalse();
  }

  @Test
  void aSentinelThatComesBeforeItsHolderKeepsItsIdentity() {
    Object[] copy = Sharing.copy(new Object[] {Cell.UNSET, new Cell(), Path.NONE});
    assertThat(((Cell) copy[1]).isUnset()).isTrue();
    assertThat(copy[2]).isSameAs(Path.NONE);
  }

  @Test
  void anyOtherConstantIsCopied() {
    assertThat(Sharing.copy(Cell.SAMPLE)).isNotSameAs(Cell.SAMPLE);
  }

  static final class Settings {
    static final Settings DEFAULT = new Settings();
    int retries;

    boolean isDefault() {
      return this == DEFAULT;
    }
  }

  @Test
  void aMutableConstantThatAnybodyMayHoldIsNeitherSharedNorCopiedIfItsIdentityCounts() {
    assertThat(Sharing.copy(new Settings()).isDefault()).isFalse();
    assertThatThrownBy(() -> Sharing.copy(Settings.DEFAULT))
        .hasMessageContaining("a mutable constant that its class compares with ==");
  }
}
