package dev.rubato.internal.copy;

import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A user's subclass of a JDK collection, such as an LRU cache. Its parts are those of the
 * collection and then its own fields.
 */
final class SubclassShape extends Shape {
  private static final Set<String> BASES =
      Set.of(
          "java.util.ArrayDeque",
          "java.util.ArrayList",
          "java.util.HashMap",
          "java.util.HashSet",
          "java.util.LinkedHashMap",
          "java.util.LinkedHashSet",
          "java.util.LinkedList",
          "java.util.PriorityQueue",
          "java.util.TreeMap",
          "java.util.TreeSet");

  /** What copying calls, directly or not. An override could drop, double or count elements. */
  private static final Set<String> CALLED =
      Set.of(
          "add", "addLast", "clear", "comparator", "entrySet", "offer", "put", "size", "toArray");

  private final Shape base;
  private final Fields fields;
  private final Constructor<?> allocator;

  /** Present for a {@code LinkedHashMap}, which has no getter for its access order. */
  private final @Nullable SerialForm linked;

  private SubclassShape(Class<?> type, Class<?> baseType, List<Field> own) {
    super(Kind.MUTABLE);
    base = JdkShapes.of(baseType);
    fields = new Fields(own);
    linked = baseType == LinkedHashMap.class ? new SerialForm(baseType) : null;
    if (linked != null) {
      allocator = Fields.allocator(type, baseType, int.class, float.class, boolean.class);
    } else if (base.needs(1) == 1) {
      allocator = Fields.allocator(type, baseType, Comparator.class);
    } else {
      allocator = Fields.allocator(type, baseType);
    }
  }

  /** The shape of a class that inherits fields from the JDK, and whose own are accessible. */
  static Shape of(Class<?> type, List<Field> fields) {
    Class<?> base = type;
    String overridden = null;
    for (; !TypeRules.isJdk(base); base = base.getSuperclass()) {
      for (Method method : base.getDeclaredMethods()) {
        if (CALLED.contains(method.getName())) {
          overridden = method.getName();
        }
      }
    }
    if (!BASES.contains(base.getName())) {
      return JdkShapes.refusal(base);
    }
    if (overridden != null) {
      return new Refused(
          ", which extends " + base.getName() + " and has its own `" + overridden + "`",
          "It can't be refilled faithfully. Hold the collection in a field instead.");
    }
    List<Field> own = new ArrayList<>(fields);
    own.removeIf(field -> TypeRules.isJdk(field.getDeclaringClass()));
    return new SubclassShape(type, base, own);
  }

  @Override
  @Nullable Object[] parts(Object original) {
    @Nullable Object[] inherited = base.parts(original);
    @Nullable Object[] own = fields.parts(original);
    @Nullable Object[] parts = Arrays.copyOf(inherited, inherited.length + own.length);
    System.arraycopy(own, 0, parts, inherited.length, own.length);
    return parts;
  }

  @Override
  int needs(int partCount) {
    return base.needs(partCount);
  }

  @Override
  Object create(Object original, @Nullable Object[] parts) {
    Object copy =
        linked == null
            ? Fields.construct(allocator, Arrays.copyOf(parts, needs(1)))
            : Fields.construct(allocator, 16, 0.75f, linked.read(original).get("accessOrder"));
    fields.copySettled(original, copy);
    return copy;
  }

  @Override
  void fill(Object copy, @Nullable Object[] parts) {
    int inherited = parts.length - fields.open.size();
    fields.fill(copy, Arrays.copyOfRange(parts, inherited, parts.length));
    base.fill(copy, Arrays.copyOf(parts, inherited));
  }

  @Override
  boolean inspectsParts() {
    return base.inspectsParts();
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
