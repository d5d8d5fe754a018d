package dev.rubato.internal.copy;

import dev.rubato.internal.code.ClassCode;
import dev.rubato.internal.code.Code;
import dev.rubato.internal.code.Linker;
import dev.rubato.internal.code.Platform;
import dev.rubato.internal.code.Value;
import java.lang.classfile.Opcode;
import java.lang.classfile.instruction.ConstantInstruction;
import java.lang.classfile.instruction.FieldInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The fields in which a class keeps hash codes, which need not be true of a copy. */
final class StoredHashes {
  /** The fields that {@code hashCode} fills on demand, each with its value until then. */
  final Map<Field, @Nullable Object> caches = new HashMap<>();

  /** The fields that get a hash at another time, such as in a constructor. */
  private final Set<Field> eager = new LinkedHashSet<>();

  /** The fields that {@code equals} reads, and so those that a hash depends on. */
  private final Set<Field> compared = new LinkedHashSet<>();

  /** For those of them that have one, the method of the object itself whose result they get. */
  private final Map<Field, Method> formulas = new HashMap<>();

  private final List<Field> references;
  private boolean byIdentity;

  StoredHashes(Class<?> type, List<Field> fields) {
    references = fields.stream().filter(field -> !TypeRules.isSettled(field)).toList();
    var linker = new Linker();
    List<Value> hashing = reach(linker.method(type, "hashCode()I"), type, linker);
    for (Field field : fields) {
      if (!List.of(int.class, long.class, Integer.class).contains(field.getType())) {
        continue;
      }
      for (Value store : stores(field, linker)) {
        List<Value> sources = new ArrayList<>(store.sources());
        for (Value source : store.sources()) {
          sources.addAll(reach(callOnThis(source, type, linker), type, linker));
        }
        boolean used = reads(hashing, field, linker);
        boolean identity =
            sources.stream().anyMatch(it -> it.calledName().equals("identityHashCode"));
        boolean isHash =
            mentionsHash(field.getName()) || sources.stream().anyMatch(StoredHashes::isHash);
        if (used && isHash && hashing.contains(store)) {
          addCache(field, store.code(), fields, linker);
        } else if (used ? isHash : identity && !JdkTypes.isKeyed(type)) {
          eager.add(field);
          byIdentity |= identity;
          addFormula(field, store, type, linker);
        }
      }
    }
    eager.removeAll(caches.keySet());
    if (!eager.isEmpty()) {
      List<Value> equals = reach(linker.method(type, "equals(Ljava/lang/Object;)Z"), type, linker);
      references.stream().filter(field -> reads(equals, field, linker)).forEach(compared::add);
    }
  }

  private void addFormula(Field hash, Value store, Class<?> type, Linker linker) {
    for (Value stored : store.operand(1).values()) {
      Code method = callOnThis(stored, type, linker);
      if (method != null
          && method.type().parameterCount() == 0
          && !method.name().equals("hashCode")
          && stored.operand(0).values().stream().anyMatch(Value::isThis)) {
        Arrays.stream(method.owner().type().getDeclaredMethods())
            .filter(
                it ->
                    it.getName().equals(method.name())
                        && it.getParameterCount() == 0
                        && it.trySetAccessible())
            .forEach(it -> formulas.put(hash, it));
      }
    }
  }

  /** A cache starts with a constant, and may come with a flag that is set beside it. */
  private void addCache(Field cache, Code filler, List<Field> fields, Linker linker) {
    caches.put(cache, Fields.zero(cache.getType()));
    for (Value store : stores(cache, linker)) {
      if (store.code() != filler
          && cache.getType().isPrimitive()
          && constant(store) instanceof Number unset) {
        caches.put(cache, unset);
      }
    }
    for (Field flag : fields) {
      for (Value store :
          flag.getType() == boolean.class ? stores(flag, linker) : List.<Value>of()) {
        if (store.code() == filler && constant(store) instanceof Integer done) {
          caches.put(flag, done == 0);
        }
      }
    }
  }

