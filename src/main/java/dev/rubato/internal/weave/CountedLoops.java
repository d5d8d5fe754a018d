package dev.rubato.internal.weave;

import java.lang.classfile.CodeElement;
import java.lang.classfile.Instruction;
import java.lang.classfile.Opcode;
import java.lang.classfile.TypeKind;
import java.lang.classfile.instruction.BranchInstruction;
import java.lang.classfile.instruction.ConstantInstruction;
import java.lang.classfile.instruction.IncrementInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.classfile.instruction.LoadInstruction;
import java.lang.classfile.instruction.StoreInstruction;
import java.util.List;

/**
 * Recognises the innermost loops that are counted by an {@code int}, which the JIT optimises best
 * and a checkpoint on every turn would slow most.
 *
 * <pre>
 * head: iload i; (bound); if_icmpge exit; (body); iinc i 1; goto head
 * </pre>
 */
final class CountedLoops {
  /** How often a loop needs a checkpoint. */
  enum Need {
    /**
     * It has no call, and its test ends it before the counter overflows, whatever the bound is and
     * however that changes. That is not so for {@code i <= n}, nor for a step of two.
     */
    NEVER,
    /** Every turn is brief, and the counter moves in ones, so it can tell when. */
    NOW_AND_THEN,
    EVERY_TURN
  }

  /** A loop that names a larger bound says itself that it takes a long time. */
  private static final int MAX_CONSTANT_BOUND = 1 << 24;

  private final List<CodeElement> code;
  private final Loops loops;
  private final BriefCalls calls;

  CountedLoops(List<CodeElement> code, Loops loops, BriefCalls calls) {
    this.code = code;
    this.loops = loops;
    this.calls = calls;
  }

  /** Judges the loop that this back edge closes. */
  Need needOf(int backEdge) {
    if (!(code.get(backEdge) instanceof BranchInstruction jump && jump.opcode() == Opcode.GOTO)
        || !(code.get(backEdge - 1) instanceof IncrementInstruction step)) {
      return Need.EVERY_TURN;
    }
    int head = loops.head(backEdge);
    boolean hasCall = false;
    // From the end, so that the search stops at the nearest inner loop.
    for (int i = backEdge - 2; i > head; i--) {
      CodeElement element = code.get(i);
      if (loops.isBackEdge(i) || changes(element, step.slot()) || !calls.isBrief(element)) {
        return Need.EVERY_TURN;
      }
      hasCall |= element instanceof InvokeInstruction;
    }
    if (!hasCall && beginsWithTest(head, backEdge, step)) {
      return Need.NEVER;
    }
    return Math.abs(step.constant()) == 1 ? Need.NOW_AND_THEN : Need.EVERY_TURN;
  }

  /** Returns the local variable that counts the turns of a loop that does not need every one. */
  int counterOf(int backEdge) {
    return ((IncrementInstruction) code.get(backEdge - 1)).slot();
  }

  private static boolean changes(CodeElement element, int counter) {
    return (element instanceof StoreInstruction store && store.slot() == counter)
        || (element instanceof IncrementInstruction increment && increment.slot() == counter);
  }

  private boolean beginsWithTest(int head, int backEdge, IncrementInstruction step) {
    List<CodeElement> loop =
        code.subList(head, backEdge).stream().filter(Instruction.class::isInstance).toList();
    if (!(loop.getFirst() instanceof LoadInstruction counter && counter.slot() == step.slot())) {
      return false;
    }
    // The operands above the counter. It stays on the stack, untouched, while there is one.
    int operands = 0;
    for (CodeElement element : loop.subList(1, loop.size())) {
      if (element instanceof BranchInstruction test) {
        return loops.position(test.target()) > backEdge
            && ends(test.opcode(), operands, step.constant());
      }
      operands = operandsAfter((Instruction) element, operands);
      if (operands <= 0) {
        return false;
      }
    }
    return false;
  }

  /** Follows one instruction of a bound. Gives zero for one that has no place there. */
  private static int operandsAfter(Instruction instruction, int operands) {
    return switch (instruction) {
      case LoadInstruction _ -> operands + 1;
      case ConstantInstruction constant ->
          constant.typeKind() == TypeKind.INT
                  && constant.constantValue() instanceof Integer bound
                  && bound <= MAX_CONSTANT_BOUND
              ? operands + 1
              : 0;
      default ->
          switch (instruction.opcode()) {
            case GETSTATIC -> operands + 1;
            case GETFIELD, ARRAYLENGTH -> operands;
            case IADD, ISUB, IMUL, IDIV, ISHL, ISHR, IALOAD, AALOAD -> operands - 1;
            default -> 0;
          };
    };
  }

  private static boolean ends(Opcode exit, int operands, int step) {
    return switch (exit) {
      case IF_ICMPGE -> operands == 1 && step == 1;
      case IF_ICMPLE -> operands == 1 && step == -1;
      case IFLT, IFLE -> operands == 0 && step < 0;
      default -> false;
    };
  }
}
