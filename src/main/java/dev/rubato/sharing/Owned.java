package dev.rubato.sharing;

import static java.util.Objects.requireNonNull;

import dev.rubato.error.IsolationException;
import dev.rubato.error.MovedException;
import dev.rubato.internal.copy.BoxShape;
import dev.rubato.internal.copy.ClassSet;
import dev.rubato.internal.copy.Movable;
import dev.rubato.internal.copy.Shipment;
import dev.rubato.internal.engine.support.Failures;
import dev.rubato.internal.scan.Bodies;
import dev.rubato.internal.scan.Reception;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * A box that moves to another Ractor in constant time, however much it holds. Ruby's {@code
 * send(object, move: true)}.
 *
 * <p>Java can't revoke a reference, so the box sees to it that none exists outside. Its contents
 * are built and used only by functions that capture shareable values and reach no mutable static
 * field, nor a mutable value of a {@code ThreadLocal} or {@code RactorLocal}. Arguments cross into
 * those functions as messages do, and results and exceptions cross out.
 *
 * <p>Sending a box, alone or anywhere in a message, gives the receiver a new box with the same
 * contents. From then on the sender's box throws {@link MovedException}. If the send fails, the
 * sender's box is as it was.
 *
 * <p>A box serves one caller at a time and never waits: a second caller gets an {@link
 * IsolationException}. What one function does happens-before the next function on the same
 * contents.
 *
 * @param <T> the contents, which are never null
 */
public final class Owned<T> {
  /** Builds the contents of a box. Ruby has no equivalent. */
  @FunctionalInterface
  public interface Factory<T, X extends Exception> extends Serializable {
    /** Returns a new object. */
    T create() throws X;
  }

  /** Works out a result from one value. Ruby has no equivalent. */
  @FunctionalInterface
  public interface Use<T extends @Nullable Object, R extends @Nullable Object, X extends Exception>
      extends Serializable {
    /** Returns the result. */
    R apply(T value) throws X;
  }

  /** Works out a result from the contents and an argument. Ruby has no equivalent. */
  @FunctionalInterface
  public interface UseWith<
          T, A extends @Nullable Object, R extends @Nullable Object, X extends Exception>
      extends Serializable {
    /** Returns the result. */
    R apply(T value, A argument) throws X;
  }

  /** Changes the contents. Ruby has no equivalent. */
  @FunctionalInterface
  public interface Update<T, X extends Exception> extends Serializable {
    /** Makes the change. */
    void accept(T value) throws X;
  }

  /** Changes the contents, given an argument. Ruby has no equivalent. */
  @FunctionalInterface
  public interface UpdateWith<T, A extends @Nullable Object, X extends Exception>
      extends Serializable {
    /** Makes the change. */
    void accept(T value, A argument) throws X;
  }

  private static final String NOT_NULL = "an Owned box can't hold null";
  private static final String PASS_IT =
      "Capture only shareable values, or pass it as the argument: ";
  private static final String CREATE_REMEDY = PASS_IT + "Owned.create(arg, copy -> ...).";
  private static final String USE_REMEDY = PASS_IT + "box.use(arg, (value, copy) -> ...).";
  private static final String UPDATE_REMEDY =
      PASS_IT + "box.update(arg, (value, copy) -> { ... }).";
  private static final String MAP_REMEDY = PASS_IT + "box.map(arg, (value, copy) -> ...).";

  static {
    BoxShape.define(Owned::new, owned -> ((Owned<?>) owned).box);
  }

  private final Movable<T> box;

  private Owned() {
    box = new Movable<>();
  }

  private Owned(T contents, ClassSet classes) {
    box = new Movable<>(requireNonNull(contents, NOT_NULL), classes);
  }

  /**
   * Boxes what a function builds, without a copy.
   *
   * @throws IsolationException if the function could reach anything mutable outside
   */
  public static <T, X extends Exception> Owned<T> create(Factory<? extends T, X> factory) throws X {
    Reception reception = check(factory, CREATE_REMEDY);
    return new Owned<>(factory.create(), reception.classes());
  }

  /** Boxes what a function builds from an argument, which crosses as a message does. */
  public static <A extends @Nullable Object, T, X extends Exception> Owned<T> create(
      A argument, Use<? super A, ? extends T, X> factory) throws X {
    Reception reception = check(factory, CREATE_REMEDY);
    return new Owned<>(factory.apply(reception.transfer(argument)), reception.classes());
  }

  /**
   * Boxes a deep copy of a value. Boxes inside the value move into the new one.
   *
   * @throws IsolationException if the value can't be copied
   */
  public static <T> Owned<T> copyOf(T value) {
    return adopt(Shipment.transfer(value));
  }

  /**
   * Boxes the object itself, unchecked: the way in for what can't be copied, such as a socket. You
   * promise to drop every other reference to it and to the mutable objects that it holds.
   */
  public static <T> Owned<T> adopt(T value) {
    return new Owned<>(value, Bodies.classesIn(requireNonNull(value, NOT_NULL)));
  }

