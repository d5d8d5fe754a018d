package dev.rubato.internal.explore.load;

import dev.rubato.internal.engine.support.ClassCache;
import dev.rubato.internal.weave.NameSet;
import dev.rubato.internal.weave.Packages;
import dev.rubato.internal.weave.WeavingLoader;
import java.io.PrintStream;
import java.nio.Buffer;
import java.util.AbstractMap;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.Date;
import java.util.Enumeration;
import java.util.Hashtable;
import java.util.Iterator;
import java.util.Map;
import java.util.StringJoiner;
import java.util.Vector;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.concurrent.ExecutorCompletionService;
import java.util.zip.Checksum;
import org.jspecify.annotations.Nullable;

/** How the instances of a class that is not woven behave between threads. */
public enum ThreadSafety {
  /** Never changes, or is all woven code. */
  CONSTANT,
  /** Nothing that another thread does can show through it, or is meant to. */
  PRIVATE,
  /** Output for people, written under a lock of the JVM's. */
  LOG,
  /** A collection or the like that is not thread-safe. */
  UNSAFE,
  /**
   * Not thread-safe, and changed even by methods that look like queries, such as {@code format}.
   */
  SCRATCH,
  /** Thread-safe by its own monitor, which callers can hold too. */
  SYNCHRONIZED,
  /** Thread-safe by locks inside it, which it holds during callbacks. */
  LOCKING,
  /** Thread-safe, or unknown and assumed to be. */
  CONCURRENT,
  /** Reaches into other objects, or is reached from them, in ways that cannot be followed. */
  REFLECTIVE;

  private static final NameSet CONSTANT_CLASSES =
      NameSet.of(
          """
          java.time.* java.math.* java.util.ImmutableCollections* java.util.KeyValueHolder*
          java.util.Collections$Empty* java.util.Collections$Singleton* java.util.Optional*
          java.util.UUID* java.util.Locale* java.util.regex.Pattern* java.util.Abstract*
          java.net.URI* java.io.File* sun.nio.fs.* sun.nio.cs.* java.util.concurrent.Abstract*
          """);

  private static final NameSet PRIVATE_CLASSES =
      NameSet.of(
          """
          java.lang.ThreadLocal* java.lang.InheritableThreadLocal* java.lang.ScopedValue*
          java.lang.invoke.* java.lang.reflect.* java.util.stream.* java.lang.Runtime*
          java.lang.StackWalker* java.util.concurrent.Executors$*
          """);

  /** These go by name, as some are in modules that may be absent. */
  private static final NameSet SCRATCH_CLASSES =
      NameSet.of(
          """
          java.nio.charset.CharsetDecoder java.nio.charset.CharsetEncoder
          java.security.MessageDigest java.security.Signature java.text.BreakIterator
          java.text.Format java.util.Calendar java.util.DoubleSummaryStatistics java.util.Formatter
          java.util.IntSummaryStatistics java.util.LongSummaryStatistics java.util.Scanner
          java.util.SplittableRandom java.util.StringTokenizer java.util.regex.Matcher
          java.util.stream.Streams$AbstractStreamBuilderImpl javax.crypto.Cipher javax.crypto.Mac
          javax.xml.parsers.DocumentBuilder javax.xml.parsers.SAXParser
          javax.xml.transform.Transformer javax.xml.validation.Validator
          """);

  /** More of those, whose races a token of version 1 does not know. */
  private static final NameSet LATER_SCRATCH_CLASSES =
      NameSet.of(
          """
          java.io.ObjectInputStream java.io.ObjectOutputStream
          com.sun.org.apache.xerces.internal.dom.NodeImpl
          com.sun.org.apache.xerces.internal.impl.XMLStreamReaderImpl
          com.sun.org.apache.xpath.internal.jaxp.XPathImplUtil
          com.sun.xml.internal.stream.writers.XMLStreamWriterImpl
          jdk.internal.net.http.HttpRequestBuilderImpl
          """);

