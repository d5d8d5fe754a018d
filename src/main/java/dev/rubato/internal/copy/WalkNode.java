package dev.rubato.internal.copy;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One object that a {@link GraphWalk} has met, and what is to take its place. */
final class WalkNode {
  private static final int STEPS_SHOWN_AT_EACH_END = 8;

  /** The shape of an object that the copy does without. Null takes its place. */
  static final Shape DROPPED = new LeafShape(original -> original);

  private static final Shape SENTINEL = new LeafShape(original -> original);

  private static final Shape EXPOSED_SENTINEL =
      new RefusedShape(
          ", which is a mutable constant that its class compares with ==",
          "A copy would fail that test. Make the constant immutable, or private if nothing changes it.");

  final Object original;
  final Shape shape;

  /** The object through which this one was first reached, and as which of its parts. */
  final @Nullable WalkNode parent;

  final int place;

  private final WalkNode root;

  /** Made at the root, when the walk meets its first view. */
  private @Nullable Survey survey;

  /** Whether this is a sentinel, and so its own copy. */
  final boolean kept;

  /** As the walk passes a part that is not known to be shareable, it puts the part's node here. */
  @Nullable Object[] parts = Shape.NO_PARTS;

  /** How many parts the walk has passed. */
  int walked;

  /**
   * The order in which the walk met this node, and the earliest open node that it leads back to.
   */
  int number;

  int lowest;

  /** Whether the node is on a cycle. */
  boolean cyclic;

  /** Whether the last attempt to fill the copy failed. */
  boolean unfilled;

  /** Whether its component is finished. */
  boolean closed;

  /** Whether its component turned out to be shareable. */
  boolean shared;

  /** How many parts a later walk would pass below this node, given the proofs made so far. */
  int cost;

  /** The copy, or the original if that is shareable. */
  @Nullable Object result;

  WalkNode(Object original, Shape shape, @Nullable WalkNode parent) {
    this.original = original;

    this.parent = parent;
    this.place = parent == null ? 0 : parent.walked - 1;
    this.root = parent == null ? this : parent.root;
    if (shape instanceof FieldShape byFields) {
      byFields.sentinels.values(); // From now on they are known.
    }
    this.kept = Sentinels.isKnown(original) && shape == Shapes.of(original);
    if (kept && shape.kind == Shape.Kind.MUTABLE) {
      this.shape = Sentinels.isExposed(original) ? EXPOSED_SENTINEL : SENTINEL;
    } else {
      this.shape = inContext(shape);
    }
  }

  private Shape inContext(Shape general) {
    if (!(general instanceof ViewShape view)) {
      return general;
    }
    try {
      if (view.choose(original, _ -> false) == view.attached) {
        return view.attached;
      }
      if (root.survey == null) {
        root.survey = Survey.from(root.original);
      }
      return root.survey.shapeOf(original, view);
    } catch (RuntimeException e) {
      throw refuse(e);
    }
  }

  private @Nullable Object replacement() {
    return shape == DROPPED ? null : kept ? original : result;
  }

  /** The parts as the copy is to hold them, with null for a copy that does not exist yet. */
  @Nullable Object[] copiedParts() {
    @Nullable Object[] copied = new Object[parts.length];
    for (int i = 0; i < copied.length; i++) {
      copied[i] = parts[i] instanceof WalkNode node ? node.replacement() : parts[i];
    }
    return copied;
  }

  /** The first of the leading parts, from a given index, whose copy does not exist yet; or -1. */
  int firstMissing(int from, int to) {
    for (int i = from; i < to; i++) {
      if (parts[i] instanceof WalkNode node && node.result == null) {
        return i;
      }
    }
    return -1;
  }

  /** Blames this node for a failure. */
  Refusal refuse(Throwable failure) {
    List<WalkNode> chain = new ArrayList<>();
    for (WalkNode node = this; node != null; node = node.parent) {
      chain.add(node);
    }
    chain = chain.reversed();
    int hidden = chain.size() - 1 - 2 * STEPS_SHOWN_AT_EACH_END;
    var path = new StringBuilder();
    for (int i = 0; i < chain.size() - 1; i++) {
      if (i == STEPS_SHOWN_AT_EACH_END && hidden > 1) {
        path.append(".<").append(hidden).append(" more steps>");
        i += hidden;
      }
      WalkNode holder = chain.get(i);
      path.append(holder.shape.step(holder.original, chain.get(i + 1).place));
    }
    return Refusal.of(failure).at(path.toString(), original);
  }
}
