package dev.rubato.sharing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Containers that hash or order their elements, on a cycle or too deep to be copied in one go. */
class CyclicCopyTest {
  /** Hashed and ordered by a part that comes after its way back, and so is copied late. */
  static final class Member implements Comparable<Member> {
    Object group;
    final List<Integer> rank = new ArrayList<>();

    Member(int rank) {
      this.rank.add(rank);
    }

    private int rank() {
      return rank == null || rank.isEmpty() ? 0 : rank.getFirst();
    }

    @Override
    public int compareTo(Member other) {
      return Integer.compare(rank(), other.rank());
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Member member && rank() == member.rank();
    }

    @Override
    public int hashCode() {
      return rank();
    }
  }

  static final class Club extends HashSet<Member> {}

  record Wrapped(Object held) {}

  static Stream<Function<List<Member>, Object>> groups() {
    return Stream.of(
        HashSet::new,
        TreeSet::new,
        PriorityQueue::new,
        members -> new HashMap<>(byMember(members)),
        members -> new TreeMap<>(byMember(members)),
        members -> {
          Club club = new Club();
          club.addAll(members);
          return club;
        });
  }

  private static Map<Member, Member> byMember(List<Member> members) {
    return members.stream().collect(Collectors.toMap(member -> member, member -> member));
  }

  private static List<Member> members() {
    return IntStream.rangeClosed(1, 9).mapToObj(Member::new).toList();
  }

  private static void assertSound(Object group) {
    if (group instanceof PriorityQueue<?> queue) {
      List<Object> served = Stream.<Object>generate(queue::poll).limit(queue.size()).toList();
      assertThat(served).isEqualTo(members());
    } else {
      Set<?> keys = group instanceof Map<?, ?> map ? map.keySet() : (Set<?>) group;
      assertThat(keys).hasSameSizeAs(members());
      assertThat(members()).allMatch(keys::contains);
    }
  }

  @ParameterizedTest
  @MethodSource("groups")
  void aContainerThatItsElementsPointBackAtIsSoundFromWhicheverEndItIsCopied(
      Function<List<Member>, Object> gather) {
    List<Member> members = members();
    Object group = gather.apply(members);
    members.forEach(member -> member.group = group);

    assertSound(Sharing.copy(group));
    for (Member member : members) {
      assertSound(Sharing.copy(member).group);
    }
  }

  @ParameterizedTest
  @MethodSource("groups")
  void aContainerIsSoundAtAnyDepth(Function<List<Member>, Object> gather) {
    Object message = gather.apply(members());
    for (int depth = 0; depth < 100; depth++) {
      Object copy = Sharing.copy(message);
      while (copy instanceof Object[] array) {
        copy = array[0];
      }
      assertSound(copy);
      message = new Object[] {message};
    }
  }

  static Stream<Function<List<Member>, Object>> immutableGroups() {
    return Stream.of(Set::copyOf, members -> Map.copyOf(byMember(members)));
  }

  @ParameterizedTest
  @MethodSource({"groups", "immutableGroups"})
  void aContainerThatOneElementPointsBackAtIsSound(Function<List<Member>, Object> gather) {
    List<Member> members = members();
    Member last = members.getLast();
    last.group = gather.apply(members);

    assertSound(Sharing.copy(last).group);
    assertSound(Sharing.copy(last.group));
  }

  @Test
  void keysThatHashByOtherContainersOfTheirCycleAreAllFound() {
    Object[] wayBack = new Object[1];
    Map<Object, Object> innermost = new HashMap<>(Map.of(new Wrapped(wayBack), "inner"));
    Map<Object, Object> middle = new HashMap<>(Map.of(innermost, "middle"));
    wayBack[0] = new HashMap<>(Map.of(middle, "outer"));

    for (Object start : List.of(innermost, middle, wayBack[0])) {
      Object copy = Sharing.copy(start);
      for (int step = 0; step < 3; step++) {
        Map<?, ?> map = (Map<?, ?>) copy;
        Object key = map.keySet().iterator().next();
        assertThat(map.size()).isOne();
        assertThat(map.containsKey(key)).isTrue();
        copy = key instanceof Wrapped(Object[] held) ? held[0] : key;
      }
    }
  }

  @Test
  void aConstructorOnACycleSeesThePartsThatAreOffIt() {
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Checked(Object[] slots, List<Object> view) {
      Checked {
        Objects.requireNonNull(slots[0]);
        Objects.requireNonNull(view.getFirst());
      }
    }
    Object[] slots = {"filled", null};
    slots[1] = new Checked(slots, Arrays.asList(slots));

    Checked copy = Sharing.copy((Checked) slots[1]);

    assertThat(copy.slots[1]).isSameAs(copy).isNotSameAs(slots[1]);
  }

  @Test
  void aComposedComparatorOnACycleCapturesTheCopy() {
    Map<String, Integer> ranks = new HashMap<>(Map.of("b", 1, "a", 2));
    Object[] holder = {ranks, null};
    Function<String, Integer> rank = key -> (Integer) ((Map<?, ?>) holder[0]).get(key);
    Comparator<String> order = Comparator.comparing(rank);
    holder[1] = order;

    Comparator<String> copy = Sharing.copy(order);
    ranks.clear();

    assertThat(copy.compare("b", "a")).isNegative();
  }

  @Test
  void makeShareableRefusesAMapThatHoldsItself() {
    Map<String, Object> map = new HashMap<>();
    map.put("self", map);
    assertThatThrownBy(() -> Sharing.makeShareable(map)).hasMessageContaining("contains itself");
  }

  @Test
  void aDefensiveCopyOfASortedSetOnACycleKeepsItsElements() {
    record Roll(SortedSet<Member> members) {
      Roll {
        members = new TreeSet<>(members);
      }
    }
    Member member = new Member(1);
    member.group = new Roll(new TreeSet<>(Set.of(member)));

    Roll copy = Sharing.copy((Roll) member.group);

    assertThat(copy.members).containsExactly(member);
    assertThat(copy.members.getFirst().group).isSameAs(copy);
  }
}
