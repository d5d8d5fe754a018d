/**
 * The race explorer: runs woven code on the engine's threads, one step at a time, in many orders.
 *
 * <p>A {@code Search} runs one {@code Execution} for each schedule. In it, the {@code Scheduler}
 * asks a {@code Strategy} which {@code ExploredThread} takes the next step; a step runs from one
 * switch point to the next. {@code Program} receives the weaver's hooks and turns them into steps
 * on {@code Cell}s, and {@code Models} says what each call into the JDK does. All of this runs on
 * one carrier thread, so nothing here takes a lock unless it says so.
 */
@NullMarked
package dev.rubato.internal.explore;

import org.jspecify.annotations.NullMarked;
