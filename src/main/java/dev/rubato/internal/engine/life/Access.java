package dev.rubato.internal.engine.life;

import static java.util.Objects.requireNonNull;

import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Finds the engine's object behind a public one, for Rubato's other packages. Each public class
 * says how in its initialiser, which has run by the time that anybody has an instance.
 */
public final class Access {
  private static @Nullable Function<Object, LockDomain> domains;
  private static @Nullable Function<Object, ManagedThread> threads;

  private Access() {}

  /** For {@code GlobalLock} alone. */
  public static void findDomainsBy(Function<Object, LockDomain> finder) {
    domains = finder;
  }

  /** For {@code RubyThread} alone. */
  public static void findThreadsBy(Function<Object, ManagedThread> finder) {
    threads = finder;
  }

  /** Returns the domain of a {@code GlobalLock}. */
  public static LockDomain domainOf(Object lock) {
    return requireNonNull(domains).apply(lock);
  }

  /** Returns the thread of a {@code RubyThread}. */
  public static ManagedThread threadOf(Object thread) {
    return requireNonNull(threads).apply(thread);
  }
}
