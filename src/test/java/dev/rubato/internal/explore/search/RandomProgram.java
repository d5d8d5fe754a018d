package dev.rubato.internal.explore.search;

import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.rubato.RubyThread;
import dev.rubato.Timeouts;
import dev.rubato.fiber.Async;
import dev.rubato.race.RaceComputation;
import dev.rubato.ractor.Port;
import dev.rubato.ractor.Ractor;
import dev.rubato.sync.Mutex;
import dev.rubato.sync.ThreadQueue;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Stream;

/**
 * A small concurrent program whose result is everything that its threads saw. The operations are
 * chained through final fields, so that interpreting them takes no steps of its own.
 */
record RandomProgram(Chain main, Chain first, Chain second) implements RaceComputation<String> {
  enum Op {
    READ_X,
    WRITE_X,
    READ_Y,
    WRITE_Y,
    INCREMENT_X,
    COPY_IF_SET,
    SWAP,
    READ_ELEMENT,
    WRITE_ELEMENT,
    HASH_ARRAY,
    SYNCHRONIZED_ADD,
    WAIT,
    TIMED_WAIT,
    NOTIFY,
    NOTIFY_ALL,
    LOCKED_ADD,
    TRY_LOCK,
    TIMED_LOCK,
    INTERRUPTIBLE_LOCK,
    BOTH_LOCKS,
    AWAIT,
    SIGNAL,
    COUNT_DOWN,
    LATCH,
    TIMED_LATCH,
    ACQUIRE,
    TRY_ACQUIRE,
    RELEASE,
    PUT,
    TAKE,
    TIMED_POLL,
    INTERRUPT,
    INTERRUPTED,
    IS_ALIVE,
    TIMED_JOIN,
    SLEEP,
    LONG_SLEEP,
    CLOCK,
    SPIN,
    PARK,
    UNPARK,
    COMPLETE,
    CHAIN,
    JOIN_FUTURE,
    RUN_TASK,
    CANCEL_TASK,
    GET_TASK,
    MUTEX_ADD,
    PUSH,
    POP,
    TIMED_POP,
    SUBMIT,
    SCHEDULE,
    SHUT_DOWN,
    SHUT_DOWN_NOW,
    AWAIT_TERMINATION,
    RUN_ASYNC,
    JOIN_RUBY,
    KILL_RUBY,
    TIMEOUT,
    FIBERS,
    SELECT;
  }

  record Chain(Op op, Chain rest) {}

  /** Operations that meet each other. A program draws from one or two groups, and from memory. */
  private static List<List<Op>> groups() {
    return List.of(
        range(Op.READ_X, Op.HASH_ARRAY),
        range(Op.SYNCHRONIZED_ADD, Op.NOTIFY_ALL),
        range(Op.LOCKED_ADD, Op.SIGNAL),
        range(Op.COUNT_DOWN, Op.TIMED_LATCH),
        range(Op.ACQUIRE, Op.RELEASE),
        range(Op.PUT, Op.TIMED_POLL),
        range(Op.INTERRUPT, Op.TIMED_JOIN),
        range(Op.SLEEP, Op.SPIN),
        range(Op.PARK, Op.UNPARK),
        range(Op.COMPLETE, Op.JOIN_FUTURE),
        range(Op.RUN_TASK, Op.GET_TASK),
        range(Op.MUTEX_ADD, Op.TIMED_POP),
        range(Op.SUBMIT, Op.AWAIT_TERMINATION),
        range(Op.RUN_ASYNC, Op.SELECT));
  }

  private static List<Op> range(Op from, Op to) {
    return List.copyOf(EnumSet.range(from, to));
  }

  /** Makes a program whose two threads have up to this many operations, and its main one fewer. */
  static RandomProgram of(long seed, int size) {
    Random random = new Random(seed * 0x9e3779b97f4a7c15L);
    List<Op> menu = new ArrayList<>(List.of(Op.READ_X, Op.WRITE_X));
    Stream.generate(() -> groups().get(random.nextInt(groups().size())))
        .limit(random.nextInt(1, 3))
        .forEach(menu::addAll);
    return new RandomProgram(
        chain(random, menu, random.nextInt(size)),
        chain(random, menu, random.nextInt(1, size + 1)),
        chain(random, menu, random.nextInt(1, size + 1)));
  }

