package dev.rubato.internal.proof;

import static dev.rubato.internal.proof.TableMethods.BULK_READERS;
import static dev.rubato.internal.proof.TableMethods.COLLECTIONS;
import static dev.rubato.internal.proof.TableMethods.ENTRY_QUERIES;
import static dev.rubato.internal.proof.TableMethods.ENTRY_VIEWS;
import static dev.rubato.internal.proof.TableMethods.FACTORIES;
import static dev.rubato.internal.proof.TableMethods.FILLERS;
import static dev.rubato.internal.proof.TableMethods.QUERIES;
import static dev.rubato.internal.proof.TableMethods.READERS;
import static dev.rubato.internal.proof.TableMethods.VIEWS;
import static dev.rubato.internal.proof.TableMethods.isKotlinReader;
import static dev.rubato.internal.proof.TableMethods.jdkName;
import static dev.rubato.internal.proof.TableMethods.qualifiedName;

import dev.rubato.internal.code.ClassCode;
import dev.rubato.internal.code.Code;
import dev.rubato.internal.code.Flow.Use;
import dev.rubato.internal.code.Linker;
import dev.rubato.internal.code.Platform;
import dev.rubato.internal.code.Usages;
import dev.rubato.internal.code.Value;
import java.lang.classfile.Opcode;
import java.lang.classfile.instruction.ArrayLoadInstruction;
import java.lang.classfile.instruction.ArrayStoreInstruction;
import java.lang.classfile.instruction.ConstantInstruction;
import java.lang.classfile.instruction.FieldInstruction;
import java.lang.classfile.instruction.InvokeDynamicInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.classfile.instruction.NewMultiArrayInstruction;
import java.lang.classfile.instruction.NewObjectInstruction;
import java.lang.classfile.instruction.NewPrimitiveArrayInstruction;
import java.lang.classfile.instruction.NewReferenceArrayInstruction;
import java.lang.classfile.instruction.OperatorInstruction;
import java.lang.classfile.instruction.ReturnInstruction;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Proves that an array or a JDK collection is a lookup table: made afresh while its holder is
 * built, filled then, only read afterwards, and never handed to code that could keep or change it.
 * Every use that is not known to be harmless fails the proof.
 */
final class LookupTables {
  /** The depth of a collection. That of an array is the number of its dimensions. */
  private static final int COLLECTION = 0;

  /** The depth of a map's entries, and of a set, iterator or stream of them. */
  private static final int ENTRIES = -1;

  /**
   * A value that is the table or a part of it.
   *
   * @param building whether it may still be changed
   * @param home the one use that may keep it
   * @param call the call that brought it into its method, where a return takes it
   */
  private record Alias(
      Value value, int depth, boolean building, @Nullable Use home, @Nullable Value call) {
    List<?> key() {
      return Arrays.asList(value, depth, building, home, call);
    }

    Alias becomes(Value part, int partDepth) {
      return new Alias(part, partDepth, building, null, part.code() == value.code() ? call : null);
    }
  }

  private final Usages usages;
  private final Linker linker;
  private final Construction construction;

  /** Whether every use holds a lock, so that the table may change, but may not leave the method. */
  private final boolean guarded;

  /**
   * Aliases and fields under examination. Meeting one again is recursion, which adds no new use.
   */
  private final Set<Object> assumed = new HashSet<>();

  /** Where the table gets its comparators, which every look-up runs; null if that is not known. */
  private @Nullable List<Use> comparators = new ArrayList<>();

  private boolean filled;

  LookupTables(Usages usages, Construction construction, boolean guarded) {
    this.usages = usages;
    this.linker = usages.linker();
    this.construction = construction;
    this.guarded = guarded;
  }

  static boolean isTableType(Class<?> type) {
    return type.isArray()
        || type == BitSet.class
        || (Platform.isJdk(type)
            && (Collection.class.isAssignableFrom(type) || Map.class.isAssignableFrom(type)));
  }

  @Nullable List<Use> comparators() {
    return comparators;
  }

  /** Whether any code was seen to put something into the table. */
  boolean isFilled() {
    return filled;
  }

  /**
   * Whether a field holds the only view of a table, a read-only one, so that anybody may read it.
   */
  boolean isSealed(Field field) {
    return usages.stores(field).stream()
        .flatMap(store -> store.values().stream())
        .allMatch(
            view ->
                TableMethods.makesImmutable(view)
                    || (isUnmodifiable(view) && isFresh(view.operand(0), COLLECTION)));
  }

  private static boolean isUnmodifiable(Value view) {
    return qualifiedName(view).startsWith("Collections.unmodifiable");
  }

