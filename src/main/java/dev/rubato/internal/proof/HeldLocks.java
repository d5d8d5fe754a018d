package dev.rubato.internal.proof;

import static java.util.Objects.requireNonNullElse;

import dev.rubato.internal.code.Code;
import dev.rubato.internal.code.Linker;
import dev.rubato.internal.code.Usages;
import dev.rubato.internal.code.Value;
import java.lang.classfile.Opcode;
import java.lang.classfile.instruction.ArrayLoadInstruction;
import java.lang.classfile.instruction.ConstantInstruction;
import java.lang.classfile.instruction.ExceptionCatch;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.constant.ClassDesc;
import java.lang.reflect.AccessFlag;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds the locks that are certainly held at an instruction. */
final class HeldLocks {
  /** A handler that unlocks does so within this many instructions. */
  private static final int UNLOCK_WITHIN = 8;

  /** Stands for the monitor of the object that a method was called on. */
  private static final Object THIS = "this";

  private final Usages usages;
  private final Map<Code, Set<Object>> onEntry = new HashMap<>();

  /**
   * Whether to count the locks that all callers of a method hold, which takes a search for those.
   */
  private final boolean asksCallers;

  HeldLocks(Usages usages, boolean asksCallers) {
    this.asksCallers = asksCallers;
    this.usages = usages;
  }

  /**
   * Whether there are some instructions, and one lock is held at all of them.
   *
   * @param global whether the lock must be the same for all objects, as for a static field
   */
  boolean areGuarded(Collection<Value> instructions, boolean global) {
    Set<Object> common = common(instructions);
    return common != null && common.stream().anyMatch(lock -> !global || isGlobal(lock));
  }

  private static boolean isGlobal(Object lock) {
    return lock instanceof Class
        || (lock instanceof Field field && Modifier.isStatic(field.getModifiers()));
  }

  /** Each lock is {@link #THIS}, a class or a field. Null stands for all, where nothing runs. */
  private @Nullable Set<Object> common(Collection<Value> instructions) {
    Set<Object> common = null;
    for (Value each : instructions) {
      Set<Object> held = heldAt(each);
      if (common == null) {
        common = held;
      } else {
        common.retainAll(held);
      }
    }
    return common;
  }

  private Set<Object> heldAt(Value at) {
    Code code = at.code();
    Set<Object> held = new HashSet<>(asksCallers ? heldOnEntry(code) : Set.of());
    if (code.is(AccessFlag.SYNCHRONIZED)) {
      held.add(code.is(AccessFlag.STATIC) ? code.owner().type() : THIS);
    }
    for (ExceptionCatch handler : code.handlers()) {
      if (handler.catchType().isEmpty()
          && code.indexOf(handler.tryStart()) <= at.index()
          && at.index() < code.indexOf(handler.tryEnd())) {
        addReleased(code, code.indexOf(handler.handler()), onlyReads(at), held);
      }
    }
    return held;
  }

  /** A read lock guards no other instruction. */
  private static boolean onlyReads(Value at) {
    return at.is(Opcode.GETFIELD)
        || TableMethods.QUERIES.contains(at.calledName())
        || TableMethods.VIEWS.contains(at.calledName())
        || at.calledName().equals("entrySet")
        || at.instruction() instanceof ArrayLoadInstruction;
  }

  private Set<Object> heldOnEntry(Code code) {
    Set<Object> held = onEntry.putIfAbsent(code, Set.of()); // A cycle of calls is given up on.
    if (held != null) {
      return held;
    }
    List<Value> callers =
        requireNonNullElse(usages.callers(code), List.<Value>of()).stream()
            .filter(call -> call.code() != code)
            .toList();
    held =
        usages.deeper(() -> requireNonNullElse(common(callers), new HashSet<>()), new HashSet<>());
    if (!callers.stream().allMatch(HeldLocks::isOnThis)) {
      held.removeIf(lock -> !isGlobal(lock));
    }
    onEntry.put(code, held);
    return held;
  }

  /** Whether a call or an access goes to the object whose method makes it, or is static. */
  static boolean isOnThis(Value at) {
    return at.is(Opcode.INVOKESTATIC) || at.operand(0).values().stream().allMatch(Value::isThis);
  }

  /** Both {@code synchronized} and {@code finally} compile to a handler that lets go. */
  private void addReleased(Code code, int start, boolean reading, Set<Object> held) {
    for (int index = start; index < Math.min(code.size(), start + UNLOCK_WITHIN); index++) {
      Value release = new Value(code, index);
      if (release.is(Opcode.MONITOREXIT) || release.calledName().startsWith("unlock")) {
        if (reading || !isOfReadLock(release)) {
          release.operand(0).values().forEach(lock -> addName(lock, held));
        }
        return;
      }
    }
  }

  private static boolean isOfReadLock(Value release) {
    return release.sources().stream()
        .anyMatch(it -> it.calledName().matches("readLock|unlockRead|asReadLock"));
  }

  private void addName(Value lock, Set<Object> held) {
    Field field = usages.linker().field(lock);
    if (field != null && isOnThis(lock)) {
      held.add(field);
    } else if (lock.isThis()) {
      held.add(THIS);
    } else if (lock.instruction() instanceof ConstantInstruction literal
        && literal.constantValue() instanceof ClassDesc name) {
      held.add(Objects.requireNonNullElse(Linker.load(name, lock.code()), THIS));
    } else if (lock.instruction() instanceof InvokeInstruction call
        && call.typeSymbol().parameterCount() == 0) {
      lock.operand(0).values().forEach(holder -> addName(holder, held)); // as for writeLock()
    }
  }
}
