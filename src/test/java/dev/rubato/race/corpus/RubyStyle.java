package dev.rubato.race.corpus;

import dev.rubato.GlobalLock;
import dev.rubato.RubyThread;
import dev.rubato.ractor.Port;
import dev.rubato.ractor.Ractor;
import dev.rubato.ractor.Sender;
import dev.rubato.sync.Mutex;
import dev.rubato.sync.SizedQueue;
import dev.rubato.sync.ThreadQueue;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** Mistakes that Ruby programmers make, with Rubato's own threads, queues and Ractors. */
final class RubyStyle {
  private RubyStyle() {}

  /** A global lock does not make {@code ||=} atomic. */
  static final class MemoUnderGlobalLock extends Program {
    private final Mutex mutex = new Mutex();
    private Object connection;

    MemoUnderGlobalLock(boolean fixed) {
      super(fixed);
    }

    @Override
    void run() throws Exception {
      try (GlobalLock lock = GlobalLock.create()) {
        RubyThread<Object> first = lock.start(this::connection);
        RubyThread<Object> second = lock.start(this::connection);
        check(first.value() == second.value(), "two connections were opened");
      }
    }

    private Object connection() {
      return fixed ? mutex.synchronize(this::memoized) : memoized();
    }

    private Object memoized() {
      if (connection == null) {
        connection = new Object();
      }
      return connection;
    }
  }

  /** Workers pop until the queue is empty, and both see the last job. */
  static final class PopUnlessEmpty extends Program {
    private final ThreadQueue<String> jobs = new ThreadQueue<>(List.of("a", "b", "c"));

    PopUnlessEmpty(boolean fixed) {
      super(fixed);
    }

    @Override
    void run() throws Exception {
      if (fixed) {
        jobs.close();
      }
      try (GlobalLock lock = GlobalLock.create()) {
        RubyThread.values(List.of(lock.start(this::work), lock.start(this::work)));
      }
    }

    private void work() throws InterruptedException {
      while (!jobs.isEmpty()) {
        jobs.pop();
      }
    }
  }

  /** The last producer to begin its push closes the queue, though another may still be pushing. */
  static final class ClosedTooSoon extends Program {
    private final SizedQueue<Integer> results = new SizedQueue<>(1);
    private final AtomicInteger producers = new AtomicInteger(2);

    ClosedTooSoon(boolean fixed) {
      super(fixed);
    }

    @Override
    void run() throws Exception {
      try (GlobalLock parallel = GlobalLock.none()) {
        RubyThread<?> first = parallel.start(() -> produce(1));
        RubyThread<?> second = parallel.start(() -> produce(2));
        while (results.pop() != null) {
          RubyThread.pass();
        }
        first.join();
        second.join();
      }
    }

    private void produce(int result) throws InterruptedException {
      boolean startedLast = !fixed && producers.decrementAndGet() == 0;
      results.push(result);
      if (fixed ? producers.decrementAndGet() == 0 : startedLast) {
        results.close();
      }
    }
  }

  /** Two mutexes, taken in both orders. */
  static final class MutexOrder extends Program {
    private final Mutex cache = new Mutex();
    private final Mutex log = new Mutex();

    MutexOrder(boolean fixed) {
      super(fixed);
    }

    @Override
    void run() throws Exception {
      try (GlobalLock lock = GlobalLock.create()) {
        RubyThread<?> refresh = lock.start(() -> holding(cache, log));
        RubyThread<?> rotate = lock.start(() -> holding(fixed ? cache : log, fixed ? log : cache));
        refresh.join();
        rotate.join();
      }
    }

    private static void holding(Mutex outer, Mutex inner) {
      outer.synchronize(() -> inner.synchronize(() -> {}));
    }
  }

  /** Ractors share no memory, but a read and a write in two messages still lose an update. */
  static final class ReadThenWriteMessages extends Program {
    /** Sets the count to {@code count * times + plus}, and replies with the result. */
    private record Update(int times, int plus, Sender<Integer> reply) {}

    ReadThenWriteMessages(boolean fixed) {
      super(fixed);
    }

    @Override
    void run() throws Exception {
      Ractor<Update, Integer> counter =
          Ractor.start(
              inbox -> {
                int count = 0;
                for (Update update : inbox) {
                  count = count * update.times() + update.plus();
                  update.reply().send(count);
                }
                return count;
              });
      inParallel(() -> increment(counter), () -> increment(counter));
      counter.finish();
      check(counter.value() == 2, "an update was lost");
    }

    private void increment(Sender<Update> counter) throws InterruptedException {
      Port<Integer> replies = new Port<>();
      counter.send(new Update(1, fixed ? 1 : 0, replies));
      int count = replies.receive();
      if (!fixed) {
        counter.send(new Update(0, count + 1, replies));
        replies.receive();
      }
    }
  }
}
