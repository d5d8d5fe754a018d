package dev.rubato.internal.scan;

import dev.rubato.function.Shareable;
import dev.rubato.internal.code.Flow;
import dev.rubato.internal.code.Linker;
import dev.rubato.internal.code.Platform;
import dev.rubato.internal.code.Value;
import dev.rubato.internal.copy.JdkTypes;
import dev.rubato.internal.copy.TypeRules;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.classfile.instruction.TypeCheckInstruction;
import java.lang.reflect.Field;
import java.lang.reflect.ParameterizedType;
import java.security.MessageDigest;
import java.text.Format;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Variables with a value for each thread or Ractor. A body has its own values. The function of a
 * box runs on its caller's thread, where such a value is a way in and out of the box.
 */
final class Locals {
  static final String REMEDY =
      "Create the value inside the function, or pass it as the argument. If it and the contents"
          + " never hold a part of each other, mark the variable's field @Shareable.";

  private static final Set<String> ACCESSORS =
      Set.of("get", "set", "computeIfAbsent", "orElse", "orElseThrow");

  private Locals() {}

  /** Whether a method reads or writes the value of such a variable. */
  static boolean isAccessor(Class<?> owner, String signature) {
    boolean local =
        ThreadLocal.class.isAssignableFrom(owner)
            || owner == ScopedValue.class
            || (owner.getSimpleName().equals("RactorLocal") && Platform.contains(owner));
    return local && ACCESSORS.contains(signature.substring(0, signature.indexOf('(')));
  }

  /** Whether the value that a call reads or writes can't end up on both sides of a box. */
  static boolean isHarmless(Linker linker, Value call) {
    if (!(call.instruction() instanceof InvokeInstruction invoke)) {
      return false; // a method reference
    }
    if (new Value(call.code(), call.index() + 1).instruction() instanceof TypeCheckInstruction cast
        && !invoke.name().equalsString("set")
        && isValue(Linker.load(cast.type().asSymbol(), call.code()))) {
      return true;
    }
    return call.operand(0).values().stream().allMatch(read -> isHarmless(linker.field(read), call));
  }

  private static boolean isHarmless(@Nullable Field variable, Value call) {
    if (variable == null) {
      return false;
    }
    if (variable.isAnnotationPresent(Shareable.class)) {
      return true;
    }
    if (!(variable.getGenericType() instanceof ParameterizedType generic
        && generic.getActualTypeArguments()[0] instanceof Class<?> held)) {
      return false;
    }
    // These keep nothing that they are given, so they are harmless while they are only called.
    boolean tool = Format.class.isAssignableFrom(held) || held == MessageDigest.class;
    return isValue(held) || (tool && isOnlyCalled(call));
  }

  private static boolean isOnlyCalled(Value tool) {
    return !tool.uses().isEmpty() && tool.uses().stream().allMatch(Flow.Use::isReceiver);
  }

  private static boolean isValue(@Nullable Class<?> type) {
    return type != null && (TypeRules.coversSubtypes(type) || JdkTypes.isShareable(type));
  }
}
