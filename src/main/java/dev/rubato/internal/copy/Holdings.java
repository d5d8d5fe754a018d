package dev.rubato.internal.copy;

import static java.util.Objects.requireNonNull;

import dev.rubato.internal.code.Application;
import dev.rubato.internal.code.ClassCode;
import dev.rubato.internal.code.Linker;
import dev.rubato.internal.code.Origin;
import dev.rubato.internal.code.Platform;
import java.io.Serializable;
import java.lang.constant.Constable;
import java.lang.invoke.SerializedLambda;
import java.lang.ref.Reference;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Lists the objects that any object holds, as far as that can be seen, for a search that copies
 * nothing. It runs no code of the application, and does not open what somebody vouches for.
 */
public final class Holdings {
  /** What tells nothing of the code that an object has. */
  private static final Set<Class<?>> MARKERS =
      Set.of(
          Object.class,
          Record.class,
          Enum.class,
          Serializable.class,
          Cloneable.class,
          Comparable.class,
          Constable.class);

  private static final ClassValue<List<Field>> REFERENCES =
      new ClassValue<>() {
        @Override
        protected List<Field> computeValue(Class<?> type) {
          boolean closed =
              (TypeRules.isVouchedFor(type) && !Linker.isEnum(type))
                  || ClassLoader.class.isAssignableFrom(type)
                  || Thread.class.isAssignableFrom(type);
          List<Field> references = new ArrayList<>();
          for (Class<?> each = type;
              !closed && each != null && !Platform.contains(each);
              each = each.getSuperclass()) {
            for (Field field : declaredFields(each)) {
              if (mayLeadToCode(field) && field.trySetAccessible()) {
                references.add(field);
              }
            }
          }
          return references;
        }
      };

  private Holdings() {}

  private static Field[] declaredFields(Class<?> type) {
    try {
      return type.getDeclaredFields();
    } catch (NoClassDefFoundError missing) {
      if (Application.isLibrary(type)) {
        return new Field[0]; // It has an optional dependency.
      }
      throw missing;
    }
  }

  private static boolean mayLeadToCode(Field field) {
    return !Modifier.isStatic(field.getModifiers())
        && !field.getType().isPrimitive()
        && field.getType() != String.class
        && !TypeRules.isExempt(field);
  }

  /** The readable fields through which an instance of a class may hold other objects. */
  public static List<Field> references(Class<?> type) {
    return REFERENCES.get(type);
  }

  /** Whether a value holds nothing, and has no code but the JDK's. */
  public static boolean isInert(@Nullable Object value) {
    return JdkTypes.isPlainValue(value)
        || (Platform.isJdk(requireNonNull(value).getClass())
            && JdkTypes.isShareable(value.getClass()));
  }

  public static void forEach(Object object, Consumer<@Nullable Object> action) {
    Class<?> type = object.getClass();
    SerializedLambda lambda =
        object instanceof Serializable code ? Captures.serializedLambda(code) : null;
    Movable<?> box = BoxShape.inside(object);
    if (lambda != null) {
      Arrays.asList(Captures.values(lambda)).forEach(action);
    } else if (box != null) {
      action.accept(box);
    } else if (object instanceof Object[] array) {
      Arrays.asList(array).forEach(action);
    } else if (Proxy.isProxyClass(type)) {
      action.accept(Proxy.getInvocationHandler(object));
    } else {
      for (Field field : references(type)) {
        action.accept(Fields.get(field, object));
      }
      if (inheritsFromJdk(object)) {
        ofJdkClass(object).forEach(action);
      }
    }
  }

  /** Whether the JDK's own code answers for the contents, so that asking it is harmless. */
  private static boolean inheritsFromJdk(Object object) {
    Class<?> base = object.getClass();
    while (!Platform.contains(base)) {
      base = base.getSuperclass();
    }
    return base != Object.class
        && (base == object.getClass() || !Modifier.isAbstract(base.getModifiers()))
        && !Platform.isRubato(base)
        && !TypeRules.isVouchedFor(object.getClass());
  }

