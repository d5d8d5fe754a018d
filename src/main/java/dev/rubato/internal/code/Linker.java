package dev.rubato.internal.code;

import java.lang.classfile.Opcode;
import java.lang.classfile.instruction.FieldInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.DirectMethodHandleDesc;
import java.lang.reflect.AccessFlag;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Links the names in bytecode to classes, methods and fields as the JVM would, without initialising
 * anything. It serves one scan or proof, on one thread.
 */
public final class Linker {
  private final Map<Class<?>, Optional<ClassCode>> classes = new HashMap<>();
  private final Map<@Nullable Class<?>, Set<Class<?>>> supertypes = new HashMap<>();

  /** Returns null for a class that is missing, as that of an optional dependency may be. */
  public static @Nullable Class<?> load(String name, Class<?> from) {
    try {
      return Class.forName(name.replace('/', '.'), false, from.getClassLoader());
    } catch (ClassNotFoundException | LinkageError missing) {
      return null;
    }
  }

  /** As {@link #load(String, Class)}, but also null for primitives and arrays. */
  public static @Nullable Class<?> load(ClassDesc type, Code from) {
    return load(type, from.owner().type());
  }

  public static @Nullable Class<?> load(ClassDesc type, Class<?> from) {
    String descriptor = type.descriptorString();
    return type.isClassOrInterface()
        ? load(descriptor.substring(1, descriptor.length() - 1), from)
        : null;
  }

  /** Null for a class of the JDK or of Rubato, and for one that has no class file. */
  public @Nullable ClassCode code(Class<?> type) {
    return classes
        .computeIfAbsent(
            type, _ -> Optional.ofNullable(Platform.contains(type) ? null : ClassCode.read(type)))
        .orElse(null);
  }

  /**
   * A class, then its superclasses from the nearest, then all their interfaces. A missing class has
   * none.
   */
  public Set<Class<?>> supertypes(@Nullable Class<?> type) {
    Set<Class<?>> all = supertypes.get(type);
    if (all == null) {
      all = new LinkedHashSet<>();
      for (Class<?> each = type; each != null; each = each.getSuperclass()) {
        all.add(each);
      }
      for (Class<?> each : List.copyOf(all)) {
        for (Class<?> implemented : each.getInterfaces()) {
          all.addAll(supertypes(implemented));
        }
      }
      supertypes.put(type, all);
    }
    return all;
  }

  /** The method that a class declares or inherits under a signature, if any. */
  public @Nullable Code method(@Nullable Class<?> type, String signature) {
    Code best = null;
    for (Class<?> each : supertypes(type)) {
      ClassCode code = code(each);
      Code found = code == null ? null : code.method(signature);
      if (found == null || (each != type && found.is(AccessFlag.PRIVATE))) {
        continue;
      }
      if (!each.isInterface()) {
        return found;
      }
      if (best == null || best.size() == 0 || best.owner().type().isAssignableFrom(each)) {
        best = found;
      }
    }
    return best;
  }

  /** The method that an instruction calls, if that does not depend on the receiver's class. */
  public @Nullable Code onlyTarget(Value at) {
    Code target =
        at.instruction() instanceof InvokeInstruction call
            ? method(load(call.owner().asSymbol(), at.code()), signature(call))
            : null;
    if (target == null || target.size() == 0) {
      return null;
    }
    boolean bound = !target.isOverridable() || at.is(Opcode.INVOKESPECIAL);
    return bound || Modifier.isFinal(target.owner().type().getModifiers()) ? target : null;
  }

  public static String signature(InvokeInstruction call) {
    return call.name().stringValue() + call.type().stringValue();
  }

  public static String signature(DirectMethodHandleDesc handle) {
    return handle.methodName() + handle.lookupDescriptor();
  }

  /** The field that an instruction names, or null if it names none outside the JDK and Rubato. */
  public @Nullable Field field(Value at) {
    if (!(at.instruction() instanceof FieldInstruction access)) {
      return null;
    }
    for (Class<?> each : supertypes(load(access.owner().asSymbol(), at.code()))) {
      try {
        if (!Platform.contains(each)) {
          return each.getDeclaredField(access.name().stringValue());
        }
      } catch (NoSuchFieldException inherited) {
        // The next supertype may declare it.
      } catch (NoClassDefFoundError missingFieldType) {
        if (!Application.isLibrary(each)) {
          throw missingFieldType;
        }
        return null;
      }
    }
    return null;
  }

  /**
   * The code of a static lambda or method reference that an instruction makes only to hand it to a
   * {@code forEach} of the JDK's, which runs it at once and does not keep it. Otherwise null.
   */
  public @Nullable Code runAtOnce(Value creation) {
    for (Flow.Use use : creation.uses()) {
      if (!(use.at().instruction() instanceof InvokeInstruction call
          && call.owner().asInternalName().startsWith("java/")
          && call.name().stringValue().matches("forEach(Ordered)?"))) {
        return null;
      }
    }
    Code target = handled(creation);
    return target != null && target.is(AccessFlag.STATIC) && target.size() > 0 ? target : null;
  }

  /** The method behind the lambda that an instruction makes, if any. */
  public @Nullable Code handled(Value creation) {
    if (creation.handles().isEmpty()) {
      return null;
    }
    DirectMethodHandleDesc handle = creation.handles().getFirst();
    return method(load(handle.owner(), creation.code()), signature(handle));
  }

  /** Unlike {@link Class#isEnum}, also true for the class of a constant that has a body. */
  public static boolean isEnum(Class<?> type) {
    return Enum.class.isAssignableFrom(type);
  }
}
