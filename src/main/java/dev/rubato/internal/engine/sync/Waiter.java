package dev.rubato.internal.engine.sync;

import static java.util.Objects.requireNonNull;

import dev.rubato.internal.engine.support.WaitList;
import dev.rubato.internal.engine.thread.Context;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** One thread's place in a line, used once. As a condition, it is true when it has an answer. */
sealed class Waiter<E> extends WaitList.Node<Waiter<E>> implements BooleanSupplier {
  private static final int WAITING = 0;
  static final int SERVED = 1;
  static final int REFUSED = 2;

  private final @Nullable Context context;

  /** What a producer brings or a consumer is given. Published by the answer. */
  @Nullable E item;

  /** Leaves WAITING once, under the lock of the line from which the waiter was just removed. */
  private volatile int answer;

  Waiter(@Nullable Context context, @Nullable E item) {
    this.context = context;
    this.item = item;
  }

  /** Returns a waiter that has no thread to wake, and takes a step instead. */
  static <E> Waiter<E> calling(Pending.Step step, @Nullable E item) {
    return new Threadless<>(step, item);
  }

  private static final class Threadless<E> extends Waiter<E> {
    private final Pending.Step step;

    Threadless(Pending.Step step, @Nullable E item) {
      super(null, item);
      this.step = step;
    }

    @Override
    void resume() {
      step.take(wasServed());
    }
  }

  void resume() {
    requireNonNull(context).wake();
  }

  void serve() {
    answer = SERVED;
  }

  /**
   * Answers a whole line, which the caller has locked. Returns what to {@link #wakeFrom}. It needs
   * no memory, or a full heap would leave the waiters asleep for good.
   */
  static <E> @Nullable Waiter<E> answerAll(WaitList<Waiter<E>> line, int answer) {
    Waiter<E> first = line.removeAll();
    for (Waiter<E> waiter = first; waiter != null; waiter = waiter.next) {
      waiter.answer = answer;
    }
    return first;
  }

  boolean wasServed() {
    return answer == SERVED;
  }

  @Override
  public boolean getAsBoolean() {
    return answer != WAITING;
  }

  /** Wakes the thread, if there is one. Call it after unlocking. */
  static void wake(@Nullable Waiter<?> waiter) {
    if (waiter != null) {
      waiter.resume();
    }
  }

  /** Wakes the waiters of a line that has been answered as a whole. */
  static void wakeFrom(@Nullable Waiter<?> first) {
    for (Waiter<?> waiter = first; waiter != null; waiter = waiter.next) {
      waiter.resume();
    }
  }
}
