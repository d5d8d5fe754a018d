/** Raises, kills and time limits, from their arrival until they have had their effect. Not API. */
@NullMarked
package dev.rubato.internal.engine.interrupt;

import org.jspecify.annotations.NullMarked;
