package dev.rubato.libraries.copies;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rubato.sharing.Sharing;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import org.eclipse.collections.api.list.MutableList;
import org.eclipse.collections.impl.list.mutable.FastList;
import org.junit.jupiter.api.Test;

/** A library's sublist keeps the library's interface, and leaves its parent behind. */
class SublistsTest {
  @Test
  void ofEclipseCollections() {
    MutableList<Object> all = FastList.newListWith("a", Thread.currentThread());
    MutableList<Object> copy = Sharing.copy(all.subList(0, 1));
    assertThat(copy.with("b").makeString()).isEqualTo("a, b");
  }

  @Test
  void ofFastutil() {
    IntList copy = Sharing.copy(IntArrayList.of(1, 2, 3).subList(1, 3));
    assertThat(copy.toIntArray()).containsExactly(2, 3);
    assertThat(copy.getClass()).isEqualTo(IntArrayList.class);
  }
}
