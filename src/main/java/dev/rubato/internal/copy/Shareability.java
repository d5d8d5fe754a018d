package dev.rubato.internal.copy;

import dev.rubato.internal.copy.Shape.Kind;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.TreeMap;
import java.util.TreeSet;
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
    return value == null || isShareableByClass(value) || obstacle(value) == null;
  }

  /** A quick answer from the class alone, without allocation. False means "don't know". */
  public static boolean isShareableByClass(@Nullable Object value) {
    return Shapes.isShareableByClass(value);
  }

  /**
   * Returns null if the value is shareable, and otherwise a line that starts with {@code rootName},
   * such as "PricingService.cache is a java.util.HashMap".
   */
  public static @Nullable String whyNot(@Nullable Object value, String rootName) {
    Refusal refusal = value == null || isShareableByClass(value) ? null : obstacle(value);
    return refusal == null ? null : refusal.line(rootName);
  }

  /** As {@link #whyNot(Object, String)}, for a value that has no name. */
  public static @Nullable String whyNot(Object value) {
    return whyNot(value, Refusal.nameOf(value));
  }

  /** What one of the JDK's immutable holders, such as a reversed comparator, holds. */
  public static @Nullable Object[] partsOfHolder(Object holder) {
    Shape shape = Shapes.of(holder);
    return shape.kind == Kind.FROZEN ? shape.parts(holder) : Shape.NO_PARTS;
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

  private static @Nullable Refusal obstacle(Object value) {
    try {
      new GraphWalk() {
        @Override
        void admit(WalkNode node) {
          if (node.shape.kind != Kind.FROZEN) {
            throw new Refusal(node.shape.whyMutable(), "");
          }
        }
      }.walk(value);
      return null;
    } catch (Refusal refusal) {
      return refusal;
    }
  }
}
