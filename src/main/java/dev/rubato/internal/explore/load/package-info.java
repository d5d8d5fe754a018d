/** Loads the woven copy of the code under test, and gives each execution fresh state in it. */
@NullMarked
package dev.rubato.internal.explore.load;

import org.jspecify.annotations.NullMarked;
