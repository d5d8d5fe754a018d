package dev.rubato.internal.copy;

/** A copy that must leave the original as it was, and so refuses a box. */
class WalkWithoutMoves extends GraphWalk {
  @Override
  final void admit(WalkNode node) {
    if (node.shape == BoxShape.INSTANCE) {
      throw new Refusal(
          ", which moves and is never copied",
          "Send it, or copy what it holds: box.use(value -> value).");
    }
  }
}
