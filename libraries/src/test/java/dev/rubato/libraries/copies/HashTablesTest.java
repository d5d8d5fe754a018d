package dev.rubato.libraries.copies;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.carrotsearch.hppc.ObjectIntHashMap;
import dev.rubato.sharing.Sharing;
import gnu.trove.map.hash.TObjectIntHashMap;
import it.unimi.dsi.fastutil.objects.ReferenceOpenHashSet;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.BiPredicate;
import java.util.stream.Stream;
import org.agrona.collections.Object2ObjectHashMap;
import org.apache.commons.collections4.map.LRUMap;
import org.eclipse.collections.impl.bag.mutable.HashBag;
import org.junit.jupiter.api.Test;
import org.pcollections.HashTreePSet;

/** Tables whose keys hash by identity, and so differently in a copy. */
class HashTablesTest {
  static final class Key {
    int uses;
  }

  record Message<T>(List<Key> keys, T table) {}

  private final List<Key> keys = Stream.generate(Key::new).limit(100).toList();

  private <T> void assertRebuilt(T table, BiConsumer<T, Key> add, BiPredicate<T, Key> has) {
    keys.forEach(key -> add.accept(table, key));

    Message<T> copy = Sharing.copy(new Message<>(keys, table));

    assertThat(copy.keys()).allMatch(key -> has.test(copy.table(), key));
    assertThat(keys).allMatch(key -> has.test(table, key) && !has.test(copy.table(), key));
  }

  @Test
  void setsAndMapsAreFilledAnew() {
    assertRebuilt(new ReferenceOpenHashSet<Key>(), (t, k) -> t.add(k), (t, k) -> t.contains(k));
    assertRebuilt(new LRUMap<Key, Key>(200), (t, k) -> t.put(k, k), (t, k) -> t.get(k) == k);
  }

  @Test
  void aCachedViewIsNotRefilledInPlaceOfItsMap() {
    var map = new Object2ObjectHashMap<Key, Key>();
    assertThat(map.keySet().iterator()).isExhausted();
    assertRebuilt(map, (t, k) -> t.put(k, k), (t, k) -> t.keySet().contains(k));
  }

  @Test
  void soAreTablesWithoutTheInterfacesOfTheJdk() {
    assertRebuilt(new ObjectIntHashMap<Key>(), (t, k) -> t.put(k, 1), (t, k) -> t.get(k) == 1);
    assertRebuilt(new TObjectIntHashMap<Key>(), (t, k) -> t.put(k, 1), (t, k) -> t.get(k) == 1);
    assertRebuilt(new HashBag<Key>(), (t, k) -> t.add(k), (t, k) -> t.occurrencesOf(k) == 1);
  }

  @Test
  void aPersistentSetIsRebuiltByItsFactoryOrRefused() {
    var copy = Sharing.copy(new Message<>(keys, io.vavr.collection.HashSet.ofAll(keys)));

    assertThat(copy.table().containsAll(copy.keys())).isTrue();
    assertThatThrownBy(() -> Sharing.copy(HashTreePSet.from(keys)))
        .hasMessageContaining("can't find its own keys");
  }
}
