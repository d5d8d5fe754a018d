package dev.rubato.sync;

import static org.jetbrains.lincheck.datastructures.ManagedStrategyGuaranteeKt.forClasses;

import dev.rubato.error.ClosedQueueException;
import dev.rubato.internal.engine.thread.Context;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jetbrains.lincheck.datastructures.IntGen;
import org.jetbrains.lincheck.datastructures.ManagedStrategyGuarantee;
import org.jetbrains.lincheck.datastructures.ModelCheckingOptions;
import org.jetbrains.lincheck.datastructures.Operation;
import org.jetbrains.lincheck.datastructures.Param;
import org.jetbrains.lincheck.datastructures.StressOptions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Lincheck compares concurrent histories of the queues with a plain sequential model. */
@Tag("lincheck")
@Timeout(300)
class QueueLincheckTest {
  /**
   * A thread's first call registers it and sweeps away the threads that have been collected. The
   * model checker can replay neither, and takes a sweep of 50 for a hang. No queue is touched
   * there.
   */
  private static final ManagedStrategyGuarantee CALLER_LOOKUP =
      forClasses(Context.class.getName()).methods("self").ignore();

  @Param(name = "item", gen = IntGen.class, conf = "1:3")
  public abstract static class Operations {
    abstract ClosableQueue<Integer> queue();

    @Operation
    public boolean offer(@Param(name = "item") int item) {
      return queue().offer(item);
    }

    @Operation
    public Integer poll() {
      return queue().poll();
    }

    @Operation
    public Integer peek() {
      return queue().peek();
    }

    @Operation
    public int size() {
      return queue().size();
    }

    @Operation
    public boolean remove(@Param(name = "item") int item) {
      return queue().remove(item);
    }

    @Operation
    public void clear() {
      queue().clear();
    }

    @Operation(runOnce = true)
    public void close() {
      queue().close();
    }

    @Operation
    public boolean isClosed() {
      return queue().isClosed();
    }
  }

  public static final class Unbounded extends Operations {
    private final ThreadQueue<Integer> queue = new ThreadQueue<>();

    @Override
    ClosableQueue<Integer> queue() {
      return queue;
    }
  }

  public static final class Sized extends Operations {
    private final SizedQueue<Integer> queue = new SizedQueue<>(2);

    @Override
    ClosableQueue<Integer> queue() {
      return queue;
    }

    @Operation
    public void setMax(@Param(gen = IntGen.class, conf = "1:3") int max) {
      queue.setMax(max);
    }
  }

  public static class UnboundedModel {
    private final Queue<Integer> items = new ArrayDeque<>();
    private boolean closed;
    int max = Integer.MAX_VALUE;

    public boolean offer(int item) {
      if (closed) {
        throw new ClosedQueueException("closed");
      }
      return items.size() < max && items.add(item);
    }

    public Integer poll() {
      return items.poll();
    }

    public Integer peek() {
      return items.peek();
    }

    public int size() {
      return items.size();
    }

    public boolean remove(int item) {
      return items.remove(item);
    }

    public void clear() {
      items.clear();
    }

    public void close() {
      closed = true;
    }

    public boolean isClosed() {
      return closed;
    }
  }

  public static final class SizedModel extends UnboundedModel {
    public SizedModel() {
      max = 2;
    }

    public void setMax(int newMax) {
      max = newMax;
    }
  }

  @Test
  void threadQueueIsLinearizable() {
    check(Unbounded.class, UnboundedModel.class);
  }

  @Test
  void sizedQueueIsLinearizable() {
    check(Sized.class, SizedModel.class);
  }

  private static void check(Class<?> operations, Class<?> model) {
    new StressOptions()
        .iterations(20)
        .invocationsPerIteration(500)
        .sequentialSpecification(model)
        .check(operations);
    new ModelCheckingOptions()
        .iterations(15)
        .invocationsPerIteration(200)
        .actorsPerThread(3)
        .addGuarantee(CALLER_LOOKUP)
        .sequentialSpecification(model)
        .check(operations);
  }
}
