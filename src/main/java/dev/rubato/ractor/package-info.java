/** Isolated workers that run in parallel and talk through ports. */
@NullMarked
package dev.rubato.ractor;

import org.jspecify.annotations.NullMarked;
