/**
 * Checks that a body shares no mutable state: not through what it captures, and not through the
 * static fields that its code can reach. {@link dev.rubato.internal.scan.Bodies} is the way in.
 */
@NullMarked
package dev.rubato.internal.scan;

import org.jspecify.annotations.NullMarked;
