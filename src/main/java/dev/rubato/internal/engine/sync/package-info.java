/** What threads wait for, and the waits that can never end. Not API. */
@NullMarked
package dev.rubato.internal.engine.sync;

import org.jspecify.annotations.NullMarked;
