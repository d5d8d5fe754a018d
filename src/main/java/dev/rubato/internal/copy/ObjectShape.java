package dev.rubato.internal.copy;

import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** An ordinary class: allocated without running its constructors, and copied field by field. */
final class ObjectShape extends Shape {
  /** A table that was laid out for other hash codes gives itself away within a few keys. */
  private static final int KEYS_TO_TRY = 32;

  private final Fields fields;
  private final Constructor<?> allocator;

  /** Whether this all-final class has been seen on a cycle. Only a hint. */
  private boolean cyclic;

  ObjectShape(Class<?> type, List<Field> fields) {
    super(
        fields.stream().anyMatch(TypeRules::isVariable) ? Kind.MUTABLE : Kind.FROZEN,
        0,
        JdkTypes.isKeyed(type));
    this.fields = new Fields(fields);
    this.allocator = Fields.allocator(type, Object.class);
  }

  @Override
  @Nullable Object[] parts(Object original) {
    return fields.parts(original);
  }

  @Override
  Object create(Object original, @Nullable Object[] parts) {
    return fields.allocate(original, allocator);
  }

  @Override
  void fill(Object copy, @Nullable Object[] parts) {
    fields.fill(copy, parts);
    if (inspectsParts && !isIntact(copy, parts)) {
      throw new Refusal(
          ", whose copy can't find its own keys, because they hash by identity",
          "Use a java.util collection, or give the keys equals and hashCode.");
    }
  }

  @Override
  @Nullable ClassCopier compile() {
    if (inspectsParts || fields.all.size() > CopierCompiler.MAX_FIELDS) {
      return null;
    }
    var compiler = new CopierCompiler(fields, allocator);
    if (kind == Kind.MUTABLE) {
      return compiler.forMutable();
    }
    ClassCopier partsFirst = compiler.forFrozen(this, false);
    return cyclic
        ? either(new CopierCompiler(fields, allocator).forMutable(), partsFirst)
        : partsFirst;
  }

  @Override
  void metOnCycle() {
    if (!cyclic) {
      cyclic = true;
      startOver(either(new ClassCopier.GeneralTwoStep(this), ClassCopier.general(this)));
    }
  }

  /** An instance that is plainly not shareable can start empty, and so close a cycle. */
  private ClassCopier either(ClassCopier emptyFirst, ClassCopier partsFirst) {
    return new ClassCopier() {
      @Override
      Object copy(Object original, int entry, Copier copier) {
        return (holdsMutable(original) ? emptyFirst : partsFirst).copy(original, entry, copier);
      }
    };
  }

  private boolean holdsMutable(Object original) {
    for (Field field : fields.open) {
      Object part = Fields.get(field, original);
      if (part != null) {
        Shape shape = Shapes.of(part);
        if (shape.kind == Kind.MUTABLE && !(shape.mayShare && shape.shares(part))) {
          return true;
        }
      }
    }
    return false;
  }

  @Override
  boolean toleratesGaps() {
    return true;
  }

  /** Somebody else's hash table is copied slot for slot, which is right only if the hashes stay. */
  @Override
  boolean isIntact(Object copy, @Nullable Object[] parts) {
    Set<?> keys = copy instanceof Map<?, ?> map ? map.keySet() : (Set<?>) copy;
    int tried = 0;
    for (Object key : keys) {
      if (Shapes.isShareableByClass(key)) {
        continue;
      }
      if (!keys.contains(key)) {
        return false;
      }
      if (++tried == KEYS_TO_TRY) {
        break;
      }
    }
    return true;
  }

  @Override
  String step(Object original, int part) {
    return fields.step(part);
  }

  @Override
  String whyMutable() {
    Field variable = fields.all.stream().filter(TypeRules::isVariable).findFirst().orElse(null);
    return variable == null ? "" : ", whose field `" + variable.getName() + "` is not final";
  }
}
