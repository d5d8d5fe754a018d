/** The global lock and its threads. */
@NullMarked
package dev.rubato;

import org.jspecify.annotations.NullMarked;