  private static List<@Nullable Object> ofJdkClass(Object object) {
    List<@Nullable Object> held = new ArrayList<>();
    held.add(JdkTypes.comparatorOf(object));
    try {
      if (object instanceof Collection || object instanceof Map) {
        held.add(Wrappers.unwrap(object));
      }
      switch (object) {
        case PriorityQueue<?> queue -> {
          held.add(queue.comparator());
          held.addAll(queue);
        }
        case Collection<?> collection -> held.addAll(collection);
        case Map<?, ?> map -> {
          held.addAll(map.keySet());
          held.addAll(map.values());
        }
        case Map.Entry<?, ?> entry -> Collections.addAll(held, entry.getKey(), entry.getValue());
        case Optional<?> optional -> held.add(optional.orElse(null));
        case AtomicReference<?> reference -> held.add(reference.get());
        case Reference<?> reference -> held.add(reference.get());
        case Throwable failure ->
            Collections.addAll(held, failure.getCause(), failure.getSuppressed());
        case Comparator<?> order
            when order instanceof Serializable
                && !order.getClass().isHidden()
                && !(order instanceof Enum) ->
            held.addAll(new SerialForm(order.getClass()).read(order).values());
        default -> {}
      }
    } catch (RuntimeException changing) {
      // A library's private collection, which another thread is working on.
    }
    return held;
  }

  /**
   * The application's objects in a library's: those that it may call, and those in its own fields.
   */
  static List<Object> callbacks(Object root) {
    List<Object> found = new ArrayList<>();
    Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    Map<Class<?>, Boolean> owned = new HashMap<>();
    Deque<Object> pending = new ArrayDeque<>(List.of(root));
    seen.add(root);
    Set<Object> own = Collections.newSetFromMap(new IdentityHashMap<>());
    references(root.getClass()).forEach(field -> own.add(Fields.get(field, root)));
    for (Object next = pending.poll(); next != null; next = pending.poll()) {
      if (next == root
          || isPlainSubclass(next)
          || !owned.computeIfAbsent(next.getClass(), Holdings::isApplications)) {
        forEach(
            next,
            part -> {
              if (part != null && !isInert(part) && seen.add(part)) {
                pending.add(part);
              }
            });
      } else if (isCallback(next.getClass()) || own.contains(next)) {
        found.add(next);
      }
    }
    return found;
  }

  /** Whether somebody wrote this class or lambda who can change it. */
  static boolean isApplications(Class<?> type) {
    Class<?> source = type.isHidden() ? type.getNestHost() : type;
    return !type.isArray()
        && !Platform.contains(source)
        && !Origin.of(source).isGenerated()
        && !Application.isLibrary(source);
  }

  /**
   * Whether it adds only code to a map of the JDK's, as one with a {@code removeEldestEntry} does.
   */
  private static boolean isPlainSubclass(Object object) {
    Class<?> type = object.getClass();
    return type.getSuperclass() == LinkedHashMap.class
        && references(type).isEmpty()
        && Arrays.stream(type.getDeclaredFields()).noneMatch(TypeRules::isVariable);
  }

  private static boolean isCallback(Class<?> type) {
    if (hasAnnotatedMethods(type)) {
      return true;
    }
    return !Throwable.class.isAssignableFrom(type)
        && new Linker()
            .supertypes(type).stream().anyMatch(it -> !MARKERS.contains(it) && !isApplications(it));
  }

  /** A library may find those by reflection, as an event bus finds its subscribers. */
  private static boolean hasAnnotatedMethods(Class<?> type) {
    ClassCode code = ClassCode.read(type);
    return code != null
        && code.methods().stream()
            .flatMap(method -> method.annotations().stream())
            .map(it -> Linker.load(it.classSymbol(), type))
            .anyMatch(
                it ->
                    it != null
                        && Application.isLibrary(it)
                        && !it.getSimpleName().matches(".*Null.*|Non.*"));
  }
}
