package dev.rubato.internal.code;

import java.lang.classfile.Instruction;
import java.lang.classfile.Opcode;
import java.lang.classfile.instruction.FieldInstruction;
import java.lang.classfile.instruction.InvokeDynamicInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.classfile.instruction.NewObjectInstruction;
import java.lang.classfile.instruction.TypeCheckInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDesc;
import java.lang.constant.DirectMethodHandleDesc;
import java.lang.reflect.AccessFlag;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * An instruction of a method, standing also for the value that it produces. Negative indexes are
 * the values that no instruction produces: parameters and caught exceptions.
 */
public record Value(Code code, int index) {
  private static final int UNKNOWN = Integer.MIN_VALUE;

  public static Value parameter(Code code, int slot) {
    return new Value(code, ~slot);
  }

  static Value unknown(Code code) {
    return new Value(code, UNKNOWN);
  }

  /*
   * Written out here and in the other records that are hashed. The generated methods are slow to
   * link, and the JDK's caches for them keep Rubato's class loader softly reachable.
   */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Value value && code == value.code && index == value.index;
  }

  @Override
  public int hashCode() {
    return 31 * code.hashCode() + index;
  }

  public boolean isParameter() {
    return index < 0 && index != UNKNOWN;
  }

  public int parameterSlot() {
    return ~index;
  }

  public @Nullable Instruction instruction() {
    return index < 0 ? null : code.instruction(index);
  }

  public Flow.Use operand(int slot) {
    return new Flow.Use(this, slot);
  }

  /** Whether this is the object that its method was called on. */
  public boolean isThis() {
    return index == ~0 && !code.is(AccessFlag.STATIC);
  }

  /** The name of the method that this instruction calls; empty if it is no call. */
  public String calledName() {
    return instruction() instanceof InvokeInstruction call ? call.name().stringValue() : "";
  }

  /** The internal name of the class whose method this instruction calls; empty if it is no call. */
  public String calledClass() {
    return instruction() instanceof InvokeInstruction call ? call.owner().asInternalName() : "";
  }

  /** The type that the code gives this value, or null if it gives none that can be loaded. */
  public @Nullable Class<?> type() {
    if (isThis()) {
      return code.owner().type();
    }
    ClassDesc type =
        switch (instruction()) {
          case NewObjectInstruction object -> object.className().asSymbol();
          case FieldInstruction read -> read.typeSymbol();
          case InvokeInstruction call -> call.typeSymbol().returnType();
          case InvokeDynamicInstruction call -> call.typeSymbol().returnType();
          case null -> isParameter() ? code.parameterType(parameterSlot()) : null;
          default -> null;
        };
    if (index >= 0
        && index + 1 < code.size()
        && code.instruction(index + 1) instanceof TypeCheckInstruction cast
        && cast.opcode() == Opcode.CHECKCAST) {
      type = cast.type().asSymbol();
    }
    return type == null ? null : Linker.load(type, code);
  }

  /** This value, and all in its method that it is computed from. */
  public Set<Value> sources() {
    Set<Value> all = new LinkedHashSet<>();
    for (Deque<Value> pending = new ArrayDeque<>(List.of(this)); !pending.isEmpty(); ) {
      Value next = pending.remove();
      boolean fresh = all.add(next);
      for (int slot = 0; fresh && !next.operand(slot).values().isEmpty(); slot++) {
        pending.addAll(next.operand(slot).values());
      }
    }
    return all;
  }

  public Set<Flow.Use> uses() {
    return code.flow().uses(this);
  }

  /** The operand that a write to a field stores, or null for any other instruction. */
  public Flow.@Nullable Use stored() {
    return is(Opcode.PUTSTATIC) ? operand(0) : is(Opcode.PUTFIELD) ? operand(1) : null;
  }

  public boolean is(Opcode opcode) {
    return index >= 0 && code.instruction(index).opcode() == opcode;
  }

  /** The method handles of an {@code invokedynamic}, which is how lambdas are made. */
  public List<DirectMethodHandleDesc> handles() {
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
