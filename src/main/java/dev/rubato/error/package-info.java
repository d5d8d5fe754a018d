/** The unchecked exceptions that Rubato throws. */
@NullMarked
package dev.rubato.error;

import org.jspecify.annotations.NullMarked;
