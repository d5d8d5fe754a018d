package dev.rubato.internal.copy;

import dev.rubato.internal.copy.Shape.Kind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One pass over a graph: decides what needs no copy, and notices what the receiver has not met. */
abstract class Pass {
  /** To try a proof again at each level of a nest would take quadratic time. */
  private static final int FAILURES_OF_A_PROOF = 16;

  final Familiar familiar;

  /** Null if the receiver needs no check. */
  private final @Nullable ClassSet classes;

  /** The objects met whose classes, or whose contents, the receiver may not know. */
  List<Object> strangers = List.of();

  /** How often each proof has failed. */
  private @Nullable Map<Shape, Integer> failures;

  Pass(Familiar familiar) {
    this.familiar = familiar;
    this.classes = familiar == Familiar.NOTHING ? null : familiar.classes();
  }

  /** Whether a value is shareable, if that can be told without taking it apart for a copy. */
  final boolean shares(Object value, Shape shape) {
    if (classes != null && !classes.contains(shape.classNumber)) {
      note(value);
    }
    return shape.mayShare && (shape.kind == Kind.SHARED || sharesInstance(value, shape));
  }

  final void note(Object stranger) {
    if (classes != null) {
      if (strangers.isEmpty()) {
        strangers = new ArrayList<>();
      }
      strangers.add(stranger);
    }
  }

  private boolean sharesInstance(Object value, Shape shape) {
    if (shape.shares(value)) {
      if (classes != null && !familiar.structures().contains(value)) {
        note(value);
      }
      return true;
    }
    Shape proof = shape.proof;
    if (proof == null
        || (failures != null && failures.getOrDefault(proof, 0) == FAILURES_OF_A_PROOF)) {
      return false;
    }
    if (proof.holdsFor(value, this)) {
      return true;
    }
    if (failures == null) {
      failures = new HashMap<>();
    }
    failures.merge(proof, 1, Integer::sum);
    return false;
  }
}
