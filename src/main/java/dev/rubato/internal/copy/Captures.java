package dev.rubato.internal.copy;

import dev.rubato.internal.engine.support.SerialReflection;
import java.io.Serializable;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.lang.invoke.SerializedLambda;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads which code a serializable lambda runs and what it captures, in any module. */
public final class Captures {
  private static final ClassValue<Optional<MethodHandle>> WRITE_REPLACE =
      new ClassValue<>() {
        @Override
        protected Optional<MethodHandle> computeValue(Class<?> type) {
          MethodHandle handle =
              type.isHidden() ? SerialReflection.step("writeReplace", type) : null;
          return handle == null
              ? Optional.empty()
              : Optional.of(handle.asType(MethodType.genericMethodType(1)));
        }
      };

  private Captures() {}

  /** Describes a lambda or method reference. Returns null for an instance of an ordinary class. */
  public static @Nullable SerializedLambda serializedLambda(Serializable body) {
    MethodHandle writeReplace = WRITE_REPLACE.get(body.getClass()).orElse(null);
    if (writeReplace == null) {
      return null;
    }
    try {
      Object form = writeReplace.invokeExact((Object) body);
      return form instanceof SerializedLambda lambda ? lambda : null;
    } catch (RuntimeException | Error e) {
      throw e;
    } catch (Throwable e) {
      throw new IllegalStateException("cannot read the lambda " + body.getClass().getName(), e);
    }
  }

  /** The captured values in a new array, in order. A captured {@code this} comes first. */
  public static @Nullable Object[] values(SerializedLambda lambda) {
    @Nullable Object[] values = new Object[lambda.getCapturedArgCount()];
    for (int i = 0; i < values.length; i++) {
      values[i] = lambda.getCapturedArg(i);
    }
    return values;
  }
}
