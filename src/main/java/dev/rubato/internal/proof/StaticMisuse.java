package dev.rubato.internal.proof;

import dev.rubato.internal.code.Code;
import dev.rubato.internal.code.Flow.Use;
import dev.rubato.internal.code.Linker;
import dev.rubato.internal.code.Platform;
import dev.rubato.internal.code.Usages;
import dev.rubato.internal.code.Value;
import java.lang.classfile.Opcode;
import java.lang.classfile.instruction.BranchInstruction;
import java.lang.classfile.instruction.NewObjectInstruction;
import java.lang.reflect.Field;
import java.util.Calendar;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Looks for plain evidence that a library's static method is not thread-safe. A library is taken to
 * keep its own state safe, and may race on purpose, so nothing less than this counts against it.
 */
public final class StaticMisuse {
  /** How many calls deep to look. Only calls whose target is certain are followed. */
  private static final int DEPTH = 3;

  private final Linker linker;
  private final Usages usages;
  private final HeldLocks locks;
  private final Set<Code> seen = new HashSet<>();

  public StaticMisuse(Usages usages) {
    this.linker = usages.linker();
    this.usages = usages;
    this.locks = new HeldLocks(usages, false);
  }

  /**
   * The first access, under no lock, that counts in a static field or changes an unsafe object in
   * one.
   */
  public @Nullable Value find(@Nullable Code method) {
    return find(method, DEPTH);
  }

  private @Nullable Value find(@Nullable Code method, int depth) {
    if (method == null || !seen.add(method)) {
      return null;
    }
    for (Value each : method.instructions()) {
      if (each.is(Opcode.PUTSTATIC) ? counts(each) : each.is(Opcode.GETSTATIC) && isChanged(each)) {
        return each;
      }
      if (depth > 0 && each.is(Opcode.INVOKESTATIC) && isUnlocked(each) && !isConditional(each)) {
        Value inner = find(linker.onlyTarget(each), depth - 1);
        if (inner != null) {
          return inner;
        }
      }
    }
    return null;
  }

  /** What follows a test of a static field may be a set-up that runs once, or a debugging aid. */
  private static boolean isConditional(Value at) {
    return at.code().instructions().stream()
        .limit(at.index())
        .filter(each -> each.instruction() instanceof BranchInstruction)
        .flatMap(test -> test.operand(0).values().stream())
        .anyMatch(tested -> tested.is(Opcode.GETSTATIC));
  }

  private boolean counts(Value write) {
    Field field = linker.field(write);
    return field != null
        && isUnlocked(write)
        && !isConditional(write)
        && write.sources().stream()
            .anyMatch(it -> it.is(Opcode.GETSTATIC) && field.equals(linker.field(it)));
  }

  private boolean isChanged(Value read) {
    Class<?> type = read.type();
    boolean tool =
        type != null
            && Platform.isJdk(type)
            && (FieldProof.isTool(type) || type == Calendar.class || type == StringBuilder.class);
    for (Use use : read.uses()) {
      String method = use.at().calledName();
      if (use.isReceiver()
          && isUnlocked(use.at())
          && (tool
              ? !method.equals("clone")
              : TableMethods.changes(method) && holdsPlainCollection(read))) {
        return true;
      }
    }
    return false;
  }

  private boolean holdsPlainCollection(Value read) {
    Field field = linker.field(read);
    return field != null
        && usages.stores(field).stream()
            .flatMap(store -> store.values().stream())
            .anyMatch(
                it ->
                    it.instruction() instanceof NewObjectInstruction object
                        && TableMethods.COLLECTIONS.contains(
                            TableMethods.jdkName(object.className().asInternalName())));
  }

  private boolean isUnlocked(Value at) {
    return !locks.areGuarded(List.of(at), false);
  }
}
