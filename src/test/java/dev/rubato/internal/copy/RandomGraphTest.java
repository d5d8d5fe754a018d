package dev.rubato.internal.copy;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.SequencedMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** Copies seeded random graphs, and compares them with an oracle that knows nothing of shapes. */
class RandomGraphTest {
  private static final int GRAPHS = 4000;

  /** Hashed and ordered by a field that is itself a part, so an unfinished one hashes wrongly. */
  static class Entity implements Comparable<Entity> {
    final StringBuilder name;
    Object left;
    Object right;

    Entity(int id) {
      name = new StringBuilder("e").append(id);
    }

    @Override
    public int compareTo(Entity other) {
      return name.compareTo(other.name);
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Entity entity && compareTo(entity) == 0;
    }

    @Override
    public int hashCode() {
      return name.toString().hashCode();
    }
  }

  record Pair(int id, Object left, Object right) {}

  static final class Fixed {
    final long id;
    final Object held;

    Fixed(long id, Object held) {
      this.id = id;
      this.held = held;
    }
  }

  @Test
  void theWalkCopiesEveryGraph() {
    for (int seed = 0; seed < GRAPHS; seed++) {
      Object graph = new Generator(seed).graph();
      new Oracle(seed).compare(graph, new GraphWalk().walk(graph));
    }
  }

  @Test
  void theQuickCopierIsRightWheneverItAnswers() {
    compareQuickCopies();
    for (Object sample : List.of(new Entity(0), new Pair(0, null, null), new Fixed(0, null))) {
      for (int i = 0; i < Shape.USES_BEFORE_COMPILING; i++) {
        Shipment.copy(sample);
      }
    }
    assertThat(Shapes.ofClass(Entity.class).classCopier().getClass().isHidden())
        .as("compiled")
        .isTrue();
    compareQuickCopies();
  }

  private static void compareQuickCopies() {
    int answered = 0;
    for (int seed = 0; seed < GRAPHS; seed++) {
      Object graph = new Generator(seed).graph();
      Object copy = new QuickCopier(graph, Shapes.of(graph), Familiar.NOTHING).run();
      if (copy != null) {
        answered++;
        new Oracle(seed).compare(graph, copy);
      }
    }
    assertThat(answered).as("both outcomes are exercised").isBetween(GRAPHS / 4, GRAPHS - 100);
  }

  @Test
  void aGraphIsShareableExactlyIfItLeadsToNothingMutable() {
    int shareable = 0;
    for (int seed = 0; seed < GRAPHS; seed++) {
      for (Object node : new Generator(seed).nodes()) {
        boolean expected = isImmutable(node);
        assertThat(Shareability.isShareable(node)).as("seed %d", seed).isEqualTo(expected);
        shareable += expected ? 1 : 0;
      }
    }
    assertThat(shareable).isGreaterThan(GRAPHS);
  }

  private static final class Generator {
    private final Random random;
    private final List<Object> nodes = new ArrayList<>();
    private final List<Entity> entities = new ArrayList<>();
    private final List<Runnable> links = new ArrayList<>();

    Generator(int seed) {
      random = new Random(seed);
      boolean cyclic = seed % 3 != 0;
      int size = 1 + random.nextInt(seed % 20 == 0 ? 300 : 25);
      entities.add(new Entity(-1));
      nodes.add("text");
      for (int id = 0; id < size; id++) {
        Object node = node(id);
        if (!cyclic) {
          link();
        }
        nodes.add(node);
        if (node instanceof Entity entity) {
          entities.add(entity);
        }
      }
      link();
    }

    List<Object> nodes() {
      return nodes;
    }

    Object graph() {
      return new Object[] {any(), any(), nodes.getLast()};
    }

    private void link() {
      links.forEach(Runnable::run);
      links.clear();
    }

    private Object any() {
      return nodes.get(random.nextInt(nodes.size()));
    }

    private Entity entity() {
      return entities.get(random.nextInt(entities.size()));
    }

    private <T> T linked(T node, Consumer<T> addOne) {
      for (int count = random.nextInt(4); count > 0; count--) {
        links.add(() -> addOne.accept(node));
      }
      return node;
    }

