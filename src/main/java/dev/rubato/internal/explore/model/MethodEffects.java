package dev.rubato.internal.explore.model;

import dev.rubato.internal.weave.NameSet;
import dev.rubato.internal.weave.Site.Member;
import java.io.CharArrayWriter;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.ref.Reference;
import java.nio.Buffer;
import java.util.BitSet;
import java.util.Collection;
import java.util.Date;
import java.util.Enumeration;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Spliterator;
import java.util.StringJoiner;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.locks.StampedLock;
import java.util.regex.Pattern;
import java.util.stream.BaseStream;
import org.jspecify.annotations.Nullable;

/** What a method of the JDK's does to a receiver of some class. */
final class MethodEffects {
  private record Readers(Class<?> type, NameSet methods) {
    Readers(Class<?> type, String methods) {
      this(type, NameSet.of(methods));
    }
  }

  /** The methods that change nothing, by type. A method that is missing here counts as a write. */
  private static final List<Readers> READERS =
      List.of(
          new Readers(Object.class, "equals hashCode toString clone"),
          new Readers(
              Collection.class,
              """
              size isEmpty contains containsAll toArray stream parallelStream get getFirst getLast
              indexOf lastIndexOf element peek peekFirst peekLast first last lower floor ceiling
              higher comparator remainingCapacity firstElement lastElement getMap getMappedValue
              getWaitingConsumerCount hasWaitingConsumer forEach
              """),
          new Readers(
              Map.class,
              """
              size isEmpty containsKey containsValue contains get getOrDefault getProperty
              mappingCount forEach forEachKey forEachValue forEachEntry firstKey firstEntry lastKey
              lastEntry lowerKey lowerEntry floorKey floorEntry ceilingKey ceilingEntry higherKey
              higherEntry comparator searchValues reduceValues
              """),
          new Readers(Map.Entry.class, "getKey getValue"),
          new Readers(
              Iterator.class,
              """
              hasNext next hasPrevious previous nextIndex previousIndex forEachRemaining
              """),
          new Readers(Enumeration.class, "hasMoreElements"),
          new Readers(
              Spliterator.class,
              """
              forEachRemaining hasCharacteristics getComparator getExactSizeIfKnown
              """),
          new Readers(CharSequence.class, "length isEmpty charAt getChars indexOf lastIndexOf"),
          new Readers(
              StringBuilder.class,
              """
              capacity chars codePoints codePointAt codePointBefore codePointCount compareTo
              offsetByCodePoints substring subSequence
              """),
          new Readers(StringJoiner.class, "length"),
          new Readers(
              BitSet.class,
              """
              get size length isEmpty cardinality intersects nextSetBit nextClearBit previousSetBit
              previousClearBit toByteArray toLongArray
              """),
          new Readers(Date.class, "after before compareTo"),
          new Readers(
              Number.class, "byteValue shortValue intValue longValue floatValue doubleValue sum"),
          new Readers(AtomicIntegerArray.class, "length"),
          new Readers(AtomicLongArray.class, "length"),
          new Readers(AtomicReferenceArray.class, "length"),
          new Readers(StampedLock.class, "tryOptimisticRead validate"),
          new Readers(Semaphore.class, "availablePermits"),
          new Readers(Reference.class, "refersTo"),
          new Readers(InputStream.class, "available"),
          new Readers(OutputStream.class, "size"),
          new Readers(CharArrayWriter.class, "size"));

  /** The types of which the list is complete. Any other is trusted to have plain accessors too. */
  private static final List<Class<?>> LISTED_IN_FULL =
      List.of(Collection.class, Map.class, Map.Entry.class, CharSequence.class, BitSet.class);

  private static final Pattern ACCESSORS = Pattern.compile("(get(?!And|Then)|is|has|to)([A-Z].*)?");

