package dev.rubato.internal.scan;

import dev.rubato.internal.code.Application;
import dev.rubato.internal.code.Platform;
import dev.rubato.internal.copy.ClassSet;
import dev.rubato.internal.copy.Holdings;
import dev.rubato.internal.copy.Movable;
import dev.rubato.internal.copy.TypeRules;
import java.lang.reflect.Field;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The classes in a graph of objects. What somebody vouches for stays closed. */
final class Census {
  private final Set<Class<?>> classes = new LinkedHashSet<>();
  private final Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
  private final Deque<Object> pending = new ArrayDeque<>();

  /** Whether to look into boxes, rather than take the classes that each may hold. */
  private final boolean opensBoxes;

  /** Those of an earlier census, whose fields' types need no second look. */
  private final ClassSet known;

  private Census(boolean opensBoxes, ClassSet known) {
    this.known = known;
    this.opensBoxes = opensBoxes;
  }

  static Set<Class<?>> of(Collection<? extends @Nullable Object> roots, boolean opensBoxes) {
    return beyond(ClassSet.EMPTY, roots, opensBoxes);
  }

  /** As {@link #of}, but it may leave out classes that an earlier census has found. */
  static Set<Class<?>> beyond(
      ClassSet known, Collection<? extends @Nullable Object> roots, boolean opensBoxes) {
    Census census = new Census(opensBoxes, known);
    Consumer<@Nullable Object> add = census::add;
    roots.forEach(add);
    for (Object next = census.pending.poll(); next != null; next = census.pending.poll()) {
      census.open(next, add);
    }
    return census.classes;
  }

  private void add(@Nullable Object value) {
    if (value != null && !Holdings.isInert(value) && seen.add(value)) {
      pending.add(value);
    }
  }

  private void open(Object object, Consumer<@Nullable Object> add) {
    if (object instanceof Movable<?> box) {
      if (opensBoxes) {
        add(box.peek());
      } else {
        classes.addAll(box.classes().members());
      }
      return;
    }
    if (object instanceof Object[]) {
      NamedCode.classesIn(object.getClass()).forEach(element -> addSettled(element, true));
    } else if (object instanceof Enum<?> constant) {
      addClass(constant.getDeclaringClass());
    }
    if (!classes.contains(object.getClass()) || object.getClass().isHidden()) {
      addClass(ScannedClass.of(object).type());
    }
    Holdings.forEach(object, add);
  }

  /**
   * A copy never looks at a field whose type says that it is shareable, so such types count now.
   */
  private void addClass(Class<?> type) {
    if (type.isArray()
        || Platform.contains(type)
        || !classes.add(type)
        || known.contains(type)
        || Application.isLibrary(type)) {
      return;
    }
    for (Field field : Holdings.references(type)) {
      for (Class<?> named : NamedCode.classesIn(field.getGenericType())) {
        addSettled(named, false);
      }
    }
  }

  private void addSettled(Class<?> declared, boolean anyway) {
    if (!Platform.contains(declared) && TypeRules.coversSubtypes(declared)) {
      addWithPermitted(declared);
    } else if (anyway) {
      addClass(declared);
    }
  }

  private void addWithPermitted(Class<?> type) {
    addClass(type);
    if (type.isSealed()) {
      Arrays.asList(type.getPermittedSubclasses()).forEach(this::addWithPermitted);
    }
  }
}
