package dev.rubato.internal.weave;

import static java.lang.classfile.ClassFile.ACC_FINAL;
import static java.lang.classfile.ClassFile.ACC_PRIVATE;
import static java.lang.classfile.ClassFile.ACC_STATIC;
import static java.lang.constant.ConstantDescs.INIT_NAME;

import java.lang.classfile.ClassModel;
import java.lang.classfile.CodeElement;
import java.lang.classfile.MethodModel;
import java.lang.classfile.constantpool.MethodHandleEntry;
import java.lang.classfile.constantpool.NameAndTypeEntry;
import java.lang.classfile.constantpool.PoolEntry;
import java.lang.classfile.instruction.InvokeDynamicInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.constant.ClassDesc;
import java.lang.reflect.AccessFlag;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Knows which calls in one class surely return at once: the JDK's arithmetic, and the class's own
 * methods that have no loop and make only such calls. A checkpoint in a getter would cost more than
 * the getter, and whatever repeats the call has a checkpoint of its own.
 */
final class BriefCalls {
  private static final NameSet ARITHMETIC =
      NameSet.of(
          """
          java.lang.Math java.lang.StrictMath java.lang.Character java.lang.Integer java.lang.Long
          java.lang.Float java.lang.Double
          """);

  private static final NameSet OTHERS =
      NameSet.of(
          """
          java.lang.Object.<init> java.lang.Record.<init> java.lang.String.charAt
          java.lang.String.length
          """);

  private static final Set<String> ROOTS = Set.of("java.lang.Object", "java.lang.Record");

  /** A longer chain of calls is not followed. Recursion is such a chain. */
  private static final int MAX_DEPTH = 4;

  private final ClassModel model;
  private final Map<String, MethodModel> methods = new HashMap<>();
  private final Set<String> referenced = new HashSet<>();
  private final Map<MethodModel, Boolean> known = new HashMap<>();

  BriefCalls(ClassModel model) {
    this.model = model;
    model.methods().forEach(method -> methods.put(keyOf(method), method));
    for (PoolEntry entry : model.constantPool()) {
      if (entry instanceof MethodHandleEntry handle) {
        referenced.add(keyOf(handle.reference().nameAndType()));
      }
    }
  }

  private static String keyOf(MethodModel method) {
    return method.methodName().stringValue() + method.methodType().stringValue();
  }

  private static String keyOf(NameAndTypeEntry member) {
    return member.name().stringValue() + member.type().stringValue();
  }

  /** Tells whether the method can go without a checkpoint. */
  boolean isNegligible(MethodModel method) {
    return !mayBeACallback(method) && isBrief(method, 0);
  }

  /** A loop in the JDK, such as a stream's, has no checkpoint but those in what it calls. */
  private boolean mayBeACallback(MethodModel method) {
    boolean mayOverride =
        method.flags().has(AccessFlag.PUBLIC) || method.flags().has(AccessFlag.PROTECTED);
    boolean inherits =
        !model.interfaces().isEmpty()
            || model.superclass().filter(t -> !ROOTS.contains(ClassIndex.nameOf(t))).isPresent();
    return referenced.contains(keyOf(method))
        || (mayOverride
            && inherits
            && !method.flags().has(AccessFlag.STATIC)
            && !method.methodName().equalsString(INIT_NAME));
  }

  /** Tells whether the element is anything but a call that may take long. */
  boolean isBrief(CodeElement element) {
    return isBrief(element, 0);
  }

  private boolean isBrief(CodeElement element, int depth) {
    if (!(element instanceof InvokeInstruction call)) {
      return !(element instanceof InvokeDynamicInstruction);
    }
    if (call.owner().equals(model.thisClass())) {
      MethodModel target = methods.get(keyOf(call.method().nameAndType()));
      return target != null && !canBeOverridden(target) && isBrief(target, depth + 1);
    }
    String owner = ClassIndex.nameOf(call.owner());
    return ARITHMETIC.contains(owner)
        ? call.typeSymbol().parameterList().stream().allMatch(ClassDesc::isPrimitive)
        : OTHERS.contains(owner + "." + call.name().stringValue());
  }

  private boolean canBeOverridden(MethodModel method) {
    return (method.flags().flagsMask() & (ACC_STATIC | ACC_PRIVATE | ACC_FINAL)) == 0
        && !model.flags().has(AccessFlag.FINAL)
        && !method.methodName().equalsString(INIT_NAME);
  }

  private boolean isBrief(MethodModel method, int depth) {
    if (depth > MAX_DEPTH || method.code().isEmpty()) {
      return false;
    }
    Boolean brief = known.get(method);
    if (brief == null) {
      List<CodeElement> code = method.code().orElseThrow().elementList();
      brief =
          code.stream().allMatch(element -> isBrief(element, depth))
              && IntStream.range(0, code.size()).noneMatch(new Loops(code)::isBackEdge);
      known.put(method, brief);
    }
    return brief;
  }
}
