package dev.rubato.internal.weave;

import java.lang.classfile.CodeBuilder;
import java.lang.classfile.TypeKind;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodType;

/** Emits conversions between the top of the stack and {@code Object}. Void stands for null. */
final class Boxing {
  private Boxing() {}

  static void box(CodeBuilder code, ClassDesc type) {
    switch (TypeKind.from(type)) {
      case REFERENCE -> {}
      case VOID -> code.aconst_null();
      default ->
          code.invokestatic(wrapper(type), "valueOf", MethodTypeDesc.of(wrapper(type), type));
    }
  }

  static void unbox(CodeBuilder code, ClassDesc type) {
    switch (TypeKind.from(type)) {
      case REFERENCE -> code.checkcast(type);
      case VOID -> code.pop();
      default ->
          code.checkcast(wrapper(type))
              .invokevirtual(wrapper(type), type.displayName() + "Value", MethodTypeDesc.of(type));
    }
  }

  private static ClassDesc wrapper(ClassDesc primitive) {
    MethodType type = MethodType.methodType(Class.forPrimitiveName(primitive.displayName()));
    return ClassDesc.of(type.wrap().returnType().getName());
  }
}
