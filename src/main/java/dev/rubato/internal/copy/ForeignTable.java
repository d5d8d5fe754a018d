package dev.rubato.internal.copy;

import static java.util.Objects.requireNonNull;

import dev.rubato.internal.code.Code;
import dev.rubato.internal.code.Linker;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/**
 * Somebody else's set, map or bag. It is copied slot for slot, which is right only if the hashes of
 * its keys stay. One that is no {@code Set} or {@code Map} is known by the names of its methods.
 */
final class ForeignTable {
  private final Class<?> type;

  /** Null for a {@code Set} or a {@code Map}. */
  private final @Nullable Method lookUp;

  private final @Nullable Method keys;
  private final boolean hashesValues;

  private ForeignTable(Class<?> type, @Nullable Method lookUp) {
    this.type = type;
    this.lookUp = lookUp;
    this.keys = lookUp == null ? null : keys(type);
    Code byValue = new Linker().method(type, "containsValue(Ljava/lang/Object;)Z");
    this.hashesValues =
        byValue != null
            && byValue.instructions().stream()
                .anyMatch(it -> StoredHashes.mentionsHash(it.calledName()));
  }

  /** Null if the class is no table, or leaves the work to another that it holds. */
  static @Nullable ForeignTable of(Class<?> type, List<Field> fields) {
    if (JdkTypes.isKeyed(type)) {
      return new ForeignTable(type, null);
    }
    Method lookUp = lookUp(type);
    boolean delegates =
        lookUp != null
            && fields.stream().noneMatch(it -> it.getType().isArray())
            && fields.stream().anyMatch(it -> lookUp(it.getType()) != null);
    return lookUp == null || delegates ? null : new ForeignTable(type, lookUp);
  }

  private static @Nullable Method lookUp(Class<?> type) {
    Method byKey = method(type, "containsKey", Object.class);
    if (byKey != null) {
      return keys(type) == null ? null : byKey;
    }
    boolean isSet =
        Iterable.class.isAssignableFrom(type)
            && new Linker()
                .supertypes(type).stream().anyMatch(it -> it.getName().matches(".*([Ss]et|Bag)"));
    return isSet ? method(type, "contains", Object.class) : null;
  }

  private static @Nullable Method keys(Class<?> type) {
    Method keySet = method(type, "keySet");
    return keySet != null ? keySet : method(type, "keys");
  }

  private static @Nullable Method method(Class<?> type, String name, Class<?>... parameters) {
    try {
      Method method = type.getMethod(name, parameters);
      return method.trySetAccessible() ? method : null;
    } catch (NoSuchMethodException | NoClassDefFoundError _) {
      return null;
    }
  }

  /** Fills the copy anew if it has lost track of a key. */
  void review(Object original, Object copy, Fields fields) {
    if (isSound(copy, original) || !findsItsKeys(original)) {
      return;
    }
    boolean mended = (standsAlone(fields) && refill(copy, fields)) || rebuild(copy, fields);
    if (!mended || !isSound(copy, original)) {
      throw new Refusal(
          ", whose copy can't find its own keys, because they hash by identity",
          "Use a java.util collection, or give the keys equals and hashCode.");
    }
  }

  /** To clear a view, or a piece of a bigger table, would damage that table. */
  private boolean standsAlone(Fields fields) {
    return Modifier.isPublic(type.getModifiers())
        && fields.open.stream()
            .filter(it -> Modifier.isFinal(it.getModifiers()))
            .noneMatch(it -> it.isSynthetic() || Map.class.isAssignableFrom(it.getType()));
  }

  private boolean isSound(Object copy, Object original) {
    return findsItsKeys(copy)
        && (lookUp != null || JdkShapes.size(copy) == JdkShapes.size(original));
  }

  private boolean findsItsKeys(Object table) {
    try {
      if (lookUp != null) {
        return all(elements(keys == null ? table : call(keys, table)), it -> has(table, it));
      }
      return table instanceof Map<?, ?> map
          ? all(map.keySet(), map::containsKey)
              && (!hashesValues || all(map.values(), map::containsValue))
          : all((Set<?>) table, ((Set<?>) table)::contains);
    } catch (RuntimeException _) {
      return false;
    }
  }

  private boolean has(Object table, Object key) {
    return Objects.equals(call(requireNonNull(lookUp), table, key), true);
  }

  private static boolean all(Iterable<?> keys, Predicate<Object> found) {
    for (Object key : keys) {
      if (!JdkTypes.isPlainValue(key) && !found.test(key)) {
        return false;
      }
    }
    return true;
  }

  /** An array comes first, since some libraries iterate over cursors and not over elements. */
  private static Iterable<?> elements(@Nullable Object keys) {
    if (keys instanceof Collection<?> collection) {
      return collection;
    }
    Method toArray = keys == null ? null : method(keys.getClass(), "toArray");
    Object all = toArray == null ? keys : call(toArray, requireNonNull(keys));
    if (all instanceof Object[] array) {
      return Arrays.asList(array);
    }
    return all instanceof Iterable<?> iterable ? iterable : List.of();
  }

  private boolean refill(Object copy, Fields fields) {
    try {
      if (copy instanceof Map || copy instanceof Collection) {
        CollectionShape.refill(copy, CollectionShape.contents(copy), 0);
        return true;
      }
      Method clear = method(type, "clear");
      Method size = method(type, "size");
      for (Method putAll : type.getMethods()) {
        if (clear != null
            && size != null
            && putAll.getName().matches("(put|add)All")
            && putAll.getParameterCount() == 1
            && putAll.getParameterTypes()[0].isInstance(copy)) {
          Object twin = fields.shallowCopy(copy, ForeignTable::ownArray);
          call(clear, copy);
          call(putAll, copy, twin);
          return Objects.equals(call(size, copy), call(size, twin));
        }
      }
      return false;
    } catch (RuntimeException _) {
      return false; // It is immutable.
    }
  }

  /** Gives an immutable table the fields of an equal one from its class's factory method. */
  private boolean rebuild(Object copy, Fields fields) {
    for (String name : List.of("copyOf", "ofEntries", "ofAll")) {
      Method factory = method(type, name, Iterable.class);
      if (factory != null
          && Modifier.isStatic(factory.getModifiers())
          && copy instanceof Iterable<?> elements) {
        Object fresh =
            call(factory, copy, StreamSupport.stream(elements.spliterator(), false).toList());
        if (fresh != null && fresh.getClass() == type) {
          fields.all.forEach(field -> Fields.set(field, copy, Fields.get(field, fresh)));
          return true;
        }
      }
    }
    return false;
  }

  private static @Nullable Object ownArray(Field field, @Nullable Object value) {
    return value != null && field.getType().isArray()
        ? ArrayShape.cloner(value.getClass()).apply(value)
        : value;
  }

  private static @Nullable Object call(Method method, Object target, Object... arguments) {
    try {
      return method.invoke(target, arguments);
    } catch (ReflectiveOperationException e) {
      throw Refusal.of(e);
    }
  }
}
