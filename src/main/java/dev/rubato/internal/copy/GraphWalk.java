package dev.rubato.internal.copy;

import static java.util.Objects.requireNonNull;

import dev.rubato.internal.copy.Shape.Kind;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Copies any graph, without recursion and in linear time, and shares what is shareable in it.
 *
 * <p>This is Tarjan's search for strongly connected components. It yields each component after
 * everything that the component leads to, so outside cycles a constructor or {@code hashCode} sees
 * only finished objects. A component is shareable as a whole or not at all.
 */
class GraphWalk extends Pass {
  private final IdentityHashMap<Object, WalkNode> nodes = new IdentityHashMap<>(8);

  /** Nodes whose parts have all been walked but whose component is still open, children first. */
  private final List<WalkNode> waiting = new ArrayList<>();

  GraphWalk() {
    this(Familiar.NOTHING);
  }

  GraphWalk(Familiar familiar) {
    super(familiar);
  }

  /** Chooses the shape of each object. Subclasses refuse or replace objects through this. */
  Shape shapeOf(Object value) {
    return Shapes.of(value);
  }

  /**
   * Sees each object that is not known to be shareable, before it is taken apart. Unless
   * overridden, it refuses a box, since a copy leaves its original as it was.
   */
  void admit(WalkNode node) {
    if (node.shape == BoxShape.INSTANCE) {
      throw new Refusal(
          ", which moves and is never copied",
          "Send it, or copy what it holds: box.use(value -> value).");
    }
  }

  /** Sees each finished copy. */
  void copied(WalkNode node) {}

  /**
   * Returns the copy, which is the root itself if that is shareable.
   *
   * @throws Refusal with the path to the first object that stands in the way
   */
  final Object walk(Object root) {
    Shape rootShape = shapeOf(root);
    if (shares(root, rootShape)) {
      return root;
    }
    WalkNode node = enter(root, rootShape, null);
    while (true) {
      if (node.walked < node.parts.length) {
        node = advance(node);
        continue;
      }
      leave(node);
      WalkNode parent = node.parent;
      if (parent == null) {
        return requireNonNull(node.result);
      }
      parent.lowest = Math.min(parent.lowest, node.lowest);
      parent.cost += node.cost;
      node = parent;
    }
  }

  /** Passes the next part, and returns the node with which to go on. */
  private WalkNode advance(WalkNode node) {
    int index = node.walked++;
    Object part = node.parts[index];
    if (part == null) {
      return node;
    }
    Shape shape = shapeOf(part);
    if (shares(part, shape)) {
      return node;
    }
    WalkNode known = nodes.get(part);
    if (known == null) {
      WalkNode child = enter(part, shape, node);
      node.parts[index] = child;
      return child;
    }
    node.parts[index] = known;
    if (!known.closed) {
      node.lowest = Math.min(node.lowest, known.number);
      known.cyclic = true;
    }
    return node;
  }

  private WalkNode enter(Object value, Shape shape, @Nullable WalkNode parent) {
    var node = new WalkNode(value, shape, parent);
    node.number = nodes.size();
    node.lowest = node.number;
    nodes.put(value, node);
    try {
      admit(node);
      node.parts = node.shape.parts(value);
    } catch (RuntimeException e) {
      throw node.refuse(e);
    }
    node.cost = shape.cost(node.parts.length);
    return node;
  }

  private void leave(WalkNode node) {
    if (node.lowest < node.number) {
      waiting.add(node);
    } else if (!node.cyclic) {
      close(List.of(node), node);
    } else {
      int start = waiting.size();
      while (start > 0 && waiting.get(start - 1).number > node.number) {
        start--;
      }
      waiting.add(node);
      List<WalkNode> component = waiting.subList(start, waiting.size());
      close(component, node);
      component.clear();
    }
  }

  private void close(List<WalkNode> component, WalkNode head) {
    boolean shareable = isShareable(component);
    if (!shareable) {
      Assembly.build(component, head.cyclic);
    } else if (head.cost >= KnownShareable.WORTHWHILE) {
      for (WalkNode node : component) {
        node.shape.prove(node.original); // Any of them may be the way in next time.
      }
      head.cost = 0;
    }
    for (WalkNode node : component) {
      node.closed = true;
      node.shared = shareable;
      node.parts = Shape.NO_PARTS;
      if (shareable) {
        node.result = node.original;
      } else {
        copied(node);
      }
    }
  }

  private static boolean isShareable(List<WalkNode> component) {
    for (WalkNode node : component) {
      if (node.shape.kind != Kind.FROZEN) {
        return false;
      }
      for (Object part : node.parts) {
        if (part instanceof WalkNode child && child.closed && !child.shared) {
          return false;
        }
      }
    }
    return true;
  }
}
