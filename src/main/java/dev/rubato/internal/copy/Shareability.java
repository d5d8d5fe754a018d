package dev.rubato.internal.copy;

import dev.rubato.internal.copy.Shape.Kind;
import java.lang.reflect.Type;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Decides what several Ractors may hold at once. */
public final class Shareability {
  private static final List<Class<?>> UNSAFE =
      List.of(
          ArrayList.class,
          ArrayDeque.class,
          LinkedHashMap.class,
          LinkedHashSet.class,
          TreeMap.class,
          TreeSet.class,
          StringBuilder.class);

  private Shareability() {}

  /** Whether nothing that the value leads to can change, apart from what is trusted. */
  public static boolean isShareable(@Nullable Object value) {
    return value == null || isShareableByClass(value) || obstacle(value, Object.class) == null;
  }

  /** A quick answer from the class alone, without allocation. False means "don't know". */
  public static boolean isShareableByClass(@Nullable Object value) {
    return Shapes.isShareableByClass(value);
  }

  /** The same, and also false if the class is new to a receiver. */
  public static boolean isShareableByClass(@Nullable Object value, Familiar familiar) {
    if (value == null || JdkTypes.isPlainValue(value)) {
      return true;
    }
    Shape shape = Shapes.of(value);
    return shape.kind == Kind.SHARED
        && (familiar == Familiar.NOTHING || familiar.classes().contains(shape.classNumber));
  }

  /**
   * Returns null if the value is shareable, and otherwise a line that starts with {@code rootName},
   * such as "PricingService.cache is a java.util.HashMap".
   */
  public static @Nullable String whyNot(@Nullable Object value, String rootName) {
    return whyNot(value, Object.class, rootName);
  }

  /** The same for the value of a final field, whose type may show what a container can hold. */
  public static @Nullable String whyNot(@Nullable Object value, Type declared, String rootName) {
    Refusal refusal = value == null || isShareableByClass(value) ? null : obstacle(value, declared);
    return refusal == null ? null : refusal.line(rootName);
  }

  /** As {@link #whyNot(Object, String)}, for a value that has no name. */
  public static @Nullable String whyNot(Object value) {
    return whyNot(value, Refusal.nameOf(value));
  }

  /** Takes every instance of a type and its subtypes for shareable from now on. */
  public static synchronized void trust(Class<?> type) {
    if (type.isArray()
        || BoxShape.isBox(type)
        || UNSAFE.stream().anyMatch(type::isAssignableFrom)) {
      throw new IllegalArgumentException(
          "cannot trust "
              + type.getTypeName()
              + ", which covers objects that are not thread-safe. Trust a narrower type, or one"
              + " object with Trusted.of(it).");
    }
    if (TypeRules.trust(type)) {
      Shapes.forget();
    }
  }

  /**
   * Returns null if a value is not shareable, and otherwise the objects in it that may bring
   * classes new to a receiver.
   */
  public static @Nullable List<Object> strangersIn(@Nullable Object value, Familiar familiar) {
    if (value == null || isShareableByClass(value, familiar)) {
      return List.of();
    }
    var walk = new ProofShape.Walk(Object.class, familiar);
    return walk.obstacle(value) == null ? walk.strangers : null;
  }

  /** Whether an object is remembered as shareable, so that no copy looks into it. */
  public static boolean isRemembered(Object value) {
    Shape shape = Shapes.of(value);
    return shape.kind != Kind.SHARED && shape.shares(value);
  }

  /** Reads the rules that a class loader brings. */
  public static void loadRules(@Nullable ClassLoader loader) {
    Shapes.loadRules(loader);
  }

  /** Whether no direct instance of a class can be shareable, whatever it holds. */
  public static boolean excludes(Class<?> type) {
    Shape shape = Shapes.ofClass(type);
    return shape.kind == Kind.MUTABLE && shape.proof == null;
  }

  /** Takes in what an array or a collection holds, and its comparator. */
  public static void forEachElement(Object table, Consumer<@Nullable Object> action) {
    ProofShape.forEachElement(table, table.getClass(), action);
  }

  private static @Nullable Refusal obstacle(Object value, Type declared) {
    return new ProofShape.Walk(declared, Familiar.NOTHING).obstacle(value);
  }
}
