/** Runs one execution for each schedule, chooses the schedules, and explains the one that fails. */
@NullMarked
package dev.rubato.internal.explore.search;

import org.jspecify.annotations.NullMarked;
