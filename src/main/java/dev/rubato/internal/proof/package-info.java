/** What is known of a class beyond its modifiers: from its bytecode, or from a rules file. */
@NullMarked
package dev.rubato.internal.proof;

import org.jspecify.annotations.NullMarked;
