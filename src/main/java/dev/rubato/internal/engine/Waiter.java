package dev.rubato.internal.engine;

import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** One thread's place in a line, used once. As a condition, it is true when it has an answer. */
final class Waiter<E> extends Line.Node<Waiter<E>> implements BooleanSupplier {
  private static final int WAITING = 0;
  private static final int SERVED = 1;
  private static final int REFUSED = 2;

  final Context context;

  /** What a producer brings or a consumer is given. Published by the answer. */
  @Nullable E item;

  /** Leaves WAITING once, under the lock of the line from which the waiter was just removed. */
  private volatile int answer;

  Waiter(Context context, @Nullable E item) {
    this.context = context;
    this.item = item;
  }

  void serve() {
    answer = SERVED;
  }

  void refuse() {
    answer = REFUSED;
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
      waiter.context.wake();
    }
  }

  static void wakeAll(List<? extends Waiter<?>> waiters) {
    waiters.forEach(Waiter::wake);
  }
}