    @SuppressWarnings("JdkObsolete") // People send linked lists.
    private Object node(int id) {
      return switch (random.nextInt(24)) {
        case 0, 1, 2, 3 ->
            linked(
                new Entity(id),
                entity -> {
                  entity.left = any();
                  entity.right = random.nextBoolean() ? any() : null;
                });
        case 4, 5 -> new Pair(id, any(), any());
        case 6 -> new Fixed(id, any());
        case 7 -> linked(new ArrayList<>(), list -> list.add(any()));
        case 8 -> linked(new LinkedList<>(), list -> list.add(any()));
        case 9 -> linked(new ArrayDeque<>(), deque -> deque.addFirst(any()));
        case 10 -> linked(new Object[3], array -> array[random.nextInt(3)] = any());
        case 11 -> linked(new HashSet<>(), set -> set.add(entity()));
        case 12 -> linked(new HashMap<>(), map -> map.put(entity(), any()));
        case 13 -> linked(new LinkedHashMap<>(), map -> map.put(random.nextInt(9), any()));
        case 14 ->
            linked(new TreeMap<>(Comparator.<Entity>reverseOrder()), m -> m.put(entity(), any()));
        case 15 -> linked(new PriorityQueue<>(), queue -> queue.add(entity()));
        case 16 -> List.of(any(), any(), any());
        case 17 -> Set.copyOf(List.of(entity(), entity(), entity(), entity()));
        case 18 -> Map.of("a", any(), "b", any());
        case 19 -> Optional.of(any());
        case 20 -> Collections.singletonList(any());
        case 21 -> Collections.unmodifiableList(linked(new ArrayList<>(), list -> list.add(any())));
        case 22 -> new int[] {id};
        default -> BigDecimal.valueOf(id);
      };
    }
  }

  private static boolean isImmutable(Object node) {
    String name = node == null ? "" : node.getClass().getName();
    boolean frozen =
        switch (node) {
          case null -> true;
          case String _, Number _, Pair _, Fixed _, Optional<?> _ -> true;
          default -> name.contains("ImmutableCollections") || name.contains("Singleton");
        };
    return frozen && children(node).stream().allMatch(RandomGraphTest::isImmutable);
  }

  /** What a node holds, in an order that its copy must have too. */
  private static List<Object> children(Object node) {
    List<Object> children = new ArrayList<>();
    switch (node) {
      case Entity entity -> Collections.addAll(children, entity.name, entity.left, entity.right);
      case Pair pair -> Collections.addAll(children, pair.left, pair.right);
      case Fixed fixed -> children.add(fixed.held);
      case Object[] array -> Collections.addAll(children, array);
      case Optional<?> optional -> children.add(optional.orElseThrow());
      case Set<?> set -> children.addAll(new TreeSet<>(set));
      case PriorityQueue<?> queue -> {
        for (var rest = new PriorityQueue<>(queue); !rest.isEmpty(); ) {
          children.add(rest.remove());
        }
      }
      case Collection<?> collection -> children.addAll(collection);
      case Map<?, ?> map -> {
        for (Object key :
            map instanceof SequencedMap ? map.keySet() : new TreeSet<>(map.keySet())) {
          Collections.addAll(children, key, Objects.requireNonNull(map.get(key), "a lost key"));
        }
      }
      case null, default -> {}
    }
    return children;
  }

  private static Object label(Object node) {
    return switch (node) {
      case StringBuilder text -> text.toString();
      case int[] array -> array[0];
      case Pair pair -> pair.id;
      case Fixed fixed -> fixed.id;
      case Set<?> set -> set.containsAll(new ArrayList<>(set));
      default -> "";
    };
  }

  private static final class Oracle {
    private final IdentityHashMap<Object, Object> copies = new IdentityHashMap<>();
    private final IdentityHashMap<Object, Object> originals = new IdentityHashMap<>();
    private final int seed;

    Oracle(int seed) {
      this.seed = seed;
    }

    void compare(Object original, Object copy) {
      if (isImmutable(original)) {
        check(copy == original, "shares what is shareable");
        return;
      }
      if (copies.containsKey(original)) {
        check(copies.get(original) == copy, "keeps aliases");
        return;
      }
      copies.put(original, copy);
      check(copy != original, "shares nothing mutable");
      check(originals.put(copy, original) == null, "merges nothing");
      check(copy.getClass() == original.getClass(), "keeps classes");
      check(label(copy).equals(label(original)), "keeps values");
      List<Object> expected = children(original);
      List<Object> actual = children(copy);
      check(actual.size() == expected.size(), "keeps sizes");
      for (int i = 0; i < expected.size(); i++) {
        compare(expected.get(i), actual.get(i));
      }
    }

    /** AssertJ would print the graphs, which are cyclic. */
    private void check(boolean holds, String property) {
      if (!holds) {
        throw new AssertionError("seed " + seed + ": expected a copy that " + property);
      }
    }
  }
}
