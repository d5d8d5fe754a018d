package dev.rubato.sync;

import dev.rubato.internal.engine.support.Patience;
import dev.rubato.internal.engine.support.Times;
import dev.rubato.internal.engine.sync.ConditionQueue;
import dev.rubato.internal.engine.sync.ExclusiveLock;
import dev.rubato.internal.engine.thread.Context;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;

/** The {@link Condition} of a {@link Mutex}. As in Ruby, a signaller need not hold the mutex. */
final class MutexCondition implements Condition {
  private final ConditionQueue waiters = new ConditionQueue(this);
  private final ExclusiveLock lock;

  MutexCondition(ExclusiveLock lock) {
    this.lock = lock;
  }

  @Override
  public void await() throws InterruptedException {
    waitWithin(Times.FOREVER);
  }

  @Override
  public boolean await(long time, TimeUnit unit) throws InterruptedException {
    return waitWithin(unit.toNanos(time));
  }

  @Override
  public boolean awaitUntil(Date deadline) throws InterruptedException {
    return waitWithin(Times.nanos(Duration.between(Instant.now(), deadline.toInstant())));
  }

  @Override
  public long awaitNanos(long nanos) throws InterruptedException {
    Context self = Context.self();
    long start = self.nanoTime();
    waitWithin(nanos);
    return Math.max(nanos, 0) - (self.nanoTime() - start);
  }

  private boolean waitWithin(long nanos) throws InterruptedException {
    return waiters.awaitInterruptibly(lock, nanos);
  }

  @Override
  public void awaitUninterruptibly() {
    Context self = Context.enter(waiters);
    if (!waiters.await(self, lock, Times.FOREVER, Patience.KILLABLE)) {
      self.throwIfRaised();
    }
  }

  @Override
  public void signal() {

    waiters.signal();
  }

  @Override
  public void signalAll() {

    waiters.signalAll();
  }
}
