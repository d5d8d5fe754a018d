/**
 * The {@code -javaagent}: which classes it has woven, and what their checkpoints and the JDK's file
 * and DNS calls then do.
 */
@NullMarked
package dev.rubato.internal.weave.agent;

import org.jspecify.annotations.NullMarked;
