package dev.rubato.internal.explore.load;

import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The code to explore, in a form that can be found again among the woven classes. */
public interface Subject {
  /**
   * The body for one execution, with state of its own.
   *
   * @param transplant copies that state, and knows what the body shares with threads outside it
   */
  record Body(Callable<? extends @Nullable Object> code, Transplant transplant) {}

  /** A body's code, if it has clean-up that must run however its execution ends. */
  interface Tidy extends Callable<@Nullable Void> {
    boolean isTidy();

    /** Goes on with the clean-up, of which it drops each part before running it. */
    void tidy(@Nullable Throwable failure);
  }

  /** Returns the class whose code it is. */
  Class<?> origin();

  /** Finds the subject in a woven class loader, and returns the source of its bodies. */
  Supplier<Body> load(ClassLoader woven);
}
