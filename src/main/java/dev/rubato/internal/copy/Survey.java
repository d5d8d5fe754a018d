package dev.rubato.internal.copy;

import static java.util.Objects.requireNonNull;

import dev.rubato.internal.code.Application;
import java.lang.ref.Reference;
import java.util.AbstractList;
import java.util.AbstractMap;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedCollection;
import java.util.SequencedMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Knows all the objects of one message, and so whether a view's parent is among them. */
final class Survey {
  /** Makes a quick copier give up if it has parted a view from its parent. */
  static final Consumer<IdentityTable> CONFIRM = Survey::confirm;

  private static final List<Function<Map<?, ?>, Object>> ACCESSORS =
      List.of(Map::keySet, Map::values, Map::entrySet);

  /** An element's position among the elements, keys or values of a collection. */
  private record Place(Object owner, List<?> sequence, int index) {}

  private final Set<Object> met = Collections.newSetFromMap(new IdentityHashMap<>());

  /** The shape of each weak reference, chosen before its referent was met through it. */
  private final IdentityHashMap<Object, Shape> references = new IdentityHashMap<>();

  /** For each view that a map keeps, the shape that asks the map's copy for the same. */
  private @Nullable IdentityHashMap<Object, Shape> kept;

  private @Nullable IdentityHashMap<@Nullable Object, List<Place>> places;

  private Survey() {}

  /** Views come last, so that none leads to a parent that is not in the message otherwise. */
  static Survey from(Object root) {
    var survey = new Survey();
    Deque<Object> pending = new ArrayDeque<>(List.of(root));
    survey.met.add(root);
    while (!pending.isEmpty()) {
      Object next = pending.removeFirst();
      try {
        Shape shape = Shapes.of(next);
        if (shape instanceof ViewShape view) {
          shape = view.choose(next, survey.met::contains);
          if (next instanceof Reference) {
            survey.references.put(next, shape);
          }
        }
        for (Object part : shape.parts(next)) {
          if (part != null && !Shapes.of(part).shares(part) && survey.met.add(part)) {
            if (Shapes.of(part) instanceof ViewShape) {
              pending.addLast(part);
            } else {
              pending.addFirst(part);
            }
          }
        }
      } catch (RuntimeException _) {
        // The walk will meet this object too, and give the path to it.
      }
    }
    return survey;
  }

  private static void confirm(IdentityTable table) {
    if (table.size() == 1) {
      return;
    }
    var survey = new Survey();
    List<Integer> detached = new ArrayList<>();
    for (int entry = 0; entry < table.size(); entry++) {
      Object original = requireNonNull(table.original(entry));
      if (original instanceof Collection || original instanceof Map) {
        survey.met.add(original);
      }
      boolean sameClass = requireNonNull(table.copy(entry)).getClass() == original.getClass();
      if (!sameClass || original instanceof TreeSet) {
        detached.add(entry);
      }
    }
    for (int entry : detached) {
      Object original = requireNonNull(table.original(entry));
      if (Shapes.of(original) instanceof ViewShape view
          && survey.shapeOf(original, view, table::contains) != view.choose(original, _ -> false)) {
        throw Copier.giveUp();
      }
    }
  }

  Shape shapeOf(Object view, ViewShape shape) {
    Shape decided = references.get(view);
    return decided != null ? decided : shapeOf(view, shape, met::contains);
  }

  private Shape shapeOf(Object view, ViewShape shape, Predicate<Object> inMessage) {
    Shape chosen = shape.choose(view, parent -> leansOn(parent, inMessage));
    if (chosen == shape.attached
        || !(chosen instanceof CollectionShape)
        || !JdkTypes.isJdk(view.getClass())) {
      return chosen;
    }
    // The JDK's views don't say whose they are.
    Shape ofMap = view instanceof List ? null : kept().get(view);
    if (ofMap != null) {
      return ofMap;
    }
    return isRangeOfAnother(view) ? RefusedShape.VIEW : chosen;
  }

