package dev.rubato.function;

import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;

/**
 * Makes a request's logging or tracing context follow its work: into a pool's job, an ask, the
 * stages of their futures, a task and {@code GlobalLock.run}. Ruby has no equivalent.
 *
 * <p>Providers are found once, by {@link ServiceLoader} with the class loader of Rubato. One
 * instance serves all threads and Ractors at once, so it should have no state.
 *
 * @param <C> a snapshot, which crosses to another Ractor as a message does
 */
public interface ContextPropagator<C> {
  /**
   * Returns a snapshot of the calling thread's context, or null if it has none. What this throws
   * comes out of the call that was to pass the context on.
   */
  @Nullable C capture();

  /**
   * Makes a snapshot the calling thread's context. Returns what puts back the one that it had
   * before, which is closed on the same thread. An exception from either goes to the uncaught
   * exception handler, and the work goes on.
   */
  AutoCloseable install(C snapshot);
}
