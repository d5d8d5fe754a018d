package dev.rubato.internal.code;

import java.lang.classfile.Instruction;
import java.lang.classfile.Label;
import java.lang.classfile.Opcode;
import java.lang.classfile.TypeKind;
import java.lang.classfile.instruction.ArrayLoadInstruction;
import java.lang.classfile.instruction.ArrayStoreInstruction;
import java.lang.classfile.instruction.BranchInstruction;
import java.lang.classfile.instruction.ConstantInstruction;
import java.lang.classfile.instruction.ConvertInstruction;
import java.lang.classfile.instruction.ExceptionCatch;
import java.lang.classfile.instruction.FieldInstruction;
import java.lang.classfile.instruction.InvokeDynamicInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.classfile.instruction.LoadInstruction;
import java.lang.classfile.instruction.LookupSwitchInstruction;
import java.lang.classfile.instruction.MonitorInstruction;
import java.lang.classfile.instruction.NewMultiArrayInstruction;
import java.lang.classfile.instruction.OperatorInstruction;
import java.lang.classfile.instruction.ReturnInstruction;
import java.lang.classfile.instruction.StoreInstruction;
import java.lang.classfile.instruction.SwitchCase;
import java.lang.classfile.instruction.TableSwitchInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Links the instructions of one method that produce a value to those that consume it, looking
 * through local variables, casts and stack shuffles.
 *
 * <p>Operands are counted in slots, the deepest first. So a call's operand number is also the local
 * variable in which the callee finds it.
 */
public final class Flow {
  /** The instruction {@code at} takes a value as its operand number {@code slot}. */
  public record Use(Value at, int slot) {
    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Use use && at.equals(use.at) && slot == use.slot;
    }

    @Override
    public int hashCode() {
      return 31 * at.hashCode() + slot;
    }

    /** The values that may arrive here. */
    public Set<Value> values() {
      return at.code().flow().operands.getOrDefault(this, Set.of());
    }

    /** Whether the value is only compared or locked, which neither changes nor keeps it. */
    public boolean isIdle() {
      return at.instruction() instanceof BranchInstruction
          || at.instruction() instanceof MonitorInstruction;
    }