  private static @Nullable Object constant(Value store) {
    Set<Value> values = store.operand(1).values();
    return values.size() == 1
            && values.iterator().next().instruction() instanceof ConstantInstruction constant
        ? constant.constantValue()
        : null;
  }

  private static List<Value> stores(Field field, Linker linker) {
    ClassCode code = linker.code(field.getDeclaringClass());
    return code == null
        ? List.of()
        : code.instructions().stream()
            .filter(it -> it.is(Opcode.PUTFIELD) && names(it, field, linker))
            .toList();
  }

  private static boolean reads(List<Value> code, Field field, Linker linker) {
    return code.stream().anyMatch(it -> it.is(Opcode.GETFIELD) && names(it, field, linker));
  }

  private static boolean names(Value access, Field field, Linker linker) {
    return access.instruction() instanceof FieldInstruction named
        && named.name().equalsString(field.getName())
        && field.equals(linker.field(access));
  }

  private static boolean isHash(Value call) {
    return mentionsHash(call.calledName())
        || call.handles().stream().anyMatch(it -> mentionsHash(it.methodName()));
  }

  static boolean mentionsHash(String name) {
    return name.contains("hash") || name.contains("Hash");
  }

  /** The instructions of a method, and of the methods of the same class that it calls. */
  private static List<Value> reach(@Nullable Code start, Class<?> type, Linker linker) {
    Set<Code> seen = new HashSet<>();
    List<Value> all = new ArrayList<>();
    Code next = start;
    for (int i = 0; ; next = callOnThis(all.get(i++), type, linker)) {
      if (next != null && seen.add(next)) {
        all.addAll(next.instructions());
      }
      if (i == all.size()) {
        return all;
      }
    }
  }

  private static @Nullable Code callOnThis(Value at, Class<?> type, Linker linker) {
    if (!(at.instruction() instanceof InvokeInstruction call)) {
      return null;
    }
    Class<?> owner = Linker.load(call.owner().asSymbol(), at.code());
    if (owner == null || Platform.contains(owner) || !owner.isAssignableFrom(type)) {
      return null;
    }
    return linker.method(at.is(Opcode.INVOKEVIRTUAL) ? type : owner, Linker.signature(call));
  }

  boolean needsReview() {
    return !eager.isEmpty() && (byIdentity || !compared.isEmpty());
  }

  /**
   * Puts right a hash that has a formula or is just an identity hash, and refuses any other stale
   * one.
   */
  void review(Object original, Object copy) {
    for (Field hash : eager) {
      if (recompute(hash, original, copy)
          || mend(hash, original, original, copy, copy)
          || references.stream()
              .anyMatch(
                  it ->
                      mend(hash, original, Fields.get(it, original), copy, Fields.get(it, copy)))) {
        continue;
      }
      for (Field field : compared) {
        @Nullable Object[] before = {Fields.get(field, original)};
        @Nullable Object[] after = {Fields.get(field, copy)};
        if (before[0] != after[0]
            && (byIdentity || Arrays.deepHashCode(before) != Arrays.deepHashCode(after))) {
          throw new Refusal(
              ", whose `%s` keeps a hash of `%s`, and the copy of that hashes differently"
                  .formatted(hash.getName(), field.getName()),
              "Let hashCode() compute it, at once or on demand, or use Sharing.copyWith.");
        }
      }
    }
  }

  /** Uses the class's own formula, if that gives what the original holds. */
  private boolean recompute(Field hash, Object original, Object copy) {
    Method formula = formulas.get(hash);
    try {
      if (formula == null
          || !Objects.equals(formula.invoke(original), Fields.get(hash, original))) {
        return false;
      }
      Fields.set(hash, copy, formula.invoke(copy));
      return true;
    } catch (ReflectiveOperationException e) {
      throw Refusal.of(e);
    }
  }

  private static boolean mend(
      Field hash, Object original, @Nullable Object part, Object copy, @Nullable Object copied) {
    if (part == null
        || !Objects.equals(Fields.get(hash, original), System.identityHashCode(part))) {
      return false;
    }
    Fields.set(hash, copy, System.identityHashCode(copied));
    return true;
  }
}
