package dev.rubato.internal.scan;

import java.lang.classfile.Instruction;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * An instruction of a method, standing also for the value that it produces. Negative indexes are
 * the values that no instruction produces: parameters and caught exceptions.
 */
record Value(Code code, int index) {
  private static final int UNKNOWN = Integer.MIN_VALUE;

  static Value parameter(Code code, int slot) {
    return new Value(code, ~slot);
  }

  static Value unknown(Code code) {
    return new Value(code, UNKNOWN);
  }

  boolean isParameter() {
    return index < 0 && index != UNKNOWN;
  }

  int parameterSlot() {
    return ~index;
  }

  @Nullable Instruction instruction() {
    return index < 0 ? null : code.instruction(index);
  }

  Flow.Use operand(int slot) {
    return new Flow.Use(this, slot);
  }

  Set<Flow.Use> uses() {
    return code.flow().uses(this);
  }
}
