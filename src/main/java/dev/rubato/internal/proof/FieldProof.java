package dev.rubato.internal.proof;

import dev.rubato.internal.code.Application;
import dev.rubato.internal.code.ClassCode;
import dev.rubato.internal.code.Code;
import dev.rubato.internal.code.Flow.Use;
import dev.rubato.internal.code.Linker;
import dev.rubato.internal.code.Usages;
import dev.rubato.internal.code.Value;
import dev.rubato.internal.proof.Rule.Verdict;
import java.io.Serializable;
import java.lang.classfile.Opcode;
import java.lang.classfile.instruction.ConstantInstruction;
import java.lang.reflect.AccessFlag;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.security.MessageDigest;
import java.text.Format;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Works out the {@link Role} of each field of one class from the code that uses it. */
public final class FieldProof {
  private final Usages usages;
  private final Class<?> subject;
  private final Construction construction;
  private final HeldLocks locks;
  private @Nullable List<Use> comparators;

  /** For the static fields of a class, or the fields of its direct instances. */
  public FieldProof(Usages usages, Class<?> subject) {
    this.usages = usages;
    this.subject = subject;
    construction = new Construction(usages, subject);
    locks = new HeldLocks(usages, true);
  }

  public Role role(Field field) {
    ClassCode code = usages.linker().code(field.getDeclaringClass());
    if (code == null) {
      return Modifier.isFinal(field.getModifiers()) ? Role.FIXED : Role.VARIABLE;
    }
    // The class file decides, since a weaver may have taken the modifier off the loaded class.
    if (!code.declaresVariable(field.getName())) {
      return ofContents(field);
    }
    boolean injected =
        !isStatic(field) && Construction.isInjected(code.annotationsOfField(field.getName()));
    if (!injected && !usages.isClosed(field)) {
      return Role.VARIABLE;
    }
    List<Value> writes = laterWrites(field);
    if (writes.isEmpty()) {
      return injected || isSetOnce(field, code) ? ofContents(field) : Role.VARIABLE;
    }
    if (isStatic(field)) {
      // Only a constant that is set late: Ractors have no class variables in common.
      boolean late =
          writes.stream().allMatch(it -> LazyCaches.isOnlyIfUnset(usages.linker(), it, field));
      return late && locks.areGuarded(writes, true) ? Role.GUARDED : Role.VARIABLE;
    }
    if (isCache(field, writes)) {
      return Role.CACHE;
    }
    List<Value> needingTheLock = isVolatile(field) ? writes : laterAccesses(field);
    return locks.areGuarded(needingTheLock, needsGlobalLock(field)) ? Role.GUARDED : Role.VARIABLE;
  }

  /**
   * Frameworks write the fields of an application's objects by reflection, and a volatile field may
   * be written through a handle. So those must say {@code final}.
   */
  private boolean isSetOnce(Field field, ClassCode code) {
    List<Use> stores = usages.stores(field);
    return !stores.isEmpty()
        && !isVolatile(field)
        && (isStatic(field)
            || Linker.isEnum(code.type())
            || Application.isLibrary(code.type())
            || Construction.isComponent(code)
            || stores.stream()
                .allMatch(it -> Construction.isInjected(it.at().code().annotations())));
  }

  private boolean isCache(Field field, List<Value> writes) {
    return !writes.isEmpty()
        && writes.stream().allMatch(write -> LazyCaches.fills(usages.linker(), write, field));
  }

  /** Whether the class takes care that threads may use this field of one object at once. */
  boolean isSynchronised(Field field) {
    if (Modifier.isFinal(field.getModifiers())) {
      List<Value> calls = laterUses(field).filter(Use::isReceiver).map(Use::at).toList();
      return !isValue(field.getType()) && locks.areGuarded(calls, false);
    }
    List<Value> writes = laterWrites(field);
    return !isCache(field, writes)
        && (locks.areGuarded(writes, false) || (isVolatile(field) && isPublished(field)));
  }

  /** A library's value classes have volatile fields too, but update none through a handle. */
  private boolean isPublished(Field field) {
    Class<?> owner = field.getDeclaringClass();
    ClassCode code = usages.linker().code(owner);
    return code == null
        || !Application.isLibrary(owner)
        || !Serializable.class.isAssignableFrom(subject)
        || code.instructions().stream()
            .anyMatch(
                it ->
                    it.instruction() instanceof ConstantInstruction.LoadConstantInstruction name
                        && field.getName().equals(name.constantValue()));
  }

