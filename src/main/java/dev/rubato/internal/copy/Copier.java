package dev.rubato.internal.copy;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One pass over a message, as a {@link ClassCopier} sees it: the objects met so far, and the work
 * that is put off until the end.
 *
 * <p>It descends by plain calls, but only so far: below that, an object is left empty and filled
 * afterwards.
 */
abstract class Copier extends Pass {
  private static final int MAX_FILL_DEPTH = 48;
  private static final int MAX_BUILD_DEPTH = 128;

  private record Unfilled(ClassCopier.TwoStep classCopier, int entry) {}

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Check(Shape shape, Object copy, @Nullable Object[] parts) {}

  final IdentityTable table;
  private @Nullable List<Unfilled> unfilled;
  private @Nullable List<Check> checks;
  private @Nullable Set<Consumer<IdentityTable>> lastSteps;
  private List<Move> moves = List.of();
  private int depth;

  /** How often a copy was handed out that may have been unfinished. */
  private int doubts;

  /** How many parts a second pass would look at, given the proofs made so far. */
  private int cost;

  Copier(int expectedSize, Familiar familiar) {
    super(familiar);
    table = new IdentityTable(expectedSize);
  }

  /** Returns the copy of a part, or the part itself if it is shareable. */
  abstract @Nullable Object copy(@Nullable Object value);

  /** Thrown to abandon the pass. It has no stack trace. */
  static RuntimeException giveUp() {
    return new Refusal("", "");
  }

  /** The boxes in the message, each with its still empty successor. */
  List<Move> moves() {
    return moves;
  }

  /** The same, but quicker if the value is of the class that it is likely to be. */
  @Nullable Object copy(@Nullable Object value, Class<?> likely, Shape likelyShape) {
    if (value == null) {
      return null;
    }
    return value.getClass() == likely ? copy(value, likelyShape) : copy(value);
  }

  Object copy(Object value, Shape shape) {
    if (shares(value, shape)) {
      return value;
    }
    int entry = table.enter(value);
    return entry >= 0 ? shape.classCopier().copy(value, entry, this) : again(value, shape, ~entry);
  }

  private Object again(Object value, Shape shape, int entry) {
    Object copy = table.copy(entry);
    if (copy == null) {
      shape.metOnCycle();
      throw giveUp();
    }
    if (copy != value) {
      doubts++;
    }
    return copy;
  }

  /** Replaces each part by its copy, and says whether any differs. */
  boolean copyInPlace(@Nullable Object[] parts) {
    cost += parts.length;
    boolean changed = false;
    for (int i = 0; i < parts.length; i++) {
      Object copy = copy(parts[i]);
      if (copy != parts[i]) {
        parts[i] = copy;
        changed = true;
      }
    }
    return changed;
  }

  /** Records an empty copy. If this returns true, the caller fills it and calls {@link #ascend}. */
  boolean descend(ClassCopier.TwoStep classCopier, int entry, Object copy) {
    table.setCopy(entry, copy);
    if (depth < MAX_FILL_DEPTH) {
      depth++;
      return true;
    }
    if (unfilled == null) {
      unfilled = new ArrayList<>();
    }
    unfilled.add(new Unfilled(classCopier, entry));
    doubts++;
    return false;
  }

  void ascend() {
    depth--;
  }

  /** Records a copy that has no parts. */
  Object finish(int entry, Object copy) {
    table.setCopy(entry, copy);
    return copy;
  }

  int beginBuild() {
    if (++depth > MAX_BUILD_DEPTH) {
      throw giveUp();
    }
    return cost++;
  }

  void endBuild(Shape shape, int entry, Object original, Object copy, int costBefore) {
    depth--;
    table.setCopy(entry, copy);
    if (copy == original && cost - costBefore >= KnownShareable.WORTHWHILE) {
      shape.prove(original);
      cost = costBefore;
    }
  }

  int doubts() {
    return doubts;
  }

  /** Has a copy checked at the end, if it may have looked at unfinished parts. */
  void checkLater(int doubtsBefore, Shape shape, Object copy, @Nullable Object[] parts) {
    if (doubts != doubtsBefore && shape.inspectsParts) {
      if (checks == null) {
        checks = new ArrayList<>();
      }
      checks.add(new Check(shape, copy, parts));
    }
  }

  /** Has a step run once, when every copy is finished. It throws to abandon the pass. */
  void afterwards(Consumer<IdentityTable> step) {
    if (lastSteps == null) {
      lastSteps = new LinkedHashSet<>();
    }
    lastSteps.add(step);
  }

  void add(Move move) {
    if (moves.isEmpty()) {
      moves = new ArrayList<>(2);
    }
    moves.add(move);
  }

  /** Fills the objects that were left empty, and says whether every copy in doubt is sound. */
  boolean complete() {
    while (unfilled != null && !unfilled.isEmpty()) {
      Unfilled next = unfilled.removeLast();
      Object original = requireNonNull(table.original(next.entry));
      next.classCopier.fill(original, requireNonNull(table.copy(next.entry)), this);
    }
    if (lastSteps != null) {
      lastSteps.forEach(step -> step.accept(table));
    }
    if (checks != null) {
      for (Check check : checks) {
        if (!check.shape.isIntact(check.copy, check.parts)) {
          return false;
        }
      }
    }
    return true;
  }
}
