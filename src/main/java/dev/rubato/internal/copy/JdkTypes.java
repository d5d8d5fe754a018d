package dev.rubato.internal.copy;

import java.net.InetAddress;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.time.InstantSource;
import java.time.chrono.Chronology;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalAmount;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import org.jspecify.annotations.Nullable;

/** What is known of the JDK's types. Most go by name, so that none is loaded for nothing. */
public final class JdkTypes {
  private JdkTypes() {}

  /** Whether instances of exactly this class are immutable, or safe and free of user references. */
  public static boolean isShareable(Class<?> type) {
    return isJdk(type)
        && (isValue(type.getName()) || isThreadSafe(type.getName()) || implementsValue(type));
  }

  private static boolean isValue(String name) {
    return switch (name) {
      case "java.lang.String",
          "java.lang.Boolean",
          "java.lang.Byte",
          "java.lang.Short",
          "java.lang.Character",
          "java.lang.Integer",
          "java.lang.Long",
          "java.lang.Float",
          "java.lang.Double",
          "java.lang.Class",
          "java.lang.Module",
          "java.lang.Package",
          "java.lang.Runtime$Version",
          "java.lang.StackTraceElement",
          "java.lang.invoke.MethodType",
          "java.io.File",
          "java.math.BigDecimal",
          "java.math.BigInteger",
          "java.math.MathContext",
          "java.net.InetSocketAddress",
          "java.net.URI",
          "java.net.URL",
          "java.net.UnixDomainSocketAddress",
          "java.net.http.HttpHeaders",
          "java.nio.ByteOrder",
          "java.nio.file.attribute.FileTime",
          "java.time.ZoneId",
          "java.time.ZoneRegion",
          "java.time.format.DateTimeFormatter",
          "java.time.format.DecimalStyle",
          "java.time.temporal.ValueRange",
          "java.time.temporal.WeekFields",
          "java.time.zone.ZoneOffsetTransition",
          "java.time.zone.ZoneRules",
          "java.util.Base64$Decoder",
          "java.util.Base64$Encoder",
          "java.util.Collections$UnmodifiableNavigableMap$EmptyNavigableMap",
          "java.util.Collections$UnmodifiableNavigableSet$EmptyNavigableSet",
          "java.util.Currency",
          "java.util.HexFormat",
          "java.util.Locale",
          "java.util.OptionalDouble",
          "java.util.OptionalInt",
          "java.util.OptionalLong",
          "java.util.UUID",
          "java.util.logging.Level",
          "java.util.regex.Pattern" ->
          true;
      default -> false;
    };
  }

  private static boolean isThreadSafe(String name) {
    return switch (name) {
      case "java.lang.ScopedValue",
          "java.lang.ThreadLocal",
          "java.lang.ThreadLocal$SuppliedThreadLocal",
          "java.security.SecureRandom",
          "java.util.Random",
          "java.util.concurrent.CountDownLatch",
          "java.util.concurrent.Semaphore",
          "java.util.concurrent.ThreadLocalRandom",
          "java.util.concurrent.atomic.AtomicBoolean",
          "java.util.concurrent.atomic.AtomicInteger",
          "java.util.concurrent.atomic.AtomicIntegerArray",
          "java.util.concurrent.atomic.AtomicLong",
          "java.util.concurrent.atomic.AtomicLongArray",
          "java.util.concurrent.atomic.DoubleAdder",
          "java.util.concurrent.atomic.LongAdder",
          "jdk.internal.net.http.HttpClientFacade" ->
          true;
      default -> false;
    };
  }

  /** The JDK's own implementations of these are immutable. Somebody else's need not be. */
  private static boolean implementsValue(Class<?> type) {
    if (type.getName().startsWith("java.time.")) {
      return TemporalAccessor.class.isAssignableFrom(type)
          || TemporalAmount.class.isAssignableFrom(type)
          || Chronology.class.isAssignableFrom(type)
          || InstantSource.class.isAssignableFrom(type);
    }
    return Path.class.isAssignableFrom(type)
        || Charset.class.isAssignableFrom(type)
        || InetAddress.class.isAssignableFrom(type);
  }

  /** Whether the fields that this class declares may start again from zero in a copy. */
  static boolean holdsOnlyCaches(Class<?> type) {
    return switch (type.getName()) {
      case "java.util.AbstractList", "java.util.AbstractMap" -> true;
      default -> false;
    };
  }

  /** Whether reflection shows no fields for this class although it has some. */
  static boolean hidesFields(Class<?> type) {
    return ClassLoader.class.isAssignableFrom(type)
        || java.lang.reflect.AccessibleObject.class.isAssignableFrom(type);
  }

  static boolean isJdk(Class<?> type) {
    ClassLoader loader = type.getClassLoader();
    return type.getModule().isNamed()
        && (loader == null || loader == ClassLoader.getPlatformClassLoader());
  }

  /** The commonest shareable values, told by a comparison each. */
  static boolean isPlainValue(@Nullable Object value) {
    return value == null
        || value instanceof String
        || value instanceof Integer
        || value instanceof Long
        || value instanceof Boolean
        || value instanceof Double;
  }

  /** No less than a table holds by default, since its size decides the order of iteration. */
  static int roomFor(int size) {
    return Math.max(size, 12);
  }

  /** Whether this is a set or a map, which finds its keys by a hash or an order. */
  static boolean isKeyed(Class<?> type) {
    return Set.class.isAssignableFrom(type) || Map.class.isAssignableFrom(type);
  }

  /** Null unless this is a sorted set or map with an order of its own. */
  public static @Nullable Object comparatorOf(Object container) {
    if (container instanceof SortedSet<?> set) {
      return set.comparator();
    }
    return container instanceof SortedMap<?, ?> map ? map.comparator() : null;
  }
}
