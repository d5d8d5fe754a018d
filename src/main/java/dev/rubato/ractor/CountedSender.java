package dev.rubato.ractor;

import dev.rubato.error.PortClosedException;
import dev.rubato.function.Shareable;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** One of several senders to a port, which closes when the last of them finishes. */
@Shareable
final class CountedSender<T extends @Nullable Object> implements Sender<T> {
  final Port<T> port;
  private final AtomicInteger unfinished;
  private final AtomicBoolean finished = new AtomicBoolean();

  CountedSender(Port<T> port, AtomicInteger unfinished) {
    this.port = port;
    this.unfinished = unfinished;
  }

  @Override
  public void send(T message) throws InterruptedException {
    openPort().send(message);
  }

  @Override
  public boolean send(T message, Duration timeout) throws InterruptedException {
    return openPort().send(message, timeout);
  }

  @Override
  public boolean trySend(T message) {
    return !finished.get() && port.trySend(message);
  }

  @Override
  public void finish() {
    port.touch();
    if (finished.compareAndSet(false, true) && unfinished.decrementAndGet() == 0) {
      port.finish();
    }
  }

  boolean hasFinished() {
    return finished.get();
  }

  private Port<T> openPort() {
    if (finished.get()) {
      throw new PortClosedException("this sender has finished. Call finish() after the last send.");
    }
    return port;
  }
}
