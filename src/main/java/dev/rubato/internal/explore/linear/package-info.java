/** Scenarios of calls on one structure, and whether their results are linearizable. */
@NullMarked
package dev.rubato.internal.explore.linear;

import org.jspecify.annotations.NullMarked;