  /** Whether all that a field holds is new, and all that is read from it is used harmlessly. */
  boolean isTable(@Nullable Field field) {
    if (field == null || !isTableType(field.getType()) || !usages.isClosed(field)) {
      return false;
    }
    if (!assumed.add(field)) {
      return true;
    }
    int depth = COLLECTION;
    for (Class<?> type = field.getType(); type.isArray(); type = type.getComponentType()) {
      depth++;
    }
    for (Value access : usages.accesses(field)) {
      Use stored = access.stored();
      boolean building = guarded || construction.covers(access, field);
      if (stored == null
          ? !isHarmless(new Alias(access, depth, building, null, null))
          : !isFresh(stored, depth)) {
        return false;
      }
    }
    return true;
  }

  /** Whether all that arrives at {@code home} is new, and is kept nowhere else. */
  private boolean isFresh(Use home, int depth) {
    for (Value value : home.values()) {
      Alias alias = new Alias(value, depth, true, home, null);
      if (!assumed.contains(alias.key())
          && !(isHarmless(alias) && usages.deeper(() -> isNew(value, depth), false))) {
        return false;
      }
    }
    return true;
  }

  private boolean areFresh(@Nullable List<Use> homes, int depth) {
    return homes != null && homes.stream().allMatch(home -> isFresh(home, depth));
  }

  private boolean isNew(Value value, int depth) {
    filled |= !value.is(Opcode.NEW) && !isUnmodifiable(value);
    return switch (value.instruction()) {
      case null -> areFresh(usages.arguments(value), depth);
      case NewPrimitiveArrayInstruction _, NewReferenceArrayInstruction _ -> true;
      case NewMultiArrayInstruction _, ConstantInstruction _ -> true;
      case NewObjectInstruction object ->
          COLLECTIONS.contains(jdkName(object.className().asInternalName()));
      case FieldInstruction _ -> !guarded && isTable(linker.field(value)); // Two tables may be one.
      case InvokeInstruction _ -> returnsNew(value, depth);
      default -> false;
    };
  }

  private boolean returnsNew(Value call, int depth) {
    String method = qualifiedName(call);
    if (method.equals("Arrays.asList")) {
      return isFresh(call.operand(0), 1);
    }
    if (isUnmodifiable(call) || isNullCheck(call)) {
      return isFresh(call.operand(0), depth);
    }
    if (call.calledName().matches("toArray|collect")
        && !call.operand(1).values().stream().allMatch(LookupTables::suppliesNew)) {
      return false;
    }
    Code target = isKotlinReader(call) ? null : linker.onlyTarget(call);
    if (target != null) {
      return areFresh(target.returns(), depth);
    }
    if (depth == COLLECTION && call.calledName().matches("clone|collect|.*[sS]orted.*")) {
      comparators = null;
    }
    // A shallow copy of an array of arrays shares the rows.
    return depth <= 1
        && (isKotlinReader(call)
            || (!method.startsWith(".") && FACTORIES.contains(call.calledName())));
  }

  /** Whether an argument that says where to collect names no collection or array that exists. */
  private static boolean suppliesNew(Value argument) {
    return argument.is(Opcode.ANEWARRAY)
        || argument.sources().stream()
            .allMatch(
                it -> !it.is(Opcode.GETSTATIC) && !it.is(Opcode.GETFIELD) && !it.isParameter())
        || !(argument.calledName().equals("toCollection") || argument.calledName().isEmpty());
  }

  private static boolean isNullCheck(Value call) {
    return call.is(Opcode.INVOKESTATIC) && call.calledName().matches("requireNonNull|checkNotNull");
  }

  private boolean isHarmless(Alias alias) {
    return !assumed.add(alias.key())
        || alias.value().uses().stream()
            .allMatch(
                use ->
                    use.equals(alias.home())
                        || use.isIdle()
                        || usages.deeper(() -> isHarmless(alias, use), false));
  }

  private boolean isHarmless(Alias alias, Use use) {
    int depth = alias.depth();
    return switch (use.at().instruction()) {
      case OperatorInstruction _ -> true; // its length
      case ArrayLoadInstruction _ -> depth == 1 || isHarmless(alias.becomes(use.at(), depth - 1));
      case ArrayStoreInstruction _ ->
          alias.building()
              && use.slot() == 0
              && (depth == 1 || isFresh(use.at().operand(2), depth - 1));
      case InvokeDynamicInstruction call ->
          call.name().equalsString("makeConcatWithConstants") || isHarmlessCapture(alias, use);
      case InvokeInstruction call when use.isReceiver() ->
          isHarmlessReceiver(alias, use.at(), call);
      case InvokeInstruction _ -> isHarmlessArgument(alias, use);
      case ReturnInstruction _ -> isHarmlessResult(alias);
      case FieldInstruction _ -> !guarded && isOnlyRead(linker.field(use.at()), depth);
      case null, default -> false;
    };
  }

  /** For another field in which the table is stored, as an iterator's is. */
  private boolean isOnlyRead(@Nullable Field field, int depth) {
    return field != null
        && usages.isClosed(field)
        && usages.accesses(field).stream()
            .allMatch(read -> isHarmless(new Alias(read, depth, false, null, null)));
  }

