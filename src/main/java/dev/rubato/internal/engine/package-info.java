/** Schedules virtual threads on Rubato's own carriers. Not API. */
@NullMarked
package dev.rubato.internal.engine;

import org.jspecify.annotations.NullMarked;
