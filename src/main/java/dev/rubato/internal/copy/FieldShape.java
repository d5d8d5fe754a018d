package dev.rubato.internal.copy;

/**
 * A class that is copied by its fields. Its own code may expect more of them than equal contents:
 * that they hold the very same sentinels, or hashes that are still true.
 */
abstract class FieldShape extends Shape {
  final Fields fields;
  final Sentinels sentinels;

  FieldShape(Kind kind, int needed, boolean inspectsParts, Class<?> type, Fields fields) {
    super(kind, needed, inspectsParts);
    this.fields = fields;
    this.sentinels = new Sentinels(type);
  }

  boolean needsReview() {
    return false;
  }

  /**
   * Mends a copy, once all that it leads to is finished.
   *
   * @throws Refusal if it is wrong and stays so
   */
  void review(Object original, Object copy) {}

  @Override
  ClassCopier firstCopier() {
    return guarded(ClassCopier.general(this));
  }

  /** Adds the care for sentinels and the review, if this class needs either. */
  final ClassCopier guarded(ClassCopier plain) {
    if (sentinels.isEmpty() && !needsReview()) {
      return plain;
    }
    return new ClassCopier() {
      @Override
      Object copy(Object original, int entry, Copier copier) {
        for (Object sentinel : sentinels.values()) {
          if (Sentinels.isExposed(sentinel)) {
            throw Copier.giveUp(); // The walk tells whether it is in the message.
          }
          if (sentinel == original) {
            return copier.finish(entry, original);
          }
          int known = copier.table.enter(sentinel);
          if (known >= 0) {
            copier.finish(known, sentinel);
          } else if (copier.table.copy(~known) != sentinel) {
            throw Copier.giveUp();
          }
        }
        int doubts = copier.doubts();
        Object copy = plain.copy(original, entry, copier);
        if (copy == original || !needsReview()) {
          return copy;
        }
        if (copier.doubts() == doubts) {
          review(original, copy);
        } else {
          copier.afterwards(_ -> review(original, copy));
        }
        return copy;
      }
    };
  }
}
