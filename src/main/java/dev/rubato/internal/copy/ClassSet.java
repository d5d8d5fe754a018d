package dev.rubato.internal.copy;

import dev.rubato.internal.code.Platform;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.List;

/**
 * An immutable set of classes that tells its members by one bit each, and keeps none of them
 * loaded. The JDK's classes and Rubato's count as members of every set.
 */
public final class ClassSet {
  public static final ClassSet EMPTY = new ClassSet(new BitSet());

  /** Each class that has a number, at that index. Zero is the platform's. Guarded by itself. */
  private static final List<WeakReference<Class<?>>> NUMBERED =
      new ArrayList<>(List.of(new WeakReference<>(Object.class)));

  private static final ClassValue<Integer> NUMBERS =
      new ClassValue<>() {
        @Override
        protected Integer computeValue(Class<?> type) {
          if (type.isArray()) {
            return numberOf(type.getComponentType()); // A copy may not look at its elements.
          }
          if (Platform.contains(type)) {
            return 0;
          }
          synchronized (NUMBERED) {
            NUMBERED.add(new WeakReference<>(type));
            return NUMBERED.size() - 1;
          }
        }
      };

  private final long[] words;

  private ClassSet(BitSet bits) {
    bits.set(0);
    words = bits.toLongArray();
  }

  static int numberOf(Class<?> type) {
    return NUMBERS.get(type);
  }

  public static ClassSet of(Collection<Class<?>> classes) {
    BitSet bits = new BitSet();
    for (Class<?> each : classes) {
      bits.set(numberOf(each));
    }
    return new ClassSet(bits);
  }

  public boolean contains(Class<?> type) {
    return contains(numberOf(type));
  }

  boolean contains(int number) {
    int word = number >>> 6;
    return word < words.length && (words[word] & (1L << number)) != 0;
  }

  public boolean containsAll(ClassSet other) {
    boolean all = other.words.length <= words.length;
    for (int i = 0; all && i < other.words.length; i++) {
      all = (other.words[i] & ~words[i]) == 0;
    }
    return all;
  }

  public ClassSet union(ClassSet other) {
    BitSet bits = BitSet.valueOf(words);
    bits.or(BitSet.valueOf(other.words));
    return new ClassSet(bits);
  }

  /** The members that are still loaded, apart from the platform's. */
  public List<Class<?>> members() {
    BitSet bits = BitSet.valueOf(words);
    List<Class<?>> members = new ArrayList<>();
    synchronized (NUMBERED) {
      for (int number = bits.nextSetBit(1); number > 0; number = bits.nextSetBit(number + 1)) {
        Class<?> member = NUMBERED.get(number).get();
        if (member != null) {
          members.add(member);
        }
      }
    }
    return members;
  }
}
