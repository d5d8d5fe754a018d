package dev.rubato.internal.scan;

import static java.util.Objects.requireNonNull;

import dev.rubato.internal.code.ClassCode;
import dev.rubato.internal.code.ClassNames;
import dev.rubato.internal.code.Code;
import dev.rubato.internal.code.Flow;
import dev.rubato.internal.code.Linker;
import dev.rubato.internal.copy.Shareability;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodHandleInfo;
import java.lang.invoke.SerializedLambda;
import org.jspecify.annotations.Nullable;

/** Says which unshareable value a body captures, in the words of its source. */
final class CaptureFaults {
  private static final String NOT_SHAREABLE = ", which is not shareable:\n  ";

  private CaptureFaults() {}

  /** For a body that is an instance of a class. */
  static String of(Object body) {
    String type = ClassNames.of(body.getClass());
    return "is an instance of " + type + because(body, type);
  }

  /** For one of a lambda's captures. */
  static String of(Object body, SerializedLambda lambda, int index) {
    Object value = requireNonNull(lambda.getCapturedArg(index));
    String type = ClassNames.of(value.getClass());
    if (!lambda.getImplMethodName().contains("lambda$")) {
      return "is bound to its receiver (" + type + ")" + because(value);
    }
    boolean hasThis = lambda.getImplMethodKind() != MethodHandleInfo.REF_invokeStatic;
    if (hasThis && index == 0) {
      return "captures `this` (" + type + ")" + because(value, type);
    }
    String variable = variableName(body, lambda, index, hasThis ? 1 : 0);
    return variable == null
        ? "captures a local variable (" + type + ")" + because(value)
        : "captures `" + variable + "` (" + type + ")" + because(value, variable);
  }

  private static String because(Object value) {
    return NOT_SHAREABLE + Shareability.whyNot(value);
  }

  private static String because(Object value, String name) {
    return NOT_SHAREABLE + Shareability.whyNot(value, name);
  }

  /** The compiler turns each captured variable into a parameter of the same name. */
  private static @Nullable String variableName(
      Object body, SerializedLambda lambda, int index, int receivers) {
    Class<?> owner = Linker.load(lambda.getImplClass(), body.getClass());
    ClassCode code = owner == null ? null : ClassCode.read(owner);
    String descriptor = lambda.getImplMethodSignature();
    Code method = code == null ? null : code.method(lambda.getImplMethodName() + descriptor);
    if (method == null) {
      return null;
    }
    MethodTypeDesc type = MethodTypeDesc.ofDescriptor(descriptor);
    MethodTypeDesc before = type.dropParameterTypes(index - receivers, type.parameterCount());
    return method.parameterName(receivers + Flow.parameterSlots(before));
  }
}
