package dev.rubato.internal.explore.load;

import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** The code to explore, in a form that can be found again among the woven classes. */
public interface Subject {
  /** The subject as one woven class loader has it. */
  interface Instance {
    /** Returns the body for one execution, with state of its own. */
    Callable<? extends @Nullable Object> fresh();

    /** Tells whether the body may have got an object from threads outside it. */
    boolean mayShare(Object object);
  }

  /** Returns the class whose code it is. */
  Class<?> origin();

  Instance load(ClassLoader woven);
}
