package dev.rubato.internal.copy;

import static java.util.Objects.requireNonNull;

import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * An {@code Owned} box. Its copy is an empty successor, to which a {@link Shipment} moves the
 * contents. That class lies in a higher layer, so it introduces itself in its initialiser, which
 * has run by the time that anybody has a box.
 */
public final class BoxShape extends Shape {
  static final Shape INSTANCE = new BoxShape();

  private static @Nullable Supplier<Object> successors;
  private static @Nullable Function<Object, Movable<?>> movables;

  private BoxShape() {
    super(Kind.MUTABLE);
  }

  /** For {@code Owned} alone: says how to make an empty box, and how to find what a box holds. */
  public static void define(Supplier<Object> empty, Function<Object, Movable<?>> finder) {
    successors = empty;
    movables = finder;
  }

  /** Goes by name, since a class can be asked about before it is initialised. */
  static boolean isBox(Class<?> type) {
    return type.getName().equals("dev.rubato.sharing.Owned")
        && type.getClassLoader() == BoxShape.class.getClassLoader();
  }

  /** Null unless the object is a box. */
  static @Nullable Movable<?> inside(Object object) {
    return isBox(object.getClass()) ? requireNonNull(movables).apply(object) : null;
  }

  static Move move(Object box, Object successor) {
    Function<Object, Movable<?>> finder = requireNonNull(movables);
    return new Move(finder.apply(box), finder.apply(successor));
  }

  @Override
  Object create(Object original, @Nullable Object[] parts) {
    return requireNonNull(successors).get();
  }

  @Override
  ClassCopier firstCopier() {
    return new ClassCopier() {
      @Override
      Object copy(Object original, int entry, Copier copier) {
        Object successor = create(original, NO_PARTS);
        copier.add(move(original, successor));
        return copier.finish(entry, successor);
      }
    };
  }
}
