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
  private static final String HEADLINE = "cannot make this %s shareable";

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
      throw refusal.toException(HEADLINE, root);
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
      if (shape.kind != Kind.MUTABLE || shape.shares(value)) {
        return shape;
      }
      // Anything else would lose a class that its holder may well know it by.
      if (value == root || TypeRules.isJdk(value.getClass())) {
        if (value instanceof List) {
          return LIST;
        }
        if (value instanceof Set || value instanceof Map) {
          return new Keyed(value.getClass());
        }
      }
      return new Refused(
          shape.whyMutable(),
          value.getClass().isArray()
              ? "Hold a List, or the FrozenArray that makeShareable gives for a primitive array."
              : "Only lists, sets and maps can be frozen. Make the rest records or all-final classes.");
    }

    @Override
    void copied(Node node) {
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
    private final Shape source;

    Keyed(Class<?> type) {
      super(Kind.MUTABLE);
      source = new CollectionShape(type, Keyed::emptyLike);
    }

    @SuppressWarnings("unchecked") // It orders the equals of what the original ordered.
    private static Object emptyLike(Object original, @Nullable Object order) {
      return switch (original) {
        case SortedSet<?> _ -> new TreeSet<>((Comparator<Object>) order);
        case SortedMap<?, ?> _ -> new TreeMap<>((Comparator<Object>) order);
        case IdentityHashMap<?, ?> _ -> new IdentityHashMap<>();
        case Set<?> _ -> new LinkedHashSet<>();
        default -> new LinkedHashMap<>();
      };
    }

    @Override
    @Nullable Object[] parts(Object original) {
      return source.parts(original);
    }

    @Override
    int needs(int partCount) {
      return partCount;
    }

    @Override
    Object create(Object original, @Nullable Object[] parts) {
      for (Object part : parts) {
        requireShareable(part);
      }
      Object hidden = source.create(original, parts);
      source.fill(hidden, parts);
      Object view =
          switch (hidden) {
            case TreeSet<?> set -> Collections.unmodifiableNavigableSet(set);
            case TreeMap<?, ?> map -> Collections.unmodifiableNavigableMap(map);
            case LinkedHashSet<?> set -> Collections.unmodifiableSequencedSet(set);
            case LinkedHashMap<?, ?> map -> Collections.unmodifiableSequencedMap(map);
            default -> Collections.unmodifiableMap((Map<?, ?>) hidden);
          };
      Proofs.add(view);
      return view;
    }

    @Override
    String step(Object original, int part) {
      return source.step(original, part);
    }
  }
}
