package dev.rubato.internal.scan;

import dev.rubato.function.Shareable;
import dev.rubato.internal.code.ClassCode;
import dev.rubato.internal.code.ClassNames;
import dev.rubato.internal.code.Code;
import dev.rubato.internal.code.Flow.Use;
import dev.rubato.internal.code.Linker;
import dev.rubato.internal.code.Value;
import dev.rubato.internal.copy.Fields;
import dev.rubato.internal.copy.JdkTypes;
import dev.rubato.internal.copy.Shareability;
import dev.rubato.internal.proof.LookupTables;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Judges a field that every Ractor can reach: a static field, or a field of an enum's constants.
 * Ruby's rules for constants and class variables.
 */
final class GlobalState {
  /**
   * Why a field is refused.
   *
   * @param problem what follows the field's name in the message
   */
  record Fault(String problem, String remedy) {}

  private static final String IF_SAFE =
      "If it is safe to share as it is, mark the field @Shareable, or pass its class to Sharing.trust.";

  private final Sources sources;
  private final Linker linker;
  private final Field field;
  private final Class<?> owner;
  private final Contents contents;

  /** Adds what a field that passes may hold to {@code contents}. */
  GlobalState(Sources sources, Field field, Contents contents) {
    this.sources = sources;
    this.linker = sources.linker;
    this.field = field;
    this.owner = field.getDeclaringClass();
    this.contents = contents;
  }

  static String name(Field field) {
    return ClassNames.of(field.getDeclaringClass()) + "." + field.getName();
  }

  /** Returns null if the field may be used. */
  @Nullable Fault judge() {
    // Compilers and coverage tools mark their fields synthetic: $VALUES, $SwitchMap, $jacocoData.
    if (field.isSynthetic()
        || field.isAnnotationPresent(Shareable.class)
        || Sources.isTrusted(owner)) {
      return null;
    }
    ClassCode code = sources.code(owner);
    if (code == null) {
      return Modifier.isFinal(field.getModifiers()) || !isStatic() ? null : variableOfLibrary();
    }
    // The class file decides, since a weaver may have taken the modifier off the loaded class.
    if (code.declaresVariable(field.getName()) && !isAssignedOnlyOnce()) {
      return variable();
    }
    InitialiserProof proof = new InitialiserProof(sources, contents);
    if (proof.prove(field)) {
      return null;
    }
    LookupTables tables = new LookupTables(sources.usages);
    boolean table = isSealedTable(tables);
    if (!table) {
      tables =
          new LookupTables(sources.usages); // The failed proof has left its assumptions behind.
      table = isTable(tables);
    }
    boolean proven =
        table && proof.hasShareableElements(field) && proof.proveAll(tables.comparators, false);
    return proven ? null : judgeValues(table);
  }

  /** Whether the field is final in all but name. */
  private boolean isAssignedOnlyOnce() {
    if (!isHidden() || Modifier.isVolatile(field.getModifiers())) {
      return false;
    }
    List<Use> stores = sources.usages.stores(field);
    return !stores.isEmpty() && stores.stream().allMatch(store -> isInitialiser(store.at().code()));
  }

  /** Whether the field holds a table behind a read-only view, so that any class may read it. */
  private boolean isSealedTable(LookupTables tables) {
    List<Use> stores = sources.usages.stores(field);
    return !stores.isEmpty() && stores.stream().allMatch(tables::isSealed);
  }

  private boolean isTable(LookupTables tables) {
    int depth = LookupTables.COLLECTION;
    for (Class<?> type = field.getType(); type.isArray(); type = type.getComponentType()) {
      depth++;
    }
    if (!isHidden() || (depth == LookupTables.COLLECTION && !isCollection(field.getType()))) {
      return false;
    }
    for (Value access : sources.usages.accesses(field)) {
      Use stored = access.stored();
      if (stored == null
          ? !tables.staysPrivate(access, depth, isInitialiser(access.code()))
          : !tables.isFresh(stored, depth)) {
        return false;
      }
    }
    return true;
  }

  private static boolean isCollection(Class<?> type) {
    return Collection.class.isAssignableFrom(type)
        || Map.class.isAssignableFrom(type)
        || type == BitSet.class;
  }

  /** Whether only the class and its nestmates can name the field. */
  private boolean isHidden() {
    return Modifier.isPrivate(field.getModifiers())
        || Modifier.isPrivate(owner.getModifiers())
        || owner.isLocalClass()
        || owner.isAnonymousClass();
  }

  private boolean isInitialiser(Code code) {
    return code.owner().type() == owner
        && (sources.usages.onlyInitialises(code) || (code.isConstructor() && !isStatic()));
  }

  private boolean isStatic() {
    return Modifier.isStatic(field.getModifiers());
  }

