package dev.rubato.race.corpus;

import java.util.List;
import java.util.Queue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/** Wake-ups that go missing. */
final class Signals {
  private Signals() {}

  /** The condition is tested outside the monitor, so the notification can come before the wait. */
  static final class LostNotify extends Program {
    private volatile boolean ready;

    LostNotify(boolean fixed) {
      super(fixed);
    }

    @Override
    void run() throws Exception {
      inParallel(this::awaitReady, this::announce);
    }

    private void awaitReady() throws InterruptedException {
      while (!ready) {
        synchronized (this) {
          if (fixed && ready) {
            return;
          }
          wait();
        }
      }
    }

    private synchronized void announce() {
      ready = true;
      notifyAll();
    }
  }

  /** Only the first of two permits is signalled, though two threads may be waiting. */
  static final class SignalOnlyWhenEmpty extends Program {
    private final Lock lock = new ReentrantLock();
    private final Condition available = lock.newCondition();
    private int permits;

    SignalOnlyWhenEmpty(boolean fixed) {
      super(fixed);
    }

    @Override
    void run() throws Exception {
      inParallel(
          this::acquire,
          this::acquire,
          () -> {
            release();
            release();
          });
    }

    private void acquire() throws InterruptedException {
      lock.lock();
      try {
        while (permits == 0) {
          available.await();
        }
        permits--;
      } finally {
        lock.unlock();
      }
    }

    private void release() {
      lock.lock();
      try {
        permits++;
        if (fixed || permits == 1) {
          available.signal();
        }
      } finally {
        lock.unlock();
      }
    }
  }

  /** A waiter tests the gate, and only then says whom to unpark. */
  static final class LostUnpark extends Program {
    private volatile boolean open;
    private volatile Thread waiter;

    LostUnpark(boolean fixed) {
      super(fixed);
    }

    @Override
    void run() throws Exception {
      inParallel(
          this::pass,
          () -> {
            open = true;
            LockSupport.unpark(waiter);
          });
    }

    private void pass() {
      if (fixed) {
        waiter = Thread.currentThread();
      }
      while (!open) {
        waiter = Thread.currentThread();
        LockSupport.park(this);
      }
    }
  }

  /** An interrupt that arrives during a job is swallowed, and the worker waits for the next job. */
  static final class SwallowedInterrupt extends Program {
    private final BlockingQueue<String> jobs = new LinkedBlockingQueue<>(List.of("job"));
    private final Semaphore connections = new Semaphore(1);

    SwallowedInterrupt(boolean fixed) {
      super(fixed);
    }

    @Override
    void run() throws Exception {
      Thread worker = start(this::serve);
      worker.interrupt();
      worker.join();
    }

    private void serve() {
      try {
        while (true) {
          jobs.take();
          send();
        }
      } catch (InterruptedException stop) {
        jobs.clear();
      }
    }

    private void send() {
      try {
        connections.acquire();
        connections.release();
      } catch (InterruptedException e) {
        if (fixed) {
          Thread.currentThread().interrupt();
        }
      }
    }
  }

  /** A message arrives after the mailbox was found empty, and before it is marked idle. */
  static final class StrandedMessage extends Program {
    private final Queue<String> mailbox = new ConcurrentLinkedQueue<>();
    private final AtomicBoolean scheduled = new AtomicBoolean();
    private final CountDownLatch handled = new CountDownLatch(2);

    StrandedMessage(boolean fixed) {
      super(fixed);
    }

    @Override
    void run() throws Exception {
      try (ExecutorService pool = Executors.newSingleThreadExecutor()) {
        send("first", pool);
        send("second", pool);
        handled.await();
      }
    }

    private void send(String message, Executor pool) {
      mailbox.add(message);
      if (scheduled.compareAndSet(false, true)) {
        pool.execute(this::drain);
      }
    }

    private void drain() {
      do {
        while (mailbox.poll() != null) {
          handled.countDown();
        }
        scheduled.set(false);
      } while (fixed && !mailbox.isEmpty() && scheduled.compareAndSet(false, true));
    }
  }
}
