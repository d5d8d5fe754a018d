package dev.rubato.internal.explore.linear;

import dev.rubato.internal.engine.support.ClassCache;
import dev.rubato.internal.explore.load.Transplant;
import dev.rubato.internal.explore.run.ObjectNames;
import dev.rubato.internal.weave.Site;
import java.lang.reflect.Array;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Turns what a call gave into plain data, which no later call changes and which equals the same
 * result from another execution.
 */
final class CallResult {
  /** Stands where there is no value. */
  enum Mark {
    NOTHING,
    /** The call does not return. */
    WAITS,
    /** The call ended its execution with a failure. */
    FAILS,
    /** The execution slipped out of control. */
    UNKNOWN
  }

  /** Stands for an exception, or for an object that has only its identity. */
  private record Named(String name, int index) {
    @Override
    public String toString() {
      return name;
    }
  }

  /** A result that cannot be told from others. */
  static final class Incomparable extends IllegalArgumentException {
    Incomparable(String operation, Class<?> type) {
      super(
          ("Results are compared by equals(), which the %s from \"%s\" does not define. Return plain"
                  + " data from the operation, or declare it with action() if its result does not matter.")
              .formatted(type.getTypeName(), operation));
    }
  }

  private static final ClassValue<Boolean> DEFINES_EQUALS =
      new ClassCache<>() {
        @Override
        protected Boolean compute(Class<?> type) {
          try {
            return type.getMethod("equals", Object.class).getDeclaringClass() != Object.class;
          } catch (NoSuchMethodException impossible) {
            throw new AssertionError(impossible);
          }
        }
      };

  private final String operation;
  private final Object structure;
  private final List<@Nullable Object> arguments;
  private final ClassLoader home;

  /**
   * Prepares for the result of one call.
   *
   * @param arguments this execution's copies of all operations' arguments
   * @param home the loader of the caller's classes, which unlike a woven one is never replaced
   */
  CallResult(
      String operation, Object structure, List<@Nullable Object> arguments, ClassLoader home) {
    this.operation = operation;
    this.structure = structure;
    this.arguments = arguments;
    this.home = home;
  }

  /** Messages are left out, as they often name a thread or an object's address. */
  static Object ofThrown(Exception thrown) {
    String type = thrown.getClass().getName();
    return new Named("throws " + Site.simpleName(type), type.hashCode());
  }

  @Nullable Object of(@Nullable Object value) {
    return switch (value) {
      case null -> null;
      case Boolean _, Integer _, Long _, String _, Mark _ -> value;
      case Object _ when value == structure -> new Named("this", -1);
      case Optional<?> optional -> Optional.ofNullable(of(optional.orElse(null)));
      case Map.Entry<?, ?> entry ->
          new AbstractMap.SimpleImmutableEntry<>(of(entry.getKey()), of(entry.getValue()));
      case Map<?, ?> map -> addAll(map.entrySet(), new LinkedHashSet<>());
      case Set<?> set -> addAll(set, new LinkedHashSet<>());
      case Collection<?> items -> addAll(items, new ArrayList<>());
      case Object _ when value.getClass().isArray() ->
          IntStream.range(0, Array.getLength(value))
              .<@Nullable Object>mapToObj(i -> of(Array.get(value, i)))
              .toList();
      case Object _ when DEFINES_EQUALS.get(value.getClass()) -> new Transplant(home).copy(value);
      default -> identified(value);
    };
  }

  private Object addAll(Collection<?> items, Collection<@Nullable Object> copy) {
    for (Object item : items) {
      copy.add(of(item));
    }
    return copy;
  }

  private Object identified(Object value) {
    int index = arguments.indexOf(value);
    if (index < 0) {
      throw new Incomparable(operation, value.getClass());
    }
    return new Named(show(value), index);
  }

  /** Returns a text that is the same in every JVM, unless the value's own is not. */
  static String show(@Nullable Object value) {
    String text =
        switch (value) {
          case String string -> '"' + string + '"';
          case Object[] array -> Arrays.deepToString(array);
          case null, default -> String.valueOf(value);
        };
    return ObjectNames.escape(text.replaceAll("(?:[\\w.$]+[.$])?(\\w+)@\\p{XDigit}{4,8}\\b", "$1"));
  }

  /** Returns what follows a call in a table. */
  static String describe(@Nullable Object result) {
    return switch (result) {
      case Mark.NOTHING -> "";
      case Mark.WAITS -> " never returns";
      case Mark _ -> " fails";
      case Named(String name, _) when name.startsWith("throws ") -> " " + name;
      case null, default -> " -> " + show(result);
    };
  }
}
