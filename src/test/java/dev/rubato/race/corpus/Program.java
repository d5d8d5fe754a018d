package dev.rubato.race.corpus;

import dev.rubato.function.Action;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;

/**
 * A small concurrent program with one bug, and its correct twin. An instance is run once. No
 * program knows which tool runs it.
 */
abstract class Program {
  /** True in the twin. */
  final boolean fixed;

  Program(boolean fixed) {
    this.fixed = fixed;
  }

  abstract void run() throws Exception;

  static void check(boolean holds, String otherwise) {
    if (!holds) {
      throw new AssertionError(otherwise);
    }
  }

  static Thread start(Action<?> task) {
    Thread thread =
        new Thread(
            () -> {
              try {
                task.run();
              } catch (RuntimeException e) {
                throw e;
              } catch (Exception e) {
                throw new IllegalStateException(e);
              }
            });
    thread.start();
    return thread;
  }

  /** Gives each task a platform thread, and waits for them all. */
  static void inParallel(Action<?>... tasks) throws InterruptedException {
    inParallel(tasks.length, index -> tasks[index]);
  }

  static void inParallel(int count, IntFunction<Action<?>> tasks) throws InterruptedException {
    List<Thread> threads = new ArrayList<>();
    for (int index = 0; index < count; index++) {
      threads.add(start(tasks.apply(index)));
    }
    for (Thread thread : threads) {
      thread.join();
    }
  }
}
