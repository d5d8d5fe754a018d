package dev.rubato.internal.scan;

import dev.rubato.function.Shareable;
import dev.rubato.internal.copy.TypeRules;
import java.lang.classfile.instruction.FieldInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.DirectMethodHandleDesc;
import java.lang.reflect.AccessFlag;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The application's code as one scan sees it: links the names in bytecode to classes, methods and
 * fields as the JVM would, without initialising anything.
 */
final class Linker {
  /** An application class whose loader does not hand out its class file. */
  static final class UnreadableClassException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    UnreadableClassException(Class<?> type) {
      super(type.getName());
    }
  }

  private final Set<Class<?>> homes;
  private final Application application;
  private final Map<Class<?>, @Nullable ClassCode> classes = new HashMap<>();
  private final Map<@Nullable Class<?>, Set<Class<?>>> supertypes = new HashMap<>();
  private final Map<Class<?>, Map<String, List<Value>>> mentions = new HashMap<>();
  private final Map<Code, Boolean> initialising = new HashMap<>();

  /** Links the application around the classes that declare a body and the bodies that it wraps. */
  Linker(Set<Class<?>> homes) {
    this.homes = homes;
    this.application = new Application(homes);
  }

  /** Returns null for a class that is missing, as that of an optional dependency may be. */
  static @Nullable Class<?> load(String name, Class<?> from) {
    try {
      return Class.forName(name.replace('/', '.'), false, from.getClassLoader());
    } catch (ClassNotFoundException | LinkageError missing) {
      return null;
    }
  }

  /** As {@link #load(String, Class)}, but also null for primitives and arrays. */
  static @Nullable Class<?> load(ClassDesc type, Code from) {
    return load(type, from.owner().type());
  }

  static @Nullable Class<?> load(ClassDesc type, Class<?> from) {
    String descriptor = type.descriptorString();
    return type.isClassOrInterface()
        ? load(descriptor.substring(1, descriptor.length() - 1), from)
        : null;
  }

  /** The code of a class, or null if the class is not the application's or is trusted. */
  @Nullable ClassCode code(Class<?> type) {
    if (!classes.containsKey(type)) {
      classes.put(type, read(type));
    }
    return classes.get(type);
  }

  private @Nullable ClassCode read(Class<?> type) {
    if (!application.contains(type)) {
      return null;
    }
    if (isTrusted(type)) {
      return homes.contains(type) ? ClassCode.read(type) : null;
    }
    ClassCode code = ClassCode.read(type);
    if (code == null) {
      throw new UnreadableClassException(type);
    }
    return code;
  }

  /**
   * A class, then its superclasses from the nearest, then all their interfaces. A missing class has
   * none.
   */
  Set<Class<?>> supertypes(@Nullable Class<?> type) {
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

  /** The application method that a class declares or inherits under a signature, if any. */
  @Nullable Code method(@Nullable Class<?> type, String signature) {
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

  /**
   * The application method that an instruction calls, if that does not depend on the receiver's
   * class.
   */
  @Nullable Code onlyTarget(Value at) {
    Code target =
        at.instruction() instanceof InvokeInstruction call
            ? method(load(call.owner().asSymbol(), at.code()), signature(call))
            : null;
    return target != null && target.size() > 0 && !target.isOverridable() ? target : null;
  }

  static String signature(InvokeInstruction call) {
    return call.name().stringValue() + call.type().stringValue();
  }

  static String signature(DirectMethodHandleDesc handle) {
    return handle.methodName() + handle.lookupDescriptor();
  }

  /**
   * The field that an instruction names, or null if it names none that concerns the application.
   */
  @Nullable Field field(Value at) {
    if (!(at.instruction() instanceof FieldInstruction access)) {
      return null;
    }
    for (Class<?> each : supertypes(load(access.owner().asSymbol(), at.code()))) {
      try {
        if (!Application.isPlatform(each)) {
          return each.getDeclaredField(access.name().stringValue());
        }
      } catch (NoSuchFieldException inherited) {
        // The next supertype may declare it.
      } catch (NoClassDefFoundError missingFieldType) {
        if (code(each) != null) {
          throw missingFieldType;
        }
        return null;
      }
    }
    return null;
  }

  /** The instructions of a field's own class and its nestmates that read or write it. */
  List<Value> accesses(Field field) {
    return mentions(field.getDeclaringClass(), field.getName()).stream()
        .filter(each -> field.equals(field(each)))
        .toList();
  }

  /** What those instructions store in it. */
  List<Flow.Use> stores(Field field) {
    return accesses(field).stream().map(Value::stored).filter(Objects::nonNull).toList();
  }

  /** Where a parameter gets its values. Only of an enum's constructor are all callers known. */
  @Nullable List<Flow.Use> arguments(Value parameter) {
    Code callee = parameter.code();
    Class<?> owner = callee.owner().type();
    if (!parameter.isParameter() || !callee.isConstructor() || !isEnum(owner)) {
      return null;
    }
    return mentions(owner, callee.name()).stream()
        .filter(each -> onlyTarget(each) == callee)
        .map(each -> each.operand(parameter.parameterSlot()))
        .toList();
  }

  /**
   * The code of a static lambda or method reference that an instruction makes only to hand it to a
   * {@code forEach} of the JDK's, which runs it at once and does not keep it. Otherwise null.
   */
  @Nullable Code runAtOnce(Value creation) {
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

  /** The application method behind the lambda that an instruction makes, if any. */
  private @Nullable Code handled(Value creation) {
    if (creation.handles().isEmpty()) {
      return null;
    }
    DirectMethodHandleDesc handle = creation.handles().getFirst();
    return method(load(handle.owner(), creation.code()), signature(handle));
  }

  /**
   * The instructions of a nest that use a field or method of some name, or make a lambda of one.
   */
  private List<Value> mentions(Class<?> member, String name) {
    return mentions
        .computeIfAbsent(member.getNestHost(), this::index)
        .getOrDefault(name, List.of());
  }

  /** Takes in every instruction that may use the private members of a class. */
  private Map<String, List<Value>> index(Class<?> host) {
    Map<String, List<Value>> byName = new HashMap<>();
    for (Class<?> member : host.getNestMembers()) {
      // Trust in a nestmate is no promise about what it does to this class's fields.
      ClassCode code = isTrusted(member) ? ClassCode.read(member) : code(member);
      for (Value each : code == null ? List.<Value>of() : code.instructions()) {
        String name =
            switch (each.instruction()) {
              case FieldInstruction access -> access.name().stringValue();
              case InvokeInstruction call -> call.name().stringValue();
              case null, default ->
                  each.handles().isEmpty() ? null : each.handles().getFirst().methodName();
            };
        if (name != null) {
          byName.computeIfAbsent(name, _ -> new ArrayList<>()).add(each);
        }
      }
    }
    return byName;
  }

  /**
   * Whether a method runs only while its class is initialised: it is the class initialiser, or a
   * private static method or a lambda that only such code runs.
   */
  boolean onlyInitialises(Code code) {
    if (code.isClassInitialiser()) {
      return true;
    }
    if (!code.is(AccessFlag.PRIVATE) || !code.is(AccessFlag.STATIC)) {
      return false;
    }
    Boolean known = initialising.putIfAbsent(code, false); // A cycle of calls is given up on.
    if (known != null) {
      return known;
    }
    Class<?> owner = code.owner().type();
    boolean called = false; // One that nothing calls is there for reflection, or a framework.
    for (Value each : mentions(owner, code.name())) {
      Code caller = each.code();
      boolean calls = onlyTarget(each) == code;
      if (calls ? caller == code : handled(each) != code) {
        continue;
      }
      if (caller.owner().type() != owner
          || !(calls || runAtOnce(each) != null)
          || !onlyInitialises(caller)) {
        return false;
      }
      called = true;
    }
    initialising.put(code, called);
    return called;
  }

  /** That every enum may cross between Ractors is no promise about its code or its fields. */
  static boolean isTrusted(Class<?> type) {
    if (!isEnum(type)) {
      return TypeRules.isVouchedFor(type);
    }
    Class<?> declaration = type.isAnonymousClass() ? type.getSuperclass() : type;
    return declaration.isAnnotationPresent(Shareable.class);
  }

  /** Unlike {@link Class#isEnum}, also true for the class of a constant that has a body. */
  static boolean isEnum(Class<?> type) {
    return Enum.class.isAssignableFrom(type);
  }
}
