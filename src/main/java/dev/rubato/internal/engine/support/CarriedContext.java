package dev.rubato.internal.engine.support;

import dev.rubato.error.IsolationException;
import dev.rubato.function.ContextPropagator;
import java.util.ArrayList;
import java.util.List;
import java.util.ServiceLoader;
import java.util.concurrent.Callable;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** What the {@link ContextPropagator}s have captured on one thread. Null stands for nothing. */
public final class CarriedContext {
  /** Gives the thread back the context that it had. */
  public interface Scope extends AutoCloseable {
    @Override
    void close();
  }

  /** Found on first use, so that a bad provider cannot break this class's initialiser. */
  private static volatile @Nullable List<ContextPropagator<Object>> providers;

  private final ContextPropagator<Object> provider;
  private final Object snapshot;

  /** What the providers before this one have captured. */
  private final @Nullable CarriedContext earlier;

  private CarriedContext(
      ContextPropagator<Object> provider, Object snapshot, @Nullable CarriedContext earlier) {
    this.provider = provider;
    this.snapshot = snapshot;
    this.earlier = earlier;
  }

  /** Returns the caller's context. */
  public static @Nullable CarriedContext capture() {
    List<ContextPropagator<Object>> known = providers;
    if (known == null) {
      known = findProviders();
      providers = known;
    }
    CarriedContext context = null;
    for (int i = 0; i < known.size(); i++) {
      Object snapshot = known.get(i).capture();
      if (snapshot != null) {
        context = new CarriedContext(known.get(i), snapshot, context);
      }
    }
    return context;
  }

  @SuppressWarnings("unchecked") // Each is given only what it has captured, or a copy.
  private static List<ContextPropagator<Object>> findProviders() {
    List<ContextPropagator<Object>> found = new ArrayList<>();
    ClassLoader loader = ContextPropagator.class.getClassLoader();
    for (ContextPropagator<?> provider : ServiceLoader.load(ContextPropagator.class, loader)) {
      found.add((ContextPropagator<Object>) provider);
    }
    return found;
  }

  /** Returns a body that runs in the caller's context, on any thread of the caller's Ractor. */
  public static <T extends @Nullable Object> Callable<T> around(Callable<T> body) {
    CarriedContext context = capture();
    if (context == null) {
      return body;
    }
    return () -> {
      try (Scope _ = install(context)) {
        return body.call();
      }
    };
  }

  /** Returns what another Ractor gets, given the way in which one snapshot crosses to it. */
  public static @Nullable CarriedContext cross(
      @Nullable CarriedContext context, UnaryOperator<Object> crossing) {
    if (context == null) {
      return null;
    }
    CarriedContext earlier = cross(context.earlier, crossing);
    try {
      return new CarriedContext(context.provider, crossing.apply(context.snapshot), earlier);
    } catch (IsolationException refusal) {
      throw new IsolationException(
          "the context that %s has captured cannot cross to another Ractor: %s\nHave it capture only what the other needs, such as a map of strings."
              .formatted(context.provider.getClass().getName(), refusal.getMessage()));
    }
  }

  /** Makes a context the caller's, until the scope is closed. */
  public static @Nullable Scope install(@Nullable CarriedContext context) {
    if (context == null) {
      return null;
    }
    Scope outer = install(context.earlier);
    AutoCloseable own;
    try {
      own = context.provider.install(context.snapshot);
    } catch (RuntimeException failure) {
      Failures.report(failure);
      return outer;
    }
    return () -> {
      try (outer;
          own) {
        // Both are closed, the later first.
      } catch (Exception failure) {
        Failures.report(failure);
      }
    };
  }
}