  /** The last resort, because it initialises the class. */
  private @Nullable Fault judgeValues(boolean table) {
    if (!field.trySetAccessible()) {
      return closedPackage();
    }
    List<? extends @Nullable Object> values;
    try {
      values = read();
    } catch (LinkageError failedToInitialise) {
      // The class is unusable for good, so nothing is shared through it. The body gets the error.
      return null;
    }
    for (Object value : values) {
      if (value == null && isBeingInitialised()) {
        return notYetAssigned();
      }
      String reason = whyNot(value, name(field), table);
      if (reason != null) {
        return unshareable(reason);
      }
    }
    return null;
  }

  private List<? extends @Nullable Object> read() {
    if (isStatic()) {
      return Collections.singletonList(Fields.get(field, null));
    }
    Object[] constants = (owner.isEnum() ? owner : owner.getSuperclass()).getEnumConstants();
    if (constants == null) {
      return Collections.singletonList(null); // this thread is still creating them
    }
    return Arrays.stream(constants)
        .filter(owner::isInstance)
        .map(it -> Fields.get(field, it))
        .toList();
  }

  private @Nullable String whyNot(@Nullable Object value, String name, boolean table) {
    if (value == null || isEmptyArray(value)) {
      return null;
    }
    if (InitialiserProof.isPerThread(value.getClass())) {
      contents.types().add(value.getClass());
      return whyNotPerThread(value, name);
    }
    if (!table) {
      return whyNotShared(value, name);
    }
    String unordered = whyNot(JdkTypes.comparatorOf(value), name + ".comparator()", false);
    if (unordered != null) {
      return unordered;
    }
    for (Object element : elements(value)) {
      boolean row = value instanceof Object[] && value.getClass().getComponentType().isArray();
      String reason = whyNot(element, name + "[…]", row);
      if (reason != null) {
        return reason;
      }
    }
    return null;
  }

  private @Nullable String whyNotShared(@Nullable Object value, String name) {
    contents.values().add(value);
    return Shareability.whyNot(value, name);
  }

  /** Each thread has a value of its own, but the fields of a subclass are common to all. */
  private @Nullable String whyNotPerThread(Object variable, String name) {
    for (Class<?> type = variable.getClass();
        sources.code(type) != null;
        type = type.getSuperclass()) {
      for (Field own : type.getDeclaredFields()) {
        if (Modifier.isStatic(own.getModifiers()) || own.isAnnotationPresent(Shareable.class)) {
          continue;
        }
        String path = name + "." + own.getName().replace("val$", "");
        if (!Modifier.isFinal(own.getModifiers())) {
          return path + " is not final, and all threads share it";
        }
        String reason =
            whyNotShared(own.trySetAccessible() ? Fields.get(own, variable) : null, path);
        if (reason != null) {
          return reason;
        }
      }
    }
    return null;
  }

  private static boolean isEmptyArray(Object value) {
    return value.getClass().isArray() && Array.getLength(value) == 0;
  }

  private static Collection<?> elements(Object table) {
    return switch (table) {
      case Object[] array -> Arrays.asList(array);
      case Collection<?> collection -> collection;
      case Map<?, ?> map -> {
        List<Object> keysAndValues = new ArrayList<>(map.keySet());
        keysAndValues.addAll(map.values());
        yield keysAndValues;
      }
      default -> List.of();
    };
  }

  private boolean isBeingInitialised() {
    return StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE)
        .walk(frames -> frames.anyMatch(this::initialisesOwner));
  }

  private boolean initialisesOwner(StackWalker.StackFrame frame) {
    return frame.getDeclaringClass() == owner && frame.getMethodName().equals("<clinit>");
  }

  private Fault variable() {
    return new Fault(
        isStatic() ? "a static field that is not final:" : "a field of an enum that is not final:",
        "Make a constant final, and a counter a final AtomicLong. Keep other state in one Ractor"
            + " and send it messages. "
            + IF_SAFE);
  }

  private Fault variableOfLibrary() {
    return new Fault(
        "a static field that is not final:",
        "Read it into a local variable outside the body. If it is safe to share as it is, call"
            + " Sharing.trust(%s.class).".formatted(ClassNames.of(owner)));
  }

  private Fault unshareable(String reason) {
    String remedy =
        field.getType().isArray()
            ? "Make it private and only index it, or replace it with List.of(...) or a frozen array"
                + " from Sharing.makeShareable. "
            : "Make a constant immutable (List.copyOf, Map.copyOf, Sharing.makeShareable). Create"
                + " other state inside the body, or keep it in a RactorLocal or ThreadLocal. ";
    return new Fault("which is not shareable:\n  " + reason, remedy + IF_SAFE);
  }

  private Fault notYetAssigned() {
    return new Fault(
        "which can't be checked, because " + ClassNames.of(owner) + " has not assigned it yet:",
        "Declare the field above the static initialiser that starts the body. " + IF_SAFE);
  }

  private Fault closedPackage() {
    return new Fault(
        "a %s that is not known to be shareable and can't be read:"
            .formatted(field.getType().getTypeName()),
        "Add `%s` to module %s, so that its value can be checked. %s"
            .formatted(Fields.opensDirective(owner), owner.getModule().getName(), IF_SAFE));
  }
}
