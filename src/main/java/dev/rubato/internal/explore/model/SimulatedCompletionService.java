package dev.rubato.internal.explore.model;

import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.Future;

/** What woven code gets for an {@link ExecutorCompletionService}: one that starts no real pool. */
public class SimulatedCompletionService<V> extends ExecutorCompletionService<V> {
  public SimulatedCompletionService(Executor executor) {
    super(ForkJoinPoolModel.controlled(executor));
  }

  public SimulatedCompletionService(Executor executor, BlockingQueue<Future<V>> completed) {
    super(ForkJoinPoolModel.controlled(executor), completed);
  }
}
