package dev.rubato;

import dev.rubato.error.TimeoutExpiredException;
import dev.rubato.internal.engine.life.Shutdown;
import java.time.Duration;

/** The runtime as a whole. Ruby's VM. It starts when it is first needed. */
public final class Rubato {
  private Rubato() {}

  /**
   * Ends the runtime for good, so that the class loader that holds Rubato can be collected. CRuby's
   * {@code ruby_cleanup}. A program that simply exits need not call this.
   *
   * <p>Every {@link RubyThread} is {@linkplain RubyThread#kill killed}, and every Ractor and pool
   * is stopped. Their {@code finally} blocks run; those of suspended fibers do not, as in Ruby. A
   * time limit that is still running after that expires. When this returns, Rubato has no thread
   * left, and no other thread or class refers to it.
   *
   * <p>From the moment of the call, starting a thread, a Ractor or a pool throws an {@link
   * IllegalStateException}. Plain Java threads are left alone, and may go on using everything else.
   * Calling this again is harmless.
   *
   * @param timeout how long the threads have to end
   * @throws TimeoutExpiredException if some have not ended by then, with their names and stacks.
   *     They go on running, and another call waits for them again.
   * @throws InterruptedException if the caller is interrupted, which likewise ends only the wait
   * @throws IllegalStateException if called from a RubyThread, a Ractor or a fiber
   */
  public static void shutdown(Duration timeout) throws InterruptedException {
    Shutdown.run(timeout);
  }
}
