/**
 * Says which steps woven code takes. {@code StepProbe} receives the weaver's hooks, and {@code
 * Models} finds what stands in for each call into the JDK or Rubato.
 */
@NullMarked
package dev.rubato.internal.explore.model;

import org.jspecify.annotations.NullMarked;