    /** Whether the value is the object that a method is called on. */
    public boolean isReceiver() {
      return slot == 0
          && at.instruction() instanceof InvokeInstruction
          && !at.is(Opcode.INVOKESTATIC);
    }
  }

  private final Code code;
  private final Map<Value, Set<Use>> uses = new HashMap<>();
  private final Map<Use, Set<Value>> operands = new HashMap<>();

  /**
   * The frame on entry to each jump target: for each slot of the local variables and then of the
   * stack, the values that it may hold. They only grow, so the analysis ends.
   */
  private final Map<Integer, List<Set<Value>>> entries = new HashMap<>();

  private final BitSet stale = new BitSet();
  private final int locals;

  Flow(Code code) {
    this.code = code;
    this.locals = code.maxLocals();
    List<Set<Value>> parameters = new ArrayList<>();
    for (int slot = 0; slot < locals; slot++) {
      parameters.add(Set.of(Value.parameter(code, slot)));
    }
    merge(0, parameters);
    for (int start = 0; start >= 0; start = stale.nextSetBit(0)) {
      stale.clear(start);
      run(start, new ArrayList<>(entries.getOrDefault(start, List.of())));
    }
  }

  Set<Use> uses(Value value) {
    return uses.getOrDefault(value, Set.of());
  }

  private void run(int start, List<Set<Value>> frame) {
    for (int index = start; index < code.size(); index++) {
      if (index > start && entries.containsKey(index)) {
        merge(index, frame);
        return;
      }
      for (ExceptionCatch handler : code.handlers()) {
        if (code.indexOf(handler.tryStart()) <= index && index < code.indexOf(handler.tryEnd())) {
          List<Set<Value>> caught = new ArrayList<>(frame.subList(0, locals));
          caught.add(Set.of(Value.unknown(code)));
          merge(code.indexOf(handler.handler()), caught);
        }
      }
      Instruction instruction = code.instruction(index);
      execute(instruction, new Value(code, index), frame);
      for (Label target : targets(instruction)) {
        merge(code.indexOf(target), frame);
      }
      if (!fallsThrough(instruction)) {
        return;
      }
    }
  }

  private void merge(int target, List<Set<Value>> frame) {
    List<Set<Value>> entry = entries.get(target);
    if (entry == null) {
      entries.put(target, new ArrayList<>(frame));
      stale.set(target);
      return;
    }
    for (int slot = 0; slot < entry.size(); slot++) {
      if (!entry.get(slot).containsAll(frame.get(slot))) {
        Set<Value> union = new HashSet<>(entry.get(slot));
        union.addAll(frame.get(slot));
        entry.set(slot, union);
        stale.set(target);
      }
    }
  }

  private void execute(Instruction instruction, Value at, List<Set<Value>> frame) {
    switch (instruction) {
      case LoadInstruction load ->
          frame.addAll(Collections.nCopies(load.typeKind().slotSize(), frame.get(load.slot())));
      case StoreInstruction store ->
          frame.set(store.slot(), pop(frame, store.typeKind().slotSize()).getFirst());
      case ConstantInstruction constant -> apply(at, frame, 0, constant.typeKind().slotSize());
      case ArrayLoadInstruction load -> apply(at, frame, 2, load.typeKind().slotSize());
      case ArrayStoreInstruction store -> apply(at, frame, 2 + store.typeKind().slotSize(), 0);
      case ConvertInstruction convert ->
          apply(at, frame, convert.fromType().slotSize(), convert.toType().slotSize());
      case ReturnInstruction exit -> apply(at, frame, exit.typeKind().slotSize(), 0);
      case NewMultiArrayInstruction array -> apply(at, frame, array.dimensions(), 1);
      case InvokeInstruction call ->
          call(at, frame, call.typeSymbol(), call.opcode() == Opcode.INVOKESTATIC ? 0 : 1);
      case InvokeDynamicInstruction call -> call(at, frame, call.typeSymbol(), 0);
      case FieldInstruction field -> access(field, at, frame);
      case OperatorInstruction operator -> operate(operator, at, frame);
      default -> executeUntyped(instruction.opcode(), at, frame);
    }
  }

  private void call(Value at, List<Set<Value>> frame, MethodTypeDesc type, int receivers) {
    apply(at, frame, receivers + parameterSlots(type), slots(type.returnType()));
  }

  private void access(FieldInstruction field, Value at, List<Set<Value>> frame) {
    int size = slots(field.typeSymbol());
    switch (field.opcode()) {
      case GETSTATIC -> apply(at, frame, 0, size);
      case PUTSTATIC -> apply(at, frame, size, 0);
      case GETFIELD -> apply(at, frame, 1, size);
      default -> apply(at, frame, 1 + size, 0);
    }
  }

  private void operate(OperatorInstruction operator, Value at, List<Set<Value>> frame) {
    int size = operator.typeKind().slotSize();
    switch (operator.opcode()) {
      case ARRAYLENGTH, INEG, LNEG, FNEG, DNEG -> apply(at, frame, size, size);
      case LSHL, LSHR, LUSHR -> apply(at, frame, 3, 2);
      case LCMP, DCMPL, DCMPG -> apply(at, frame, 4, 1);
      default -> apply(at, frame, 2 * size, size);
    }
  }

  private void executeUntyped(Opcode opcode, Value at, List<Set<Value>> frame) {
    switch (opcode) {
      case NEW -> apply(at, frame, 0, 1);
      case NEWARRAY, ANEWARRAY -> apply(at, frame, 1, 1);
      case ATHROW, MONITORENTER, MONITOREXIT -> apply(at, frame, 1, 0);
      case INSTANCEOF -> frame.set(frame.size() - 1, Set.of(at));
      case POP, TABLESWITCH, LOOKUPSWITCH -> pop(frame, 1);
      case IFEQ, IFNE, IFLT, IFGE, IFGT, IFLE, IFNULL, IFNONNULL -> apply(at, frame, 1, 0);
      case IF_ICMPEQ, IF_ICMPNE, IF_ICMPLT, IF_ICMPGE, IF_ICMPGT, IF_ICMPLE ->
          apply(at, frame, 2, 0);
      case IF_ACMPEQ, IF_ACMPNE -> apply(at, frame, 2, 0);
      case POP2 -> pop(frame, 2);
      case DUP -> duplicate(frame, 1, 0);
      case DUP_X1 -> duplicate(frame, 1, 1);
      case DUP_X2 -> duplicate(frame, 1, 2);
      case DUP2 -> duplicate(frame, 2, 0);
      case DUP2_X1 -> duplicate(frame, 2, 1);
      case DUP2_X2 -> duplicate(frame, 2, 2);
      case SWAP -> Collections.swap(frame, frame.size() - 1, frame.size() - 2);
      default -> {} // casts, increments and plain jumps move no value
    }
  }

  private void apply(Value at, List<Set<Value>> frame, int consumed, int produced) {
    List<Set<Value>> popped = pop(frame, consumed);
    for (int slot = 0; slot < consumed; slot++) {
      Use use = new Use(at, slot);
      operands.computeIfAbsent(use, _ -> new LinkedHashSet<>()).addAll(popped.get(slot));
      for (Value value : popped.get(slot)) {
        uses.computeIfAbsent(value, _ -> new LinkedHashSet<>()).add(use);
      }
    }
    frame.addAll(Collections.nCopies(produced, Set.of(at)));
  }

  private static List<Set<Value>> pop(List<Set<Value>> frame, int count) {
    List<Set<Value>> top = frame.subList(frame.size() - count, frame.size());
    List<Set<Value>> popped = List.copyOf(top);
    top.clear();
    return popped;
  }

  private static void duplicate(List<Set<Value>> frame, int count, int below) {
    int top = frame.size() - count;
    frame.addAll(top - below, List.copyOf(frame.subList(top, frame.size())));
  }

  private static List<Label> targets(Instruction instruction) {
    return switch (instruction) {
      case BranchInstruction branch -> List.of(branch.target());
      case TableSwitchInstruction table -> targets(table.cases(), table.defaultTarget());
      case LookupSwitchInstruction lookup -> targets(lookup.cases(), lookup.defaultTarget());
      default -> List.of();
    };
  }

  private static List<Label> targets(List<SwitchCase> cases, Label otherwise) {
    return Stream.concat(Stream.of(otherwise), cases.stream().map(SwitchCase::target)).toList();
  }

  public static boolean fallsThrough(Instruction instruction) {
    return switch (instruction.opcode()) {
      case GOTO, GOTO_W, TABLESWITCH, LOOKUPSWITCH, ATHROW -> false;
      default -> !(instruction instanceof ReturnInstruction);
    };
  }

  public static int parameterSlots(MethodTypeDesc type) {
    int total = 0;
    for (ClassDesc parameter : type.parameterList()) {
      total += slots(parameter);
    }
    return total;
  }

  public static int slots(ClassDesc type) {
    return TypeKind.from(type).slotSize();
  }
}
