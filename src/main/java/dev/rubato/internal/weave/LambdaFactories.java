package dev.rubato.internal.weave;

import java.lang.classfile.CodeBuilder;
import java.lang.classfile.instruction.InvokeDynamicInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDesc;
import java.lang.constant.ConstantDescs;
import java.lang.constant.DirectMethodHandleDesc;
import java.lang.constant.DynamicCallSiteDesc;
import java.lang.constant.MethodTypeDesc;

/**
 * Repairs the method in which javac makes a class's serializable lambdas again. All references to
 * one method share a branch there, which casts to the types of the first of them. So the twin of a
 * second {@code Queue::poll}, for another class of queue, would only throw.
 */
final class LambdaFactories {
  private LambdaFactories() {}

  /**
   * Returns the instruction, changed to cast only to what its target needs if it is such a branch.
   */
  static InvokeDynamicInstruction repair(
      CodeBuilder code, String methodName, InvokeDynamicInstruction dynamic) {
    if (!methodName.equals("$deserializeLambda$")) {
      return dynamic;
    }
    ConstantDesc[] arguments = dynamic.bootstrapArgs().toArray(ConstantDesc[]::new);
    if (arguments.length < 3
        || !(arguments[0] instanceof MethodTypeDesc erased)
        || !(arguments[1] instanceof DirectMethodHandleDesc target)
        || !(arguments[2] instanceof MethodTypeDesc enforced)) {
      return dynamic;
    }
    int captured = dynamic.typeSymbol().parameterCount();
    for (int i = 0; i < erased.parameterCount(); i++) {
      ClassDesc needed = target.invocationType().parameterType(captured + i);
      if (erased.parameterType(i).equals(ConstantDescs.CD_Object) && !needed.isPrimitive()) {
        enforced = enforced.changeParameterType(i, needed);
      }
    }
    arguments[2] = enforced;
    DynamicCallSiteDesc site =
        DynamicCallSiteDesc.of(
            dynamic.bootstrapMethod(),
            dynamic.name().stringValue(),
            dynamic.typeSymbol(),
            arguments);
    return InvokeDynamicInstruction.of(code.constantPool().invokeDynamicEntry(site));
  }
}
