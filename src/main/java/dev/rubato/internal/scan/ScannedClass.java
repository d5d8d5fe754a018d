package dev.rubato.internal.scan;

import dev.rubato.internal.code.Linker;
import dev.rubato.internal.copy.Captures;
import dev.rubato.internal.engine.support.ClassCache;
import java.io.Serializable;
import java.lang.constant.ClassDesc;
import java.lang.constant.DirectMethodHandleDesc;
import java.lang.constant.MethodHandleDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.SerializedLambda;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The class of an object, and for a lambda the code behind it. It lives as long as the class. */
final class ScannedClass {
  /** The method that a serializable lambda runs, and the types of what it is called with. */
  record Target(DirectMethodHandleDesc method, List<ClassDesc> arguments) {}

  private static final String LAMBDA_SUFFIX = "$$Lambda";

  private static final ClassValue<ScannedClass> KINDS =
      new ClassCache<>() {
        @Override
        protected ScannedClass compute(Class<?> type) {
          return new ScannedClass(type);
        }
      };

  private final Class<?> type;
  private final boolean lambda;

  /** Filled in from the first instance seen; every instance gives the same. */
  private volatile @Nullable Target target;

  /** For a lambda that is not serializable: places, one of which is known to have made it. */
  volatile @Nullable Set<String> makers;

  private ScannedClass(Class<?> type) {
    this.type = type;
    this.lambda = type.isHidden() && type.isSynthetic() && type.getName().contains(LAMBDA_SUFFIX);
  }

  static ScannedClass ofClass(Class<?> type) {
    return KINDS.get(type);
  }

  static ScannedClass of(Object object) {
    ScannedClass kind = KINDS.get(object.getClass());
    SerializedLambda form = kind.lambda && kind.target == null ? serializedForm(object) : null;
    if (form != null) {
      var method =
          MethodHandleDesc.of(
              DirectMethodHandleDesc.Kind.valueOf(form.getImplMethodKind()),
              ClassDesc.ofInternalName(form.getImplClass()),
              form.getImplMethodName(),
              form.getImplMethodSignature());
      var called = MethodTypeDesc.ofDescriptor(form.getInstantiatedMethodType());
      kind.target = new Target(method, called.parameterList());
    }
    return kind;
  }

  /** Null unless the object is a serializable lambda. */
  private static @Nullable SerializedLambda serializedForm(Object object) {
    return object instanceof Serializable body ? Captures.serializedLambda(body) : null;
  }

  boolean isLambda() {
    return lambda;
  }

  Class<?> type() {
    return type;
  }

  /** Null unless this is a serializable lambda. */
  @Nullable Target target() {
    return target;
  }

  /** The class in whose source the code was written. */
  Class<?> home() {
    if (!lambda) {
      return type;
    }
    String name = type.getName();
    Class<?> host = Linker.load(name.substring(0, name.lastIndexOf(LAMBDA_SUFFIX)), type);
    return host == null ? type.getNestHost() : host;
  }
}
