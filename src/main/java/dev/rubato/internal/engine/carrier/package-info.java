/** Runs virtual threads on Rubato's own platform threads, and keeps the time. Not API. */
@NullMarked
package dev.rubato.internal.engine.carrier;

import org.jspecify.annotations.NullMarked;
