package dev.rubato.internal.copy;

import static java.util.Objects.requireNonNull;

import dev.rubato.internal.code.Application;
import dev.rubato.internal.code.Linker;
import java.lang.ref.WeakReference;
import java.lang.reflect.Modifier;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The functions that users have given to copy their types with. It keeps no class loader alive. */
final class Prescriptions {
  private static final Map<Class<?>, WeakReference<Function<Object, ?>>> BY_TYPE =
      Collections.synchronizedMap(new WeakHashMap<>());

  /** A function lives as long as the class that has its code, or the type that it copies. */
  private static final ClassValue<Map<Class<?>, Object>> KEPT =
      new ClassValue<>() {
        @Override
        protected Map<Class<?>, Object> computeValue(Class<?> code) {
          return Collections.synchronizedMap(new WeakHashMap<>());
        }
      };

  private Prescriptions() {}

  static void add(Class<?> type, Function<Object, ?> function) {
    Class<?> keeper = function.getClass();
    for (var loader = type.getClassLoader(); loader != null; loader = loader.getParent()) {
      if (loader == function.getClass().getClassLoader()) {
        keeper = type;
      }
    }
    KEPT.get(JdkTypes.isJdk(keeper) ? type : keeper).put(type, function);
    BY_TYPE.put(type, new WeakReference<>(function));
  }

  /** The shape that calls the function of the nearest supertype that has one, if any has. */
  static @Nullable Shape of(Class<?> type) {
    for (Class<?> each : BY_TYPE.isEmpty() ? Set.<Class<?>>of() : new Linker().supertypes(type)) {
      WeakReference<Function<Object, ?>> function = BY_TYPE.get(each);
      if (function != null && !function.refersTo(null)) {
        return calling(
            original -> requireNonNull(function.get(), "its class was unloaded").apply(original),
            each,
            "the function given to Sharing.copyWith(" + each.getSimpleName() + ".class, ...)");
      }
    }
    return null;
  }

  /** A shape that leaves the copy to somebody's code, which is named in refusals. */
  static Shape calling(
      Function<Object, @Nullable Object> function, Class<?> declared, String name) {
    return new LeafShape(
        original -> {
          Object copy;
          try {
            copy = function.apply(original);
          } catch (Exception e) {
            throw new Refusal(", for which " + name + " threw " + e, "Let it return a copy.", e);
          }
          Class<?> type = original.getClass();
          if (!type.isInstance(copy) && !(declared.isInstance(copy) && isNameless(type))) {
            String result = copy == null ? "null" : "a " + copy.getClass().getTypeName();
            throw new Refusal(
                ", for which " + name + " returned " + result,
                "Let it return a " + type.getTypeName() + ".");
          }
          return requireNonNull(copy);
        });
  }

  /** Whether no variable of the user's can have this type. */
  private static boolean isNameless(Class<?> type) {
    return type.isAnonymousClass()
        || type.isHidden()
        || (!Modifier.isPublic(type.getModifiers())
            && (JdkTypes.isJdk(type) || Application.isLibrary(type)));
  }
}
