package dev.rubato.internal.copy;

import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * An ordinary class, copied field by field. No constructor runs, unless there is a plain one to set
 * the final fields with.
 */
final class ObjectShape extends FieldShape {
  private final Constructor<?> allocator;
  private final @Nullable PlainConstructor plain;
  private final StoredHashes hashes;
  private final @Nullable ForeignTable table;
  private final boolean needsReview;

  /** Whether a final field holds a part, so that the constructor has to wait for that. */
  private final boolean waits;

  /** Whether this class has been seen on a cycle, or in a very deep nest. Only a hint. */
  private boolean cyclic;

  private ObjectShape(Kind kind, Class<?> type, Fields fields, StoredHashes hashes) {
    super(kind, 0, false, type, fields);
    this.hashes = hashes;
    allocator = Fields.ALLOCATORS.get(type);
    plain = PlainConstructor.of(type, fields.all);
    table = ForeignTable.of(type, fields.all);
    needsReview = table != null || hashes.needsReview();
    waits =
        plain != null
            && plain.parameters().stream()
                .anyMatch(
                    it ->
                        fields.open.contains(it)
                            && (plain.checks() || Modifier.isFinal(it.getModifiers())));
  }

  /** Takes the names of the fields that a copy does without. */
  static ObjectShape of(Class<?> type, List<Field> fields, List<String> without) {
    var hashes = new StoredHashes(type, fields);
    boolean frozen = without.isEmpty() && fields.stream().noneMatch(TypeRules::isVariable);
    return new ObjectShape(
        frozen ? Kind.FROZEN : Kind.MUTABLE,
        type,
        new Fields(fields, hashes.caches, without),
        hashes);
  }

  @Override
  @Nullable Object[] parts(Object original) {
    return fields.parts(original);
  }

  @Override
  Object create(Object original, @Nullable Object[] parts) {
    if (plain != null && (parts.length > 0 || !waits)) {
      try {
        Object copy =
            Fields.construct(
                plain.constructor(), fields.arguments(plain.parameters(), original, parts));
        for (Field field : fields.settled) {
          if (!plain.parameters().contains(field)) {
            Fields.set(field, copy, fields.read(field, original));
          }
        }
        return copy;
      } catch (Refusal _) {
        // It rejects a part that is missing so far, or a value that another constructor took.
      }
    }
    return fields.allocate(original, allocator);
  }

  @Override
  void fill(Object copy, @Nullable Object[] parts) {
    fields.fill(copy, parts);
  }

  @Override
  boolean needsReview() {
    return needsReview;
  }

  @Override
  void review(Object original, Object copy) {
    if (table != null) {
      table.review(original, copy, fields);
    }
    if (hashes.needsReview()) {
      hashes.review(original, copy);
    }
  }

  @Override
  ClassCopier firstCopier() {
    return choose(
        () -> new ClassCopier.GeneralTwoStep(this), () -> new ClassCopier.GeneralOneStep(this));
  }

  @Override
  @Nullable ClassCopier compile() {
    return fields.all.size() > CopierCompiler.MAX_FIELDS
        ? null
        : choose(
            () -> compiler(waits ? null : plain).emptyFirst(),
            () -> compiler(plain).partsFirst(this));
  }

  private CopierCompiler compiler(@Nullable PlainConstructor through) {
    return through == null
        ? new CopierCompiler(fields, allocator, null, Shapes::ofClass)
        : new CopierCompiler(fields, through.constructor(), through.parameters(), Shapes::ofClass);
  }

  private ClassCopier choose(Supplier<ClassCopier> emptyFirst, Supplier<ClassCopier> partsFirst) {
    if (kind == Kind.MUTABLE) {
      return guarded(waits && !cyclic ? partsFirst.get() : emptyFirst.get());
    }
    return guarded(cyclic ? either(emptyFirst.get(), partsFirst.get()) : partsFirst.get());
  }

  @Override
  void metOnCycle() {
    if (!cyclic) {
      cyclic = true;
      startOver(firstCopier());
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
