package dev.rubato.internal.explore;

import dev.rubato.internal.engine.ClassCache;
import dev.rubato.internal.weave.Packages;
import dev.rubato.internal.weave.WeavingLoader;
import java.io.PrintStream;
import java.lang.reflect.Field;
import java.security.MessageDigest;
import java.text.Format;
import java.util.BitSet;
import java.util.Calendar;
import java.util.Collection;
import java.util.Date;
import java.util.Enumeration;
import java.util.Hashtable;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.StringJoiner;
import java.util.Vector;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.concurrent.ExecutorCompletionService;
import java.util.regex.Matcher;

/** How the instances of a class that is not woven behave between threads. */
enum Kind {
  /** Never changes, or is all woven code. */
  CONSTANT,
  /** Nothing that another thread does can show through it, or is meant to. */
  PRIVATE,
  /** Output for people, written under a lock of the JVM's. */
  LOG,
  /**
   * A collection or the like that is not thread-safe. Its methods read, unless named as writers.
   */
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

  private static final List<String> CONSTANT_PREFIXES =
      List.of(
          "java.time.",
          "java.math.",
          "java.util.ImmutableCollections",
          "java.util.KeyValueHolder",
          "java.util.Collections$Empty",
          "java.util.Collections$Singleton",
          "java.util.Optional",
          "java.util.UUID",
          "java.util.Locale",
          "java.util.regex.Pattern",
          "java.util.Abstract",
          "java.net.URI",
          "java.io.File",
          "sun.nio.fs.",
          "sun.nio.cs.",
          "java.util.concurrent.Abstract");

  private static final List<String> PRIVATE_PREFIXES =
      List.of(
          "java.lang.ThreadLocal",
          "java.lang.InheritableThreadLocal",
          "java.lang.ScopedValue",
          "java.lang.invoke.",
          "java.lang.reflect.",
          "java.lang.ref.",
          "java.util.stream.",
          "java.lang.Runtime",
          "java.lang.StackWalker",
          "java.util.concurrent.Executors$");

  private static final ClassValue<Kind> KINDS =
      new ClassCache<>() {
        @Override
        protected Kind compute(Class<?> type) {
          return classify(jdkClassOf(type));
        }
      };

  static Kind of(Object object) {
    return KINDS.get(object.getClass());
  }

  /** Returns the class itself, or its nearest superclass that is not woven. */
  static Class<?> jdkClassOf(Class<?> type) {
    Class<?> base = type;
    while (base.getClassLoader() instanceof WeavingLoader) {
      base = base.getSuperclass();
    }
    return base;
  }

  /** Tells whether threads can affect each other through an instance. */
  boolean isShared() {
    return this != CONSTANT && this != PRIVATE && this != LOG;
  }

  private static Kind classify(Class<?> type) {
    String name = type.getName();
    if (type == Field.class
        || type == ExecutorCompletionService.class
        || name.endsWith(".Unsafe")) {
      return REFLECTIVE;
    }
    if (type == PrintStream.class || name.contains("Logger") || name.contains(".logging.")) {
      return LOG;
    }
    if (type.isArray()
        || type.isHidden()
        || isValue(type)
        || CONSTANT_PREFIXES.stream().anyMatch(name::startsWith)) {
      return CONSTANT;
    }
    if (Packages.isTool(name)
        || Selection.isRubato(name)
        || PRIVATE_PREFIXES.stream().anyMatch(name::startsWith)) {
      return PRIVATE;
    }
    if (isAny(type, Vector.class, Hashtable.class, StringBuffer.class)
        || name.startsWith("java.util.Collections$Synchronized")) {
      return SYNCHRONIZED;
    }
    if (isAny(
        type,
        ConcurrentHashMap.class,
        ConcurrentHashMap.KeySetView.class,
        CopyOnWriteArrayList.class,
        CopyOnWriteArraySet.class)) {
      return LOCKING;
    }
    if (isAny(
        type,
        Format.class,
        Calendar.class,
        Matcher.class,
        MessageDigest.class,
        SplittableRandom.class)) {
      return SCRATCH;
    }
    // The wrappers in Collections are as safe as what they wrap, which may not be known.
    boolean isPlain =
        type.getPackageName().equals("java.util") && !name.startsWith("java.util.Collections$");
    if (type == StringBuilder.class
        || (isPlain
            && isAny(
                type,
                Collection.class,
                Map.class,
                Map.Entry.class,
                Iterator.class,
                Enumeration.class,
                BitSet.class,
                Date.class,
                StringJoiner.class))) {
      return UNSAFE;
    }
    return CONCURRENT;
  }

  private static boolean isValue(Class<?> type) {
    return type == Object.class
        || (type.getPackageName().equals("java.lang")
            && isAny(type, Number.class, Comparable.class)
            && !isAny(type, Appendable.class))
        || isAny(
            type,
            Enum.class,
            Record.class,
            Class.class,
            ClassLoader.class,
            Throwable.class,
            Thread.class);
  }

  private static boolean isAny(Class<?> type, Class<?>... kinds) {
    for (Class<?> kind : kinds) {
      if (kind.isAssignableFrom(type)) {
        return true;
      }
    }
    return false;
  }
}
