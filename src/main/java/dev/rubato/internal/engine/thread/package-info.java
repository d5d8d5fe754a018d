/** Threads and fibers, the global lock, and who runs next. Not API. */
@NullMarked
package dev.rubato.internal.engine.thread;

import org.jspecify.annotations.NullMarked;
