/** The three ways for data to cross between Ractors: shared, copied or moved. */
@NullMarked
package dev.rubato.sharing;

import org.jspecify.annotations.NullMarked;
