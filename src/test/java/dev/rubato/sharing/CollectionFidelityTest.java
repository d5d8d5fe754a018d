package dev.rubato.sharing;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Hashtable;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedSet;
import java.util.Set;
import java.util.Stack;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.Vector;
import org.junit.jupiter.api.Test;

/** Collections whose behaviour is more than their contents. */
@SuppressWarnings("JdkObsolete") // Users have such classes.
class CollectionFidelityTest {
  static final class Cache extends LinkedHashMap<String, Integer> {
    final List<String> offered = new ArrayList<>();
    int limit = 3;
    int insertions;

    Cache() {
      super(16, 0.75f, true);
    }

    @Override
    protected boolean removeEldestEntry(Map.Entry<String, Integer> eldest) {
      insertions++;
      offered.add(eldest.getKey());
      return size() > limit;
    }
  }

  @Test
  void copyingACacheNeitherCountsNorEvicts() {
    Cache cache = new Cache();
    List.of("a", "b", "c").forEach(key -> cache.put(key, 1));
    cache.limit = 1;

    Cache copy = Sharing.copy(cache);

    assertThat(copy.insertions).isEqualTo(3);
    assertThat(copy.offered).isEqualTo(cache.offered);
    assertThat(copy.get("a")).isOne();
    assertThat(copy.keySet()).containsExactly("b", "c", "a");
    copy.put("d", 1);
    assertThat(copy.keySet()).containsExactly("c", "a", "d");
  }

  static final class Recent {
    int limit = 2;
    final SequencedSet<String> keys =
        Collections.newSequencedSetFromMap(
            new LinkedHashMap<String, Boolean>() {
              @Override
              protected boolean removeEldestEntry(Map.Entry<String, Boolean> eldest) {
                return size() > limit;
              }
            });
  }

  @Test
  void aSetOverAMapOfTheUsersKeepsThatMapWhole() {
    Recent recent = new Recent();
    recent.keys.add("a");

    Recent copy = Sharing.copy(recent);
    copy.keys.addAll(List.of("b", "c"));
    Set<String> alone = Sharing.copy(recent.keys);
    alone.addAll(List.of("x", "y"));

    assertThat(copy.keys).containsExactly("b", "c");
    assertThat(alone).containsExactly("x", "y");
    assertThat(recent.keys).containsExactly("a");
  }

  @Test
  void aSetOverASortedMapKeepsItsComparator() {
    Set<String> set = Collections.newSetFromMap(new TreeMap<>(String.CASE_INSENSITIVE_ORDER));
    set.add("Host");

    assertThat(Sharing.copy(set).contains("host")).isTrue();
  }

  static final class Headers extends HashMap<String, List<String>> {
    void add(String name, String value) {
      computeIfAbsent(name, _ -> new ArrayList<>()).add(value);
    }

    int size(String name) {
      return get(name).size();
    }
  }

  @Test
  void aMethodThatOnlyHasTheNameOfAnInheritedOneIsNoObstacle() {
    Headers headers = new Headers();
    headers.add("Accept", "text/plain");

    assertThat(Sharing.copy(headers).size("Accept")).isOne();
  }

  static final class Undo extends Stack<String> {}

  static final class Row extends Vector<String> {}

  static final class Environment extends Hashtable<String, String> {}

  static final class Visited extends IdentityHashMap<String, String> {}

  @Test
  void subclassesOfTheOlderCollectionsAreCopiedToo() {
    for (List<String> list : List.of(new Undo(), new Row())) {
      list.addAll(List.of("a", "b"));
      assertThat(Sharing.copy(list)).isNotSameAs(list).hasSameClassAs(list).isEqualTo(list);
    }
    for (Map<String, String> map : List.<Map<String, String>>of(new Environment(), new Visited())) {
      map.put("a", "b");
      assertThat(Sharing.copy(map)).isNotSameAs(map).hasSameClassAs(map).isEqualTo(map);
    }
  }

  static final class Positives extends TreeSet<Integer> {
    @Override
    public Iterator<Integer> iterator() {
      return tailSet(1).iterator();
    }
  }

  @Test
  void aSortedSetThatHidesElementsKeepsThem() {
    var set = new Positives();
    set.addAll(List.of(-1, 1));
    assertThat(Sharing.copy(set).first()).isEqualTo(-1);
  }

  static final class Prefixed extends HashMap<String, Integer> {
    @Override
    public Integer put(String key, Integer value) {
      return super.put("x-" + key, value);
    }
  }

  @Test
  void aMapThatRewritesItsKeysDoesNotDoSoAgain() {
    var map = new Prefixed();
    map.put("id", 1);
    assertThat(Sharing.copy(map)).containsOnlyKeys("x-id");
  }

  @Test
  void aRangeOrReversalOfATreeSetIsAViewLikeAnyOther() {
    TreeSet<Integer> all = new TreeSet<>(List.of(1, 5, 9));

    for (Set<Integer> view : List.of(all.headSet(6), all.reversed(), all.subSet(1, 9).reversed())) {
      assertThat(Sharing.copy(view)).containsExactlyElementsOf(view);
      assertThat(Sharing.makeShareable(view)).containsExactlyElementsOf(view);
    }
  }

  @Test
  void aHashTableOfTheDefaultSizeKeepsItsOrder() {
    Map<String, Integer> map = new HashMap<>();
    Set<String> set = new HashSet<>();
    for (char key = 'c'; key <= 'z'; key++) {
      map.put(String.valueOf(key), 1);
      set.add(String.valueOf(key));

      assertThat(Sharing.copy(map).keySet()).containsExactlyElementsOf(map.keySet());
      assertThat(Sharing.copy(set)).containsExactlyElementsOf(set);
    }
  }

  @Test
  void freezingAWrapperKeepsTheComparatorOfWhatItWraps() {
    Map<String, Integer> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    headers.put("Host", 1);

    for (Map<String, Integer> wrapper :
        List.of(
            Collections.unmodifiableMap(headers),
            Collections.unmodifiableMap(Collections.synchronizedMap(headers)),
            Collections.checkedMap(headers, String.class, Integer.class))) {
      assertThat(Sharing.makeShareable(wrapper).get("host")).isOne();
      assertThat(Sharing.makeShareable(wrapper.keySet()).contains("host")).isTrue();
    }
  }

  @Test
  void freezingAnIdentitySetKeepsEqualElementsApart() {
    record Token(int id) {}
    Set<Token> tokens = Collections.newSetFromMap(new IdentityHashMap<>());
    tokens.addAll(List.of(new Token(1), new Token(1)));

    Set<Token> frozen = Sharing.makeShareable(tokens);

    assertThat(frozen).hasSize(2);
    assertThat(frozen.contains(new Token(1))).isFalse();
    assertThat(Sharing.isShareable(frozen)).isTrue();
  }
}
