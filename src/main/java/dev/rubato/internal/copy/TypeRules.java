package dev.rubato.internal.copy;

import dev.rubato.function.Shareable;
import dev.rubato.internal.code.Platform;
import java.io.Serializable;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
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
    return new Search().declared(declared).succeeds();
  }

  /** Whether every instance of exactly this class is shareable. */
  static boolean coversInstances(Class<?> exact) {
    return new Search().exact(exact).succeeds();
  }

  /** Whether a field's value can be left unread: whatever it is, it is shareable. */
  static boolean isSettled(Field field) {
    return isExempt(field) || coversSubtypes(field.getType());
  }

  private static boolean isExempt(Field field) {
    return !JdkTypes.isJdk(field.getDeclaringClass()) && field.isAnnotationPresent(Shareable.class);
  }

  /** Whether a field keeps its object from being shareable. */
  static boolean isVariable(Field field) {
    int modifiers = field.getModifiers();
    return !Modifier.isFinal(modifiers) && !(Modifier.isVolatile(modifiers) && isExempt(field));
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
    if (JdkTypes.isTrustedFamily(type) || TRUSTED.contains(type) || isAnnotated(type)) {
      return true;
    }
    for (Class<?> implemented : type.getInterfaces()) {
      if (isVouchedFor(implemented)) {
        return true;
      }
    }
    return type.getSuperclass() != null && isVouchedFor(type.getSuperclass());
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
    private final Set<Class<?>> seen = new HashSet<>();
    private final Deque<Class<?>> pending = new ArrayDeque<>();
    private boolean failed;

    Search declared(Class<?> type) {
      if (!type.isPrimitive() && type != String.class && seen.add(type)) {
        pending.add(type);
      }
      return this;
    }

    Search exact(Class<?> type) {
      if (JdkTypes.isShareable(type) || isTakenOnTrust(type)) {
        return this;
      }
      if (type.isArray() || isRubatoPrimitive(type) || JdkTypes.hidesFields(type)) {
        failed = true;
        return this;
      }
      for (Field field : fields(type)) {
        if (isVariable(field) || (JdkTypes.isJdk(field.getDeclaringClass()) && !type.isRecord())) {
          failed = true;
        } else if (!isExempt(field)) {
          declared(field.getType());
        }
      }
      return this;
    }

    boolean succeeds() {
      while (!failed && !pending.isEmpty()) {
        Class<?> type = pending.remove();
        if (isTakenOnTrust(type)) {
          continue;
        }
        if (type.isSealed()) {
          for (Class<?> permitted : type.getPermittedSubclasses()) {
            declared(permitted);
          }
        } else if (type.isArray() || !Modifier.isFinal(type.getModifiers())) {
          return false;
        }
        if (!Modifier.isAbstract(type.getModifiers())) {
          exact(type);
        }
      }
      return !failed;
    }
  }
}
