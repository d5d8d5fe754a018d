/**
 * Rewrites application bytecode so that it tells a {@link dev.rubato.internal.weave.Probe} what it
 * is about to do. Nothing here knows what the probe does with that.
 */
@NullMarked
package dev.rubato.internal.weave;

import org.jspecify.annotations.NullMarked;
