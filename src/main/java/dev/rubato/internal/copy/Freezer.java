package dev.rubato.internal.copy;

import dev.rubato.error.IsolationException;
import dev.rubato.internal.copy.Shape.Kind;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Makes a shareable equal of a graph, by putting an immutable collection in place of each other.
 */
public final class Freezer {
  private static final Shape LIST =
      HolderShape.of(
          Kind.MUTABLE, CollectionShape::contents, (_, parts) -> Arrays.stream(parts).toList());

  private Freezer() {}

  /**
   * Returns the root itself if it is shareable.
   *
   * @throws IsolationException if it holds anything mutable but lists, sets and maps
   */
  @SuppressWarnings("unchecked") // The callers name the root by an interface that its equal has.
  public static <T> T freeze(T root) {
    try {
      return (T) new Walk(root).walk(root);
    } catch (Refusal refusal) {
      throw refusal.toException("cannot make this %s shareable", root);
    }
  }

  private static void requireShareable(@Nullable Object frozen) {
    if (frozen != null && !Shareability.isShareable(frozen)) {
      String reason = Shareability.whyNot(frozen);
      throw new Refusal(
          ", in which a constructor undoes the freezing: " + reason,
          "Let it keep the collection that it is given, or use List.copyOf and its kin.");
    }
  }

  private static final class Walk extends GraphWalk {
    private final Object root;

    Walk(Object root) {
      this.root = root;
    }

    @Override
    Shape shapeOf(Object value) {
      Shape shape = Shapes.of(value);
      boolean live = shape instanceof ViewShape && !Shareability.isShareable(value);
      if (!live
          && (shape.kind != Kind.MUTABLE
              || shape.shares(value)
              || (shape.proof != null && Shareability.isShareable(value)))) {
        return shape;
      }
      // Anything else would lose a class that its holder may well know it by.
      if (value == root || live || JdkTypes.isJdk(value.getClass())) {
        if (value instanceof List) {
          return LIST;
        }
        if (value instanceof Set || value instanceof Map) {
          return new Keyed(value);
        }
      }
      return new RefusedShape(
          shape.whyMutable(),
          value.getClass().isArray()
              ? "Hold a List, or the FrozenArray that makeShareable gives for a primitive array."
              : "Only lists, sets and maps can be frozen. Make the rest records or all-final classes.");
    }

    @Override
    void copied(WalkNode node) {
      if (node.cyclic) {
        throw node.refuse(Assembly.containsItself());
      }
      if (node.parent == null) {
        try {
          requireShareable(node.result);
        } catch (Refusal refusal) {
          throw node.refuse(refusal);
        }
      }
    }
  }

  /**
   * A set or map becomes a view of a collection that nobody else holds, which keeps its order and
   * its nulls as {@code Set.copyOf} would not. Only its proof tells it from any other view.
   */
  private static final class Keyed extends Shape {
    /** What decides which keys are the same: the original, or the innermost thing that it wraps. */
    private final Object backing;

    /** The index of the first element among the parts. A comparator comes before it. */
    private final int first;

    Keyed(Object original) {
      super(Kind.MUTABLE, ALL_PARTS, /* inspectsParts= */ false);
      backing = Wrappers.unwrap(original);
      first = backing instanceof SortedSet || backing instanceof SortedMap ? 1 : 0;
    }

    @SuppressWarnings("unchecked") // It orders the equals of what the original ordered.
    private Object emptyLike(Object original, @Nullable Object[] parts) {
      boolean set = original instanceof Set;
      if (first == 1) {
        var order = (Comparator<Object>) parts[0];
        return set ? new TreeSet<>(order) : new TreeMap<>(order);
      }
      if (backing instanceof IdentityHashMap) {
        return set ? Collections.newSetFromMap(new IdentityHashMap<>()) : new IdentityHashMap<>();
      }
      return set ? new LinkedHashSet<>() : new LinkedHashMap<>();
    }

    @Override
    @Nullable Object[] parts(Object original) {
      return first == 0
          ? CollectionShape.contents(original)
          : CollectionShape.contentsAfter(JdkTypes.comparatorOf(backing), original);
    }

    @Override
    Object create(Object original, @Nullable Object[] parts) {
      for (Object part : parts) {
        requireShareable(part);
      }
      Object hidden = CollectionShape.refill(emptyLike(original, parts), parts, first);
      Object view =
          switch (hidden) {
            case TreeSet<?> set -> Collections.unmodifiableNavigableSet(set);
            case TreeMap<?, ?> map -> Collections.unmodifiableNavigableMap(map);
            case LinkedHashSet<?> set -> Collections.unmodifiableSequencedSet(set);
            case LinkedHashMap<?, ?> map -> Collections.unmodifiableSequencedMap(map);
            case Set<?> set -> Collections.unmodifiableSet(set);
            default -> Collections.unmodifiableMap((Map<?, ?>) hidden);
          };
      KnownShareable.OBJECTS.add(view);
      return view;
    }

    @Override
    String step(Object original, int part) {
      return part < first ? ".comparator()" : CollectionShape.stepInto(original, part - first);
    }
  }
}
