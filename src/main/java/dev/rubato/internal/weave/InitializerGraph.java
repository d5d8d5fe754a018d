package dev.rubato.internal.weave;

import java.lang.classfile.Attributes;
import java.lang.classfile.ClassModel;
import java.lang.classfile.CodeElement;
import java.lang.classfile.MethodModel;
import java.lang.classfile.Opcode;
import java.lang.classfile.constantpool.ClassEntry;
import java.lang.classfile.instruction.FieldInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.classfile.instruction.NewObjectInstruction;
import java.lang.constant.ConstantDescs;
import java.lang.reflect.AccessFlag;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Which classes an initialiser needs, as far as its own instructions show. This is for enums and
 * interfaces, whose uses no {@link ClassProbe} hears of.
 */
final class InitializerGraph {
  private InitializerGraph() {}

  /** Returns a class that the given one needs, and that needs it in turn, if there is one. */
  static @Nullable String partnerOf(ClassIndex index, String className) {
    List<String> reached = new ArrayList<>(List.of(className));
    for (int i = 0; i < reached.size(); i++) {
      ClassModel type = index.isWoven(reached.get(i)) ? index.find(reached.get(i)) : null;
      for (String needed : type == null ? Set.<String>of() : neededBy(index, type)) {
        if (i > 0 && needed.equals(className) && isNameable(Objects.requireNonNull(type))) {
          return reached.get(i);
        }
        if (!reached.contains(needed)) {
          reached.add(needed);
        }
      }
    }
    return null;
  }

  /** No thread can come to an anonymous or synthetic class but through the one around it. */
  private static boolean isNameable(ClassModel type) {
    return type.findAttribute(Attributes.enclosingMethod()).isEmpty()
        && !type.flags().has(AccessFlag.SYNTHETIC);
  }

  private static Set<String> neededBy(ClassIndex index, ClassModel type) {
    Set<String> needed = new LinkedHashSet<>();
    if (!type.flags().has(AccessFlag.INTERFACE)) {
      type.superclass().ifPresent(parent -> needed.add(ClassIndex.nameOf(parent)));
      type.interfaces().stream()
          .map(ClassIndex::nameOf)
          .filter(name -> index.isWoven(name) && hasDefaultMethod(index.find(name)))
          .forEach(needed::add);
    }
    for (MethodModel method : type.methods()) {
      if (method.methodName().equalsString(ConstantDescs.CLASS_INIT_NAME)) {
        for (CodeElement element : method.code().orElseThrow()) {
          ClassEntry used = classUsedBy(element);
          if (used != null) {
            needed.add(ClassIndex.nameOf(used));
          }
        }
      }
    }
    return needed;
  }

  private static @Nullable ClassEntry classUsedBy(CodeElement element) {
    return switch (element) {
      case NewObjectInstruction allocation -> allocation.className();
      case FieldInstruction access when access.opcode() == Opcode.GETSTATIC -> access.owner();
      case InvokeInstruction call when call.opcode() == Opcode.INVOKESTATIC -> call.owner();
      default -> null;
    };
  }

  private static boolean hasDefaultMethod(@Nullable ClassModel type) {
    return type != null
        && type.methods().stream()
            .anyMatch(
                method -> method.code().isPresent() && !method.flags().has(AccessFlag.STATIC));
  }
}
