package dev.rubato.internal.copy;

import static java.util.Objects.requireNonNull;

import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Copies an exception come what may: a failure that can't be reported is the worst kind. */
final class FailureCopier extends GraphWalk {
  private static final Shape STAND_IN = new StandInShape();

  /** Unlike {@link Shape#shared}, this does not make what holds the object shareable. */
  private static final Shape SKIPPED = new LeafShape(original -> original);

  private final IdentityHashMap<Throwable, Boolean> copyable = new IdentityHashMap<>();

  /** What one exception was found to hold, so that others that hold it too don't try it again. */
  private final Set<Object> tried = Collections.newSetFromMap(new IdentityHashMap<>());

  private final boolean onlyStandIns;

  private FailureCopier(boolean onlyStandIns) {
    this.onlyStandIns = onlyStandIns;
  }

  static Throwable copy(Throwable failure) {
    for (boolean onlyStandIns : new boolean[] {false, true}) {
      try {
        return (Throwable) new FailureCopier(onlyStandIns).walk(failure);
      } catch (RuntimeException | Error _) {
        // A stand-in did not fit the field that held its original, or something worse.
      }
    }
    return new StandIn(failure);
  }

  @Override
  Shape shapeOf(Object value) {
    return value instanceof Throwable throwable
            && (onlyStandIns || !copyable.computeIfAbsent(throwable, this::hasCopyableFields))
        ? STAND_IN
        : Shapes.of(value);
  }

  /** Tries one exception on its own, so that a bad cause costs only the cause its class. */
  private boolean hasCopyableFields(Throwable throwable) {
    try {
      new GraphWalk() {
        @Override
        Shape shapeOf(Object value) {
          return value != throwable && (value instanceof Throwable || tried.contains(value))
              ? SKIPPED
              : Shapes.of(value);
        }

        @Override
        void copied(WalkNode node) {
          tried.add(node.original);
        }
      }.walk(throwable);
      return true;
    } catch (RuntimeException | LinkageError | StackOverflowError _) {
      return false;
    }
  }

  /** Prints as the exception that it replaces. */
  private static final class StandIn extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final String description;

    StandIn(Throwable original) {
      super(ask(original::getMessage, null));
      description = requireNonNull(ask(original::toString, original.getClass().getName()));
      setStackTrace(requireNonNull(ask(original::getStackTrace, new StackTraceElement[0])));
    }

    @Override
    @SuppressWarnings("OverrideThrowableToString") // The original's class name is the point.
    public String toString() {
      return description;
    }
  }

  /** Calls a method that the user's exception may have overridden badly. */
  private static <T> @Nullable T ask(Supplier<@Nullable T> getter, @Nullable T otherwise) {
    try {
      T answer = getter.get();
      return answer == null ? otherwise : answer;
    } catch (RuntimeException | Error _) {
      return otherwise;
    }
  }

  /** Its parts are the cause and then the suppressed exceptions. */
  private static final class StandInShape extends Shape {
    StandInShape() {
      super(Kind.MUTABLE);
    }

    @Override
    @Nullable Object[] parts(Object original) {
      var throwable = (Throwable) original;
      @Nullable Object[] cause = {ask(throwable::getCause, null)};
      return CollectionShape.concat(cause, throwable.getSuppressed());
    }

    @Override
    Object create(Object original, @Nullable Object[] parts) {
      return new StandIn((Throwable) original);
    }

    @Override
    void fill(Object copy, @Nullable Object[] parts) {
      var standIn = (StandIn) copy;
      if (standIn.getCause() == null && parts[0] instanceof Throwable cause && cause != standIn) {
        standIn.initCause(cause);
      }
      for (int i = 1 + standIn.getSuppressed().length; i < parts.length; i++) {
        standIn.addSuppressed((Throwable) requireNonNull(parts[i]));
      }
    }
  }
}
