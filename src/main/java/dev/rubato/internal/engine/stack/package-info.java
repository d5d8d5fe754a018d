/** Reads from a stack, and the bytecode of its frames, what an interrupt does there. Not API. */
@NullMarked
package dev.rubato.internal.engine.stack;

import org.jspecify.annotations.NullMarked;
