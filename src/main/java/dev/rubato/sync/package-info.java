/** Locks and queues that work from any Java thread. */
@NullMarked
package dev.rubato.sync;

import org.jspecify.annotations.NullMarked;
