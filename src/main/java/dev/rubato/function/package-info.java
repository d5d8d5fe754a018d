/** The shapes of the code that Rubato runs for you. */
@NullMarked
package dev.rubato.function;

import org.jspecify.annotations.NullMarked;
