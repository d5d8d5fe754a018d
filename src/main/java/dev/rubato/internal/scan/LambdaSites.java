package dev.rubato.internal.scan;

import dev.rubato.internal.code.ClassCode;
import dev.rubato.internal.code.Code;
import dev.rubato.internal.code.Flow;
import dev.rubato.internal.code.Flow.Use;
import dev.rubato.internal.code.Linker;
import dev.rubato.internal.code.Usages;
import dev.rubato.internal.code.Value;
import java.io.Serializable;
import java.lang.classfile.Opcode;
import java.lang.classfile.instruction.InvokeDynamicInstruction;
import java.lang.constant.ConstantDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.LambdaMetafactory;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds the instruction that made a lambda. One that is not serializable reveals only its home, its
 * interface and the types that it captures, so there may be several candidates.
 */
final class LambdaSites {
  private final Usages usages;
  private final Set<Value> traced = new HashSet<>();
  private final Set<String> makers = new HashSet<>();

  private LambdaSites(Usages usages) {
    this.usages = usages;
  }

  static List<Value> candidates(ScannedClass lambda, ClassCode home) {
    Class<?> type = lambda.type();
    Class<?>[] captured =
        Arrays.stream(type.getDeclaredFields()).map(Field::getType).toArray(Class<?>[]::new);
    String factory = MethodType.methodType(type.getInterfaces()[0], captured).descriptorString();
    Set<String> makers = lambda.makers;
    return home.instructions().stream()
        .filter(
            each ->
                each.instruction() instanceof InvokeDynamicInstruction call
                    && call.type().equalsString(factory)
                    && isSerializable(call) == Serializable.class.isAssignableFrom(type)
                    && (makers == null || makers.contains(name(each))))
        .toList();
  }

  private static boolean isSerializable(InvokeDynamicInstruction call) {
    List<ConstantDesc> arguments = call.bootstrapArgs();
    return arguments.size() > 3
        && arguments.get(3) instanceof Integer flags
        && (flags & LambdaMetafactory.FLAG_SERIALIZABLE) != 0;
  }

  private static String name(Value site) {
    return site.code().signature() + site.index();
  }

  /** Narrows the candidates for a lambda that a body captures, by where the variable comes from. */
  static void trace(ScannedClass body, int capture, ScannedClass lambda) {
    ScannedClass.Target target = body.target();
    var usages = new Usages(new Linker(), Object.class, false);
    ClassCode home = usages.linker().code(body.home());
    if (target == null || home == null) {
      return;
    }
    var sites = new LambdaSites(usages);
    for (Value creation : home.instructions()) {
      if (creation.instruction() instanceof InvokeDynamicInstruction call
          && creation.handles().contains(target.method())
          && !creation.code().name().equals("$deserializeLambda$")) {
        MethodTypeDesc captures = call.typeSymbol();
        int slot =
            Flow.parameterSlots(
                captures.dropParameterTypes(
                    Math.min(capture, captures.parameterCount()), captures.parameterCount()));
        if (!sites.follow(List.of(creation.operand(slot)))) {
          return;
        }
      }
    }
    if (!sites.makers.isEmpty()) {
      lambda.makers = sites.makers;
    }
  }

  /** Whether all that arrives at some places is known. */
  private boolean follow(@Nullable List<Use> uses) {
    return uses != null
        && uses.stream().flatMap(use -> use.values().stream()).allMatch(this::follow);
  }

  private boolean follow(Value value) {
    if (!traced.add(value) || value.is(Opcode.ACONST_NULL)) {
      return true;
    }
    if (!value.handles().isEmpty()) {
      makers.add(name(value));
      return true;
    }
    Field field = usages.linker().field(value);
    if (field != null) {
      return Modifier.isFinal(field.getModifiers()) && follow(usages.stores(field));
    }
    Code callee = usages.linker().onlyTarget(value);
    if (callee != null) {
      return follow(callee.returns());
    }
    // What an enclosing lambda captures is its first parameters.
    List<Value> users = value.isParameter() ? usages.users(value.code()) : null;
    List<Use> arguments =
        users == null ? null : users.stream().map(it -> it.operand(value.parameterSlot())).toList();
    return arguments != null
        && arguments.stream().noneMatch(it -> it.values().isEmpty())
        && follow(arguments);
  }
}
