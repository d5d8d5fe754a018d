package dev.rubato.internal.copy;

import dev.rubato.internal.code.Application;
import dev.rubato.internal.code.ClassCode;
import dev.rubato.internal.code.Code;
import dev.rubato.internal.code.Linker;
import dev.rubato.internal.code.Value;
import java.lang.classfile.Instruction;
import java.lang.classfile.Opcode;
import java.lang.classfile.instruction.ArrayLoadInstruction;
import java.lang.classfile.instruction.ConstantInstruction;
import java.lang.classfile.instruction.FieldInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.classfile.instruction.LoadInstruction;
import java.lang.constant.ConstantDescs;
import java.lang.reflect.AccessFlag;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The constants that a class's code compares with {@code ==}, and that a copy must hold as is. */
final class Sentinels {
  private static final WeakIdentitySet KNOWN = new WeakIdentitySet();

  /**
   * Mutable ones that an application hands around as ordinary objects, so that to share them is
   * wrong too.
   */
  private static final WeakIdentitySet EXPOSED = new WeakIdentitySet();

  private final Set<Field> constants = new LinkedHashSet<>();

  /** Read at the first copy, since the class may not be initialised until then. */
  private volatile Object @Nullable [] values;

  /** Reads the class, its supertypes, and the instance methods of the classes around them. */
  Sentinels(Class<?> type) {
    var linker = new Linker();
    for (Class<?> each : linker.supertypes(type)) {
      try {
        search(each, _ -> true, linker);
        Class<?> outer = each.getEnclosingClass();
        if (outer != null) {
          search(outer, method -> !method.is(AccessFlag.STATIC), linker);
        }
      } catch (LinkageError _) {
        // Code that names a missing class can't run, and so compares nothing.
      }
    }
  }

  private void search(Class<?> type, Predicate<Code> counts, Linker linker) {
    ClassCode code = type.isHidden() ? null : linker.code(type);
    for (Value at : code == null ? List.<Value>of() : code.instructions()) {
      if (at.is(Opcode.GETSTATIC) && counts.test(at.code()) && isCompared(at)) {
        Field field = linker.field(at);
        if (field != null
            && Modifier.isFinal(field.getModifiers())
            && !TypeRules.isSettled(field)
            && field.trySetAccessible()) {
          constants.add(field);
        }
      }
    }
  }

  /** Whether a comparison follows, at once or when its other operand has been fetched. */
  private static boolean isCompared(Value constant) {
    int above = 0; // How many values lie on the constant, or -1 once something else has taken it.
    for (int i = constant.index() + 1; above >= 0; i++) {
      Instruction next = constant.code().instruction(i);
      if (next.opcode() == Opcode.IF_ACMPEQ || next.opcode() == Opcode.IF_ACMPNE) {
        return above < 2;
      }
      int taken =
          switch (next) {
            case LoadInstruction _, ConstantInstruction _ -> 0;
            case FieldInstruction _ when next.opcode() == Opcode.GETSTATIC -> 0;
            case FieldInstruction _ when next.opcode() == Opcode.GETFIELD -> 1;
            case ArrayLoadInstruction _ -> 2;
            case InvokeInstruction call
                when !call.typeSymbol().returnType().equals(ConstantDescs.CD_void) ->
                call.typeSymbol().parameterCount() + (call.opcode() == Opcode.INVOKESTATIC ? 0 : 1);
            default -> Integer.MAX_VALUE;
          };
      if (next.opcode() != Opcode.CHECKCAST) {
        above = taken > above ? -1 : above - taken + 1;
      }
    }
    return false;
  }

  /** Whether this is among the {@link #values} of any class. */
  static boolean isKnown(Object value) {
    return KNOWN.contains(value);
  }

  static boolean isExposed(Object value) {
    return EXPOSED.contains(value);
  }

  private static boolean isExposed(Field constant, Object value) {
    return !Modifier.isPrivate(constant.getModifiers())
        && !Application.isLibrary(constant.getDeclaringClass())
        && (value.getClass().isArray()
            ? Array.getLength(value) > 0
            : TypeRules.fields(value.getClass()).stream().anyMatch(TypeRules::isVariable));
  }

  boolean isEmpty() {
    return constants.isEmpty();
  }

  Object[] values() {
    Object[] known = values;
    if (known == null) {
      List<Object> found = new ArrayList<>();
      for (Field constant : constants) {
        Object value = Fields.get(constant, null);
        if (value != null) {
          if (isExposed(constant, value)) {
            EXPOSED.add(value);
          }
          KNOWN.add(value);
          found.add(value);
        }
      }
      known = found.stream().filter(it -> !TypeRules.coversInstances(it.getClass())).toArray();
      values = found.size() == constants.size() ? known : null;
    }
    return known;
  }
}
