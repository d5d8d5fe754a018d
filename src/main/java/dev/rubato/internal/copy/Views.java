package dev.rubato.internal.copy;

import static java.util.Objects.requireNonNullElse;

import dev.rubato.internal.code.Application;
import dev.rubato.internal.code.Linker;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentMap;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Tells which classes are views of another collection, and what a snapshot of each is. */
final class Views {
  private static final Class<?> WHOLE_TREE = new TreeSet<>().spliterator().getClass();

  private static final List<Class<?>> SNAPSHOTS =
      List.of(
          ArrayList.class,
          LinkedHashSet.class,
          TreeSet.class,
          LinkedList.class,
          LinkedHashMap.class,
          TreeMap.class);

  private Views() {}

  /** Takes the shape that a JDK class would have if its instances all stood on their own. */
  static Shape ofJdk(Class<?> type, Shape plain) {

    if (type != TreeSet.class && plain != RefusedShape.VIEW) {
      return plain;
    }
    Shape snapshot =
        type.getName().equals("java.util.IdentityHashMap$KeySet")
            ? new CollectionShape(
                Set.class, (_, _) -> Collections.newSetFromMap(new IdentityHashMap<>()))
            : snapshot(type, SNAPSHOTS);
    if (snapshot == null) {
      return RefusedShape.RESOURCE;
    }
    // A range or a reversal of a TreeSet is one too, and only its spliterator tells.
    return new ViewShape(
        plain,
        view -> isConcurrent(view) ? RefusedShape.CONCURRENT : snapshot,
        (view, _) -> view instanceof TreeSet<?> set && set.spliterator().getClass() == WHOLE_TREE);
  }

  /** The views of the JDK's concurrent collections have classes of their own, but for this one. */
  private static boolean isConcurrent(Object view) {
    return view instanceof Deque<?> deque
        && deque.reversed().getClass().getPackageName().equals("java.util.concurrent");
  }

  /** A reference keeps alive a referent that nothing else in the message holds. */
  static Shape weakReference() {
    Shape pinned = reference(Pinned::new);
    return new ViewShape(
        reference(WeakReference::new),
        _ -> pinned,
        (view, inMessage) -> {
          Object referent = ((Reference<?>) view).get();
          return referent == null
              || Shapes.isShareableByClass(referent)
              || inMessage.test(referent);
        });
  }

  static Shape reference(Function<@Nullable Object, Object> make) {
    return HolderShape.of(
        Shape.Kind.MUTABLE,
        original -> new Object[] {((Reference<?>) original).get()},
        (_, parts) -> make.apply(parts[0]),
        ".get()");
  }

  /** Takes the shape that copies a library's collection by its fields, and so with its parent. */
  static Shape ofLibrary(Class<?> type, ObjectShape plain) {
    boolean nameable =
        Modifier.isPublic(type.getModifiers())
            && (type.getEnclosingClass() == null
                || (Modifier.isStatic(type.getModifiers()) && type.getConstructors().length > 0));
    Class<?> family = Map.class.isAssignableFrom(type) ? Map.class : Collection.class;
    if (!family.isAssignableFrom(type) || nameable || !Application.isLibrary(type)) {
      return plain;
    }
    List<Field> finals =
        plain.fields.all.stream().filter(it -> Modifier.isFinal(it.getModifiers())).toList();
    List<Field> links = finals.stream().filter(Views::isLink).toList();
    // A mere wrapper shows all that it wraps, and may be there to forbid changes.
    boolean wraps =
        finals.stream().allMatch(it -> family.isAssignableFrom(it.getType()) && !it.isSynthetic());
    if (links.isEmpty() || wraps) {
      return plain;
    }
    Shape usual = snapshot(type, SNAPSHOTS);
    Map<Class<?>, Shape> byParent = Collections.synchronizedMap(new HashMap<>());
    return new ViewShape(
        plain,
        view ->
            usual != null
                ? usual
                : byParent.computeIfAbsent(
                    parents(view, links).getFirst().getClass(),
                    parent -> requireNonNullElse(snapshot(type, List.of(parent)), plain)),
        (view, inMessage) -> staysAttached(parents(view, links), inMessage));
  }

  private static boolean isLink(Field field) {
    return field.getName().startsWith("this$")
        || Iterable.class.isAssignableFrom(field.getType())
        || Map.class.isAssignableFrom(field.getType());
  }

  private static List<Object> parents(Object view, List<Field> links) {
    return links.stream().map(link -> Fields.get(link, view)).filter(Objects::nonNull).toList();
  }

  /** A view of what can't change may be shareable, and a view of what is refused is refused. */
  private static boolean staysAttached(List<Object> parents, Predicate<Object> inMessage) {
    boolean changes = false;
    for (Object parent : parents) {
      Shape shape = Shapes.of(parent);
      if (shape instanceof ViewShape view) {
        shape = view.choose(parent, inMessage);
      }
      if (shape instanceof RefusedShape
          || parent instanceof ConcurrentMap
          || inMessage.test(parent)) {
        return true;
      }
      // An all-final class of collection may well wrap a mutable one.
      changes |=
          (shape.kind == Shape.Kind.MUTABLE || shape instanceof ObjectShape)
              && !shape.shares(parent);
    }
    return !changes;
  }

  /** Copies into the first of some classes that has every type by which the view may be known. */
  private static @Nullable Shape snapshot(Class<?> view, List<Class<?>> candidates) {
    Set<Class<?>> known = new HashSet<>(new Linker().supertypes(view));
    known.removeIf(type -> !isKnownAs(view, type));
    for (Class<?> type : candidates) {
      boolean sorted = CollectionShape.hasSetting(type);
      boolean keepsAll = JdkTypes.isJdk(type) || List.class.isAssignableFrom(type);
      if (known.stream().allMatch(it -> it.isAssignableFrom(type))
          && (keepsAll || SortedSet.class.isAssignableFrom(view))) {
        try {
          Constructor<?> empty =
              sorted ? type.getConstructor(Comparator.class) : type.getConstructor();
          return new CollectionShape(
              type,
              (_, order) -> sorted ? Fields.construct(empty, order) : Fields.construct(empty));
        } catch (NoSuchMethodException _) {
          return null;
        }
      }
    }
    return null;
  }

  private static boolean isKnownAs(Class<?> view, Class<?> type) {
    if (!Modifier.isPublic(type.getModifiers())) {
      return false;
    }
    if (type.isInterface()) {
      return Iterable.class.isAssignableFrom(type) || Map.class.isAssignableFrom(type);
    }
    return !JdkTypes.isJdk(type)
        && Arrays.stream(requireNonNullElse(view.getEnclosingClass(), view).getMethods())
            .anyMatch(it -> it.getReturnType() == type);
  }
}
