package dev.rubato.internal.weave;

import org.jspecify.annotations.Nullable;

/**
 * The methods that woven code calls. Each takes the calling class, whose loader holds the probe, so
 * that several programs can be watched at once. A null target is left for the JVM to refuse.
 */
public final class Hooks {
  private Hooks() {}

  public static void field(@Nullable Object target, Class<?> from, int site) {
    if (target != null) {
      probe(from).field(target, site(from, site));
    }
  }

  public static void staticField(Class<?> from, int site) {
    probe(from).staticField(site(from, site));
  }

  public static void element(@Nullable Object array, int index, Class<?> from, int site) {
    if (array != null) {
      probe(from).element(array, index, site(from, site));
    }
  }

  public static void enter(@Nullable Object monitor, Class<?> from, int site) {
    if (monitor == null) {
      throw new NullPointerException("Cannot enter synchronized block because the lock is null");
    }
    probe(from).enter(monitor, site(from, site));
  }

  public static void exit(Object monitor, Class<?> from, int site) {
    probe(from).exit(monitor, site(from, site));
  }

  public static @Nullable Object call(
      @Nullable Object receiver, @Nullable Object[] arguments, Class<?> from, int site)
      throws Throwable {
    return probe(from).call(receiver, arguments, site(from, site));
  }

  public static @Nullable Object returned(@Nullable Object result, Class<?> from) {
    return probe(from).returned(result);
  }

  public static @Nullable Object threw(Throwable failure, Class<?> from) throws Throwable {
    return probe(from).threw(failure);
  }

  public static void constructed(Thread thread, Class<?> from) {
    probe(from).constructed(thread);
  }

  public static void created(Object object, @Nullable Object around, Class<?> from, int key) {
    probe(from).created(object, around, key);
  }

  public static void loop(Class<?> from, int site) {
    probe(from).loop(site(from, site));
  }

  public static int statelessLoop(int turn, Class<?> from, int site) {
    return probe(from).statelessLoop(turn, site(from, site));
  }

  public static void caught(Class<?> from) {
    probe(from).caught();
  }

  /** Runs the initialiser of the named class, unless it has run since the last reset. */
  public static void initialize(String className, Class<?> from) throws Throwable {
    loader(from).statics.initialize(className);
  }

  public static void initializing(Class<?> from) {
    probe(from).initializing();
  }

  public static void initialized(boolean completed, Class<?> from) {
    probe(from).initialized(completed ? from : null);
  }

  public static int identityHash(Class<?> from) {
    return probe(from).identityHash();
  }

  public static long defaultArgument(Class<?> from, int site) {
    return probe(from).defaultArgument(site(from, site));
  }

  private static Probe probe(Class<?> from) {
    return loader(from).probe();
  }

  private static Site site(Class<?> from, int site) {
    return loader(from).weaver.site(site);
  }

  private static WeavingLoader loader(Class<?> from) {
    return (WeavingLoader) from.getClassLoader();
  }
}
