package dev.rubato.internal.copy;

/** The contents of a box of the sender's, and the place for them in the receiver's box. */
record Move(Movable<?> from, Movable<?> to) {}
