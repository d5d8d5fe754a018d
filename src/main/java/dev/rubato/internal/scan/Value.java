package dev.rubato.internal.scan;

import java.lang.classfile.Instruction;
import java.lang.classfile.Opcode;
import java.lang.classfile.instruction.InvokeDynamicInstruction;
import java.lang.constant.ConstantDesc;
import java.lang.constant.DirectMethodHandleDesc;
import java.util.ArrayList;
import java.util.List;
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

  /** The operand that a write to a field stores, or null for any other instruction. */
  Flow.@Nullable Use stored() {
    return is(Opcode.PUTSTATIC) ? operand(0) : is(Opcode.PUTFIELD) ? operand(1) : null;
  }

  boolean is(Opcode opcode) {
    return index >= 0 && code.instruction(index).opcode() == opcode;
  }

  /** The method handles of an {@code invokedynamic}, which is how lambdas are made. */
  List<DirectMethodHandleDesc> handles() {
    List<DirectMethodHandleDesc> handles = new ArrayList<>();
    if (instruction() instanceof InvokeDynamicInstruction call) {
      for (ConstantDesc argument : call.bootstrapArgs()) {
        if (argument instanceof DirectMethodHandleDesc handle) {
          handles.add(handle);
        }
      }
    }
    return handles;
  }
}