  /** Whether most of a class's own public methods take a lock, as those of a wrapper do. */
  boolean locksMostMethods(Class<?> type) {
    ClassCode code = usages.linker().code(type);
    List<Code> methods =
        code == null
            ? List.of()
            : code.methods().stream()
                .filter(
                    it ->
                        it.is(AccessFlag.PUBLIC)
                            && !it.is(AccessFlag.STATIC)
                            && !it.is(AccessFlag.BRIDGE)
                            && !it.isConstructor())
                .toList();
    long locking =
        methods.stream()
            .filter(
                it ->
                    it.is(AccessFlag.SYNCHRONIZED)
                        || it.instructions().stream()
                            .anyMatch(step -> step.is(Opcode.MONITORENTER)))
            .count();
    return locking > 1 && 2 * locking > methods.size();
  }

  private static boolean isValue(Class<?> type) {
    return type == String.class || Linker.isEnum(type);
  }

  private Role ofContents(Field field) {
    Class<?> type = field.getType();
    if (type.isPrimitive() || isValue(type)) {
      return Role.FIXED;
    }
    List<Value> stored =
        usages.stores(field).stream().flatMap(store -> store.values().stream()).toList();
    if (isContainer(type) || stored.stream().anyMatch(FieldProof::makesContainer)) {
      return Role.CONTAINER;
    }
    if (isTool(type)) {
      boolean own =
          usages.isClosed(field)
              && stored.stream().allMatch(it -> it.is(Opcode.NEW) || it.is(Opcode.INVOKESTATIC))
              && laterUses(field).allMatch(Use::isReceiver);
      return own && isOnlyUsedUnderLock(field) ? Role.GUARDED : Role.FIXED;
    }
    if (stored.isEmpty() || !LookupTables.isTableType(type)) {
      return Role.FIXED;
    }
    if (stored.stream().allMatch(TableMethods::makesImmutable)) {
      return Role.IMMUTABLE;
    }
    var tables = new LookupTables(usages, construction, false);
    if (!tables.isSealed(field)) {
      tables = new LookupTables(usages, construction, false); // That proof left assumptions behind.
      if (!tables.isTable(field)) {
        return isOnlyUsedUnderLock(field)
                && new LookupTables(usages, construction, true).isTable(field)
            ? Role.GUARDED
            : Role.FIXED;
      }
    }
    // An object's table that no code fills is there for a framework, which fills it by reflection.
    if (!tables.isFilled()
        && !isStatic(field)
        && !Application.isLibrary(field.getDeclaringClass())) {
      return Role.FIXED;
    }
    comparators = tables.comparators();
    return comparators != null && comparators.isEmpty() ? Role.TABLE : Role.SORTED_TABLE;
  }

  /** Where the last sorted table gets its comparators; null if that is not known. */
  public @Nullable List<Use> comparators() {
    return comparators;
  }

  /** Whether instances are not thread-safe, but keep nothing that they are given. */
  public static boolean isTool(Class<?> type) {
    return Format.class.isAssignableFrom(type) || type == MessageDigest.class;
  }

  private static boolean makesContainer(Value value) {
    return isContainer(value.type())
        || (value.calledClass().equals("java/util/Collections")
            && value.calledName().startsWith("synchronized"));
  }

  private static boolean isContainer(@Nullable Class<?> type) {
    Rule rule = type == null ? null : Rules.of(type);
    return rule != null && rule.verdict() == Verdict.CONTAINER;
  }

  private boolean isOnlyUsedUnderLock(Field field) {
    return locks.areGuarded(laterUses(field).map(Use::at).toList(), needsGlobalLock(field));
  }

  /** One object's lock does not guard the field of another. */
  private boolean needsGlobalLock(Field field) {
    return isStatic(field) || !laterAccesses(field).stream().allMatch(HeldLocks::isOnThis);
  }

  private Stream<Use> laterUses(Field field) {
    return laterAccesses(field).stream()
        .flatMap(read -> read.uses().stream())
        .filter(use -> !use.isIdle());
  }

  private List<Value> laterWrites(Field field) {
    return usages.stores(field).stream()
        .map(Use::at)
        .filter(write -> !construction.covers(write, field))
        .toList();
  }

  private List<Value> laterAccesses(Field field) {
    return usages.accesses(field).stream().filter(it -> !construction.covers(it, field)).toList();
  }

  private static boolean isStatic(Field field) {
    return Modifier.isStatic(field.getModifiers());
  }

  private static boolean isVolatile(Field field) {
    return Modifier.isVolatile(field.getModifiers());
  }
}
