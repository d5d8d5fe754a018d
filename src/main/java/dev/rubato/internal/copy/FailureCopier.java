package dev.rubato.internal.copy;

import static java.util.Objects.requireNonNull;

import java.io.InputStream;
import java.io.Reader;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Copies an exception come what may: a failure that can't be reported is the worst kind. It leaves
 * out what can't cross, so that the exception keeps its class.
 */
final class FailureCopier extends GraphWalk {
  private static final int ATTEMPTS = 4;
  private static final Shape STAND_IN = new StandInShape();

  /** Unlike {@link Shape#shared}, this does not make what holds the object shareable. */
  private static final Shape SKIPPED = new LeafShape(original -> original);

  /** An instance with nothing in it, for a message that names the class of a parser's source. */
  private static final Shape HOLLOW =
      new LeafShape(original -> Fields.construct(Fields.ALLOCATORS.get(original.getClass())));

  /** What is done about an exception whose message depends on something that it lost. */
  private enum Remedy {
    /** It keeps that object after all, which loses only the resources in it. */
    TRIM,
    /** It keeps its class, and what it said goes into a suppressed exception. */
    QUOTE,
    STAND_IN
  }

  private final IdentityHashMap<Throwable, Remedy> remedies;

  /** Whether each part of an exception can be copied whole. */
  private final IdentityHashMap<Object, Boolean> copyable;

  private final Set<Object> dropped = Collections.newSetFromMap(new IdentityHashMap<>());

  /** The exceptions that lose something, and their copies. */
  private final IdentityHashMap<Throwable, Throwable> reduced = new IdentityHashMap<>();

  private final boolean onlyStandIns;

  private FailureCopier(@Nullable FailureCopier earlier, boolean onlyStandIns) {
    this.remedies = earlier == null ? new IdentityHashMap<>() : earlier.remedies;
    this.copyable = earlier == null ? new IdentityHashMap<>() : earlier.copyable;
    this.onlyStandIns = onlyStandIns;
  }

  static Throwable copy(Throwable failure) {
    FailureCopier copier = null;
    for (int attempt = 0; attempt <= ATTEMPTS; attempt++) {
      copier = new FailureCopier(copier, attempt == ATTEMPTS);
      try {
        Throwable copy = (Throwable) copier.walk(failure);
        if (copier.keptEveryMessage()) {
          return copy;
        }
      } catch (RuntimeException | Error _) {
        // A null or a stand-in did not fit the place of its original, or something worse.
        copier.remedies.replaceAll((_, remedy) -> remedy == Remedy.TRIM ? Remedy.QUOTE : remedy);
      }
    }
    return new StandIn(failure);
  }

  /** Otherwise, it chooses the next remedy for each exception that has not. */
  private boolean keptEveryMessage() {
    boolean kept = true;
    for (Map.Entry<Throwable, Throwable> pair : reduced.entrySet()) {
      Throwable original = pair.getKey();
      Throwable copy = pair.getValue();
      boolean prints = ask(copy::toString, null) != null;
      if (prints && Objects.equals(ask(original::getMessage, null), ask(copy::getMessage, null))) {
        continue;
      }
      Remedy tried = remedies.get(original);
      if (tried == Remedy.QUOTE && prints) {
        copy.addSuppressed(new StandIn(original));
      } else {
        remedies.put(
            original,
            tried == null ? Remedy.TRIM : tried == Remedy.TRIM ? Remedy.QUOTE : Remedy.STAND_IN);
        kept = false;
      }
    }
    return kept;
  }

  @Override
  Shape shapeOf(Object value) {
    Shape shape = Shapes.of(value);
    boolean refused = shape instanceof RefusedShape && !shape.shares(value);
    if (value instanceof Throwable throwable) {
      return onlyStandIns || refused || remedies.get(throwable) == Remedy.STAND_IN
          ? STAND_IN
          : shape;
    }
    if (refused
        && (value instanceof Reader || value instanceof InputStream)
        && !dropped.contains(value)) {
      return HOLLOW;
    }
    boolean resource = value instanceof AutoCloseable && !shape.shares(value) && !isCopyable(value);
    return refused || resource || shape == BoxShape.INSTANCE || dropped.contains(value)
        ? WalkNode.DROPPED
        : shape;
  }

  @Override
  void admit(WalkNode node) {
    if (node.original instanceof Throwable throwable && node.shape != STAND_IN) {
      for (Object part : node.shape.parts(throwable)) {
        if (part != null && !(part instanceof Throwable) && !isCopyable(part)) {
          reduced.put(throwable, throwable);
          if (remedies.get(throwable) != Remedy.TRIM) {
            dropped.add(part);
          }
        }
      }
    }
  }

  @Override
  void copied(WalkNode node) {
    if (node.original instanceof Throwable throwable && node.result instanceof Throwable copy) {
      reduced.replace(throwable, copy);
    }
  }

  /** Tries a part on its own. The exceptions in it, and what others have shown, are passed over. */
  private boolean isCopyable(Object part) {
    Boolean known = copyable.get(part);
    if (known == null) {
      try {
        new GraphWalk() {
          @Override
          Shape shapeOf(Object value) {
            return value instanceof Throwable || copyable.getOrDefault(value, false)
                ? SKIPPED
                : Shapes.of(value);
          }

          @Override
          void copied(WalkNode node) {
            copyable.put(node.original, true);
          }
        }.walk(part);
        known = true;
      } catch (RuntimeException | LinkageError | StackOverflowError _) {
        known = false;
      }
      copyable.put(part, known);
    }
    return known;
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
