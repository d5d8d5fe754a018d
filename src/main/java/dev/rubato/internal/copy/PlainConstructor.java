package dev.rubato.internal.copy;

import static java.util.Objects.requireNonNull;

import dev.rubato.internal.code.ClassCode;
import dev.rubato.internal.code.Code;
import dev.rubato.internal.code.Flow;
import dev.rubato.internal.code.Linker;
import dev.rubato.internal.code.Value;
import java.lang.classfile.Instruction;
import java.lang.classfile.Opcode;
import java.lang.classfile.instruction.BranchInstruction;
import java.lang.classfile.instruction.ConstantInstruction;
import java.lang.classfile.instruction.FieldInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.classfile.instruction.LoadInstruction;
import java.lang.classfile.instruction.OperatorInstruction;
import java.lang.classfile.instruction.ReturnInstruction;
import java.lang.classfile.instruction.StackInstruction;
import java.lang.classfile.instruction.StoreInstruction;
import java.lang.classfile.instruction.TypeCheckInstruction;
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A constructor that only stores its parameters, in every final field among others. It may check
 * them, and pass them to a constructor of the same kind.
 *
 * @param parameters the field in which each parameter ends up
 * @param checks whether it may throw
 */
record PlainConstructor(Constructor<?> constructor, List<Field> parameters, boolean checks) {
  /** Null if the class has none, or no final field to need one for. */
  static @Nullable PlainConstructor of(Class<?> type, List<Field> fields) {
    List<Field> finals = fields.stream().filter(it -> Modifier.isFinal(it.getModifiers())).toList();
    var linker = new Linker();
    ClassCode code = finals.isEmpty() ? null : linker.code(type);
    for (Code method : code == null ? List.<Code>of() : code.methods()) {
      Map<Integer, Field> stores = method.isConstructor() ? stores(method, linker) : null;
      if (stores == null
          || stores.size() != method.type().parameterCount()
          || !stores.values().containsAll(finals)
          || !fields.containsAll(stores.values())) {
        continue;
      }
      try {
        Class<?>[] types =
            MethodType.fromMethodDescriptorString(
                    method.type().descriptorString(), type.getClassLoader())
                .parameterArray();
        Constructor<?> constructor = type.getDeclaredConstructor(types);
        // The given fields are equal to the linker's, but accessible.
        List<Field> parameters =
            stores.values().stream().map(it -> fields.get(fields.indexOf(it))).toList();
        if (IntStream.range(0, types.length)
                .allMatch(i -> parameters.get(i).getType().isAssignableFrom(types[i]))
            && constructor.trySetAccessible()) {
          return new PlainConstructor(constructor, parameters, checks(method, linker));
        }
      } catch (NoSuchMethodException | TypeNotPresentException | NoClassDefFoundError _) {
        return null; // One of the constructors names a class that is missing.
      }
    }
    return null;
  }

  private static boolean checks(@Nullable Code code, Linker linker) {
    return code != null
        && code.instructions().stream()
            .anyMatch(
                it ->
                    it.is(Opcode.ATHROW)
                        || it.is(Opcode.INVOKESTATIC)
                        || (it.is(Opcode.INVOKESPECIAL) && checks(linker.onlyTarget(it), linker)));
  }

  /** The field for each parameter's slot, in order. Null if the code does anything else. */
  private static @Nullable Map<Integer, Field> stores(Code code, Linker linker) {
    Map<Integer, Field> stores = new TreeMap<>();
    for (int i = 0; i < code.size(); i = next(code, i)) {
      var at = new Value(code, i);
      boolean plain =
          switch (code.instruction(i)) {
            case FieldInstruction _ ->
                at.is(Opcode.PUTFIELD)
                    && slot(at.operand(0)) == 0
                    && store(at.operand(1), linker.field(at), stores);
            case InvokeInstruction _ when at.calledName().equals("<init>") ->
                code.isConstructor() && slot(at.operand(0)) == 0 && delegate(at, linker, stores);
            case InvokeInstruction _ -> isCheck(at, linker);
            case BranchInstruction _ -> next(code, i) > i + 1;
            case LoadInstruction _, ConstantInstruction _, StackInstruction _ -> true;
            case TypeCheckInstruction _, OperatorInstruction _, ReturnInstruction _ -> true;
            default -> false;
          };
      if (!plain) {
        return null;
      }
    }
    return stores;
  }

  /** The instruction after this one, or after the block by which a check complains. */
  static int next(Code code, int index) {
    if (!(code.instruction(index) instanceof BranchInstruction branch)) {
      return index + 1;
    }
    int end = code.indexOf(branch.target());
    for (int i = index + 1; i < end; i++) {
      Instruction each = code.instruction(i);
      if (each instanceof BranchInstruction
          || each instanceof ReturnInstruction
          || each instanceof StoreInstruction
          || each.opcode() == Opcode.PUTFIELD) {
        return index + 1;
      }
    }
    return end > index
            && (code.instruction(end - 1).opcode() == Opcode.ATHROW
                || (branch.opcode() == Opcode.IFNONNULL && !code.isConstructor()))
        ? end
        : index + 1;
  }

  private static boolean store(Flow.Use value, @Nullable Field field, Map<Integer, Field> stores) {
    if (field == null || stores.containsValue(field)) {
      return false;
    }
    return slot(value) > 0
        ? stores.put(slot(value), field) == null
        : !Modifier.isFinal(field.getModifiers());
  }

  private static boolean delegate(Value call, Linker linker, Map<Integer, Field> stores) {
    Code target = linker.onlyTarget(call);
    if (target == null) {
      return ((InvokeInstruction) requireNonNull(call.instruction()))
          .owner()
          .asInternalName()
          .startsWith("java/");
    }
    Map<Integer, Field> inner = stores(target, linker);
    return inner != null
        && inner.entrySet().stream()
            .allMatch(each -> store(call.operand(each.getKey()), each.getValue(), stores));
  }

  /** Whether a call does nothing but throw, or return its first argument. */
  private static boolean isCheck(Value call, Linker linker) {
    Code target = linker.onlyTarget(call);
    if (target == null) {
      return call.calledName().equals("requireNonNull");
    }
    return call.code().isConstructor()
        && call.is(Opcode.INVOKESTATIC)
        && Map.of().equals(stores(target, linker))
        && target.returns().stream().allMatch(it -> it.values().isEmpty() || slot(it) == 0);
  }

  /** The slot of the parameter that an operand is, looking through checks; or -1. */
  private static int slot(Flow.Use operand) {
    if (operand.values().size() != 1) {
      return -1;
    }
    Value value = operand.values().iterator().next();
    if (value.is(Opcode.INVOKESTATIC)) {
      return slot(value.operand(0));
    }
    return value.isParameter() ? value.parameterSlot() : -1;
  }
}
