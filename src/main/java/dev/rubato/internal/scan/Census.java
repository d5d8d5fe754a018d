package dev.rubato.internal.scan;

import dev.rubato.internal.code.Platform;
import dev.rubato.internal.copy.Captures;
import dev.rubato.internal.copy.Fields;
import dev.rubato.internal.copy.JdkTypes;
import dev.rubato.internal.copy.Shareability;
import dev.rubato.internal.copy.WeakIdentitySet;
import java.lang.invoke.SerializedLambda;
import java.lang.reflect.Field;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The kinds of object in a graph that is known to be shareable. Trusted objects stay closed. */
final class Census {
  /** A walk over fewer objects than this is cheaper to repeat than to remember. */
  private static final int BULKY = 32;

  /** Classes that neither have application code nor hold objects that may have some. */
  private static final ClassValue<Boolean> INERT =
      new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
          return Platform.contains(type) && !type.isHidden() && !isContainer(type);
        }
      };

  private static final ClassValue<Boolean> PLATFORM =
      new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
          return Platform.contains(type);
        }
      };

  private final @Nullable WeakIdentitySet skipped;
  private final Set<ScannedClass> kinds = new LinkedHashSet<>(4);
  private final Deque<Object> pending = new ArrayDeque<>(4);
  private final List<Object> bulky = new ArrayList<>();
  private int visits;

  /** Kept only once the walk is long, which any cycle makes it. */
  private @Nullable Set<Object> seen;

  private Census(@Nullable WeakIdentitySet skipped) {
    this.skipped = skipped;
  }

  /** Walks from some roots, leaving out those of them and those collections that are skipped. */
  static Census of(@Nullable Object[] roots, @Nullable WeakIdentitySet skipped) {
    Census census = new Census(skipped);
    for (Object root : roots) {
      if (root != null && !census.skips(root)) {
        census.walk(root);
      }
    }
    return census;
  }

  static boolean isInert(@Nullable Object value) {
    return value == null || value instanceof String || INERT.get(value.getClass());
  }

  /** The kind of an object that can hold no other kinds, or else null. */
  static @Nullable ScannedClass onlyKind(Object value) {
    if (value instanceof Object[] || PLATFORM.get(value.getClass())) {
      return null;
    }
    ScannedClass kind = ScannedClass.of(value);
    return kind.isLambda() || !kind.references().isEmpty() ? null : kind;
  }

  private static boolean isContainer(Class<?> type) {
    return type == Optional.class
        || (Comparator.class.isAssignableFrom(type) && !type.isEnum())
        || Object[].class.isAssignableFrom(type)
        || Collection.class.isAssignableFrom(type)
        || Map.class.isAssignableFrom(type)
        || Map.Entry.class.isAssignableFrom(type);
  }

  Set<ScannedClass> kinds() {
    return kinds;
  }

  /** The roots and collections that took long to walk. */
  List<Object> bulky() {
    return bulky;
  }

  private boolean skips(Object value) {
    return skipped != null && skipped.contains(value);
  }

  private void walk(Object root) {
    int before = visits;
    add(root);
    for (Object next = pending.poll(); next != null; next = pending.poll()) {
      if (next instanceof Object[] array) { // inside a library's immutable collection
        Arrays.asList(array).forEach(this::add);
      } else if (PLATFORM.get(next.getClass())) {
        openPlatformObject(next);
      } else {
        open(next);
      }
    }
    if (visits - before >= BULKY) {
      bulky.add(root);
    }
  }

  private void add(@Nullable Object value) {
    if (++visits >= BULKY && seen == null) {
      seen = Collections.newSetFromMap(new IdentityHashMap<>());
    }
    if (value != null && !isInert(value) && (seen == null || seen.add(value))) {
      pending.add(value);
    }
  }

  private void open(Object object) {
    ScannedClass kind = ScannedClass.of(object);
    kinds.add(kind);
    if (kind.target() != null) {
      addCaptures(object);
      return;
    }
    for (Field field : kind.references()) {
      add(Fields.get(field, object));
    }
  }

  private void openPlatformObject(Object object) {
    // What is shareable but not immutable is trusted, such as a map of Sharing.trust's.
    if (Shareability.isShareableByClass(object)) {
      return;
    }
    add(JdkTypes.comparatorOf(object));
    switch (object) {
      case Collection<?> collection when enters(collection, collection.size()) ->
          collection.forEach(this::add);
      case Map<?, ?> map when enters(map, map.size()) -> map.forEach(this::addPair);
      case Map.Entry<?, ?> entry -> addPair(entry.getKey(), entry.getValue());
      case Optional<?> optional -> add(optional.orElse(null));
      case Comparator<?> order when !order.getClass().isHidden() ->
          Arrays.asList(Shareability.partsOfHolder(order)).forEach(this::add);
      default -> addCaptures(object);
    }
  }

  private boolean enters(Object container, int size) {
    if (size >= BULKY) {
      if (skips(container)) {
        return false;
      }
      bulky.add(container);
    }
    return true;
  }

  private void addPair(@Nullable Object key, @Nullable Object value) {
    add(key);
    add(value);
  }

  private void addCaptures(Object object) {
    SerializedLambda lambda = ScannedClass.serializedForm(object);
    if (lambda != null) {
      Arrays.asList(Captures.values(lambda)).forEach(this::add);
    }
  }
}
