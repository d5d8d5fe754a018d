package dev.rubato.internal.weave;

import java.lang.classfile.CodeBuilder;
import java.lang.classfile.TypeKind;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.lang.constant.MethodTypeDesc;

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
    return switch (TypeKind.from(primitive)) {
      case BOOLEAN -> ConstantDescs.CD_Boolean;
      case BYTE -> ConstantDescs.CD_Byte;
      case CHAR -> ConstantDescs.CD_Character;
      case SHORT -> ConstantDescs.CD_Short;
      case INT -> ConstantDescs.CD_Integer;
      case LONG -> ConstantDescs.CD_Long;
      case FLOAT -> ConstantDescs.CD_Float;
      case DOUBLE -> ConstantDescs.CD_Double;
      case REFERENCE, VOID -> throw new IllegalArgumentException(primitive.displayName());
    };
  }
}
