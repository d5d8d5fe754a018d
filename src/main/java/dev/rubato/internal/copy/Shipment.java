package dev.rubato.internal.copy;

import static java.util.Objects.requireNonNull;

import dev.rubato.error.IsolationException;
import dev.rubato.error.MovedException;
import dev.rubato.error.TimeoutExpiredException;
import dev.rubato.internal.code.Platform;
import java.util.ArrayList;
import java.util.ConcurrentModificationException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A message on its way to another Ractor: a deep copy that shares the shareable parts, and in which
 * every {@code Owned} box is replaced by its successor.
 *
 * <p>The sender's boxes stay reserved until it calls {@link #commit} or {@link #rollBack};
 * whichever comes first counts. The receiver need not wait for that. A shipment is used by one
 * thread at a time.
 *
 * @param <T> the message
 */
public final class Shipment<T extends @Nullable Object> {
  private final T contents;
  private List<Move> reserved;

  private final List<Object> strangers;

  private Shipment(T contents, List<Move> reserved, List<Object> strangers) {
    this.contents = contents;
    this.reserved = reserved;
    this.strangers = strangers;
  }

  /**
   * Copies a message and reserves its boxes. If it throws, nothing is left reserved.
   *
   * @throws IsolationException if part of it can't be copied, or a box in it is in use
   * @throws MovedException if a box in it has moved or is being sent
   */
  public static <T extends @Nullable Object> Shipment<T> pack(T message) {
    return pack(message, Familiar.NOTHING);
  }

  /** As {@link #pack(Object)}, and finds the {@link #strangers} in the message. */
  public static <T extends @Nullable Object> Shipment<T> pack(T message, Familiar familiar) {
    if (message == null) {
      return new Shipment<>(message, List.of(), List.of());
    }
    var quick = new QuickCopier(message, Shapes.of(message), familiar);
    Object copy = quick.run();
    if (copy != null) {
      return of(as(copy), quick.moves(), quick);
    }
    var walk = new MovingWalk(familiar);
    return of(walk(message, walk), walk.moves, walk);
  }

  private static <T> Shipment<T> of(T contents, List<Move> moves, Pass pass) {
    reserve(moves);
    for (int i = 0; i < moves.size(); i++) {
      ClassSet boxed = moves.get(i).to().classes();
      if (!pass.familiar.classes().containsAll(boxed)) {
        pass.note(moves.get(i).to());
      }
    }
    return new Shipment<>(contents, moves, pass.strangers);
  }

  private static final class MovingWalk extends GraphWalk {
    final List<Move> moves = new ArrayList<>();

    MovingWalk(Familiar familiar) {
      super(familiar);
    }

    @Override
    void admit(WalkNode node) {}

    @Override
    void copied(WalkNode node) {
      if (node.shape == BoxShape.INSTANCE) {
        moves.add(BoxShape.move(node.original, requireNonNull(node.result)));
      }
    }
  }

  /** Packs and commits, for a hand-over that can't fail. */
  public static <T extends @Nullable Object> T transfer(T message) {
    if (Shapes.isShareableByClass(message)) {
      return message;
    }
    Shipment<T> shipment = pack(message);
    shipment.commit();
    return shipment.contents;
  }

  /**
   * Copies a value and leaves it as it was.
   *
   * @throws IsolationException if part of it can't be copied, as a box can't
   */
  public static <T extends @Nullable Object> T copy(T value) {
    if (value == null) {
      return value;
    }
    var quick = new QuickCopier(value, Shapes.of(value), Familiar.NOTHING);
    Object copy = quick.run();
    return copy != null && quick.moves().isEmpty() ? as(copy) : walk(value, new GraphWalk());
  }

  /**
   * Copies all of a value that can be copied, and leaves the rest in place: for a result that its
   * maker gives up, but that a thread which it started may still hold.
   *
   * @throws IsolationException if it changes meanwhile
   */
  public static <T extends @Nullable Object> T detach(T value) {
    var walk =
        new GraphWalk() {
          private final Shape kept = Shape.shared();

          @Override
          Shape shapeOf(Object part) {
            Shape shape = Shapes.of(part);
            return shape instanceof RefusedShape || shape == BoxShape.INSTANCE ? kept : shape;
          }
        };
    try {
      return value == null ? value : as(walk.walk(value));
    } catch (Refusal refusal) {
      if (refusal.getCause() instanceof ConcurrentModificationException) {
        throw refusal.toException("another thread is still changing this %s", value);
      }
      return value;
    }
  }

  /**
   * Returns a copy of an exception, with its class, message, stack trace, causes and suppressed
   * exceptions. One that can't be copied is replaced by a stand-in that prints the same. Never
   * fails.
   */
  public static Throwable copyFailure(Throwable failure) {
    try {
      // On a full heap the copier's classes could fail to initialise, and that would last.
      return failure instanceof OutOfMemoryError ? failure : FailureCopier.copy(failure);
    } catch (OutOfMemoryError noRoomForACopy) {
      return noRoomForACopy;
    }
  }

  /** Whether this is Rubato's own way to unwind a thread, which its catcher knows by identity. */
  public static boolean isSignal(Throwable failure) {
    return failure instanceof TimeoutExpiredException
        || (failure instanceof Error && Platform.isRubato(failure.getClass()));
  }

  // A copy has every type that the user can name its original by.
  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
  private static <T> T as(Object copy) {
    return (T) copy;
  }

  private static <T> T walk(T root, GraphWalk walk) {
    try {
      return as(walk.walk(root));
    } catch (Refusal refusal) {
      throw refusal.toException("cannot copy this %s", root);
    }
  }

  private static void reserve(List<Move> moves) {
    int done = 0;
    try {
      for (; done < moves.size(); done++) {
        moves.get(done).from().reserveFor(moves.get(done).to());
      }
    } finally {
      if (done < moves.size()) {
        rollBack(moves.subList(0, done));
      }
    }
  }

  /** What the receiver gets. */
  public T contents() {
    return contents;
  }

  /** The objects, and the insides of the boxes, that may bring classes new to the receiver. */
  public List<Object> strangers() {
    return strangers;
  }

  /** Whether the message holds a box. Ask before {@link #commit} or {@link #rollBack}. */
  public boolean moves() {
    return !reserved.isEmpty();
  }

  /** Ends the sender's boxes, now that the message is delivered. */
  public void commit() {
    if (!reserved.isEmpty()) {
      for (Move move : reserved) {
        move.from().commit();
      }
      reserved = List.of();
    }
  }

  /** Gives the sender its boxes back, since the message was not delivered. */
  public void rollBack() {
    rollBack(reserved);
    reserved = List.of();
  }

  private static void rollBack(List<Move> moves) {
    for (Move move : moves) {
      move.from().rollBack(move.to());
    }
  }
}
