/** Starting and ending threads, locks, Ractors and the engine itself. Not API. */
@NullMarked
package dev.rubato.internal.engine.life;

import org.jspecify.annotations.NullMarked;
