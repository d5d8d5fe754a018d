package dev.rubato.sharing;

import dev.rubato.function.Shareable;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * An array of primitives that nobody can change, so that Ractors share it without a copy. Ruby's
 * frozen {@code Array}. {@link Sharing#makeShareable(int[])} and its overloads make one.
 *
 * @param <A> the array type, such as {@code int[]}
 */
@Shareable
public abstract sealed class FrozenArray<A> {
  final A elements;

  private FrozenArray(A source) {
    elements = Sharing.copy(Objects.requireNonNull(source, "array"));
  }

  /** Returns the number of elements. */
  public final int length() {
    return Array.getLength(elements);
  }

  /** Returns the elements in a new array. */
  public final A toArray() {
    return Sharing.copy(elements);
  }

  /**
   * Copies {@code count} elements, from index {@code from} on, as {@link System#arraycopy} does.
   */
  public final void copyTo(int from, A target, int targetFrom, int count) {
    System.arraycopy(elements, from, target, targetFrom, count);
  }

  /** Two are equal if their types and elements are. */
  @Override
  public final boolean equals(@Nullable Object other) {
    return other instanceof FrozenArray<?> array && Objects.deepEquals(elements, array.elements);
  }

  @Override
  public final int hashCode() {
    return Arrays.deepHashCode(new Object[] {elements});
  }

  @Override
  public final String toString() {
    String nested = Arrays.deepToString(new Object[] {elements});
    return nested.substring(1, nested.length() - 1);
  }

  /** A frozen {@code boolean[]}. In Ruby, a frozen {@code Array}. */
  public static final class OfBoolean extends FrozenArray<boolean[]> {
    OfBoolean(boolean[] source) {
      super(source);
    }

    /** Returns the element at an index. */
    public boolean get(int index) {
      return elements[index];
    }
  }

  /** A frozen {@code byte[]}. In Ruby, a frozen {@code String}. */
  public static final class OfByte extends FrozenArray<byte[]> {
    OfByte(byte[] source) {
      super(source);
    }

    /** Returns the element at an index. */
    public byte get(int index) {
      return elements[index];
    }

    /** Returns a new read-only buffer over the elements. */
    public ByteBuffer asByteBuffer() {
      return ByteBuffer.wrap(elements).asReadOnlyBuffer();
    }
  }

  /** A frozen {@code char[]}. In Ruby, a frozen {@code String}. */
  public static final class OfChar extends FrozenArray<char[]> {
    OfChar(char[] source) {
      super(source);
    }

    /** Returns the element at an index. */
    public char get(int index) {
      return elements[index];
    }
  }

  /** A frozen {@code short[]}. In Ruby, a frozen {@code Array}. */
  public static final class OfShort extends FrozenArray<short[]> {
    OfShort(short[] source) {
      super(source);
    }

    /** Returns the element at an index. */
    public short get(int index) {
      return elements[index];
    }
  }

  /** A frozen {@code int[]}. In Ruby, a frozen {@code Array}. */
  public static final class OfInt extends FrozenArray<int[]> {
    OfInt(int[] source) {
      super(source);
    }

    /** Returns the element at an index. */
    public int get(int index) {
      return elements[index];
    }

    /** Returns the elements in order. */
    public IntStream stream() {
      return Arrays.stream(elements);
    }
  }

  /** A frozen {@code long[]}. In Ruby, a frozen {@code Array}. */
  public static final class OfLong extends FrozenArray<long[]> {
    OfLong(long[] source) {
      super(source);
    }

    /** Returns the element at an index. */
    public long get(int index) {
      return elements[index];
    }

    /** Returns the elements in order. */
    public LongStream stream() {
      return Arrays.stream(elements);
    }
  }

  /** A frozen {@code float[]}. In Ruby, a frozen {@code Array}. */
  public static final class OfFloat extends FrozenArray<float[]> {
    OfFloat(float[] source) {
      super(source);
    }

    /** Returns the element at an index. */
    public float get(int index) {
      return elements[index];
    }
  }

  /** A frozen {@code double[]}. In Ruby, a frozen {@code Array}. */
  public static final class OfDouble extends FrozenArray<double[]> {
    OfDouble(double[] source) {
      super(source);
    }

    /** Returns the element at an index. */
    public double get(int index) {
      return elements[index];
    }

    /** Returns the elements in order. */
    public DoubleStream stream() {
      return Arrays.stream(elements);
    }
  }
}
