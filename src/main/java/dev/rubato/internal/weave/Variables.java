package dev.rubato.internal.weave;

import java.lang.classfile.CodeElement;
import java.lang.classfile.Instruction;
import java.lang.classfile.Label;
import java.lang.classfile.MethodModel;
import java.lang.classfile.Opcode;
import java.lang.classfile.TypeKind;
import java.lang.classfile.instruction.FieldInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.classfile.instruction.LabelTarget;
import java.lang.classfile.instruction.LineNumber;
import java.lang.classfile.instruction.LoadInstruction;
import java.lang.classfile.instruction.LocalVariable;
import java.lang.classfile.instruction.NewObjectInstruction;
import java.lang.classfile.instruction.TypeCheckInstruction;
import java.lang.constant.ClassDesc;
import java.lang.reflect.AccessFlag;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Guesses which variable holds the receiver of a call or a monitor, so that a trace can name the
 * object as the source does. It follows a method's elements in order, and is silent when in doubt.
 */
final class Variables {
  private static final String UNKNOWN = "";

  private final Map<Label, List<LocalVariable>> starting = new HashMap<>();
  private final Map<Integer, LocalVariable> locals = new HashMap<>();

  /** For each type, the one variable of it that this line has loaded. */
  private final Map<ClassDesc, String> loaded = new HashMap<>();

  /** The first slot whose variable gives its name to an object. */
  private int firstNamed;

  private String last = UNKNOWN;

  Variables(MethodModel method, List<CodeElement> elements) {
    // A parameter names an object for one call only, unless it is a variable that a lambda
    // captured.
    if (!method.flags().has(AccessFlag.SYNTHETIC)) {
      firstNamed = method.flags().has(AccessFlag.STATIC) ? 0 : 1;
      for (ClassDesc parameter : method.methodTypeSymbol().parameterList()) {
        firstNamed += TypeKind.from(parameter).slotSize();
      }
    }
    for (CodeElement element : elements) {
      if (element instanceof LocalVariable local) {
        starting.computeIfAbsent(local.startScope(), _ -> new ArrayList<>()).add(local);
      }
    }
  }

  void follow(CodeElement element) {
    switch (element) {
      case LineNumber _ -> loaded.clear();
      case LabelTarget target -> {
        locals.values().removeIf(local -> local.endScope().equals(target.label()));
        starting
            .getOrDefault(target.label(), List.of())
            .forEach(local -> locals.put(local.slot(), local));
      }
      case LoadInstruction load when locals.containsKey(load.slot()) -> {
        LocalVariable local = locals.get(load.slot());
        load(local.typeSymbol(), local.slot() < firstNamed ? UNKNOWN : local.name().stringValue());
      }
      case FieldInstruction field
          when field.opcode() == Opcode.GETFIELD || field.opcode() == Opcode.GETSTATIC ->
          load(field.typeSymbol(), field.name().stringValue().replace("val$", ""));
      case InvokeInstruction call -> {
        if (ofType(call.owner().asSymbol()) != null) {
          loaded.remove(call.owner().asSymbol()); // The call has used it up.
        }
        load(call.typeSymbol().returnType(), UNKNOWN);
      }
      case NewObjectInstruction allocation -> load(allocation.className().asSymbol(), UNKNOWN);
      case TypeCheckInstruction cast -> load(cast.type().asSymbol(), UNKNOWN);
      case Instruction other
          when other.opcode().kind() != Opcode.Kind.STACK
              && other.opcode().kind() != Opcode.Kind.STORE ->
          last = UNKNOWN;
      default -> {}
    }
  }

  /** Returns the name of the variable of this type that the line has loaded. */
  @Nullable String ofType(ClassDesc type) {
    return known(loaded.getOrDefault(type, UNKNOWN));
  }

  /** Returns the name of the variable that was loaded last. */
  @Nullable String last() {
    return known(last);
  }

  private void load(ClassDesc type, String name) {
    last = name;
    loaded.merge(type, name, (one, other) -> one.equals(other) ? one : UNKNOWN);
  }

  private static @Nullable String known(String name) {
    return name.equals(UNKNOWN) || name.startsWith("this") ? null : name;
  }
}