  /**
   * Runs a function on the contents and returns a copy of its result, in which any box has moved
   * out. If it throws, the caller gets a copy of the exception, and the box keeps whatever changes
   * were made.
   *
   * @throws MovedException if the box was sent or ended
   * @throws IsolationException if the box is in use, the function could reach anything mutable
   *     outside, or its result can't be copied
   */
  public <R extends @Nullable Object, X extends Exception> R use(
      Use<? super T, ? extends R, X> function) throws X {
    return this.<@Nullable Void, R>visit(
        check(function, USE_REMEDY), null, (value, _) -> function.apply(value));
  }

  /** As {@link #use(Use)}, with an argument that crosses as a message does. */
  public <A extends @Nullable Object, R extends @Nullable Object, X extends Exception> R use(
      A argument, UseWith<? super T, ? super A, ? extends R, X> function) throws X {
    return visit(check(function, USE_REMEDY), argument, function);
  }

  /** As {@link #use(Use)}, for a function without a result. */
  public <X extends Exception> void update(Update<? super T, X> function) throws X {
    this.<@Nullable Void, @Nullable Void>visit(
        check(function, UPDATE_REMEDY),
        null,
        (value, _) -> {
          function.accept(value);
          return null;
        });
  }

  /** As {@link #update(Update)}, with an argument that crosses as a message does. */
  public <A extends @Nullable Object, X extends Exception> void update(
      A argument, UpdateWith<? super T, ? super A, X> function) throws X {
    this.<A, @Nullable Void>visit(
        check(function, UPDATE_REMEDY),
        argument,
        (value, copy) -> {
          function.accept(value, copy);
          return null;
        });
  }

  /**
   * Ends this box and boxes what a function makes of its contents, without a copy. If the function
   * throws, this box lives on, as with {@link #use(Use)}.
   */
  public <U, X extends Exception> Owned<U> map(Use<? super T, ? extends U, X> function) throws X {
    return this.<@Nullable Void, U>convert(
        check(function, MAP_REMEDY), null, (value, _) -> function.apply(value));
  }

  /** As {@link #map(Use)}, with an argument that crosses as a message does. */
  public <A extends @Nullable Object, U, X extends Exception> Owned<U> map(
      A argument, UseWith<? super T, ? super A, ? extends U, X> function) throws X {
    return convert(check(function, MAP_REMEDY), argument, function);
  }

  /**
   * Ends the box and returns the contents themselves, as an ordinary object of the caller's.
   *
   * @throws MovedException if the box was sent or ended
   * @throws IsolationException if the box is in use
   */
  public T take() {
    T contents = box.acquire();
    box.end();
    return contents;
  }

  /** Whether the box was sent, or ended by {@link #take} or {@link #map(Use)}. */
  public boolean isMoved() {
    return box.isGone();
  }

  /** Never shows the contents, whose {@code toString} would run outside the box. */
  @Override
  public String toString() {
    return box.isGone() ? "Owned[moved]" : "Owned[...]";
  }

  private static Reception check(Serializable function, String remedy) {
    return Bodies.checkInBox(
        requireNonNull(function, "function"), "the function of an Owned box", remedy);
  }

  private <A extends @Nullable Object, R extends @Nullable Object> R visit(
      Reception reception, A argument, UseWith<? super T, ? super A, ? extends R, ?> function) {
    T contents = open(reception);
    try {
      return Shipment.transfer(run(function, contents, reception.transfer(argument)));
    } finally {
      box.release(reception.classes());
    }
  }

  private <A extends @Nullable Object, U> Owned<U> convert(
      Reception reception, A argument, UseWith<? super T, ? super A, ? extends U, ?> function) {
    T contents = open(reception);
    Owned<U> next;
    try {
      next =
          new Owned<>(run(function, contents, reception.transfer(argument)), reception.classes());
    } catch (Throwable failure) {
      box.release(reception.classes());
      throw failure;
    }
    box.end();
    return next;
  }

  /** Opens the box for a function, unless the contents would lead that to mutable static state. */
  private T open(Reception reception) {
    T contents = box.acquire();
    try {
      reception.admitBoxed(contents, box.classes());
      return contents;
    } catch (Throwable refusal) {
      box.release(box.classes());
      throw refusal;
    }
  }

  /** An exception may hold the contents, so only a copy of it gets out. It is still an X. */
  private static <T, A extends @Nullable Object, R extends @Nullable Object> R run(
      UseWith<? super T, ? super A, ? extends R, ?> function, T contents, A argument) {
    try {
      return function.apply(contents, argument);
    } catch (Throwable failure) {
      throw Failures.sneak(Shipment.isSignal(failure) ? failure : Shipment.copyFailure(failure));
    }
  }
}
