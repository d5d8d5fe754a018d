package dev.rubato.internal.scan;

import dev.rubato.error.IsolationException;
import dev.rubato.function.Shareable;
import dev.rubato.internal.code.ClassNames;
import dev.rubato.internal.code.Linker;
import dev.rubato.internal.code.Platform;
import dev.rubato.internal.code.Value;
import dev.rubato.internal.copy.JdkTypes;
import dev.rubato.internal.copy.TypeRules;
import dev.rubato.internal.proof.FieldProof;
import dev.rubato.internal.scan.OutsideCalls.Call;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.classfile.instruction.TypeCheckInstruction;
import java.lang.reflect.Field;
import java.lang.reflect.ParameterizedType;
import org.jspecify.annotations.Nullable;

/**
 * What a thread, a fiber or a Ractor keeps for its code. A body has its own. The function of a box
 * runs on its caller's thread, where all that is a way in and out of the box.
 */
final class Locals {
  private static final String REMEDY =
      "Create the value inside the function, or pass it as the argument. If it and the contents"
          + " never hold a part of each other, mark the variable's field @Shareable.";

  private Locals() {}

  /** Refuses a call by which the contents of a box could stay with the function's caller. */
  static void refuseInBox(Linker linker, OutsideCalls calls, String role) {
    for (Call call : calls.all()) {
      if (usesVariable(linker, call)) {
        throw new IsolationException(
            "%s uses the value of a %s, which its caller can still reach once the box has moved:\n%s%s"
                .formatted(role, ClassNames.of(call.owner()), call.path(), REMEDY));
      }
      if (usesStorage(call) || meetsOtherCode(call)) {
        throw leak(call, role);
      }
    }
    Call start = calls.handingOn(false);
    if (start != null) {
      throw leak(start, role);
    }
  }

  private static IsolationException leak(Call call, String role) {
    return new IsolationException(
        "%s calls %s.%s, by which the contents could stay behind when the box moves:\n%sMake that call outside the function, and pass what it needs as the argument or the result."
            .formatted(role, ClassNames.of(call.owner()), call.name(), call.path()));
  }

  /** Whether a call may leave a value for the next code on the same thread. */
  static boolean leavesValue(Linker linker, Call call) {
    boolean local = ThreadLocal.class.isAssignableFrom(call.owner());
    return usesStorage(call)
        || (local && (call.name().equals("set") || usesVariable(linker, call)));
  }

  private static boolean usesStorage(Call call) {
    return Platform.isRubato(call.owner())
        && (call.isOf(".Fiber", "get", "set", "storage", "setStorage")
            || call.isOf(".Fiber", "setScheduler", "scheduler", "currentScheduler")
            || call.isOf(".RubyThread", "variable", "setVariable", "variableKeys")
            || call.isOf(
                ".RubyThread", "local", "setLocal", "localKeys", "setName", "setPriority"));
  }

  /** Whether a call exchanges objects, uncopied, with code that outlasts the function. */
  private static boolean meetsOtherCode(Call call) {
    return Platform.isRubato(call.owner())
        && (call.isOf(".Fiber", "current", "schedule")
            || call.isOf(".RubyThread", "start", "list", "main", "raise", "value")
            || call.isOf(".GlobalLock", "start")
            || call.isOf(".Ractor", "value", "select"));
  }

  /** Whether a call reads or writes a mutable value of a {@code ThreadLocal} or its kin. */
  private static boolean usesVariable(Linker linker, Call call) {
    Class<?> owner = call.owner();
    boolean local =
        ThreadLocal.class.isAssignableFrom(owner)
            || owner == ScopedValue.class
            || (owner.getSimpleName().equals("RactorLocal") && Platform.contains(owner));
    return local
        && call.isOf("", "get", "set", "computeIfAbsent", "orElse", "orElseThrow")
        && (call.site() == null || !isHarmless(linker, call.site().value()));
  }

  /** Whether the value that a call reads or writes can't end up on both sides of a box. */
  private static boolean isHarmless(Linker linker, Value call) {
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
    boolean tool = FieldProof.isTool(held);
    return isValue(held) || (tool && isOnlyCalled(call));
  }

  private static boolean isOnlyCalled(Value tool) {
    return !tool.uses().isEmpty()
        && tool.uses().stream().allMatch(use -> use.isReceiver() || use.isIdle());
  }

  private static boolean isValue(@Nullable Class<?> type) {
    return type != null && (TypeRules.coversSubtypes(type) || JdkTypes.isShareable(type));
  }
}
