package dev.rubato.internal.weave;

import java.lang.classfile.CodeElement;
import java.lang.classfile.Instruction;
import java.lang.classfile.Opcode;
import java.lang.classfile.TypeKind;
import java.lang.classfile.instruction.BranchInstruction;
import java.lang.classfile.instruction.ConstantInstruction;
import java.lang.classfile.instruction.IncrementInstruction;
import java.lang.classfile.instruction.InvokeDynamicInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.classfile.instruction.LoadInstruction;
import java.lang.classfile.instruction.StoreInstruction;
import java.util.List;

/**
 * Recognises the loops that end by themselves, and that a checkpoint would stop the JIT from
 * unrolling and vectorising: innermost, free of calls, and counted by an {@code int}.
 *
 * <pre>
 * head: iload i; (bound); if_icmpge exit; (body); iinc i 1; goto head
 * </pre>
 *
 * <p>Only comparisons that end the loop before the counter overflows count, whatever the bound is
 * and however it changes. So {@code i <= n} does not, nor does a step of two.
 */
final class CountedLoops {
  /** A loop that names a larger bound says itself that it takes a long time. */
  private static final int MAX_CONSTANT_BOUND = 1 << 24;

  private final List<CodeElement> code;
  private final Loops loops;

  CountedLoops(List<CodeElement> code, Loops loops) {
    this.code = code;
    this.loops = loops;
  }

  /** Tells whether this back edge closes such a loop. */
  boolean isCounted(int backEdge) {
    if (!(code.get(backEdge) instanceof BranchInstruction jump && jump.opcode() == Opcode.GOTO)
        || !(code.get(backEdge - 1) instanceof IncrementInstruction step)) {
      return false;
    }
    int head = loops.head(backEdge);
    // From the end, so that the search stops at the nearest inner loop.
    for (int i = backEdge - 2; i > head; i--) {
      if (loops.isBackEdge(i) || callsOrChanges(code.get(i), step.slot())) {
        return false;
      }
    }
    return beginsWithTest(head, backEdge, step);
  }

  private static boolean callsOrChanges(CodeElement element, int counter) {
    return switch (element) {
      case InvokeInstruction _, InvokeDynamicInstruction _ -> true;
      case StoreInstruction store -> store.slot() == counter;
      case IncrementInstruction increment -> increment.slot() == counter;
      default -> false;
    };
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
