package dev.rubato.internal.explore;

import dev.rubato.internal.engine.Strand;
import java.util.Objects;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/** An actor together with its execution, as its strand's attachment. */
record Caller(Execution run, Actor actor) {
  /** Returns the calling thread's, or null if no execution controls it. */
  static @Nullable Caller current() {
    Strand strand = Strand.current();
    if (strand == null || !(strand.attachment instanceof Caller caller)) {
      return null;
    }
    caller.run.scheduler.arrive(caller.actor);
    return caller;
  }

  static Caller of(Strand strand) {
    return (Caller) Objects.requireNonNull(strand.attachment);
  }

  /** Adds a use of a cell to the present step. */
  void use(Cell cell, Mode mode) {
    run.memory.use(actor, cell, mode);
  }

  /** Returns the actor's own source of random numbers. */
  SplittableRandom random() {
    if (actor.random == null) {
      run.usedRandomness = true;
      actor.random =
          new SplittableRandom(new SplittableRandom(run.seed).nextLong() + actor.id).split();
    }
    return actor.random;
  }
}