  /** Whether an object is in the message, or is a view or a wrapper of something that is. */
  private boolean leansOn(Object parent, Predicate<Object> inMessage) {
    return inMessage.test(parent)
        || switch (Shapes.of(parent)) {
          case ViewShape view ->
              shapeOf(parent, view, inMessage) != view.choose(parent, _ -> false);
          case SerialShape wrapper when parent instanceof Collection || parent instanceof Map ->
              Arrays.stream(wrapper.parts(parent))
                  .anyMatch(it -> it != null && leansOn(it, inMessage));
          default -> false;
        };
  }

  private Map<Object, Shape> kept() {
    if (kept == null) {
      kept = new IdentityHashMap<>();
      for (Object each : met) {
        if (each instanceof AbstractMap<?, ?> map && !Application.isLibrary(map.getClass())) {
          for (Function<Map<?, ?>, Object> accessor : ACCESSORS) {
            kept.put(
                accessor.apply(map),
                HolderShape.of(
                    Shape.Kind.MUTABLE,
                    _ -> new Object[] {map},
                    (_, parts) -> accessor.apply((Map<?, ?>) requireNonNull(parts[0])),
                    ".<its map>"));
          }
        }
      }
    }
    return kept;
  }

  /** Whether a collection of a fitting class has the very same elements in a row, either way. */
  private boolean isRangeOfAnother(Object view) {
    Collection<?> elements = view instanceof Map<?, ?> map ? map.keySet() : (Collection<?>) view;
    Object[] run = elements.toArray();
    if (view.getClass().getName().contains("EntrySet")) {
      Arrays.setAll(run, i -> ((Map.Entry<?, ?>) run[i]).getKey());
    }
    for (Place place : run.length == 0 ? List.<Place>of() : places(run[0])) {
      if (mayBeParent(place.owner, view) && (runs(run, place, 1) || runs(run, place, -1))) {
        return true;
      }
    }
    return false;
  }

  private static boolean mayBeParent(Object candidate, Object view) {
    Class<?> host = view.getClass().getNestHost();
    if (view instanceof List || view instanceof Deque) {
      return host.isInstance(candidate) || host.getSimpleName().startsWith("Reverse");
    }
    return host == TreeMap.class
        ? candidate instanceof TreeMap
        : host.isInstance(candidate) && isSequenced(view);
  }

  private static boolean isSequenced(Object container) {
    return container instanceof SequencedCollection || container instanceof SequencedMap;
  }

  private static boolean runs(Object[] run, Place from, int step) {
    int last = from.index + step * (run.length - 1);
    return last >= 0
        && last < from.sequence.size()
        && IntStream.range(0, run.length)
            .allMatch(i -> from.sequence.get(from.index + step * i) == run[i]);
  }

  private List<Place> places(@Nullable Object element) {
    if (places == null) {
      places = new IdentityHashMap<>();
      for (Object owner : met) {
        if (!isSequenced(owner) || !holdsItsOwn(owner)) {
          continue;
        }
        for (Collection<?> each :
            owner instanceof Map<?, ?> map
                ? List.of(map.keySet(), map.values())
                : List.of((Collection<?>) owner)) {
          List<?> sequence = Arrays.asList(each.toArray());
          for (int i = 0; i < sequence.size(); i++) {
            places
                .computeIfAbsent(sequence.get(i), _ -> new ArrayList<>(1))
                .add(new Place(owner, sequence, i));
          }
        }
      }
    }
    return places.getOrDefault(element, List.of());
  }

  /** False for views, and for the wrappers that may be around one. */
  private static boolean holdsItsOwn(Object container) {
    return switch (Shapes.of(container)) {
      case ViewShape view -> view.choose(container, _ -> false) == view.attached;
      case CollectionShape _, SubclassShape _ -> true;
      default -> container instanceof AbstractList;
    };
  }
}
