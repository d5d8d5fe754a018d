/**
 * What may cross between Ractors, and how: the shareability rules, the copier and the move
 * protocol.
 *
 * <p>{@code Shapes} gives every class a {@code Shape}, which takes an instance apart and builds
 * another. {@code GraphWalk} checks or copies any graph with those. {@code QuickCopier} tries
 * first, and leaves to the walk whatever is difficult or wrong.
 */
@NullMarked
package dev.rubato.internal.copy;

import org.jspecify.annotations.NullMarked;