  private static Chain chain(Random random, List<Op> menu, int length) {
    return length == 0
        ? null
        : new Chain(menu.get(random.nextInt(menu.size())), chain(random, menu, length - 1));
  }

  @Override
  public String compute() {
    World world = new World(first, second);
    world.one.start();
    world.two.start();
    String own = world.run(main, 3);
    join(world.one);
    join(world.two);
    return own + "|" + world.one.seen + "|" + world.two.seen + "|" + world.x + world.y;
  }

  private static void join(Thread thread) {
    try {
      thread.join();
    } catch (InterruptedException e) {
      join(thread);
    }
  }

  private static final class Runner extends Thread {
    final World world;
    final Chain chain;
    final int id;
    String seen;

    Runner(World world, Chain chain, int id) {
      this.world = world;
      this.chain = chain;
      this.id = id;
    }

    @Override
    public void run() {
      seen = world.run(chain, id);
    }
  }

  private static final class World {
    final Runner one;
    final Runner two;
    final AtomicInteger atomic = new AtomicInteger();
    final int[] array = new int[2];
    final Object monitor = new Object();
    final ReentrantLock lock = new ReentrantLock();
    final Condition condition = lock.newCondition();
    final CountDownLatch latch = new CountDownLatch(1);
    final Semaphore semaphore = new Semaphore(1);
    final BlockingQueue<Integer> queue = new ArrayBlockingQueue<>(1);
    final CompletableFuture<Integer> future = new CompletableFuture<>();
    final FutureTask<Integer> task = new FutureTask<>(() -> this.x);
    final Mutex mutex = new Mutex();
    final ThreadQueue<Integer> rubyQueue = new ThreadQueue<>();
    final ScheduledExecutorService pool = Executors.newScheduledThreadPool(1);
    final Port<Integer> left = new Port<>();
    final Port<Integer> right = new Port<>();
    int x;
    volatile int y;

    World(Chain first, Chain second) {
      one = new Runner(this, first, 1);
      two = new Runner(this, second, 2);
    }

    String run(Chain chain, int id) {
      if (chain == null) {
        return "";
      }
      String seen;
      try {
        seen = "" + apply(chain.op.name(), id);
      } catch (Exception e) {
        seen = e.getClass().getSimpleName();
      }
      return seen + "," + run(chain.rest, id);
    }

