/** Who holds a lock and who waits for it: statistics, Perfetto traces and timelines. */
@NullMarked
package dev.rubato.trace;

import org.jspecify.annotations.NullMarked;
