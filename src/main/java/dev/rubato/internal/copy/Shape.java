package dev.rubato.internal.copy;

import org.jspecify.annotations.Nullable;

/**
 * How the instances of one class are taken apart and built again.
 *
 * <p>An object's <i>parts</i> are the references in it that may need copying. A copy is made in two
 * steps, so that cycles can be closed: {@link #create} makes the object from the parts that it
 * {@link #needs}, and {@link #fill} stores the rest.
 */
abstract class Shape {
  enum Kind {
    /** Every instance is shareable. */
    SHARED,
    /** An instance never changes, so it is shareable if its parts are. */
    FROZEN,
    /** No instance is shareable, short of a {@linkplain KnownShareable proof}. */
    MUTABLE
  }

  static final int USES_BEFORE_COMPILING = 2000;
  static final int ALL_PARTS = Integer.MAX_VALUE;
  static final @Nullable Object[] NO_PARTS = {};

  final Kind kind;

  /** The number of leading parts without which there is no copy, or {@link #ALL_PARTS}. */
  final int needed;

  /** Whether building runs code that looks into the parts: a hash, a comparison, a constructor. */
  final boolean inspectsParts;

  /**
   * The class's number in a {@link ClassSet}. Set before the shape is published, as is the next.
   */
  int classNumber;

  /** A frozen shape whose parts make an instance shareable, whatever its fields look like. */
  @Nullable Shape proof;

  /*
   * The rest only makes the QuickCopier quick. Threads race on it freely: a class copier has no
   * state but final fields, and any value of the others gives the same copy.
   */
  @Nullable ClassCopier classCopier;

  /** Whether it is worth asking {@link #shares} about an instance. */
  boolean mayShare;

  /** How many objects there were in the last message that had this class at its root. */
  int lastGraphSize;

  private int uses;

  /** For an object that starts empty and only stores its parts. */
  Shape(Kind kind) {
    this(kind, 0, false);
  }

  Shape(Kind kind, int needed, boolean inspectsParts) {
    this.kind = kind;
    this.needed = needed;
    this.inspectsParts = inspectsParts;
    this.mayShare = kind == Kind.SHARED;
  }

  /** The shape of a class whose every instance is shareable. */
  static Shape shared() {
    return new Shape(Kind.SHARED) {
      @Override
      Object create(Object original, @Nullable Object[] parts) {
        return original;
      }
    };
  }

  final ClassCopier classCopier() {
    ClassCopier known = classCopier;
    if (known == null) {
      known = firstCopier();
      classCopier = known;
    }
    return known;
  }

  ClassCopier firstCopier() {
    return ClassCopier.general(this);
  }

  /** Compiles a class copier once this class has been copied often enough to repay that. */
  final void countUse() {
    if (uses < USES_BEFORE_COMPILING && ++uses == USES_BEFORE_COMPILING) {
      ClassCopier compiled = compile();
      if (compiled != null) {
        classCopier = compiled;
      }
    }
  }

  @Nullable ClassCopier compile() {
    return null;
  }

  /** Learns that the quick copier gave up on a cycle back into an instance that it was building. */
  void metOnCycle() {}

  /** Goes back to a class copier that is not compiled, and counts towards the next. */
  final void startOver(ClassCopier general) {
    classCopier = general;
    uses = 0;
  }

  /** Remembers that this instance is shareable. */
  void prove(Object value) {
    KnownShareable.OBJECTS.add(value);
    mayShare = true;
  }

  /** Whether this instance is known to be shareable without a look at its parts. */
  boolean shares(Object value) {
    return kind == Kind.SHARED || KnownShareable.OBJECTS.contains(value);
  }

  /** For a {@link #proof}: whether all the parts of this instance are shareable. */
  boolean holdsFor(Object value, Pass within) {
    return false;
  }

  /** For a {@link #proof}: what keeps this instance from being shareable, if anything does. */
  @Nullable Refusal obstacle(Object value) {
    return null;
  }

  /** How much work it was to find some parts, counted in parts. */
  int cost(int partCount) {
    return partCount;
  }

  /**
   * Returns the parts, in an {@code Object[]} that the caller may overwrite.
   *
   * @throws Refusal if the object can't be taken apart
   */
  @Nullable Object[] parts(Object original) {
    return NO_PARTS;
  }

  /** How many of the leading parts {@link #create} reads. */
  final int needs(int partCount) {
    return Math.min(needed, partCount);
  }

  /** Makes the copy. The parts that it needs have been replaced by their own copies. */
  abstract Object create(Object original, @Nullable Object[] parts);

  /** Stores the remaining parts. Inside a cycle it is called again, and starts afresh each time. */
  void fill(Object copy, @Nullable Object[] parts) {}

  /** Whether {@link #fill} accepts null in place of a part that does not exist yet. */
  boolean toleratesGaps() {
    return false;
  }

  /** Whether a copy is sound, although it inspected parts that were unfinished at the time. */
  boolean isIntact(Object copy, @Nullable Object[] parts) {
    return true;
  }

  /** The piece of a path that leads to a part, such as {@code .name} or {@code [3]}. */
  String step(Object original, int part) {
    return "[" + part + "]";
  }

  /** A clause that says why an instance is not shareable, where the name of its class doesn't. */
  String whyMutable() {
    return "";
  }
}