    // By name, as a switch on an enum reads an array.
    @SuppressWarnings({"WaitNotInLoop", "FutureReturnValueIgnored"}) // Wrong programs are welcome.
    private int apply(String op, int id) throws Exception {
      switch (op) {
        case "READ_X" -> {
          return x;
        }
        case "WRITE_X" -> x = id;
        case "READ_Y" -> {
          return y;
        }
        case "WRITE_Y" -> y = id;
        case "INCREMENT_X" -> x += 1;
        case "COPY_IF_SET" -> {
          if (y != 0) {
            x = 7;
          }
        }
        case "SWAP" -> {
          return flag(atomic.compareAndSet(id - 1, id));
        }
        case "READ_ELEMENT" -> {
          return array[id % 2];
        }
        case "WRITE_ELEMENT" -> array[id / 2] = id;
        case "HASH_ARRAY" -> {
          return Arrays.hashCode(array);
        }
        case "SYNCHRONIZED_ADD" -> {
          synchronized (monitor) {
            return x++;
          }
        }
        case "WAIT" -> {
          synchronized (monitor) {
            monitor.wait();
            return x++;
          }
        }
        case "TIMED_WAIT" -> {
          synchronized (monitor) {
            monitor.wait(10);
            return x;
          }
        }
        case "NOTIFY" -> {
          synchronized (monitor) {
            x = id;
            monitor.notify();
          }
        }
        case "NOTIFY_ALL" -> {
          synchronized (monitor) {
            monitor.notifyAll();
          }
        }
        case "LOCKED_ADD" -> {
          lock.lock();
          return unlock(x++);
        }
        case "TRY_LOCK" -> {
          return lock.tryLock() ? unlock(1) : 0;
        }
        case "TIMED_LOCK" -> {
          return lock.tryLock(10, MILLISECONDS) ? unlock(x) : -1;
        }
        case "INTERRUPTIBLE_LOCK" -> {
          lock.lockInterruptibly();
          return unlock(x);
        }
        case "BOTH_LOCKS" -> {
          return bothLocks(id);
        }
        case "AWAIT" -> {
          lock.lock();
          try {
            return flag(condition.await(id == 1 ? 10 : 5_000, MILLISECONDS));
          } finally {
            lock.unlock();
          }
        }
        case "SIGNAL" -> {
          lock.lock();
          condition.signal();
          return unlock(0);
        }
        case "COUNT_DOWN" -> latch.countDown();
        case "LATCH" -> latch.await();
        case "TIMED_LATCH" -> {
          return flag(latch.await(10, MILLISECONDS));
        }
        case "ACQUIRE" -> semaphore.acquire();
        case "TRY_ACQUIRE" -> {
          return flag(semaphore.tryAcquire());
        }
        case "RELEASE" -> semaphore.release();
        case "PUT" -> queue.put(id);
        case "TAKE" -> {
          return queue.take();
        }
        case "TIMED_POLL" -> {
          return number(queue.poll(10, MILLISECONDS));
        }
        case "INTERRUPT" -> other(id).interrupt();
        case "INTERRUPTED" -> {
          return flag(Thread.interrupted());
        }
        case "IS_ALIVE" -> {
          return flag(other(id).isAlive());
        }
        case "TIMED_JOIN" -> {
          other(id).join(10);
          return x;
        }
        case "SLEEP" -> Thread.sleep(10L * id);
        case "LONG_SLEEP" -> HOURS.sleep(1);
        case "CLOCK" -> {
          return (int) (System.nanoTime() / 10_000_000);
        }
        case "SPIN" -> {
          while (x == 0) {
            Thread.onSpinWait();
          }
        }
        case "PARK" -> LockSupport.park();
        case "UNPARK" -> LockSupport.unpark(other(id));
        case "COMPLETE" -> {
          return flag(future.complete(id));
        }
        case "CHAIN" -> future.thenAccept(value -> x = value + id);
        case "JOIN_FUTURE" -> {
          return future.get();
        }
        case "RUN_TASK" -> task.run();
        case "CANCEL_TASK" -> {
          return flag(task.cancel(id == 1));
        }
        case "GET_TASK" -> {
          return task.get(id == 1 ? 10 : 5_000, MILLISECONDS);
        }
        case "MUTEX_ADD" -> {
          return mutex.synchronize(() -> x++);
        }
        case "PUSH" -> rubyQueue.push(id);
        case "POP" -> {
          return rubyQueue.pop();
        }
        case "TIMED_POP" -> {
          return number(rubyQueue.poll(10, MILLISECONDS));
        }
        case "SUBMIT" -> pool.submit(() -> x = 5);
        case "SCHEDULE" -> pool.schedule(() -> x = 6, 10, MILLISECONDS);
        case "SHUT_DOWN" -> pool.shutdown();
        case "SHUT_DOWN_NOW" -> {
          return pool.shutdownNow().size();
        }
        case "AWAIT_TERMINATION" -> {
          return flag(pool.awaitTermination(id == 1 ? 10 : 5_000, MILLISECONDS));
        }
        case "RUN_ASYNC" -> future.completeAsync(() -> x++);
        case "JOIN_RUBY" -> {
          return RubyThread.start(() -> x++).value();
        }
        case "KILL_RUBY" ->
            RubyThread.start(
                    () -> {
                      x = 8;
                      rubyQueue.push(8);
                    })
                .kill();
        case "TIMEOUT" -> {
          return Timeouts.call(Duration.ofMillis(10), () -> x + rubyQueue.pop());
        }
        case "FIBERS" -> {
          return Async.call(
              task -> {
                task.spawn(
                    () -> {
                      Thread.sleep(10);
                      x = 9;
                    });
                return mutex.synchronize(() -> x);
              });
        }
        case "SELECT" -> {
          return id == 1
              ? Ractor.select(left, right).value()
              : flag((id == 2 ? left : right).trySend(id));
        }
        default -> throw new AssertionError(op);
      }
      return 0;
    }

    private int bothLocks(int id) {
      if (id == 1) {
        lock.lock();
        synchronized (monitor) {
          return unlock(1);
        }
      }
      synchronized (monitor) {
        lock.lock();
        return unlock(2);
      }
    }

    private Thread other(int id) {
      return id == 1 ? two : one;
    }

    private int unlock(int result) {
      lock.unlock();
      return result;
    }

    private static int flag(boolean value) {
      return value ? 1 : 0;
    }

    private static int number(Integer value) {
      return value == null ? -1 : value;
    }
  }
}
