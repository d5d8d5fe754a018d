package dev.rubato.internal.explore.model;

import dev.rubato.internal.weave.NameSet;
import dev.rubato.internal.weave.Packages;
import dev.rubato.internal.weave.Site.Member;
import dev.rubato.internal.weave.Weaver;
import java.lang.ref.SoftReference;
import java.net.URL;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;

/** Which classes the explorer weaves, and which calls out of them it sees. */
public final class Selection implements Weaver.Policy {
  /** Classes whose methods use nothing that can change, unless it is passed to them. */
  private static final NameSet PURE =
      NameSet.of(
          """
          java.lang.String java.lang.Integer java.lang.Long java.lang.Short java.lang.Byte
          java.lang.Character java.lang.Boolean java.lang.Double java.lang.Float java.lang.Math
          java.lang.StrictMath java.lang.Enum java.lang.Record java.lang.Class java.util.Objects
          java.time.Duration
          """);

  /** Classes that only hold values or call back, whatever is passed to them. */
  private static final NameSet TRANSPARENT =
      NameSet.of(
          """
          java.lang.Runnable java.lang.Comparable java.lang.StackWalker java.util.Comparator
          java.util.Optional java.util.concurrent.Callable java.util.function.*
          """);

  /** The methods of {@link Throwable} that use what can change in it. */
  static final NameSet THROWABLE_STATE =
      NameSet.of("addSuppressed getSuppressed initCause getCause setStackTrace getStackTrace");

  private static final Map<String, Class<?>> SUBSTITUTES =
      Map.of(
          "java.util.concurrent.ThreadPoolExecutor",
          SimulatedPool.class,
          "java.util.concurrent.ScheduledThreadPoolExecutor",
          SimulatedScheduledPool.class,
          "java.util.concurrent.ExecutorCompletionService",
          SimulatedCompletionService.class,
          "java.util.concurrent.SubmissionPublisher",
          SimulatedPublisher.class,
          "java.util.Timer",
          SimulatedTimer.class,
          "java.util.concurrent.FutureTask",
          SimulatedFuture.class);

  private static final Map<ClassLoader, SoftReference<Weaver>> WEAVERS = new WeakHashMap<>();

  private final ClassLoader source;
  private final String libraryRoot;

  private Selection(ClassLoader source) {
    this.source = source;
    this.libraryRoot = rootOf(Selection.class.getName());
  }

  /** Returns the weaver for a class and all that its loader can see. */
  public static Weaver weaverFor(Class<?> origin) {
    ClassLoader source = origin.getClassLoader();
    Weaver weaver = source == null ? null : weaverFor(source);
    if (weaver == null || !weaver.weaves(origin.getName())) {
      throw new IllegalArgumentException(
          "Cannot explore "
              + origin.getName()
              + ": it must be an application class whose loader can"
              + " give its class file as a resource. Compile it to a directory or a jar.");
    }
    return weaver;
  }

  private static synchronized Weaver weaverFor(ClassLoader source) {
    SoftReference<Weaver> kept = WEAVERS.get(source);
    Weaver weaver = kept == null ? null : kept.get();
    if (weaver == null) {
      weaver = new Weaver(source, new Selection(source));
      WEAVERS.put(source, new SoftReference<>(weaver));
    }
    return weaver;
  }

  @Override
  public boolean weaves(String className) {
    return !className.startsWith("[")
        && !Packages.isJdk(className)
        && !Packages.isTool(className)
        && !(Packages.isInRubato(className) && rootOf(className).equals(libraryRoot));
  }

  @Override
  public boolean watches(Member method) {
    String owner = method.owner();
    if (owner.equals("java.lang.Throwable")) {
      return THROWABLE_STATE.contains(method.name());
    }
    if (TRANSPARENT.contains(owner)
        || method.name().equals("getClass")
        || method.name().equals("requireNonNull")) {
      return false;
    }
    boolean isConstructor = method.name().equals("<init>");
    if (isConstructor || PURE.contains(owner)) {
      return method.name().equals("random")
          || Escapes.of(method) != null
          || new Arguments(method, true).areUsed();
    }
    return true;
  }

  @Override
  public boolean takesDefaultArgument(String className) {
    return Set.of("java.util.Random", "java.util.SplittableRandom", "java.util.Date")
        .contains(className);
  }

  @Override
  public Map<String, Class<?>> substitutes() {
    return SUBSTITUTES;
  }

  /** Returns the jar or directory that holds a class. */
  private String rootOf(String className) {
    String path = className.replace('.', '/') + ".class";
    URL url = source.getResource(path);
    String location = url == null ? "" : url.toString();
    return location.substring(0, Math.max(0, location.lastIndexOf("dev/rubato/")));
  }
}
