package dev.rubato.internal.scan;

import dev.rubato.internal.code.ClassCode;
import dev.rubato.internal.code.Code;
import dev.rubato.internal.code.Flow;
import dev.rubato.internal.code.Flow.Use;
import dev.rubato.internal.code.Linker;
import dev.rubato.internal.code.Platform;
import dev.rubato.internal.code.Value;
import dev.rubato.internal.copy.JdkTypes;
import dev.rubato.internal.copy.TypeRules;
import dev.rubato.internal.proof.TableMethods;
import java.lang.classfile.Opcode;
import java.lang.classfile.instruction.ArrayStoreInstruction;
import java.lang.classfile.instruction.ConstantInstruction;
import java.lang.classfile.instruction.FieldInstruction;
import java.lang.classfile.instruction.InvokeDynamicInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.classfile.instruction.NewObjectInstruction;
import java.lang.classfile.instruction.NewReferenceArrayInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Proves from a constant's type and initialiser that its value is shareable. This needs neither
 * access to the field, which a module may deny, nor an initialised class, which a lazy holder would
 * rather put off.
 */
final class InitialiserProof {
  /** Their static methods and combinators build immutable objects out of their arguments. */
  private static final Set<String> COMBINERS =
      Set.of(
          "java/util/List",
          "java/util/Set",
          "java/util/Map",
          "java/util/Optional",
          "java/util/Comparator",
          "java/util/stream/Collectors",
          "java/util/function/Function",
          "java/util/function/Predicate",
          "java/lang/ThreadLocal",
          "java/lang/ScopedValue");

  /** Methods whose result is of a hidden or anonymous class, and immutable. */
  private static final Set<String> IMMUTABLE_RESULTS =
      Set.of(
          "java/util/regex/Pattern.asPredicate",
          "java/util/regex/Pattern.asMatchPredicate",
          "java/nio/file/FileSystem.getPathMatcher");

  private static final Set<String> COMBINATORS =
      Set.of("andThen", "compose", "and", "or", "negate");

  private final Sources sources;
  private final Linker linker;
  private final Contents contents;
  private final Set<Use> assumed = new HashSet<>();

  /** Constructors whose arguments are proved. */
  private final Set<Code> constructors = new HashSet<>();

  private boolean restsOnKotlin;

  /** Adds what it learns about the value to {@code contents}. */
  InitialiserProof(Sources sources, Contents contents) {
    this.sources = sources;
    this.linker = sources.linker;
    this.contents = contents;
  }

  /** Whether a field that is never reassigned is sure to hold a shareable value. */
  boolean prove(Field field) {
    if (isShareable(field.getType())) {
      return true;
    }
    boolean elements = hasShareableElements(field);
    List<Use> stores = sources.usages.stores(field);
    return !stores.isEmpty() && proveAll(stores, elements);
  }

  /** Whether the proof takes a collection that is read-only to Kotlin for immutable. */
  boolean restsOnKotlin() {
    return restsOnKotlin;
  }

  /** Whether the declared type alone shows that what an array or collection holds is shareable. */
  private boolean hasShareableElements(Field field) {
    boolean covered = TypeRules.coversElements(field.getGenericType());
    if (covered) {
      contents.types().addAll(NamedCode.classesIn(field.getGenericType()));
    }
    return covered;
  }

  private boolean isShareable(@Nullable Class<?> type) {
    if (type == null || !(type.isPrimitive() || TypeRules.coversSubtypes(type))) {
      return false;
    }
    contents.types().add(type);
    return true;
  }

  /** With {@code elements}, whatever a collection here holds is known to be shareable. */
  private boolean prove(Use use, boolean elements) {
    return !assumed.add(use) || use.values().stream().allMatch(value -> prove(value, elements));
  }

  /** Whether all the values that arrive at some places are shareable. */
  boolean proveAll(@Nullable List<Use> uses, boolean elements) {
    return uses != null && uses.stream().allMatch(use -> prove(use, elements));
  }

  private boolean prove(Value value, boolean elements) {
    return switch (value.instruction()) {
      case null ->
          (constructors.contains(value.code()) && !value.isThis())
              || proveAll(sources.usages.arguments(value), elements);
      case ConstantInstruction _ -> true;
      case NewObjectInstruction object ->
          proveNew(Linker.load(object.className().asSymbol(), value.code()), value);
      case FieldInstruction read when read.opcode() == Opcode.GETSTATIC ->
          proveConstant(linker.field(value));
      case InvokeDynamicInstruction call -> {
        contents.lambdas().add(value);
        yield proveArguments(value, call.typeSymbol(), 0);
      }
      case InvokeInstruction call -> proveResult(value, call, elements);
      default -> false;
    };
  }

  private boolean proveNew(@Nullable Class<?> type, Value object) {
    if (type == null) {
      return false;
    }
    contents.types().add(type);
    return isShareable(type)
        || JdkTypes.isShareable(type)
        || hasOnlyShareableFields(type)
        || isBuiltFromShareables(type, object);
  }