  private boolean isHarmlessResult(Alias alias) {
    Value call = alias.call();
    List<Value> callers =
        call != null ? List.of(call) : guarded ? null : usages.callers(alias.value().code());
    return callers != null
        && callers.stream()
            .allMatch(each -> isHarmless(new Alias(each, alias.depth(), false, null, null)));
  }

  private boolean isHarmlessCapture(Alias alias, Use use) {
    Code lambda = linker.runAtOnce(use.at());
    if (lambda != null) {
      return isHarmless(alias.becomes(Value.parameter(lambda, use.slot()), alias.depth()));
    }
    // Any other function may run at any time, so it may only read.
    Code later = linker.handled(use.at());
    if (later != null) {
      return !guarded
          && !later.isOverridable()
          && isHarmless(
              new Alias(Value.parameter(later, use.slot()), alias.depth(), false, null, null));
    }
    return !guarded
        && alias.depth() == COLLECTION
        && use.at().handles().stream().allMatch(it -> QUERIES.contains(it.methodName()));
  }

  private boolean isHarmlessReceiver(Alias alias, Value result, InvokeInstruction call) {
    String name = result.calledName();
    if (alias.depth() > COLLECTION) {
      return alias.depth() == 1 || isHarmless(alias.becomes(result, alias.depth())); // a clone
    }
    if (alias.depth() == ENTRIES) {
      return isHarmlessOnEntries(alias, result);
    }
    if (name.equals("entrySet") || (guarded && name.endsWith("tream"))) {
      return isHarmless(alias.becomes(result, ENTRIES));
    }
    if (VIEWS.contains(name)) {
      return isHarmless(alias.becomes(result, alias.depth()));
    }
    if (name.equals("<init>")) {
      String parameters = call.type().stringValue();
      filled |= !parameters.matches("\\(I?F?\\)V");
      if (comparators != null
          && parameters.matches("\\(Ljava/util/(Comparator|SortedSet|SortedMap);\\)V")) {
        comparators.add(result.operand(1));
      }
      // In a LinkedHashMap that keeps access order, even get is a write.
      return guarded || !parameters.equals("(IFZ)V");
    }
    filled |= TableMethods.changes(name);
    return QUERIES.contains(name) || (alias.building() && TableMethods.changes(name));
  }

  /** The functions of a stream see the entries too, and are written in the same class. */
  private boolean isHarmlessOnEntries(Alias alias, Value call) {
    String name = call.calledName();
    boolean collected =
        name.equals("collect")
            && call.operand(1).values().stream()
                .noneMatch(
                    it -> it.calledName().matches("to.*Map|joining|counting|(summ|averag).*"));
    if (collected || ENTRY_VIEWS.contains(name)) {
      return (!name.endsWith("tream") || !setsValues(call.code().owner()))
          && isHarmless(alias.becomes(call, ENTRIES));
    }
    boolean local =
        call.operand(1).values().stream()
            .noneMatch(it -> it.isParameter() || it.instruction() instanceof FieldInstruction);
    return ENTRY_QUERIES.contains(name)
        && local
        && (!name.equals("forEach") || !setsValues(call.code().owner()));
  }

  private static boolean setsValues(ClassCode code) {
    return code.instructions().stream()
        .anyMatch(
            it ->
                (it.calledName().equals("setValue") && it.calledClass().endsWith("Entry"))
                    || it.handles().stream()
                        .anyMatch(method -> method.methodName().equals("setValue")));
  }

  private boolean isHarmlessArgument(Alias alias, Use use) {
    Value call = use.at();
    if (isNullCheck(call)) {
      return isHarmless(alias.becomes(call, alias.depth()));
    }
    if (isKotlinReader(call)) {
      return alias.depth() <= 1;
    }
    Code target = linker.onlyTarget(call);
    if (target != null) {
      Value parameter = Value.parameter(target, use.slot());
      return isHarmless(new Alias(parameter, alias.depth(), alias.building(), null, call));
    }
    String method = qualifiedName(call);
    if (method.startsWith(".") || alias.depth() > 1 || alias.depth() == ENTRIES) {
      return false;
    }
    if (isUnmodifiable(call)) {
      return !guarded || isHarmless(alias.becomes(call, COLLECTION));
    }
    if (method.equals("Arrays.asList")) {
      return isHarmless(alias.becomes(call, COLLECTION));
    }
    filled |= FILLERS.contains(method);
    return READERS.contains(method)
        || (BULK_READERS.contains(call.calledName()) && !call.is(Opcode.INVOKESTATIC))
        || (method.endsWith(".<init>") && COLLECTIONS.contains(method.replace(".<init>", "")))
        || (method.equals("System.arraycopy") && use.slot() == 0)
        || (alias.building() && FILLERS.contains(method));
  }
}
