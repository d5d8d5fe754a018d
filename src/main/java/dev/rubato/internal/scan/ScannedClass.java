package dev.rubato.internal.scan;

import dev.rubato.function.Shareable;
import dev.rubato.internal.code.ClassCode;
import dev.rubato.internal.code.Linker;
import dev.rubato.internal.code.Platform;
import dev.rubato.internal.code.Value;
import dev.rubato.internal.copy.Captures;
import dev.rubato.internal.copy.TypeRules;
import dev.rubato.internal.engine.support.ClassCache;
import java.io.Serializable;
import java.lang.classfile.instruction.InvokeDynamicInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.DirectMethodHandleDesc;
import java.lang.constant.MethodHandleDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodType;
import java.lang.invoke.SerializedLambda;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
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
  private final List<Field> references = new ArrayList<>();

  /** Filled in from the first instance seen; every instance gives the same. */
  private volatile @Nullable Target target;

  private ScannedClass(Class<?> type) {
    this.type = type;
    this.lambda = type.isHidden() && type.isSynthetic() && type.getName().contains(LAMBDA_SUFFIX);
    if (TypeRules.isVouchedFor(type)) {
      return;
    }
    for (Class<?> each = type; !Platform.contains(each); each = each.getSuperclass()) {
      for (Field field : each.getDeclaredFields()) {
        if (mayLeadToCode(field) && field.trySetAccessible()) {
          references.add(field);
        }
      }
    }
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
  static @Nullable SerializedLambda serializedForm(Object object) {
    return object instanceof Serializable body ? Captures.serializedLambda(body) : null;
  }

  private static boolean mayLeadToCode(Field field) {
    return !Modifier.isStatic(field.getModifiers())
        && !field.getType().isPrimitive()
        && field.getType() != String.class
        && !field.isAnnotationPresent(Shareable.class);
  }

  /** The readable fields through which an instance may hold other objects of the application. */
  List<Field> references() {
    return references;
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

  /**
   * The instructions that may have made this lambda. One that is not serializable reveals only its
   * home, its interface and the types that it captures.
   */
  List<Value> possibleCreations(ClassCode home) {
    Class<?>[] captured =
        Arrays.stream(type.getDeclaredFields()).map(Field::getType).toArray(Class<?>[]::new);
    String factory = MethodType.methodType(type.getInterfaces()[0], captured).descriptorString();
    return home.instructions().stream()
        .filter(
            each ->
                each.instruction() instanceof InvokeDynamicInstruction call
                    && call.type().equalsString(factory))
        .toList();
  }
}
