package dev.rubato.internal.engine.stack;

import java.lang.classfile.instruction.InvokeDynamicInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.DirectMethodHandleDesc;
import java.lang.constant.DirectMethodHandleDesc.Kind;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What the class of a lambda or a method reference tells of its code. */
public final class Lambdas {
  private static final Set<Kind> NEED_THEIR_CLASS =
      Set.of(Kind.STATIC, Kind.INTERFACE_STATIC, Kind.CONSTRUCTOR);

  private Lambdas() {}

  /** Returns the name of the class in which it was written, or null if it is no lambda. */
  public static @Nullable String hostOf(Class<?> lambda) {
    int end = lambda.getName().lastIndexOf("$$Lambda");
    return end < 0 ? null : lambda.getName().substring(0, end);
  }

  /**
   * Whether a call of it has to wait for its host to be initialised. Its class does not name the
   * method, so this must hold of every lambda of its shape there. Reads the class file.
   */
  public static boolean needsItsHost(Class<?> lambda, String host) {
    ClassDesc type = ClassDesc.of(lambda.getInterfaces()[0].getName());
    int captures = lambda.getDeclaredFields().length;
    List<InvokeDynamicInstruction> sites =
        ClassFiles.methodsOf(CallStack.orOurs(lambda.getClassLoader()), host).stream()
            .flatMap(method -> method.code().stream())
            .flatMap(code -> code.elementStream())
            .filter(InvokeDynamicInstruction.class::isInstance)
            .map(InvokeDynamicInstruction.class::cast)
            .filter(site -> site.typeSymbol().returnType().equals(type))
            .filter(site -> site.typeSymbol().parameterCount() == captures)
            .toList();
    return !sites.isEmpty() && sites.stream().allMatch(site -> calls(site, ClassDesc.of(host)));
  }

  private static boolean calls(InvokeDynamicInstruction site, ClassDesc host) {
    return site.bootstrapArgs().stream()
        .anyMatch(
            argument ->
                argument instanceof DirectMethodHandleDesc method
                    && method.owner().equals(host)
                    && NEED_THEIR_CLASS.contains(method.kind()));
  }
}
