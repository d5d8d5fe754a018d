/**
 * One execution of woven code on the engine's threads, a step at a time.
 *
 * <p>The {@code Scheduler} asks a {@code Strategy} which {@code ExploredThread} takes the next
 * step, which runs from one switch point to the next and uses some {@code Cell}s. All of this runs
 * on one carrier thread, so nothing here takes a lock unless it says so.
 */
@NullMarked
package dev.rubato.internal.explore.run;

import org.jspecify.annotations.NullMarked;
