/** Coroutines with their own stacks. */
@NullMarked
package dev.rubato.fiber;

import org.jspecify.annotations.NullMarked;
