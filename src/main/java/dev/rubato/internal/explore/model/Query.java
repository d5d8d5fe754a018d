package dev.rubato.internal.explore.model;

import dev.rubato.internal.explore.run.Execution;
import dev.rubato.internal.explore.run.Heap;
import dev.rubato.internal.weave.Site.Member;
import dev.rubato.internal.weave.Weaver;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The methods of {@link Object} that the JDK's containers pass on to all that they hold. */
@SuppressWarnings("ImmutableEnumChecker") // Member is immutable, but not annotated so.
enum Query {
  TO_STRING(
      "toString",
      "()Ljava/lang/String;",
      "java\\.lang\\.(String\\.(valueOf|concat|format|formatted)|StringBu\\w+\\.append|IO\\.print\\w*)"
          + "|java\\.io\\.Print\\w+\\.(print\\w*|format)|java\\..*\\.toString"),
  HASH_CODE("hashCode", "()I", "java\\..*\\.hash(Code)?"),
  EQUALS("equals", "(Ljava/lang/Object;)Z", "java\\.(lang\\.Record|util\\.(?!Arrays).*)\\.equals");

  final Member method;
  private final Pattern callers;

  Query(String name, String descriptor, String callers) {
    this.method = new Member("java.lang.Object", name, descriptor);
    this.callers = Pattern.compile(callers);
  }

  /** Returns the query that the method of this qualified name makes of its arguments, if any. */
  static @Nullable Query madeBy(String caller) {
    for (Query query : values()) {
      if (query.callers.matcher(caller).matches()) {
        return query;
      }
    }
    return null;
  }

  /** Tells whether the object's answer comes from its state, by code that is not woven. */
  boolean looksInto(Object object, Execution run) {
    Weaver weaver = run.code.weaver;
    String implementer = weaver.implementerOf(object.getClass().getName(), method);
    return !implementer.equals(method.owner()) && !weaver.weaves(implementer);
  }

  /** Lists the objects to which a container passes the query on, at any depth. */
  List<Object> reachedFrom(Object outermost, Execution run) {
    if (!isContainer(outermost, run)) {
      return List.of();
    }
    List<Object> found = new ArrayList<>();
    Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    Consumer<@Nullable Object> add =
        part -> {
          if (part != null && seen.add(part)) {
            found.add(part);
          }
        };
    forEachPart(outermost, add);
    for (int i = 0; i < found.size(); i++) {
      if (isContainer(found.get(i), run)) {
        forEachPart(found.get(i), add);
      }
    }
    return found;
  }

  /** A wrapper or adapter that may stand in front of the program's own code is left unopened. */
  private boolean isContainer(Object object, Execution run) {
    if (!(object instanceof Collection || object instanceof Map || object instanceof Map.Entry)) {
      return object instanceof Optional;
    }
    Heap.Shadow root = run.heap.of(object).root;
    Class<?> type = (root.guarded == null ? root : root.guarded).object.getClass();
    return type.getClassLoader() == null
        && !type.getName().startsWith("java.util.Collections$")
        && !type.getName().startsWith("java.util.Abstract")
        && looksInto(object, run);
  }

  private static void forEachPart(Object container, Consumer<@Nullable Object> action) {
    switch (container) {
      case Optional<?> optional -> optional.ifPresent(action);
      case Collection<?> collection -> collection.forEach(action);
      case Map<?, ?> map -> map.entrySet().forEach(entry -> forEachPart(entry, action));
      case Map.Entry<?, ?> entry -> {
        action.accept(entry.getKey());
        action.accept(entry.getValue());
      }
      default -> throw new IllegalArgumentException("not a container");
    }
  }
}
