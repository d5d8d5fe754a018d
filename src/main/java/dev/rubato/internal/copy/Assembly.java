package dev.rubato.internal.copy;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Builds the copies of one strongly connected component. All that it leads to is finished.
 *
 * <p>In a cycle, something has to be built from unfinished parts. So the objects that can start
 * empty come first and get what there is; then those that need their parts, such as records; then
 * all are filled in, the hashed and sorted ones last; and whatever looked at its parts is checked.
 */
final class Assembly {
  /** Each round mends the sets whose keys depend on sets that were mended in the round before. */
  private static final int MAX_ROUNDS = 8;

  private Assembly() {}

  /** Sets the result of each node. They come children first. */
  static void build(List<WalkNode> component, boolean cyclic) {
    if (cyclic) {
      createAll(component);
      fillAll(component);
    } else {
      build(component.getFirst());
    }
    // A table's views are right only once the table itself is mended, so they get a second chance.
    for (WalkNode node : cyclic ? component : List.<WalkNode>of()) {
      review(node);
    }
    for (WalkNode node : component) {
      RuntimeException failure = review(node);
      if (failure != null) {
        throw node.refuse(failure);
      }
    }
  }

  private static @Nullable RuntimeException review(WalkNode node) {
    try {
      if (node.kept) {
        node.result = node.original;
      } else if (node.shape instanceof FieldShape shape && shape.needsReview()) {
        shape.review(node.original, requireNonNull(node.result));
      }
      return null;
    } catch (RuntimeException e) {
      return e;
    }
  }

  private static void build(WalkNode node) {
    try {
      @Nullable Object[] parts = node.copiedParts();
      Object copy = node.shape.create(node.original, parts);
      node.shape.fill(copy, parts);
      node.result = copy;
    } catch (RuntimeException e) {
      throw node.refuse(e);
    }
  }

  static Refusal containsItself() {
    return new Refusal(
        ", which contains itself", "An immutable collection or record can't. Break the cycle.");
  }

  private static void createAll(List<WalkNode> component) {
    boolean allCreated = true;
    for (WalkNode node : component) {
      node.walked = 0;
      if (node.shape.needs(node.parts.length) == 0) {
        create(node);
      } else {
        allCreated = false;
      }
    }
    if (allCreated) {
      return;
    }
    for (WalkNode node : component) {
      draft(node);
    }
    for (WalkNode node : component) {
      createWithNeeds(node, component.size());
      draft(node);
    }
  }

  private static void create(WalkNode node) {
    try {
      node.result = node.shape.create(node.original, node.copiedParts());
    } catch (RuntimeException e) {
      throw node.refuse(e);
    }
  }

  private static void createWithNeeds(WalkNode target, int componentSize) {
    if (target.result != null) {
      return;
    }
    Deque<WalkNode> stack = new ArrayDeque<>();
    stack.push(target);
    while (!stack.isEmpty()) {
      WalkNode node = stack.element();
      int missing = node.firstMissing(node.walked, node.shape.needs(node.parts.length));
      if (missing < 0) {
        create(stack.pop());
      } else if (stack.size() > componentSize) {
        throw node.refuse(containsItself());
      } else {
        node.walked = missing;
        stack.push((WalkNode) requireNonNull(node.parts[missing]));
      }
    }
  }

  /** Gives an object what exists so far, for the sake of a constructor that will look at it. */
  private static void draft(WalkNode node) {
    if (node.result != null
        && (node.shape.toleratesGaps() || node.firstMissing(0, node.parts.length) < 0)) {
      tryFill(node); // If that fails for a lasting reason, the final fill reports it.
    }
  }

  private static void fillAll(List<WalkNode> component) {
    for (WalkNode node : component) {
      if (!node.shape.inspectsParts || node.shape.toleratesGaps()) {
        RuntimeException failure = tryFill(node);
        if (failure != null && !node.shape.inspectsParts) {
          throw node.refuse(failure);
        }
      }
    }
    for (int round = 0; ; round++) {
      WalkNode unsound = null;
      RuntimeException failure = null;
      for (WalkNode node : component) {
        if (node.shape.inspectsParts && (round == 0 || node.unfilled || !isIntact(node))) {
          unsound = node;
          failure = tryFill(node);
        }
      }
      if (unsound == null) {
        return;
      }
      if (round == MAX_ROUNDS) {
        throw unsound.refuse(
            failure != null
                ? failure
                : new Refusal(
                    ", which is on a cycle and has to look at its parts before they are finished",
                    "Break the cycle, or hash and compare by fields that are not on it."));
      }
    }
  }

  private static @Nullable RuntimeException tryFill(WalkNode node) {
    try {
      node.shape.fill(requireNonNull(node.result), node.copiedParts());
      node.unfilled = false;
      return null;
    } catch (RuntimeException e) {
      node.unfilled = true;
      return e;
    }
  }

  private static boolean isIntact(WalkNode node) {
    try {
      return node.shape.isIntact(requireNonNull(node.result), node.copiedParts());
    } catch (RuntimeException _) {
      return false; // A key tripped over a collection that is still to be mended.
    }
  }
}
