package dev.rubato.internal.scan;

import dev.rubato.function.Shareable;
import dev.rubato.internal.copy.TypeRules;
import java.lang.classfile.instruction.FieldInstruction;
import java.lang.classfile.instruction.InvokeDynamicInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDesc;
import java.lang.constant.DirectMethodHandleDesc;
import java.lang.reflect.AccessFlag;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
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
  private final Map<Class<?>, Set<Class<?>>> supertypes = new HashMap<>();
  private final Map<Class<?>, List<Value>> nests = new HashMap<>();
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

  /** A class, then its superclasses from the nearest, then all their interfaces. */
  Set<Class<?>> supertypes(Class<?> type) {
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
  @Nullable Code method(Class<?> type, String signature) {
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

  /** The application method that a call runs, if that does not depend on the receiver's class. */
  @Nullable Code onlyTarget(InvokeInstruction call, Code from) {
    Class<?> owner = load(call.owner().asSymbol(), from);
    Code target = owner == null ? null : method(owner, signature(call));
    return target != null && target.size() > 0 && !target.isOverridable() ? target : null;
  }

  static String signature(InvokeInstruction call) {
    return call.name().stringValue() + call.type().stringValue();
  }

  /** The field that an instruction names, or null if it is no concern of the application. */
  @Nullable Field field(FieldInstruction access, Code from) {
    Class<?> owner = load(access.owner().asSymbol(), from);
    for (Class<?> each : owner == null ? Set.<Class<?>>of() : supertypes(owner)) {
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
    List<Value> accesses = new ArrayList<>();
    for (Value each : nest(field.getDeclaringClass())) {
      if (each.instruction() instanceof FieldInstruction access
          && access.name().equalsString(field.getName())
          && field.equals(field(access, each.code()))) {
        accesses.add(each);
      }
    }
    return accesses;
  }

  /** Where a parameter gets its values. Only of an enum's constructor are all callers known. */
  @Nullable List<Flow.Use> arguments(Value parameter) {
    Code callee = parameter.code();
    Class<?> owner = callee.owner().type();
    if (!parameter.isParameter() || !callee.isConstructor() || !isEnum(owner)) {
      return null;
    }
    List<Flow.Use> arguments = new ArrayList<>();
    for (Value each : nest(owner)) {
      if (each.instruction() instanceof InvokeInstruction call
          && call.name().equalsString(callee.name())
          && onlyTarget(call, each.code()) == callee) {
        arguments.add(each.operand(parameter.parameterSlot()));
      }
    }
    return arguments;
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
    DirectMethodHandleDesc handle = handle(creation);
    Class<?> owner = handle == null ? null : load(handle.owner(), creation.code());
    return handle == null || owner == null
        ? null
        : method(owner, handle.methodName() + handle.lookupDescriptor());
  }

  private static @Nullable DirectMethodHandleDesc handle(Value creation) {
    if (creation.instruction() instanceof InvokeDynamicInstruction call) {
      for (ConstantDesc argument : call.bootstrapArgs()) {
        if (argument instanceof DirectMethodHandleDesc handle) {
          return handle;
        }
      }
    }
    return null;
  }

  /** The instructions of a nest that call a method of some name, or make a lambda of one. */
  private List<Value> mentions(Class<?> member, String name) {
    Map<String, List<Value>> byName = mentions.get(member.getNestHost());
    if (byName == null) {
      byName = new HashMap<>();
      for (Value each : nest(member)) {
        DirectMethodHandleDesc handle = handle(each);
        if (handle != null) {
          byName.computeIfAbsent(handle.methodName(), _ -> new ArrayList<>()).add(each);
        } else if (each.instruction() instanceof InvokeInstruction call) {
          byName.computeIfAbsent(call.name().stringValue(), _ -> new ArrayList<>()).add(each);
        }
      }
      mentions.put(member.getNestHost(), byName);
    }
    return byName.getOrDefault(name, List.of());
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
      boolean calls =
          each.instruction() instanceof InvokeInstruction call && onlyTarget(call, caller) == code;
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

  /** Every instruction that may use the private members of a class. */
  private List<Value> nest(Class<?> type) {
    List<Value> all = nests.get(type.getNestHost());
    if (all == null) {
      all = new ArrayList<>();
      for (Class<?> member : type.getNestMembers()) {
        // Trust in a nestmate is no promise about what it does to this class's fields.
        ClassCode code = isTrusted(member) ? ClassCode.read(member) : code(member);
        if (code != null) {
          all.addAll(code.instructions());
        }
      }
      nests.put(type.getNestHost(), all);
    }
    return all;
  }
}
