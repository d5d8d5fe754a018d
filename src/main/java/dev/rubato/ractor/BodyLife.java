package dev.rubato.ractor;

import static java.util.Objects.requireNonNull;

import dev.rubato.internal.copy.Shipment;
import dev.rubato.internal.engine.life.ManagedThread;
import dev.rubato.internal.engine.sync.Completion;
import dev.rubato.internal.engine.thread.Context;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** A life that is one call of a body, on a thread of its own. */
final class BodyLife<M extends @Nullable Object, R extends @Nullable Object> extends Life
    implements Callable<R> {
  private final Ractor<M, R> handle;

  /** Null after the end, or the handle would keep the argument. */
  private Ractor.@Nullable Body<M, R> body;

  /** The thread that a stop kills. Null before the body has begun. */
  private volatile @Nullable ManagedThread running;

  BodyLife(Ractor<M, R> ractor, Supervisor supervisor, Ractor.Body<M, R> body) {
    super(ractor, supervisor, new Completion());
    handle = ractor;
    this.body = body;
  }

  @Override
  void begin() {
    beginOnItsOwnThread(this);
  }

  /** Runs the body. A lambda would add a frame to the stack that every idle Ractor keeps. */
  @Override
  public R call() throws Exception {
    prepare();
    R result = requireNonNull(body).run(handle.inbox);
    return ractor.reception.outlivesItself() ? Shipment.detach(result) : result;
  }

  /**
   * Lets a stop reach the thread only now. A kill before this would skip the body, and with it the
   * {@code finally} blocks that others wait for.
   */
  private void prepare() throws InterruptedException {
    Context self = Context.touch(ractor.end);
    ManagedThread thread = (ManagedThread) self.home();
    // Each side writes before it reads: a stop either finds this thread, or is found here.
    running = thread;
    if (ractor.stopping) {
      thread.main().kill(); // It is thrown at the body's first wait or checkpoint.
    }
    supervisor.awaitStart(self);
    supervisor.equip(self, null);
  }

  @Override
  void stop() {
    ManagedThread thread = running;
    if (thread != null) {
      thread.kill();
    }
  }

  @Override
  Life heir() {
    return new BodyLife<>(handle, supervisor, requireNonNull(body));
  }

  @Override
  @Nullable Object result() {
    return requireNonNull(first()).result();
  }

  @Override
  void letGo() {
    body = null;
  }
}
