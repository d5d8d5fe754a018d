package dev.rubato.internal.copy;

import dev.rubato.internal.code.Code;
import dev.rubato.internal.code.Flow;
import dev.rubato.internal.code.Linker;
import dev.rubato.internal.code.Platform;
import dev.rubato.internal.code.Value;
import java.lang.classfile.Opcode;
import java.lang.classfile.instruction.ArrayStoreInstruction;
import java.lang.classfile.instruction.FieldInstruction;
import java.lang.classfile.instruction.InvokeDynamicInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.DirectMethodHandleDesc;
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** Tells from bytecode whether a constructor may change an object that it did not make. */
final class SideEffects {
  /** The JDK's methods of these names change nothing, short of running a lambda. */
  private static final Pattern READS =
      Pattern.compile(
          "<init>|(requireNonNull|check|copyOf|unmodifiable|contains|is|to|of|empty|compar).*"
              + "|clone|size|length|get(First|Last|Key|Value|OrDefault|Class)|equals|hashCode"
              + "|stream|iterator|hasNext|forEach|keySet|values|entrySet|asList|orElse.*");

  /** The methods of these classes change nothing but their first operand. */
  private static final Pattern FILLS =
      Pattern.compile(
          "java/lang/StringBuilder|java/util/(Arrays|Collections?|\\w*(List|Set|Map|Deque))");

  private final Linker linker = new Linker();
  private final Set<Code> seen = new HashSet<>();

  private SideEffects() {}

  /** True also if the code can't be read. */
  static boolean arePossible(Constructor<?> constructor) {
    Class<?> type = constructor.getDeclaringClass();
    if (type.isHidden() || Platform.contains(type)) {
      return false;
    }
    var effects = new SideEffects();
    var signature = MethodType.methodType(void.class, constructor.getParameterTypes());
    Code code = effects.linker.method(type, "<init>" + signature.descriptorString());
    return code == null || effects.in(code);
  }

  private boolean in(Code code) {
    if (!seen.add(code)) {
      return false;
    }
    // What a failed check does is of no account, since there is no copy then.
    for (int i = 0; i < code.size(); i = PlainConstructor.next(code, i)) {
      if (at(new Value(code, i))) {
        return true;
      }
    }
    return code.size() == 0;
  }

  private boolean at(Value at) {
    return switch (at.instruction()) {
      case ArrayStoreInstruction _ -> !isNew(at.operand(0));
      case FieldInstruction _ -> at.is(Opcode.PUTFIELD) && !isNew(at.operand(0));
      case InvokeInstruction call when takesOnlyValues(call, at.code()) -> false;
      case InvokeInstruction call -> {
        Code target = linker.onlyTarget(at);
        yield target != null
            ? in(target)
            : !reads(call.owner().asSymbol(), at.calledName(), at.code())
                && !(FILLS.matcher(call.owner().asInternalName()).matches()
                    && isNew(at.operand(0)));
      }
      case InvokeDynamicInstruction _ when !at.handles().isEmpty() -> {
        Code target = linker.handled(at);
        DirectMethodHandleDesc handle = at.handles().getFirst();
        yield target != null
            ? target.isOverridable() || in(target)
            : !reads(handle.owner(), handle.methodName(), at.code());
      }
      case null, default -> false;
    };
  }

  private static boolean takesOnlyValues(InvokeInstruction call, Code from) {
    List<ClassDesc> operands = new ArrayList<>(call.typeSymbol().parameterList());
    if (call.opcode() != Opcode.INVOKESTATIC) {
      operands.add(call.owner().asSymbol());
    }
    return operands.stream()
        .filter(it -> !it.isPrimitive())
        .map(it -> Linker.load(it, from))
        .allMatch(type -> type != null && TypeRules.coversSubtypes(type));
  }

  private static boolean reads(ClassDesc owner, String method, Code from) {
    Class<?> type = Linker.load(owner, from);
    if (type == null) {
      return owner.isArray();
    }
    return JdkTypes.isJdk(type)
        && (JdkTypes.isShareable(type)
            || type == Math.class
            || type.getPackageName().equals("java.util.stream")
            || (method.equals("get") && (type == List.class || type == Map.class))
            || (method.equals("next") && type == Iterator.class)
            || READS.matcher(method).matches());
  }

  private static boolean isNew(Flow.Use operand) {
    return operand.values().stream()
        .allMatch(
            it ->
                it.is(Opcode.NEW)
                    || it.is(Opcode.NEWARRAY)
                    || it.is(Opcode.ANEWARRAY)
                    || (it.isThis() && it.code().isConstructor()));
  }
}