  /** For one of Kotlin's data classes, whose lists look mutable to all but their initialisers. */
  private boolean isBuiltFromShareables(Class<?> type, Value object) {
    ClassCode code = sources.code(type);
    return code != null
        && code.isKotlin()
        && type.getSuperclass() == Object.class
        && Arrays.stream(type.getDeclaredFields())
            .allMatch(it -> Modifier.isFinal(it.getModifiers()))
        && object.uses().stream().allMatch(use -> !use.isReceiver() || proveConstruction(use.at()));
  }

  /** Whether a constructor is given only shareable values, and stores only such. */
  private boolean proveConstruction(Value call) {
    Code constructor = linker.onlyTarget(call);
    if (constructor == null || !constructor.isConstructor()) {
      return true;
    }
    if (!proveArguments(call, constructor.type(), 1)) {
      return false;
    }
    constructors.add(constructor);
    return constructor.instructions().stream()
        .allMatch(
            each ->
                each.instruction() instanceof FieldInstruction field
                    ? !each.is(Opcode.PUTFIELD)
                        || field.typeSymbol().isPrimitive()
                        || prove(each.operand(1), false)
                    : each.operand(0).values().stream().noneMatch(Value::isThis)
                        || proveConstruction(each));
  }

  private boolean hasOnlyShareableFields(Class<?> type) {
    for (Class<?> each = type; each != Object.class; each = each.getSuperclass()) {
      if (Platform.contains(each)) {
        return isPerThread(each);
      }
      for (Field field : each.getDeclaredFields()) {
        int modifiers = field.getModifiers();
        if (!Modifier.isStatic(modifiers)
            && !(Modifier.isFinal(modifiers) && isShareable(field.getType()))) {
          return false;
        }
      }
    }
    return true;
  }

  /** Whether this is a ThreadLocal whose values are not handed on to other threads. */
  static boolean isPerThread(Class<?> type) {
    return ThreadLocal.class.isAssignableFrom(type)
        && !InheritableThreadLocal.class.isAssignableFrom(type);
  }

  /** The JDK's and libraries' constants pass here as they do when a body names them. */
  private boolean proveConstant(@Nullable Field field) {
    return field == null
        || (Modifier.isFinal(field.getModifiers())
            && (sources.code(field.getDeclaringClass()) == null || prove(field)));
  }

  private boolean proveResult(Value value, InvokeInstruction call, boolean elements) {
    Class<?> result = Linker.load(call.typeSymbol().returnType(), value.code());
    if (isShareable(result)) {
      return true;
    }
    Code target = linker.onlyTarget(value);
    if (target != null && sources.code(target.owner().type()) != null) {
      return proveAll(target.returns(), elements);
    }
    String owner = call.owner().asInternalName();
    String name = call.name().stringValue();
    boolean isStatic = call.opcode() == Opcode.INVOKESTATIC;
    if (elements && TableMethods.makesImmutable(value)) {
      return true;
    }
    if (owner.equals("java/util/Collections") && name.equals("newSetFromMap")) {
      return elements
          && value.operand(0).values().stream()
              .allMatch(map -> map.is(Opcode.NEW) && map.type() == ConcurrentHashMap.class);
    }
    if (owner.equals("kotlin/LazyKt") && call.typeSymbol().parameterCount() == 1) {
      return prove(value.operand(0), false)
          && value.operand(0).values().stream()
              .map(linker::handled)
              .allMatch(code -> code != null && proveAll(code.returns(), false));
    }
    if (TableMethods.makesKotlinReadOnly(value)) {
      restsOnKotlin = true;
      return elements || proveArguments(value, call.typeSymbol(), 0);
    }
    if (IMMUTABLE_RESULTS.contains(owner + "." + name)) {
      return true;
    }
    if (!COMBINERS.contains(owner)) {
      return owner.startsWith("java/") && result != null && JdkTypes.isShareable(result);
    }
    return (isStatic || COMBINATORS.contains(name) || owner.equals("java/util/Comparator"))
        && (isStatic || prove(value.operand(0), false))
        && proveArguments(value, call.typeSymbol(), isStatic ? 0 : 1);
  }

  private boolean proveArguments(Value call, MethodTypeDesc type, int firstSlot) {
    int slot = firstSlot;
    for (ClassDesc parameter : type.parameterList()) {
      Use argument = call.operand(slot);
      boolean varargs = parameter.isArray() && call.instruction() instanceof InvokeInstruction;
      if (!parameter.isPrimitive()
          && !(varargs ? proveVarargs(argument) : prove(argument, false))) {
        return false;
      }
      slot += Flow.slots(parameter);
    }
    return true;
  }

  /** The collection factories copy the array that the compiler builds for them. */
  private boolean proveVarargs(Use argument) {
    for (Value array : argument.values()) {
      if (!(array.instruction() instanceof NewReferenceArrayInstruction)) {
        return false;
      }
      for (Use use : array.uses()) {
        boolean fills = use.slot() == 0 && use.at().instruction() instanceof ArrayStoreInstruction;
        if (!use.equals(argument)
            && !use.isIdle()
            && !(fills && prove(use.at().operand(2), false))) {
          return false;
        }
      }
    }
    return true;
  }
}
