package dev.rubato.internal.copy;

import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * A user's subclass of a JDK collection, such as an LRU cache. Its parts are those of the
 * collection and then its own fields.
 */
final class SubclassShape extends Shape {
  /** What copying calls, directly or not. An override could drop, double or count elements. */
  private static final Set<String> CALLED =
      Set.of(
          "add",
          "addLast",
          "clear",
          "comparator",
          "entrySet",
          "offer",
          "put",
          "removeAllElements",
          "size",
          "toArray");

  private static final SerialForm HASH_MAP = new SerialForm(HashMap.class);

  private final Shape base;
  private final Fields fields;
  private final Constructor<?> allocator;

  /** Present for a {@code LinkedHashMap}, which has no getter for its access order. */
  private final @Nullable SerialForm linked;

  private SubclassShape(Class<?> type, Class<?> baseType, Shape base, List<Field> own) {
    super(Kind.MUTABLE, base.needed, base.inspectsParts);
    this.base = base;
    fields = new Fields(own);
    linked = baseType == LinkedHashMap.class ? new SerialForm(baseType) : null;
    if (linked != null) {
      allocator = Fields.allocator(type, baseType, int.class, float.class, boolean.class);
    } else if (base.needed == 1) {
      allocator = Fields.allocator(type, baseType, Comparator.class);
    } else {
      allocator = Fields.allocator(type, baseType);
    }
  }

  /** The shape of a class that inherits fields from the JDK, and whose own are accessible. */
  static Shape of(Class<?> type, List<Field> fields) {
    Class<?> base = type;
    List<Method> declared = new ArrayList<>();
    for (; !JdkTypes.isJdk(base); base = base.getSuperclass()) {
      Collections.addAll(declared, base.getDeclaredMethods());
    }
    Shape inherited = JdkShapes.of(base);
    // The constructors of these two need what only the original knows.
    if (!(inherited instanceof CollectionShape)
        || base == Properties.class
        || base == EnumMap.class) {
      return JdkShapes.refusal(base);
    }
    for (Method method : declared) {
      if (intercepts(method, base)) {
        return new RefusedShape(
            ", which extends " + base.getName() + " and has its own `" + method.getName() + "`",
            "It can't be refilled faithfully. Hold the collection in a field instead.");
      }
    }
    List<Field> own = new ArrayList<>(fields);
    own.removeIf(field -> JdkTypes.isJdk(field.getDeclaringClass()));
    return new SubclassShape(type, base, inherited, own);
  }

  /**
   * An override has the base's parameters, in a bridge if not in its source. An overload hasn't.
   */
  private static boolean intercepts(Method method, Class<?> base) {
    String name = method.getName();
    // Of the bases, only a TreeSet makes its array with its iterator.
    if (!CALLED.contains(name) && !(base == TreeSet.class && name.equals("iterator"))) {
      return false;
    }
    try {
      return base.getMethod(name, method.getParameterTypes()) != null;
    } catch (NoSuchMethodException _) {
      return false;
    }
  }

  @Override
  @Nullable Object[] parts(Object original) {
    return CollectionShape.concat(base.parts(original), fields.parts(original));
  }

  @Override
  Object create(Object original, @Nullable Object[] parts) {
    return linked == null
        ? fields.allocate(original, allocator, Arrays.copyOf(parts, needed))
        : fields.allocate(original, allocator, 16, 0.75f, linked.read(original).get("accessOrder"));
  }

  @Override
  void fill(Object copy, @Nullable Object[] parts) {
    int inherited = parts.length - fields.open.size();
    fields.fill(copy, Arrays.copyOfRange(parts, inherited, parts.length));
    @Nullable Object[] contents = Arrays.copyOf(parts, inherited);
    if (linked == null) {
      base.fill(copy, contents);
    } else {
      // A put would call removeEldestEntry, which may evict, count or tell a listener.
      HASH_MAP.finish(copy, contents);
      CollectionShape.requireAll(2 * ((Map<?, ?>) copy).size(), inherited);
    }
  }

  @Override
  boolean isIntact(Object copy, @Nullable Object[] parts) {
    return base.isIntact(copy, parts);
  }

  @Override
  String step(Object original, int part) {
    int inherited = base.parts(original).length;
    return part < inherited ? base.step(original, part) : fields.step(part - inherited);
  }
}