  private static final ClassValue<ThreadSafety> KINDS =
      new ClassCache<>() {
        @Override
        protected ThreadSafety compute(Class<?> type) {
          return classify(jdkClassOf(type));
        }
      };

  public static ThreadSafety of(Object object) {
    return object == System.out || object == System.err ? LOG : KINDS.get(object.getClass());
  }

  /** Returns the class itself, or its nearest superclass that is not woven. */
  public static Class<?> jdkClassOf(Class<?> type) {
    Class<?> base = type;
    while (WeavingLoader.defines(base)) {
      base = base.getSuperclass();
    }
    return base;
  }

  /** Tells whether threads can affect each other through an instance. */
  public boolean isShared() {
    return this != CONSTANT && this != PRIVATE && this != LOG;
  }

  /** Tells whether threads that use an instance in no order are in a data race. */
  public boolean isRacy() {
    return this == UNSAFE || this == SCRATCH;
  }

  private static ThreadSafety classify(Class<?> type) {
    String name = type.getName();
    if (isAny(type, ExecutorCompletionService.class) || name.endsWith(".Unsafe")) {
      return REFLECTIVE;
    }
    if (name.contains("Logger") || name.contains(".logging.")) {
      return LOG;
    }
    if (isScratch(type)) {
      return SCRATCH;
    }
    if (isAny(type, AbstractMap.SimpleEntry.class, StringBuilder.class, Buffer.class, Date.class)) {
      return UNSAFE;
    }
    if (type.isArray() || type.isHidden() || isValue(type) || CONSTANT_CLASSES.contains(name)) {
      return CONSTANT;
    }
    if (Packages.isTool(name) || Packages.isRubato(name) || PRIVATE_CLASSES.contains(name)) {
      return PRIVATE;
    }
    if (isAny(type, Vector.class, Hashtable.class, StringBuffer.class)
        || name.startsWith("java.util.Collections$Synchronized")) {
      return SYNCHRONIZED;
    }
    if (isAny(type, ConcurrentHashMap.class, ConcurrentHashMap.KeySetView.class, PrintStream.class)
        || isAny(type, CopyOnWriteArrayList.class, CopyOnWriteArraySet.class)) {
      return LOCKING;
    }
    // The wrappers in Collections are as safe as what they wrap, which may not be known.
    boolean isPlain =
        type.getPackageName().equals("java.util") && !name.startsWith("java.util.Collections$");
    boolean isContainer = isAny(type, Collection.class, Map.class, Map.Entry.class, BitSet.class);
    boolean isCursor = isAny(type, Iterator.class, Enumeration.class);
    return isPlain && (isContainer || isCursor || isAny(type, StringJoiner.class))
        ? UNSAFE
        : CONCURRENT;
  }

  /** Tells whether version 1 of the tokens takes an object for thread-safe, which it is not. */
  public static boolean isSafeInVersion1(Object object) {
    Class<?> type = jdkClassOf(object.getClass());
    return extendsAny(type, LATER_SCRATCH_CLASSES) || type.getPackageName().equals("java.sql");
  }

  private static boolean isScratch(Class<?> type) {
    return extendsAny(type, SCRATCH_CLASSES)
        || extendsAny(type, LATER_SCRATCH_CLASSES)
        || isAny(type, Checksum.class);
  }

  private static boolean extendsAny(@Nullable Class<?> type, NameSet names) {
    return type != null
        && (names.contains(type.getName()) || extendsAny(type.getSuperclass(), names));
  }

  private static boolean isValue(Class<?> type) {
    return type == Object.class
        || (type.getPackageName().equals("java.lang")
            && isAny(type, Number.class, Comparable.class)
            && !isAny(type, Appendable.class))
        || isAny(type, Enum.class, Record.class, Throwable.class)
        || isAny(type, Class.class, ClassLoader.class, Thread.class);
  }

  private static boolean isAny(Class<?> type, Class<?>... kinds) {
    return Arrays.stream(kinds).anyMatch(kind -> kind.isAssignableFrom(type));
  }
}
