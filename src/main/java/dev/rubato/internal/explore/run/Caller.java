package dev.rubato.internal.explore.run;

import dev.rubato.internal.engine.thread.Strand;
import java.util.Objects;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/** A thread together with its execution, as its strand's attachment. */
public record Caller(Execution run, ExploredThread thread) {
  /** Returns the calling thread, or null if no execution controls it. */
  public static @Nullable Caller current() {
    Strand strand = Strand.current();
    if (strand == null || !(strand.attachment instanceof Caller caller)) {
      return null;
    }
    caller.run.scheduler.arrive(caller.thread);
    return caller;
  }

  public static Caller of(Strand strand) {
    return (Caller) Objects.requireNonNull(strand.attachment);
  }

  /** Adds a use of a cell to the present step. */
  public void use(Cell cell, Mode mode) {
    run.memory.use(thread, cell, mode);
  }

  /** Returns the thread's own source of random numbers. */
  public SplittableRandom random() {
    if (thread.random == null) {
      run.usedRandomness = true;
      thread.random =
          new SplittableRandom(new SplittableRandom(run.seed).nextLong() + thread.id).split();
    }
    return thread.random;
  }
}
