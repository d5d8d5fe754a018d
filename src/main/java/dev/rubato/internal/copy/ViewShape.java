package dev.rubato.internal.copy;

import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * An object that leans on another, as a sublist does on its list. How it is copied depends on the
 * rest of the message: it stays attached to a parent that crosses too, and else stands on its own.
 */
final class ViewShape extends Shape {
  final Shape attached;
  private final Function<Object, Shape> detached;

  /** Is given a view, and a test for whether an object is in the message. */
  private final BiPredicate<Object, Predicate<Object>> staysAttached;

  ViewShape(
      Shape attached,
      Function<Object, Shape> detached,
      BiPredicate<Object, Predicate<Object>> staysAttached) {
    super(attached.kind);
    this.attached = attached;
    this.detached = detached;
    this.staysAttached = staysAttached;
    this.mayShare = attached.mayShare;
  }

  /** The shape of one view, as far as that can tell which its parent is. */
  Shape choose(Object view, Predicate<Object> inMessage) {
    return staysAttached.test(view, inMessage) ? attached : detached.apply(view);
  }

  @Override
  @Nullable Object[] parts(Object original) {
    return choose(original, _ -> true).parts(original);
  }

  @Override
  Object create(Object original, @Nullable Object[] parts) {
    throw new AssertionError("a view is built by the shape that is chosen for it");
  }

  @Override
  void metOnCycle() {
    attached.metOnCycle();
  }

  /** Supposes that a parent which has not been met yet is not in the message. */
  @Override
  ClassCopier firstCopier() {
    return new ClassCopier() {
      @Override
      Object copy(Object original, int entry, Copier copier) {
        Shape chosen = choose(original, copier.table::contains);
        if (chosen == attached) {
          return attached.classCopier().copy(original, entry, copier);
        }
        copier.afterwards(Survey.CONFIRM);
        return ClassCopier.general(chosen).copy(original, entry, copier);
      }
    };
  }
}
