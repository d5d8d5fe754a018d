package dev.rubato.internal.weave.agent;

import dev.rubato.internal.engine.stack.CallStack;
import dev.rubato.internal.engine.stack.CallStack.Answer;
import dev.rubato.internal.engine.support.CheckpointFlag;
import dev.rubato.internal.engine.thread.Context;
import dev.rubato.internal.engine.thread.Preemption;
import dev.rubato.internal.engine.thread.Strand;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;

/**
 * The methods that the agent's woven code calls. Its author did not ask for these checkpoints, so
 * they are more careful than {@code GlobalLock.checkpoint()}: see {@link Frames}.
 */
public final class Checkpoints {
  /** A thread that could not act looks at its stack again after this long. */
  private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

  /** A raise waits this many retries for cleanup to finish, which may itself be a busy loop. */
  private static final int CLEANUP_RETRIES = 100;

  /** After this long without a retry, the raise that waited is taken to have been withdrawn. */
  private static final long STALE_NANOS = TimeUnit.SECONDS.toNanos(1);

  private static final ThreadLocal<Checkpoints> OWN = ThreadLocal.withInitial(Checkpoints::new);

  private long refusedAt = System.nanoTime() - STALE_NANOS;
  private int cleanupRetries;

  private Checkpoints() {}

  /** Loads what the hooks need. Later, loading it would itself reach a hook. */
  static void prepare() {
    checkpoint();
    Preemption.prepare();
    Frames.areDelicate(Frames.ofCaller());
  }

  /** Comes first in a method, and before a jump back. */
  public static void checkpoint() {
    if (CheckpointFlag.seemsWanted()) {
      attend();
    }
  }

  /** Comes before the use of a field or an element, under the option {@code stress}. */
  public static void access() {
    Strand holder = Preemption.holder();
    // At random: if every access switched, the threads would only ever run in step.
    if (holder != null
        && Preemption.isAwaited(holder)
        && ThreadLocalRandom.current().nextInt(4) == 0
        && !Frames.areDelicate(Frames.ofCaller())) {
      holder.giveWay();
    }
  }

  private static void attend() {
    Context self = Preemption.callerIfDue();
    if (self != null) {
      OWN.get().attend(self);
    }
  }

  private void attend(Context self) {
    long sinceRefusal = System.nanoTime() - refusedAt;
    if (sinceRefusal < RETRY_NANOS) {
      return;
    }
    if (sinceRefusal > STALE_NANOS) {
      cleanupRetries = 0;
    }
    if (!Frames.areDelicate(Frames.ofCaller())) {
      self.passIfOverdue();
      if (Preemption.isRaiseDue(self)
          && (CallStack.of(self.thread()).isCleaningUp() != Answer.YES
              || ++cleanupRetries > CLEANUP_RETRIES)) {
        cleanupRetries = 0;
        self.track().interrupts.deliverUnlessUnwinding(self);
      }
    }
    if (Preemption.callerIfDue() != null) {
      refusedAt = System.nanoTime();
    }
  }
}
