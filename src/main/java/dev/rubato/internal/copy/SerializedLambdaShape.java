package dev.rubato.internal.copy;

import static java.util.Objects.requireNonNull;

import dev.rubato.internal.engine.support.SerialReflection;
import java.io.Serializable;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.SerializedLambda;
import org.jspecify.annotations.Nullable;

/** A serializable lambda whose module is closed to us, such as {@code Comparator.comparing}'s. */
final class SerializedLambdaShape extends Shape {
  private static final MethodHandle READ_RESOLVE =
      requireNonNull(SerialReflection.step("readResolve", SerializedLambda.class));

  SerializedLambdaShape() {
    super(Kind.FROZEN, ALL_PARTS, /* inspectsParts= */ false);
  }

  private static SerializedLambda describe(Object original) {
    SerializedLambda lambda = Captures.serializedLambda((Serializable) original);
    if (lambda == null) {
      throw new Refusal(", which is a hidden class but no lambda", "Use an ordinary class.");
    }
    return lambda;
  }

  @Override
  @Nullable Object[] parts(Object original) {
    return Captures.values(describe(original));
  }

  @Override
  Object create(Object original, @Nullable Object[] parts) {
    SerializedLambda lambda = describe(original);
    try {
      String capturingClass = lambda.getCapturingClass().replace('/', '.');
      return READ_RESOLVE.invoke(
          new SerializedLambda(
              Class.forName(capturingClass, false, original.getClass().getClassLoader()),
              lambda.getFunctionalInterfaceClass(),
              lambda.getFunctionalInterfaceMethodName(),
              lambda.getFunctionalInterfaceMethodSignature(),
              lambda.getImplMethodKind(),
              lambda.getImplClass(),
              lambda.getImplMethodName(),
              lambda.getImplMethodSignature(),
              lambda.getInstantiatedMethodType(),
              parts));
    } catch (Error e) {
      throw e;
    } catch (Throwable e) {
      throw Refusal.of(e);
    }
  }

  @Override
  String step(Object original, int part) {
    return ".<capture " + (part + 1) + ">";
  }
}
