package dev.rubato.internal.copy;

import dev.rubato.function.Shareable;
import dev.rubato.internal.code.Linker;
import dev.rubato.internal.code.Platform;
import dev.rubato.internal.proof.ClassProof;
import dev.rubato.internal.proof.FieldProof;
import dev.rubato.internal.proof.Role;
import dev.rubato.internal.proof.Rule;
import dev.rubato.internal.proof.Rule.Verdict;
import dev.rubato.internal.proof.Rules;
import java.io.Serializable;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.WeakHashMap;

/** What a class alone says about the shareability of its instances. */
public final class TypeRules {
  private static final Set<Class<?>> TRUSTED =
      Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

  private TypeRules() {}

  /** Returns false if the type was trusted already. */
  static boolean trust(Class<?> type) {
    return TRUSTED.add(type);
  }

  /** Whether every value of a variable of this type is shareable. */
  public static boolean coversSubtypes(Class<?> declared) {
    return new Search(false, false).declared(declared).succeeds();
  }

  /** Whether a table of this type can hold only what is shareable. */
  public static boolean coversElements(Type table) {
    return new Search(false, false).elements(table).succeeds();
  }

  /**
   * Whether whatever may be put later into a container of this type is shareable. Those values
   * can't be looked at, so a class that is immutable by contract is believed although not final.
   *
   * @param trustsVariables whether somebody else answers for the type variables in it
   */
  public static boolean admitsElements(Type container, boolean trustsVariables) {
    return new Search(true, trustsVariables).elements(container).succeeds();
  }

  /** As {@link #admitsElements}, for a field that is a cache or is guarded. */
  public static boolean admitsChanges(Field field, boolean trustsVariables) {
    return new Search(true, trustsVariables).changing(field).succeeds();
  }

  /** Whether every instance of exactly this class is shareable. */
  static boolean coversInstances(Class<?> exact) {
    return new Search(false, false).exact(exact).succeeds();
  }

  /** Whether a field's value can be left unread: whatever it is, it is shareable. */
  static boolean isSettled(Field field) {
    return isExempt(field) || coversSubtypes(field.getType());
  }

  static boolean isExempt(Field field) {
    return !JdkTypes.isJdk(field.getDeclaringClass()) && field.isAnnotationPresent(Shareable.class);
  }

  /** Whether a field keeps its object from being shareable. */
  static boolean isVariable(Field field) {
    int modifiers = field.getModifiers();
    return !Modifier.isFinal(modifiers) && !(Modifier.isVolatile(modifiers) && isExempt(field));
  }

  /** Reads no bytecode for a field whose declaration says all that bytecode could. */
  static Role roleOf(Class<?> holder, Field field) {
    Class<?> type = field.getType();
    boolean plain = type.isPrimitive() || type == String.class || type.isRecord() || type.isEnum();
    return !isVariable(field) && (plain || holder.isHidden())
        ? Role.FIXED
        : ClassProof.of(holder).role(field);
  }

  /** The instance fields of a class and its superclasses, the topmost first. */
  static List<Field> fields(Class<?> type) {
    Class<?> parent = type.getSuperclass();
    List<Field> fields = parent == null ? new ArrayList<>() : fields(parent);
    if (!JdkTypes.holdsOnlyCaches(type)) {
      for (Field field : type.getDeclaredFields()) {
        if (!Modifier.isStatic(field.getModifiers())) {
          fields.add(field);
        }
      }
    }
    return fields;
  }

  /** Whether this is one of Rubato's own locks, queues, threads or fibers, or a piece of one. */
  static boolean isRubatoPrimitive(Class<?> type) {
    return Platform.isRubato(type)
        && !type.isRecord()
        && !type.isHidden()
        && !Throwable.class.isAssignableFrom(type);
  }

  /** Whether somebody vouches for this type or a supertype, and so for all of its subtypes. */
  public static boolean isVouchedFor(Class<?> type) {
    if (isPromised(type)) {
      return true;
    }
    Rule rule = Rules.of(type);
    return rule != null && rule.isUnconditional();
  }

  /** Whether the program itself does, which unlike a rule covers every method. */
  public static boolean isPromised(Class<?> type) {
    for (Class<?> each : new Linker().supertypes(type)) {
      if (TRUSTED.contains(each) || isAnnotated(each)) {
        return true;
      }
    }
    return false;
  }

  /**
   * The interfaces of bodies and jobs promise nothing, but each bears an annotation, and the first
   * that a JVM parses takes it tens of milliseconds.
   */
  private static boolean isAnnotated(Class<?> type) {
    boolean ofBodies =
        type.isInterface() && Serializable.class.isAssignableFrom(type) && Platform.isRubato(type);
    return !ofBodies && !JdkTypes.isJdk(type) && type.isAnnotationPresent(Shareable.class);
  }

