package dev.rubato.internal.copy;

import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/**
 * A user's subclass of a JDK collection, such as an LRU cache. Its parts are those of the
 * collection, then its own fields, and last a list's count of changes.
 */
final class SubclassShape extends FieldShape {
  private static final SerialForm HASH_MAP = new SerialForm(HashMap.class);

  private final Shape base;
  private final Inherited inherited;
  private final Constructor<?> allocator;

  /** Present for a {@code LinkedHashMap}, which has no getter for its access order. */
  private final @Nullable SerialForm linked;

  private SubclassShape(Class<?> type, Class<?> baseType, Shape base, Fields own)
      throws ReflectiveOperationException {
    super(Kind.MUTABLE, base.needed, base.inspectsParts, type, own);
    this.base = base;
    inherited = new Inherited(type, baseType);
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
  static Shape of(Class<?> type, List<Field> fields, List<String> without) {
    Class<?> base = type;
    while (!JdkTypes.isJdk(base)) {
      base = base.getSuperclass();
    }
    if (base == AbstractMap.SimpleEntry.class || base == AbstractMap.SimpleImmutableEntry.class) {
      return new SerialShape(Kind.MUTABLE, type, /* inspectsParts= */ false, without);
    }
    Shape plain = JdkShapes.of(base);
    // The constructors of these two need what only the original knows.
    if (!(plain instanceof CollectionShape) || base == Properties.class || base == EnumMap.class) {
      return JdkShapes.refusal(base);
    }
    List<Field> own = new ArrayList<>(fields);
    own.removeIf(field -> JdkTypes.isJdk(field.getDeclaringClass()));
    try {
      return new SubclassShape(
          type, base, plain, new Fields(own, new StoredHashes(type, own).caches, without));
    } catch (ReflectiveOperationException _) {
      return RefusedShape.closed(type);
    }
  }

  @Override
  @Nullable Object[] parts(Object original) {
    @Nullable Object[] own =
        CollectionShape.concat(fields.parts(original), new Object[] {inherited.modCount(original)});
    return CollectionShape.concat(inherited.parts(original), own);
  }

  @Override
  Object create(Object original, @Nullable Object[] parts) {
    return linked == null
        ? fields.allocate(original, allocator, Arrays.copyOf(parts, needed))
        : fields.allocate(original, allocator, 16, 0.75f, linked.read(original).get("accessOrder"));
  }

  @Override
  void fill(Object copy, @Nullable Object[] parts) {
    int end = parts.length - fields.open.size() - 1;
    fields.fill(copy, Arrays.copyOfRange(parts, end, parts.length));
    @Nullable Object[] contents = Arrays.copyOfRange(parts, needed, end);
    if (linked == null) {
      inherited.refill(copy, contents, parts[parts.length - 1]);
    } else {
      // A put would call removeEldestEntry, which may evict, count or tell a listener.
      HASH_MAP.finish(copy, contents);
    }
    CollectionShape.requireAll(inherited.size(copy), contents.length);
  }

  @Override
  boolean isIntact(Object copy, @Nullable Object[] parts) {
    return base.isIntact(copy, parts);
  }

  @Override
  String step(Object original, int part) {
    int end = inherited.parts(original).length;
    return part < end ? base.step(original, part) : fields.step(part - end);
  }
}
