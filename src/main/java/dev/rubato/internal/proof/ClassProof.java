package dev.rubato.internal.proof;

import dev.rubato.internal.code.Linker;
import dev.rubato.internal.code.Usages;
import dev.rubato.internal.engine.support.ClassCache;
import java.lang.ref.WeakReference;
import java.lang.reflect.Field;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What bytecode shows of the direct instances of one class. Each answer is worked out once. */
public final class ClassProof {
  private static final ClassValue<ClassProof> PROOFS =
      new ClassCache<>() {
        @Override
        protected ClassProof compute(Class<?> type) {
          return new ClassProof(type);
        }
      };

  private final Class<?> type;
  private final Map<Field, Role> roles = new HashMap<>();

  /** The decoded class files, which are big, and needed only for the first few questions. */
  private WeakReference<@Nullable FieldProof> work = new WeakReference<>(null);

  private ClassProof(Class<?> type) {
    this.type = type;
  }

  public static ClassProof of(Class<?> type) {
    return PROOFS.get(type);
  }

  /** The role of an instance field that the class declares or inherits. */
  public Role role(Field field) {
    return ask(proof -> roles.computeIfAbsent(field, proof::role), Role.VARIABLE);
  }

  /** Whether one of its fields shows that an instance is meant for several threads at once. */
  public boolean synchronises(Field field) {
    return ask(proof -> proof.isSynchronised(field), false);
  }

  /** Whether most of its methods show that, whatever fields they use. */
  public boolean locksMostMethods() {
    return ask(proof -> proof.locksMostMethods(type), false);
  }

  /** Loads classes but initialises none, so the lock can't close a cycle with an initialiser. */
  private synchronized <T> T ask(Function<FieldProof, T> question, T unknown) {
    FieldProof proof = work.get();
    if (proof == null) {
      proof = new FieldProof(new Usages(new Linker(), type, false), type);
      work = new WeakReference<>(proof);
    }
    try {
      return question.apply(proof);
    } catch (LinkageError optionalDependency) {
      return unknown;
    }
  }
}
