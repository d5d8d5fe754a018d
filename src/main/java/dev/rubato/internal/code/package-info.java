/** Reads class files: their methods, how values flow in them, and whose code they are. */
@NullMarked
package dev.rubato.internal.code;

import org.jspecify.annotations.NullMarked;
