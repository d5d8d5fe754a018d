package dev.rubato.internal.engine.thread;

import java.util.Map;

/**
 * Stands in for the carriers, the lock queues and the clock, for the strands that belong to it.
 * Every thread, fiber and Ractor that such a strand starts belongs to it too.
 */
public interface Simulation {
  /** Announces a thread's or fiber's strand, on the thread that creates it, before it can run. */
  void created(Strand strand);

  /**
   * Says that the strand can run, which it does when {@link Strand#step} is called. May be called
   * from any thread, and must not block.
   */
  void ready(Strand strand);

  /**
   * Precedes every operation on one of Rubato's primitives, and follows every wait on one. No
   * internal lock is held, so this may switch strands.
   */
  void access(Strand self, Object primitive);

  /** Announces that a thread leaves a group for good. It is no switch point. */
  void leave(Strand self, Object group);

  /** Orders the caller after all who have left a group, as joins would. It is no switch point. */
  void outlast(Strand self, Object group);

  /**
   * Takes the place of {@code LockSupport.parkNanos} in Rubato's own waits. A wake-up arrives by
   * {@code LockSupport.unpark}.
   *
   * @param nanos the longest wait, or {@code Times.FOREVER}
   */
  void park(Strand self, Object blocker, long nanos);

  /**
   * Announces the end of a thread, on that thread, before anyone who waits for it is woken. The
   * engine does not report a simulated thread's failure itself.
   */
  void ended(LogicalThread thread);

  /** Takes the place of {@link System#nanoTime}. */
  long nanoTime();

  /** Returns this simulation's stand-ins for JVM-wide state, each under what it stands in for. */
  Map<Object, Object> locals();

  /** Returns the format of the replay tokens whose steps the engine has to take. */
  int version();
}
