package dev.rubato.internal.copy;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Preconditions;
import dev.rubato.sharing.Owned;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;

/**
 * Ordinary messages are copied in one pass. The walk takes over whenever that pass gives up, so no
 * test of results alone can see it fail.
 */
class QuickCopierTest {
  static final class Item {
    long id = 7;
    String name = "item";
    Object extra;
  }

  static final class Label {
    final double weight;
    final StringBuilder text = new StringBuilder("label");

    Label(double weight) {
      this.weight = weight;
    }
  }

  record Order(int number, float rate, List<Item> items, Map<Object, Object> notes, Label label) {}

  record Address(String town, List<String> lines) {}

  static final class Folder {
    final List<Folder> children = new ArrayList<>();
    final Folder parent;

    Folder(Folder parent) {
      this.parent = parent;
    }
  }

  private static Object quickCopy(Object message) {
    Object copy = new QuickCopier(message, Shapes.of(message), Familiar.NOTHING).run();
    assertThat(copy).as("the copy that one pass makes").isNotNull();
    return copy;
  }

  private static void assertQuicklyCopied(Object message) {
    assertThat(quickCopy(message))
        .isNotSameAs(message)
        .usingRecursiveComparison()
        .withEqualsForType((a, b) -> a != b && a.compareTo(b) == 0, StringBuilder.class)
        .isEqualTo(message);
  }

  private static void copyUntilCompiled(Object message) {
    for (int i = 0; i < Shape.USES_BEFORE_COMPILING; i++) {
      quickCopy(message);
    }
    assertThat(Shapes.of(message).classCopier().getClass().isHidden()).as("compiled").isTrue();
  }

  @Test
  void recordsClassesAndCollectionsAreCopiedAlikeBeforeAndAfterCompiling() {
    Item item = new Item();
    item.extra = new TreeSet<>(Set.of("a", "b"));
    Label label = new Label(0.5);
    Map<Object, Object> notes = new HashMap<>(Map.of("label", label, 2, new int[] {3}));
    Order order = new Order(1, 1.5f, new ArrayList<>(List.of(item, item)), notes, label);

    assertQuicklyCopied(order);
    copyUntilCompiled(order);
    assertQuicklyCopied(order);
  }

  @Test
  void aCompiledRecordIsStillItsOwnCopyIfItsPartsAre() {
    Address address = new Address("town", List.of("line"));
    copyUntilCompiled(address);
    assertThat(quickCopy(address)).isSameAs(address);
  }

  @Test
  void aRecordThatOnlyChecksItsArgumentsIsCompiled() {
    record Checked(List<String> lines) {
      Checked {
        Preconditions.checkArgument(!lines.isEmpty(), "no lines in %s", lines);
        if (Objects.requireNonNull(lines).stream().anyMatch(line -> line.isBlank())) {
          throw new IllegalArgumentException("blank line in " + lines);
        }
      }
    }
    copyUntilCompiled(new Checked(new ArrayList<>(List.of("line"))));
  }

  @Test
  void aLongListOfAliasedPartsIsCopiedWithItsAliases() {
    List<Object> parts = new ArrayList<>();
    for (int i = 0; i < 10_000; i++) {
      parts.add(i % 2 == 0 ? new int[] {i} : Optional.of(new StringBuilder()));
    }
    parts.addAll(List.copyOf(parts));

    List<?> copy = (List<?>) quickCopy(parts);

    for (int i = 0; i < 10_000; i++) {
      assertThat(copy.get(i)).isSameAs(copy.get(10_000 + i)).isNotSameAs(parts.get(i));
    }
  }

  @Test
  void aChainOfMutableObjectsMayBeDeeperThanTheStack() {
    Object[] chain = {};
    for (int i = 0; i < 100_000; i++) {
      chain = new Object[] {chain};
    }
    int length = 0;
    for (Object[] link = (Object[]) quickCopy(chain); link.length > 0; link = (Object[]) link[0]) {
      length++;
    }
    assertThat(length).isEqualTo(100_000);
  }

  @Test
  void aCycleThroughASetThatHashesByIdentityIsClosed() {
    Item item = new Item();
    item.extra = new HashSet<>(Set.of(item));

    Item copy = (Item) quickCopy(item);

    assertThat(copy.extra).isEqualTo(Set.of(copy));
  }

  @Test
  void anAllFinalClassNeedsTheWalkOnlyForItsFirstCycle() {
    Folder root = new Folder(null);
    root.children.add(new Folder(root));
    Shipment.copy(root);

    for (int i = 0; i <= Shape.USES_BEFORE_COMPILING; i++) {
      Folder copy = (Folder) quickCopy(root);
      assertThat(copy.children.getFirst().parent).isSameAs(copy).isNotSameAs(root);
    }
  }

  @Test
  void everyBoxOfAMessageIsNoted() {
    Object[] boxes = {Owned.copyOf(1), Owned.copyOf(2)};
    QuickCopier copier = new QuickCopier(boxes, Shapes.of(boxes), Familiar.NOTHING);

    assertThat(copier.run()).isNotNull();
    assertThat(copier.moves()).hasSize(2);
  }
}
