package dev.rubato.internal.weave;

import org.jspecify.annotations.Nullable;

/**
 * What woven code reports to. Any thread that runs woven code calls these methods, and each of them
 * may suspend that thread.
 */
public interface Probe {
  /** The answer of {@link #call} that lets the real method run. */
  Object PROCEED = new Object();

  /** Comes before a read or write of a field of {@code target}. */
  void field(Object target, Site site);

  /** Comes before a read or write of a static field, once its class is initialised. */
  void staticField(Site site);

  /** Comes before a read or write of an array element. The index may be out of bounds. */
  void element(Object array, int index, Site site);

  /** Takes the place of {@code monitorenter}. */
  void enter(Object monitor, Site site);

  /** Takes the place of {@code monitorexit}. It must not throw: javac's handler would retry. */
  void exit(Object monitor, Site site);

  /**
   * Comes before a call that may leave woven code.
   *
   * @param receiver null for a static method or a constructor
   * @param arguments boxed; a method, but not a constructor, sees changes to them
   * @return the call's result, or {@link #PROCEED}, after which comes exactly one of {@link
   *     #returned} and {@link #threw}
   */
  @Nullable Object call(@Nullable Object receiver, @Nullable Object[] arguments, Site site)
      throws Throwable;

  /** Gives the result of the innermost open call. */
  @Nullable Object returned(@Nullable Object result);

  /** Rethrows the failure of the innermost open call, or gives a result in its place. */
  @Nullable Object threw(Throwable failure) throws Throwable;

  /** Comes after a constructor of {@link Thread}. */
  void constructed(Thread thread);

  /**
   * Comes after the JDK's part of a new object is made, if that may be hashed by identity.
   *
   * @param around the stream, buffer or array that it was given to work on, if any
   * @param key tells this place from others, and is the same in every JVM; negative where the place
   *     gives the same object each time
   */
  void created(Object object, @Nullable Object around, int key);

  /** Comes before a jump back to the head of a loop. */
  void loop(Site site);

  /**
   * Takes the place of {@link #loop} if the loop carries no local variable from turn to turn.
   *
   * @param turn what this last returned in the same invocation of the method, or zero
   */
  int statelessLoop(int turn, Site site);

  /** Comes first in a handler that can catch an {@link Error}. */
  void caught();

  /** Comes before a class initialiser; {@link #initialized} follows however it ends. */
  void initializing();

  /**
   * Comes after a class initialiser.
   *
   * @param lasting the class, if its static fields cannot be put back
   */
  void initialized(@Nullable Class<?> lasting);

  /** Returns what hears of the classes that the calling thread needs, if anything does. */
  @Nullable ClassProbe classes();

  /** Returns a hash code for an object that would have had the JVM's, which no run repeats. */
  int identityHash();

  /** Returns the argument for a constructor that the policy gives one. */
  long defaultArgument(Site site);
}
