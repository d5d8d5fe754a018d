/** Small tools that know nothing of strands or carriers. Not API. */
@NullMarked
package dev.rubato.internal.engine.support;

import org.jspecify.annotations.NullMarked;
