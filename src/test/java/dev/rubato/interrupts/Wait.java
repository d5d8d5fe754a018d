package dev.rubato.interrupts;

import static dev.rubato.testing.Waits.LONG;

import dev.rubato.GlobalLock;
import dev.rubato.RubyThread;
import dev.rubato.fiber.Async;
import dev.rubato.fiber.Fiber;
import dev.rubato.fiber.Generator;
import dev.rubato.function.Action;
import dev.rubato.ractor.Port;
import dev.rubato.ractor.RactorPool;
import dev.rubato.sync.ConditionVariable;
import dev.rubato.sync.Mutex;
import dev.rubato.sync.SizedQueue;
import dev.rubato.sync.ThreadQueue;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;

/** Ways to wait for what never comes. */
@SuppressWarnings("ImmutableEnumChecker") // The actions have no state.
enum Wait {
  RUBY_SLEEP(RubyThread::stop),
  QUEUE_POP(() -> new ThreadQueue<>().pop()),
  QUEUE_PUSH(Wait::pushTwice),
  CONDITION(Wait::awaitACondition),
  PORT(() -> new Port<>().receive()),
  LOCK_CALL(() -> GlobalLock.create().run(RubyThread::stop)),
  LOCK_CLOSE(Wait::closeALock),
  POOL_MAP(() -> inAPool(pool -> pool.map(List.of(0), Wait::sleep))),
  POOL_FUTURE(() -> inAPool(pool -> pool.submit(0, Wait::sleep).join())),
  POOL_CLOSE(() -> inAPool(pool -> pool.submit(0, Wait::sleep).isDone())),
  TASK(() -> Async.call(task -> task.async(_ -> sleep(0)).value())),
  BLOCKING_TASK(() -> Async.call(_ -> Fiber.blocking(() -> new ThreadQueue<>().pop()))),
  GENERATOR(() -> Generator.of(out -> out.yield(sleep(0))).next()),
  THREAD_SLEEP(() -> sleep(0)),
  OBJECT_WAIT(Wait::waitOnAMonitor),
  LATCH(() -> new CountDownLatch(1).await()),
  JDK_QUEUE(() -> new LinkedBlockingQueue<>().take()),
  JDK_FUTURE(() -> new CompletableFuture<>().get()),
  EXECUTOR_CLOSE(Wait::closeAnExecutor),
  SOCKET(Wait::accept);

  final Action<Exception> action;

  Wait(Action<Exception> action) {
    this.action = action;
  }

  boolean leavesTheFlagSet() {
    return this == EXECUTOR_CLOSE || this == SOCKET;
  }

  private interface PoolUse {
    Object on(RactorPool pool) throws Exception;
  }

  private static int sleep(int result) throws InterruptedException {
    Thread.sleep(LONG);
    return result;
  }

  private static void pushTwice() throws InterruptedException {
    SizedQueue<String> queue = new SizedQueue<>(1);
    queue.push("fits");
    queue.push("does not");
  }

  private static void awaitACondition() throws Exception {
    Mutex mutex = new Mutex();
    mutex.synchronize(() -> new ConditionVariable().await(mutex));
  }

  private static void closeALock() {
    try (GlobalLock lock = GlobalLock.create()) {
      lock.start(() -> sleep(0));
    }
  }

  private static void inAPool(PoolUse use) throws Exception {
    try (RactorPool pool = RactorPool.create(1)) {
      use.on(pool);
    }
  }

  private static void waitOnAMonitor() throws InterruptedException {
    Object monitor = new Object();
    synchronized (monitor) {
      while (true) {
        monitor.wait();
      }
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // It is the close that waits.
  private static void closeAnExecutor() {
    try (ExecutorService executor = Executors.newVirtualThreadPerTaskExecutor()) {
      executor.submit(() -> sleep(0));
    }
  }

  private static void accept() throws Exception {
    try (ServerSocketChannel server = ServerSocketChannel.open()) {
      server.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0)).accept();
    }
  }
}