  /** A copy of an enum constant can't exist, so it is shared whatever its fields are. */
  private static boolean isTakenOnTrust(Class<?> type) {
    return Enum.class.isAssignableFrom(type) || isVouchedFor(type);
  }

  /** Looks for a mutable class among all that fields and {@code permits} clauses lead to. */
  private static final class Search {
    /** Whether contracts are believed: see {@link #admitsElements}. */
    private final boolean lenient;

    private final boolean trustsVariables;
    private final Set<Type> seen = new HashSet<>();
    private final Deque<Type> pending = new ArrayDeque<>();
    private boolean failed;

    Search(boolean lenient, boolean trustsVariables) {
      this.lenient = lenient;
      this.trustsVariables = trustsVariables;
    }

    Search declared(Type type) {
      boolean plain = type == String.class || (type instanceof Class<?> raw && raw.isPrimitive());
      if (!plain && seen.add(type)) {
        pending.add(type);
      }
      return this;
    }

    Search elements(Type table) {
      if (table instanceof Class<?> array && array.isArray()) {
        Class<?> row = array.getComponentType();
        return row.isArray() ? elements(row) : declared(row);
      }
      if (table instanceof ParameterizedType generic) {
        for (Type argument : generic.getActualTypeArguments()) {
          declared(argument);
        }
      } else {
        failed |= table != BitSet.class;
      }
      return this;
    }

    /** A final one is guarded with its contents, and any other holds one value after another. */
    Search changing(Field field) {
      if (!Modifier.isFinal(field.getModifiers())) {
        return declared(field.getGenericType());
      }
      return FieldProof.isTool(field.getType()) ? this : elements(field.getGenericType());
    }

    Search exact(Class<?> type) {
      if (JdkTypes.isShareable(type) || isTakenOnTrust(type)) {
        return this;
      }
      Rule rule = Rules.of(type);
      failed |=
          type.isArray()
              || isRubatoPrimitive(type)
              || JdkTypes.hidesFields(type)
              || (rule != null && rule.verdict() == Verdict.REFUSE);
      for (Field field : failed ? List.<Field>of() : fields(type)) {
        if (failed || (JdkTypes.isJdk(field.getDeclaringClass()) && !type.isRecord())) {
          failed = true;
        } else if (isVariable(field) || !isExempt(field)) {
          // Where there is a rule, somebody has found that no proof succeeds.
          field(
              field,
              rule == null ? roleOf(type, field) : isVariable(field) ? Role.VARIABLE : Role.FIXED);
        }
      }
      return this;
    }

    private void field(Field field, Role role) {
      switch (role) {
        case FIXED -> declared(lenient ? field.getGenericType() : field.getType());
        case IMMUTABLE, TABLE -> elements(field.getGenericType());
        case CACHE, GUARDED -> {
          if (lenient) {
            changing(field);
          } else {
            failed = !admitsChanges(field, false);
          }
        }
        case CONTAINER, SORTED_TABLE -> {
          failed = !lenient; // Its callbacks must be looked at.
          elements(field.getGenericType());
        }
        case VARIABLE -> failed = true;
      }
    }

    boolean succeeds() {
      while (!failed && !pending.isEmpty()) {
        Type next = pending.remove();
        if (next instanceof Class<?> type) {
          visit(type, type);
        } else if (next instanceof ParameterizedType generic) {
          visit((Class<?>) generic.getRawType(), generic);
        } else if (next instanceof WildcardType wildcard) {
          declared(wildcard.getUpperBounds()[0]);
        } else if (!(next instanceof TypeVariable<?> variable)) {
          failed = true;
        } else if (!trustsVariables) {
          declared(variable.getBounds()[0]);
        }
      }
      return !failed;
    }

    private void visit(Class<?> type, Type written) {
      if (isTakenOnTrust(type) || (lenient && isBelieved(type, written))) {
        return;
      }
      if (type.isSealed()) {
        for (Class<?> permitted : type.getPermittedSubclasses()) {
          declared(permitted);
        }
      } else {
        failed = type.isArray() || !Modifier.isFinal(type.getModifiers());
      }
      if (!failed && !Modifier.isAbstract(type.getModifiers())) {
        exact(type);
      }
    }

    private boolean isBelieved(Class<?> type, Type written) {
      Rule rule = Rules.of(type);
      boolean ruled = rule != null && rule.shares() && rule.names("if").isEmpty();
      boolean holder =
          type == Optional.class
              || (ruled
                  && rule != null
                  && type.getTypeParameters().length > 0
                  && rule.verdict() != Verdict.THREAD_SAFE);
      if (holder) {
        elements(written);
      }
      return holder || ruled || JdkTypes.isShareable(type);
    }
  }
}
