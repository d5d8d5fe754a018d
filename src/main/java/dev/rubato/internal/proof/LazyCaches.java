package dev.rubato.internal.proof;

import dev.rubato.internal.code.Code;
import dev.rubato.internal.code.Flow;
import dev.rubato.internal.code.Linker;
import dev.rubato.internal.code.Value;
import java.lang.classfile.Opcode;
import java.lang.classfile.instruction.BranchInstruction;
import java.lang.classfile.instruction.ConstantInstruction;
import java.lang.reflect.Field;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** Recognises the write that fills a cache: every thread that makes it stores an equal value. */
final class LazyCaches {
  private static final Set<Opcode> JUMPS_IF_SET =
      Set.of(Opcode.IFNE, Opcode.IFNONNULL, Opcode.IF_ICMPNE, Opcode.IF_ACMPNE);

  private static final Set<Opcode> JUMPS_IF_UNSET =
      Set.of(Opcode.IFEQ, Opcode.IFNULL, Opcode.IF_ICMPEQ, Opcode.IF_ACMPEQ);

  /** Calls whose result is another each time. */
  private static final Pattern CHANGING =
      Pattern.compile(
          "currentThread|getTime|nanoTime|currentTimeMillis|now|instant|millis|random.*|next.*|.*AndGet|getAnd.*");

  private LazyCaches() {}

  /**
   * Whether a getter stores in its own object, only if the field is unset, a value that it computes
   * from nothing but that object.
   */
  static boolean fills(Linker linker, Value write, Field field) {
    Code code = write.code();
    if (Flow.slots(code.type().returnType()) == 0
        || !write.operand(0).values().stream().allMatch(Value::isThis)
        || !isOnlyIfUnset(linker, write, field)) {
      return false;
    }
    List<Value> sources =
        write.operand(1).values().stream().flatMap(value -> value.sources().stream()).toList();
    // A flag is set to a constant. A cached hash may be too, when it comes out as zero.
    return !sources.stream().allMatch(source -> source.instruction() instanceof ConstantInstruction)
        && sources.stream()
            .noneMatch(
                source ->
                    (source.isParameter() && !source.isThis())
                        || CHANGING.matcher(source.calledName()).matches());
  }

  static boolean isOnlyIfUnset(Linker linker, Value write, Field field) {
    return write.code().instructions().stream()
        .anyMatch(test -> leadsTo(linker, test, write, field));
  }

  /** Whether this is a test of the field, and the write is on the side where it is unset. */
  private static boolean leadsTo(Linker linker, Value test, Value write, Field field) {
    if (!(test.instruction() instanceof BranchInstruction branch)
        || test.operand(0).values().stream().noneMatch(tested -> reads(linker, tested, field))) {
      return false;
    }
    int target = test.code().indexOf(branch.target());
    if (JUMPS_IF_SET.contains(branch.opcode())) {
      return test.index() < write.index() && write.index() < target;
    }
    return JUMPS_IF_UNSET.contains(branch.opcode())
        && test.index() < target
        && target <= write.index()
        && !Flow.fallsThrough(test.code().instruction(target - 1));
  }

  private static boolean reads(Linker linker, Value tested, Field field) {
    return tested.is(Opcode.LCMP)
        ? tested.operand(0).values().stream().anyMatch(number -> reads(linker, number, field))
        : field.equals(linker.field(tested));
  }
}
