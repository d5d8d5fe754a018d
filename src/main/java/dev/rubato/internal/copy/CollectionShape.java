package dev.rubato.internal.copy;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Properties;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import org.jspecify.annotations.Nullable;

/**
 * A mutable JDK collection or map, made empty and then filled through its public methods. Its parts
 * are its setting, if it has one (a comparator, or the defaults of a {@code Properties}), and then
 * the elements, or each key followed by its value.
 */
final class CollectionShape extends Shape {
  /** Makes an empty collection or map that is configured like the original. */
  @FunctionalInterface
  interface Factory {
    Object empty(Object original, @Nullable Object setting);
  }

  private final Class<?> type;
  private final Factory factory;

  CollectionShape(Class<?> type, Factory factory) {
    super(Kind.MUTABLE, hasSetting(type) ? 1 : 0, hasSetting(type) || JdkTypes.isKeyed(type));
    this.type = type;
    this.factory = factory;
  }

  static boolean hasSetting(Class<?> type) {
    return SortedSet.class.isAssignableFrom(type)
        || SortedMap.class.isAssignableFrom(type)
        || type == PriorityQueue.class
        || type == Properties.class;
  }

  /** The elements of a collection, or the keys and values of a map in turn. */
  static @Nullable Object[] contents(Object container) {
    if (!(container instanceof Map<?, ?> map)) {
      Object[] elements = ((Collection<?>) container).toArray();
      return elements.getClass() == Object[].class
          ? elements
          : Arrays.copyOf(elements, elements.length, Object[].class);
    }
    @Nullable Object[] contents = new Object[2 * map.size()];
    int next = 0;
    for (Map.Entry<?, ?> entry : map.entrySet()) {
      contents[next++] = entry.getKey();
      contents[next++] = entry.getValue();
    }
    return contents;
  }

  /** A setting, followed by the {@link #contents}. */
  static @Nullable Object[] contentsAfter(@Nullable Object setting, Object container) {
    return concat(new Object[] {setting}, contents(container));
  }

  static @Nullable Object[] concat(@Nullable Object[] first, @Nullable Object[] rest) {
    @Nullable Object[] parts = Arrays.copyOf(first, first.length + rest.length);
    System.arraycopy(rest, 0, parts, first.length, rest.length);
    return parts;
  }

  /** The path to one of the {@link #contents}. It runs no {@code toString} of the user's. */
  static String stepInto(Object container, int index) {
    if (!(container instanceof Map)) {
      return "[" + index + "]";
    }
    if (index % 2 == 0) {
      return ".keySet()[" + index / 2 + "]";
    }
    Object key = contents(container)[index - 1];
    return switch (key) {
      case String text when text.length() <= 40 -> "[\"" + text + "\"]";
      case Integer _, Long _ -> "[" + key + "]";
      case Enum<?> constant -> "[" + constant.name() + "]";
      case null, default -> ".values()[" + index / 2 + "]";
    };
  }

  /** Whether a set or map finds each key where it is. */
  static boolean findsItsKeys(Object container) {
    Collection<?> keys = container instanceof Map<?, ?> map ? map.keySet() : (Set<?>) container;
    for (Object key : keys) {
      if (!keys.contains(key)) {
        return false;
      }
    }
    return true;
  }

  private static @Nullable Object setting(Object container) {
    return switch (container) {
      case SortedSet<?> set -> set.comparator();
      case SortedMap<?, ?> map -> map.comparator();
      case PriorityQueue<?> queue -> queue.comparator();
      default -> new SerialForm(Properties.class).read(container).get("defaults");
    };
  }

  @Override
  @Nullable Object[] parts(Object original) {
    return needed == 0 ? contents(original) : contentsAfter(setting(original), original);
  }

  @Override
  Object create(Object original, @Nullable Object[] parts) {
    return factory.empty(original, needed == 0 ? null : parts[0]);
  }

  @Override
  void fill(Object copy, @Nullable Object[] parts) {
    refill(copy, parts, needed);
  }

  @Override
  ClassCopier firstCopier() {
    if (type == ArrayList.class) {
      return new ClassCopier.OfArrayList();
    }
    return HashMap.class.isAssignableFrom(type)
        ? new ClassCopier.OfHashMap(this)
        : ClassCopier.general(this);
  }

  /** Makes the parts from {@code first} on the {@link #contents} of a container, and returns it. */
  @SuppressWarnings("unchecked") // It takes the copies of what the original held.
  static Object refill(Object copy, @Nullable Object[] parts, int first) {
    int stored;
    if (copy instanceof Map) {
      var map = (Map<@Nullable Object, @Nullable Object>) copy;
      map.clear();
      for (int i = first; i < parts.length; i += 2) {
        map.put(parts[i], parts[i + 1]);
      }
      stored = 2 * map.size();
    } else {
      var collection = (Collection<@Nullable Object>) copy;
      collection.clear();
      for (int i = first; i < parts.length; i++) {
        collection.add(parts[i]);
      }
      stored = collection.size();
    }
    requireAll(stored, parts.length - first);
    return copy;
  }

  static void requireAll(int stored, int given) {
    if (stored != given) {
      throw new Refusal(
          ", and its copy would lose entries, because some of its keys are equal",
          "Don't change a key while it is in a set or map.");
    }
  }

  @Override
  boolean isIntact(Object copy, @Nullable Object[] parts) {
    return copy instanceof PriorityQueue<?> queue ? isHeap(queue) : findsItsKeys(copy);
  }

  private static <E> boolean isHeap(PriorityQueue<E> queue) {
    Comparator<? super E> descending = Collections.reverseOrder(queue.comparator());
    var rest = new PriorityQueue<E>(queue);
    while (rest.size() > 1) {
      if (descending.compare(rest.remove(), rest.element()) < 0) {
        return false;
      }
    }
    return true;
  }

  @Override
  String step(Object original, int part) {
    if (part < needed) {
      return type == Properties.class ? ".defaults" : ".comparator()";
    }
    return stepInto(original, part - needed);
  }
}
