package dev.rubato.sharing;

import static java.util.Objects.requireNonNull;

import dev.rubato.error.IsolationException;
import dev.rubato.function.Shareable;
import dev.rubato.internal.copy.CopyShapes;
import dev.rubato.internal.copy.Freezer;
import dev.rubato.internal.copy.Shareability;
import dev.rubato.internal.copy.Shipment;
import dev.rubato.internal.scan.BodySurvey;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Asks what Ractors may share, and makes values that they may. Ruby's {@code Ractor.shareable?} and
 * {@code Ractor.make_shareable}.
 *
 * <p>A value is <i>shareable</i> if nothing that it leads to can change, apart from what is {@link
 * Trusted} or {@link Shareable}. It crosses between Ractors by reference. Anything else is copied,
 * moved in an {@link Owned} box, or refused.
 *
 * <p>No other thread may change a value while one of these methods reads it.
 */
public final class Sharing {
  private Sharing() {}

  /**
   * Whether a value is shareable. A big one is walked the first time, and remembered after that.
   */
  public static boolean isShareable(@Nullable Object value) {
    return Shareability.isShareable(value);
  }

  /**
   * Says what keeps a value from being shareable, such as "value.cache is a java.util.HashMap".
   * Empty if nothing does.
   */
  public static Optional<String> whyNotShareable(@Nullable Object value) {
    return Optional.ofNullable(Shareability.whyNot(value, "value"));
  }

  /**
   * Returns a deep copy, as a send makes. It keeps cycles, aliases, order, comparators and classes,
   * and shares the shareable parts: a shareable value is its own copy.
   *
   * @throws IsolationException with the path to what can't be copied, such as a socket, a
   *     concurrent collection or an {@link Owned} box
   */
  public static <T extends @Nullable Object> T copy(T value) {
    return Shipment.copy(value);
  }

  /**
   * Says how to copy a type and its subtypes, where a copy of the fields would be wrong or is
   * refused. It holds from now on, and replaces an earlier function for the same type. A class that
   * is shareable is still shared.
   *
   * <p>The function runs on the sender's thread, and must return an object of its argument's class
   * that shares nothing mutable with it: the result is not checked for that. An object that a
   * message holds twice gets one copy, but the function may be called again for it. If it throws,
   * or returns null or another class, the send fails with an {@link IsolationException}.
   *
   * @throws IllegalArgumentException if the type covers an array, a box or one of the JDK's plain
   *     collections, as {@code Object} and {@code List} do
   */
  public static <T> void copyWith(Class<T> type, Function<? super T, ? extends T> copier) {
    CopyShapes.prescribe(requireNonNull(type, "type"), requireNonNull(copier, "copier"));
  }

  /**
   * Promises that a type and its subtypes are safe to use from several Ractors at once, for the
   * life of the JVM. It is {@link Shareable} for a type that you can't annotate.
   *
   * @throws IllegalArgumentException if that would cover an array, a box or one of the JDK's plain
   *     collections, as {@code Object} and {@code Map} would
   */
  public static void trust(Class<?> type) {
    Shareability.trust(requireNonNull(type, "type"));
  }

  /**
   * Checks every body, job and function of a box in the directory or jar of a class, and runs none.
   * It is for a test, which then finds the refusals before production does. Classes whose constants
   * must be looked at are initialised. What depends on the objects that a body will capture or be
   * sent is checked only as far as their declared types tell.
   *
   * @return the message of each refusal, with its place and remedy; empty if there is none
   * @throws IllegalArgumentException if the class lies in no directory or jar of an application
   */
  public static List<String> checkBodies(Class<?> member) {
    return BodySurvey.faults(requireNonNull(member, "member"));
  }

  /**
   * Returns an equal list that is shareable, and leaves the argument as it was: Ruby's {@code
   * make_shareable(list, copy: true)}.
   *
   * <p>Every list, set and map in it, at any depth, is replaced by an immutable one with the same
   * order, nulls and comparator, and the records that hold them are rebuilt. So nested collections
   * must be declared by their interfaces: {@code List<List<E>>}, not {@code List<ArrayList<E>>}.
   *
   * @throws IsolationException with the path to anything else that is mutable, or to a cycle
   */
  public static <E extends @Nullable Object> List<E> makeShareable(List<E> list) {
    return Freezer.freeze(requireNonNull(list, "list"));
  }

  /** Returns an equal set that is shareable, as {@link #makeShareable(List)} describes. */
  public static <E extends @Nullable Object> Set<E> makeShareable(Set<E> set) {
    return Freezer.freeze(requireNonNull(set, "set"));
  }

  /** Returns an equal sorted set that is shareable, as {@link #makeShareable(List)} describes. */
  public static <E extends @Nullable Object> NavigableSet<E> makeShareable(NavigableSet<E> set) {
    return Freezer.freeze(requireNonNull(set, "set"));
  }

  /** Returns an equal map that is shareable, as {@link #makeShareable(List)} describes. */
  public static <K extends @Nullable Object, V extends @Nullable Object> Map<K, V> makeShareable(
      Map<K, V> map) {
    return Freezer.freeze(requireNonNull(map, "map"));
  }

  /** Returns an equal sorted map that is shareable, as {@link #makeShareable(List)} describes. */
  public static <K extends @Nullable Object, V extends @Nullable Object>
      NavigableMap<K, V> makeShareable(NavigableMap<K, V> map) {
    return Freezer.freeze(requireNonNull(map, "map"));
  }

  /** Returns an equal record that is shareable, as {@link #makeShareable(List)} describes. */
  public static <R extends Record> R makeShareable(R value) {
    return Freezer.freeze(requireNonNull(value, "value"));
  }

  /** Returns a frozen copy of an array. */
  public static FrozenArray.OfBoolean makeShareable(boolean[] array) {
    return new FrozenArray.OfBoolean(array);
  }

  /** Returns a frozen copy of an array. */
  public static FrozenArray.OfByte makeShareable(byte[] array) {
    return new FrozenArray.OfByte(array);
  }

  /** Returns a frozen copy of an array. */
  public static FrozenArray.OfChar makeShareable(char[] array) {
    return new FrozenArray.OfChar(array);
  }

  /** Returns a frozen copy of an array. */
  public static FrozenArray.OfShort makeShareable(short[] array) {
    return new FrozenArray.OfShort(array);
  }

  /** Returns a frozen copy of an array. */
  public static FrozenArray.OfInt makeShareable(int[] array) {
    return new FrozenArray.OfInt(array);
  }

  /** Returns a frozen copy of an array. */
  public static FrozenArray.OfLong makeShareable(long[] array) {
    return new FrozenArray.OfLong(array);
  }

  /** Returns a frozen copy of an array. */
  public static FrozenArray.OfFloat makeShareable(float[] array) {
    return new FrozenArray.OfFloat(array);
  }

  /** Returns a frozen copy of an array. */
  public static FrozenArray.OfDouble makeShareable(double[] array) {
    return new FrozenArray.OfDouble(array);
  }
}
