package dev.rubato.sharing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.rubato.error.IsolationException;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A view crosses on its own, or stays attached to a parent that crosses too. */
class ViewCopyTest {
  record Both<P, V>(P parent, V view) {}

  private static List<Object> guarded() {
    return new ArrayList<>(List.of(Thread.currentThread(), new BitSet(), "b"));
  }

  static Stream<Collection<?>> viewsWithoutTheThread() {
    ListMultimap<String, Object> groups = ArrayListMultimap.create();
    groups.put("left", Thread.currentThread());
    groups.put("right", new BitSet());
    Map<String, Object> byName = new HashMap<>(Map.of("a", Thread.currentThread(), "b", 1));
    return Stream.of(
        guarded().subList(1, 3),
        guarded().reversed().subList(0, 2),
        Arrays.asList(guarded().toArray()).subList(1, 2),
        byName.keySet(),
        new TreeMap<>(byName).tailMap("b").entrySet(),
        Lists.partition(guarded(), 1).get(1),
        Lists.transform(guarded(), Object::getClass),
        Sets.filter(new LinkedHashSet<>(guarded()), it -> !(it instanceof Thread)),
        Maps.filterKeys(byName, "b"::equals).entrySet(),
        groups.get("right"));
  }

  @ParameterizedTest
  @MethodSource("viewsWithoutTheThread")
  void aViewLeavesTheRestOfItsParentBehind(Collection<?> view) {
    Collection<?> copy = Sharing.copy(view);
    assertThat(List.<Object>copyOf(copy)).isEqualTo(List.copyOf(view));

    copy.clear();
    assertThat(view).isNotEmpty();
  }

  @Test
  void aSortedViewKeepsItsOrderAndComparator() {
    var names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    names.addAll(List.of("a", "B", "c"));

    NavigableSet<String> copy = Sharing.copy(names.headSet("c", false).reversed());
    copy.add("Z");

    assertThat(copy).containsExactly("Z", "B", "a");
    assertThat(copy.contains("b")).isTrue();
  }

  @Test
  void theKeysOfAnIdentityMapStayApart() {
    var map = new IdentityHashMap<BitSet, Integer>();
    map.put(new BitSet(), 1);
    map.put(new BitSet(), 2);
    assertThat(Sharing.copy(map.keySet())).hasSize(2);
  }

  @Test
  void aMapAndItsViewsStayConnectedWhicheverComesFirst() {
    Map<String, Integer> map = new HashMap<>();
    var keys = Sharing.copy(new Both<>(map, Collections.unmodifiableSet(map.keySet())));
    var values = Sharing.copy(new Both<>(map.values(), map));
    var filtered = Sharing.copy(new Both<>(Sets.filter(map.keySet(), "a"::equals), map));

    keys.parent.put("a", 1);
    values.view.put("a", 2);
    filtered.view.putAll(Map.of("a", 1, "b", 2));

    assertThat(keys.view).containsExactly("a");
    assertThat(values.parent).containsExactly(2);
    assertThat(filtered.parent).containsExactly("a");
    assertThat(map).isEmpty();
  }

  @Test
  void aLibrarysViewFollowsTheCopyOfItsParent() {
    ListMultimap<String, Integer> groups = ArrayListMultimap.create();
    var copy = Sharing.copy(new Both<>(groups.keySet(), groups));

    copy.view.put("a", 1);

    assertThat(copy.parent).containsExactly("a");
  }

  @Test
  void aRangeBesideItsParentIsRefused() {
    List<Integer> list = new ArrayList<>(List.of(1, 2, 3));
    TreeMap<Integer, Integer> map = new TreeMap<>(Map.of(1, 2, 3, 4));
    TreeSet<Integer> set = new TreeSet<>(list);
    for (Object message :
        List.of(
            new Both<>(list, list.subList(1, 3)),
            new Both<>(list, list.reversed()),
            new Both<>(map, map.headMap(2)),
            new Both<>(set, set.tailSet(2)))) {
      assertThatThrownBy(() -> Sharing.copy(message))
          .hasMessageContainingAll("Both.view is a", "same message", "new ArrayList<>(view)");
    }
  }

  @Test
  void aRangeBesideAnotherCollectionIsCopied() {
    List<Integer> list = new ArrayList<>(List.of(1, 2, 3));
    var message = new Both<>(new ArrayList<>(List.of(2, 1, 3)), list.subList(1, 3));
    assertThat(Sharing.copy(message)).isEqualTo(message);
  }

  @Test
  void aViewThatItsParentHasOutdatedIsRefused() {
    List<Integer> list = new ArrayList<>(List.of(1, 2));
    List<Integer> first = list.subList(0, 1);
    list.add(3);
    assertThatThrownBy(() -> Sharing.copy(first)).isInstanceOf(IsolationException.class);
  }

  @Test
  void aViewKeepsATypeThatNoSnapshotHas() {
    Sets.SetView<Integer> copy = Sharing.copy(Sets.union(new HashSet<>(Set.of(1)), Set.of(2)));
    assertThat(copy.immutableCopy()).containsExactly(1, 2);
  }

  @Test
  void aViewOfAConcurrentCollectionIsRefused() {
    Map<String, Integer> map = new ConcurrentHashMap<>();
    for (Object view :
        List.of(
            map.values(),
            Maps.filterKeys(map, "a"::equals),
            new ConcurrentLinkedDeque<>().reversed())) {
      assertThatThrownBy(() -> Sharing.copy(view)).hasMessageContaining("made to be shared");
    }
  }

  @Test
  void aReferencePointsAtTheCopyOfItsReferent() {
    BitSet bits = new BitSet();
    var weak = Sharing.copy(new Both<>(new WeakReference<>(bits), bits));
    var soft = Sharing.copy(new Both<>(bits, new SoftReference<>(bits)));

    assertThat(weak.parent.get()).isSameAs(weak.view).isNotSameAs(bits);
    assertThat(weak.parent).isExactlyInstanceOf(WeakReference.class);
    assertThat(soft.view.get()).isSameAs(soft.parent);
  }

  @Test
  void aWeakReferenceOnItsOwnKeepsItsReferent() {
    BitSet bits = new BitSet();
    WeakReference<BitSet> copy = Sharing.copy(Sharing.copy(new WeakReference<>(bits)));
    System.gc();
    assertThat(copy.get()).isEqualTo(bits).isNotSameAs(bits);
  }
}
