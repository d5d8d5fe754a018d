package dev.rubato.internal.explore.model;

import dev.rubato.internal.explore.load.ThreadSafety;
import dev.rubato.internal.weave.NameSet;
import dev.rubato.internal.weave.Packages;
import dev.rubato.internal.weave.Site;
import dev.rubato.internal.weave.Site.Member;
import java.nio.Buffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.StampedLock;
import java.util.regex.Pattern;
import java.util.stream.BaseStream;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What a method of the JDK's does to a receiver of some class. */
final class MethodEffects {
  /** The methods that change nothing, under the simple name of the JDK's type that has them. */
  private static final String READING_METHODS =
      """
      Object: equals hashCode toString clone;
      Collection: size isEmpty contains containsAll toArray get getFirst getLast indexOf
          lastIndexOf element peek peekFirst peekLast first last lower floor ceiling higher
          comparator remainingCapacity firstElement lastElement getMap getMappedValue
          getWaitingConsumerCount hasWaitingConsumer forEach;
      Map: size isEmpty containsKey containsValue contains get getOrDefault getProperty
          mappingCount forEach forEachKey forEachValue forEachEntry firstKey firstEntry lastKey
          lastEntry lowerKey lowerEntry floorKey floorEntry ceilingKey ceilingEntry higherKey
          higherEntry comparator searchValues reduceValues;
      Entry: getKey getValue;
      Iterator: hasNext next hasPrevious previous nextIndex previousIndex forEachRemaining;
      Enumeration: hasMoreElements;
      Spliterator: forEachRemaining hasCharacteristics getComparator getExactSizeIfKnown;
      CharSequence: length isEmpty charAt getChars indexOf lastIndexOf;
      StringBuilder: capacity chars codePoints codePointAt codePointBefore codePointCount compareTo
          offsetByCodePoints substring subSequence;
      StringJoiner: length;
      BitSet: get size length isEmpty cardinality intersects nextSetBit nextClearBit previousSetBit
          previousClearBit toByteArray toLongArray;
      Date: after before compareTo;
      Number: byteValue shortValue intValue longValue floatValue doubleValue sum;
      AtomicIntegerArray: length;
      AtomicLongArray: length;
      AtomicReferenceArray: length;
      StampedLock: tryOptimisticRead validate;
      Semaphore: availablePermits;
      Process: exitValue;
      Reference: refersTo;
      InputStream: available;
      OutputStream: size;
      CharArrayWriter: size;
      HttpRequestBuilderImpl: build copy;
      Document: createElement createElementNS createTextNode createAttribute createComment;
      """;

  private static final Map<String, NameSet> READERS =
      Arrays.stream(READING_METHODS.strip().split(";"))
          .map(row -> row.split(":"))
          .collect(Collectors.toMap(row -> row[0].strip(), row -> NameSet.of(row[1])));

  /** The types of which the list is complete. Any other is presumed to have plain accessors too. */
  private static final List<Class<?>> LISTED_IN_FULL =
      List.of(Collection.class, Map.class, Map.Entry.class, CharSequence.class, BitSet.class);

  private static final Pattern ACCESSORS = Pattern.compile("(get(?!And|Then)|is|has|to)([A-Z].*)?");

  /** The classes whose accessors are known to be plain. */
  private static final NameSet TRUSTED = NameSet.of("java.util.concurrent.* java.lang.ref.*");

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

  private static final Pattern STREAM_WRAPPERS =
      Pattern.compile(
          "\\(Ljava/io/(\\w+Stream|Reader|Writer);.*\\)L.*(Stream|Reader|Writer|Channel);");

  // These match the start of a name and descriptor.
  private static final Pattern LISTENER_ADDERS =
      Pattern.compile("add\\w*(Appender|Handler|Filter)\\(L");
  private static final Pattern INDEXED = Pattern.compile("get\\w*\\(I|put\\w*\\(I[^)]");
  private static final Pattern BUFFER_WRITERS =
      Pattern.compile(
          "put|append|clear|flip|get|read|mark|reset|rewind|compact|(position|limit)\\(I");

  /** It may change a receiver that is shared, or the object of which that is a view. */
  final boolean mayWrite;

  /** It changes a collection or the like, so that to call it unordered is a data race. */
  final boolean surelyWrites;

  /** Only its name says that it changes nothing. */
  final boolean isPresumedRead;

  /** It goes through a concurrent collection, which other threads may use meanwhile. */
  final boolean isBulk;

  /** Its receiver is part of a logging library. */
  final boolean logs;

  final boolean addsListener;

  /** It returns a stream that passes its work on to the one that it is given. */
  final boolean wrapsStream;

  /** It is a static setter of the JDK's, whose effect outlives the execution. */
  final boolean setsGlobal;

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
    isPresumedRead =
        !mayWrite
            && !givesView
            && ACCESSORS.matcher(name).matches()
            && !isListedInFull(receiver)
            && !isListed(Object.class, name)
            && !Buffer.class.isAssignableFrom(receiver)
            && !TRUSTED.contains(ThreadSafety.jdkClassOf(receiver).getName());
    logs = Packages.isLogging(ThreadSafety.jdkClassOf(receiver).getName());
    addsListener = LISTENER_ADDERS.matcher(name + descriptor).lookingAt();
    wrapsStream = STREAM_WRAPPERS.matcher(descriptor).matches();
    setsGlobal = receiver == void.class && name.matches("setDefault.*|setIn|setProperties");
    isBulk = BulkCalls.includes(name, receiver);
    surelyWrites = mayWrite && !TRAVERSERS.contains(name);
    isWrapper = method.owner().equals("java.util.Collections") && WRAPPERS.contains(name);
    boolean givesStamp = StampedLock.class.isAssignableFrom(receiver) && name.startsWith("try");
    isAttempt = givesStamp || (ATTEMPTS.contains(name) && !descriptor.endsWith("V"));
    refusal = descriptor.endsWith("Z") ? (Object) false : givesStamp ? (Object) 0L : null;
    isTimed =
        method.owner().startsWith("java.util.concurrent.")
            && (descriptor.contains("JLjava/util/concurrent/TimeUnit;)")
                || name.matches("awaitNanos|tryAcquire(Shared)?Nanos")
                || name.equals("awaitUntil"));
    takesFunction = descriptor.contains("Ljava/util/function/");
    advances = ADVANCERS.contains(name);
  }

  private static boolean reads(Class<?> receiver, String method) {
    return isListed(receiver, method)
        || (!isListedInFull(receiver) && ACCESSORS.matcher(method).matches());
  }

  private static boolean isListedInFull(Class<?> receiver) {
    return LISTED_IN_FULL.stream().anyMatch(type -> type.isAssignableFrom(receiver));
  }

  private static boolean isListed(@Nullable Class<?> type, String method) {
    if (type == null) {
      return false;
    }
    NameSet readers =
        Packages.isJdk(type.getName()) ? READERS.get(Site.simpleName(type.getName())) : null;
    return (readers != null && readers.contains(method))
        || isListed(type.getSuperclass(), method)
        || Arrays.stream(type.getInterfaces()).anyMatch(each -> isListed(each, method));
  }
}