  /** These change nothing either, and their result shares the receiver's state. */
  private static final NameSet VIEWS =
      NameSet.of(
          """
              iterator listIterator descendingIterator asIterator spliterator stream parallelStream
              keys elements values sequencedValues keySet navigableKeySet descendingKeySet
              sequencedKeySet entrySet sequencedEntrySet reversed subList subSet headSet tailSet
              descendingSet subMap headMap tailMap descendingMap readLock writeLock asReadLock
              asWriteLock asReadWriteLock newCondition getInputStream getOutputStream getErrorStream
              """);

  private static final NameSet WRAPPERS =
      NameSet.of(
          "unmodifiable* checked* synchronized* newSetFromMap newSequencedSetFromMap asLifoQueue");
  private static final NameSet ATTEMPTS =
      NameSet.of("compareAndSet* weakCompareAndSet* tryLock* tryAcquire* offer* poll*");
  private static final NameSet ADVANCERS =
      NameSet.of("next nextInt nextLong nextDouble previous getNextEntry getNextJarEntry");

  /** On a cursor, these leave its collection alone. */
  private static final NameSet TRAVERSERS =
      NameSet.of("next* tryAdvance trySplit estimateSize characteristics");

  // These two match the start of a name and descriptor.
  private static final Pattern INDEXED = Pattern.compile("get\\w*\\(I|put\\w*\\(I[^)]");
  private static final Pattern BUFFER_WRITERS =
      Pattern.compile(
          "put|append|clear|flip|get|read|mark|reset|rewind|compact|(position|limit)\\(I");

  /** It may change a receiver that is shared, or the object of which that is a view. */
  final boolean mayWrite;

  /** It changes a collection or the like, so that to call it unordered is a data race. */
  final boolean surelyWrites;

  final boolean givesView;
  final boolean isWrapper;

  /** It has changed nothing if it returns {@link #refusal}. */
  final boolean isAttempt;

  final @Nullable Object refusal;
  final boolean isTimed;
  final boolean takesFunction;

  /** It moves a cursor, though it may leave the cursor's collection alone. */
  final boolean advances;

  /** On a buffer, it takes an index and ignores the position. */
  final boolean isIndexed;

  MethodEffects(Member method, Class<?> receiver) {
    String name = method.name();
    String descriptor = method.descriptor();
    givesView = VIEWS.contains(name);
    isIndexed = INDEXED.matcher(name + descriptor).lookingAt();
    if (Buffer.class.isAssignableFrom(receiver)) {
      mayWrite =
          isIndexed
              ? name.startsWith("put")
              : BUFFER_WRITERS.matcher(name + descriptor).lookingAt();
    } else {
      mayWrite =
          !givesView && !BaseStream.class.isAssignableFrom(receiver) && !reads(receiver, name);
    }
    surelyWrites = mayWrite && !TRAVERSERS.contains(name);
    isWrapper = method.owner().equals("java.util.Collections") && WRAPPERS.contains(name);
    boolean givesStamp = StampedLock.class.isAssignableFrom(receiver) && name.startsWith("try");
    isAttempt = givesStamp || (ATTEMPTS.contains(name) && !descriptor.endsWith("V"));
    refusal = descriptor.endsWith("Z") ? (Object) false : givesStamp ? (Object) 0L : null;
    isTimed =
        method.owner().startsWith("java.util.concurrent.")
            && (descriptor.contains("JLjava/util/concurrent/TimeUnit;)")
                || name.equals("awaitNanos")
                || name.equals("awaitUntil"));
    takesFunction = descriptor.contains("Ljava/util/function/");
    advances = ADVANCERS.contains(name);
  }

  private static boolean reads(Class<?> receiver, String method) {
    return READERS.stream()
            .anyMatch(row -> row.type.isAssignableFrom(receiver) && row.methods.contains(method))
        || (LISTED_IN_FULL.stream().noneMatch(type -> type.isAssignableFrom(receiver))
            && ACCESSORS.matcher(method).matches());
  }
}
