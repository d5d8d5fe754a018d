package dev.rubato.internal.copy;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** How a {@link Copier} copies one class. It must give the copy that the shape would. */
abstract class ClassCopier {
  /** Copies an object that the copier has just met and given the number {@code entry}. */
  abstract Object copy(Object original, int entry, Copier copier);

  /** For a mutable object that can start empty, so that its parts can point back at it. */
  abstract static class TwoStep extends ClassCopier {
    /** Makes an object that holds nothing mutable of the original's. */
    abstract Object allocate(Object original);

    abstract void fill(Object original, Object copy, Copier copier);

    @Override
    Object copy(Object original, int entry, Copier copier) {
      Object copy = allocate(original);
      if (copier.descend(this, entry, copy)) {
        fill(original, copy, copier);
        copier.ascend();
      }
      return copy;
    }
  }

  /** For an object whose parts come first. */
  abstract static class OneStep extends ClassCopier {
    private final Shape shape;

    OneStep(Shape shape) {
      this.shape = shape;
    }

    /** Returns the original itself if it is frozen and none of its parts needed a copy. */
    abstract Object build(Object original, Copier copier);

    @Override
    final Object copy(Object original, int entry, Copier copier) {
      int costBefore;
      try {
        costBefore = copier.beginBuild();
      } catch (Refusal tooDeep) {
        if (shape.kind == Shape.Kind.MUTABLE) {
          shape.metOnCycle(); // The cure is the same: to start empty.
        }
        throw tooDeep;
      }
      Object copy = build(original, copier);
      copier.endBuild(shape, entry, original, copy, costBefore);
      return copy;
    }

    /**
     * Called by compiled code, which leaves a constructor that changes its arguments to the shape.
     */
    final RuntimeException retire() {
      shape.startOver(shape.firstCopier());
      return Copier.giveUp();
    }
  }

  /** The class copier that any shape can take, through its own methods. */
  static ClassCopier general(Shape shape) {
    return shape.kind == Shape.Kind.MUTABLE && shape.needed == 0
        ? new GeneralTwoStep(shape)
        : new GeneralOneStep(shape);
  }

  static final class GeneralTwoStep extends TwoStep {
    private final Shape shape;

    GeneralTwoStep(Shape shape) {
      this.shape = shape;
    }

    @Override
    Object allocate(Object original) {
      shape.countUse();
      return shape.create(original, Shape.NO_PARTS);
    }

    @Override
    void fill(Object original, Object copy, Copier copier) {
      int doubts = copier.doubts();
      @Nullable Object[] parts = shape.parts(original);
      copier.copyInPlace(parts);
      shape.fill(copy, parts);
      copier.checkLater(doubts, shape, copy, parts);
    }
  }

  static final class GeneralOneStep extends OneStep {
    private final Shape shape;

    GeneralOneStep(Shape shape) {
      super(shape);
      this.shape = shape;
    }

    @Override
    Object build(Object original, Copier copier) {
      shape.countUse();
      int doubts = copier.doubts();
      @Nullable Object[] parts = shape.parts(original);
      if (!copier.copyInPlace(parts) && shape.kind == Shape.Kind.FROZEN) {
        return original;
      }
      Object copy = shape.create(original, parts);
      shape.fill(copy, parts);
      copier.checkLater(doubts, shape, copy, parts);
      return copy;
    }
  }

  /** An {@code ArrayList}, without the detour through an array of its parts. */
  static final class OfArrayList extends TwoStep {
    @Override
    Object allocate(Object original) {
      return new ArrayList<>(((ArrayList<?>) original).size());
    }

    @Override
    @SuppressWarnings("unchecked") // It takes the copies of what the original held.
    void fill(Object original, Object copy, Copier copier) {
      var from = (ArrayList<?>) original;
      var to = (ArrayList<@Nullable Object>) copy;
      for (int i = 0, size = from.size(); i < size; i++) {
        to.add(copier.copy(from.get(i)));
      }
    }

    @Override
    Object copy(Object original, int entry, Copier copier) {
      var list = (ArrayList<?>) original;
      for (int i = 0, size = list.size(); i < size; i++) {
        if (!JdkTypes.isPlainValue(list.get(i))) {
          return super.copy(original, entry, copier);
        }
      }
      return copier.finish(entry, new ArrayList<>(list));
    }
  }

  /** A {@code HashMap} or {@code LinkedHashMap}, likewise. */
  static final class OfHashMap extends TwoStep {
    private final Shape shape;

    OfHashMap(Shape shape) {
      this.shape = shape;
    }

    @Override
    Object allocate(Object original) {
      return original.getClass() == HashMap.class
          ? HashMap.newHashMap(JdkTypes.roomFor(((HashMap<?, ?>) original).size()))
          : shape.create(original, Shape.NO_PARTS);
    }

    @Override
    @SuppressWarnings("unchecked") // It takes the copies of what the original held.
    void fill(Object original, Object copy, Copier copier) {
      var from = (HashMap<?, ?>) original;
      var to = (HashMap<@Nullable Object, @Nullable Object>) copy;
      int doubts = copier.doubts();
      var refill = new Refill(to, copier);
      from.forEach(refill);
      if (to.size() != from.size()) {
        throw Copier.giveUp();
      }
      if (!refill.sameKeys) {
        copier.checkLater(doubts, shape, copy, Shape.NO_PARTS);
      }
    }
  }

  /** Takes the entries from {@code forEach}, which is quicker than a map's iterator. */
  private static final class Refill implements BiConsumer<@Nullable Object, @Nullable Object> {
    private final HashMap<@Nullable Object, @Nullable Object> to;
    private final Copier copier;
    boolean sameKeys = true;

    @SuppressWarnings("NonApiType") // So that put is a direct call.
    Refill(HashMap<@Nullable Object, @Nullable Object> to, Copier copier) {
      this.to = to;
      this.copier = copier;
    }

    @Override
    public void accept(@Nullable Object key, @Nullable Object value) {
      Object copy = JdkTypes.isPlainValue(value) ? value : copier.copy(value);
      if (key instanceof String text) {
        to.put(text, copy); // Here the JIT knows whose hashCode it calls.
      } else {
        Object other = copier.copy(key);
        sameKeys &= other == key;
        to.put(other, copy);
      }
    }
  }
}
