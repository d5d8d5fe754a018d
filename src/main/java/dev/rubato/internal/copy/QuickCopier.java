package dev.rubato.internal.copy;

import static java.util.Objects.requireNonNull;

import dev.rubato.internal.copy.Shipment.Move;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Copies one ordinary message in a single optimistic pass, or gives up without having changed it.
 *
 * <p>It descends by plain calls, but only so far: below that, an object is left empty and filled
 * afterwards. It gives up on what only a {@link GraphWalk} can do: a cycle back into a record, a
 * deep nest of immutable objects, a set that hashed an unfinished key, and every error.
 */
final class QuickCopier {
  private static final int MAX_FILL_DEPTH = 48;
  private static final int MAX_BUILD_DEPTH = 128;

  // Neither class can be trusted, so these shapes never go out of date.
  private static final Shape ARRAY_LIST = Shapes.ofClass(ArrayList.class);
  private static final Shape HASH_MAP = Shapes.ofClass(HashMap.class);

  private record Unfilled(ClassCopier.TwoStep classCopier, int entry) {}

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Check(Shape shape, Object copy, @Nullable Object[] parts) {}

  private final Object root;
  private final Shape rootShape;
  private final IdentityTable table;
  private @Nullable List<Unfilled> unfilled;
  private @Nullable List<Check> checks;
  private List<Move> moves = List.of();
  private int depth;

  /** The last class that was looked up, since the elements of a collection tend to be alike. */
  private @Nullable Class<?> recentType;

  private Shape recentShape = Shape.SHARED;

  /** How often a copy was handed out that may have been unfinished. */
  private int doubts;

  /** How many parts a second pass would look at, given the proofs made so far. */
  private int cost;

  QuickCopier(Object root, Shape rootShape) {
    this.root = root;
    this.rootShape = rootShape;
    this.table = new IdentityTable(rootShape.lastGraphSize);
  }

  /** Thrown to abandon the pass. It has no stack trace. */
  static RuntimeException giveUp() {
    return new Refusal("", "");
  }

  /** Returns the copy, or null if it gave up. */
  @Nullable Object run() {
    try {
      Object copy = copy(root, rootShape);
      while (unfilled != null && !unfilled.isEmpty()) {
        Unfilled next = unfilled.removeLast();
        next.classCopier.fill(
            requireNonNull(table.original(next.entry)),
            requireNonNull(table.copy(next.entry)),
            this);
      }
      rememberSize();
      return checksPass() ? copy : null;
    } catch (RuntimeException _) {
      return null; // The walk will do better, or fail too and say where.
    }
  }

  /** The boxes in the message, each with its still empty successor. */
  List<Move> moves() {
    return moves;
  }

  /** Writes rarely, since every thread that sends this class reads the shape. */
  private void rememberSize() {
    int size = table.size();
    if (size > rootShape.lastGraphSize || size < rootShape.lastGraphSize / 2) {
      rootShape.lastGraphSize = size;
    }
  }

  private boolean checksPass() {
    if (checks != null) {
      for (Check check : checks) {
        if (!check.shape.isIntact(check.copy, check.parts)) {
          return false;
        }
      }
    }
    return true;
  }

  @Nullable Object copy(@Nullable Object value) {
    if (value == null) {
      return null;
    }
    Class<?> type = value.getClass();
    if (type == recentType) {
      return recentShape == Shape.SHARED ? value : copy(value, recentShape);
    }
    return Shareability.isPlainValue(value) ? value : copy(value, shapeOf(type));
  }

  private Shape shapeOf(Class<?> type) {
    if (type == ArrayList.class) {
      return ARRAY_LIST;
    }
    if (type == HashMap.class) {
      return HASH_MAP;
    }
    recentType = type;
    recentShape = Shapes.ofClass(type);
    return recentShape;
  }

  /** The same, but quicker if the value is of the class that it is likely to be. */
  @Nullable Object copy(@Nullable Object value, Class<?> likely, Shape likelyShape) {
    if (value == null) {
      return null;
    }
    return value.getClass() == likely ? copy(value, likelyShape) : copy(value);
  }

  private Object copy(Object value, Shape shape) {
    if (shape.mayShare && shape.shares(value)) {
      return value;
    }
    int entry = table.enter(value);
    return entry >= 0 ? shape.classCopier().copy(value, entry, this) : again(value, ~entry);
  }

  private Object again(Object value, int entry) {
    Object copy = table.copy(entry);
    if (copy == null) {
      Shapes.of(value).metOnCycle();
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
    if (doubts != doubtsBefore && shape.inspectsParts()) {
      if (checks == null) {
        checks = new ArrayList<>();
      }
      checks.add(new Check(shape, copy, parts));
    }
  }

  void add(Move move) {
    if (moves.isEmpty()) {
      moves = new ArrayList<>(2);
    }
    moves.add(move);
  }
}
