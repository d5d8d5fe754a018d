package dev.rubato.embedding;

import dev.rubato.RubyThread;
import dev.rubato.Timeouts;
import dev.rubato.embedding.Workload.Blow;
import dev.rubato.error.TimeoutExpiredException;
import dev.rubato.ractor.Port;
import dev.rubato.ractor.Ractor;
import dev.rubato.ractor.Sender;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The {@link Soak}'s handlers, which block, fail, restart and are stopped. Each wakes a bystander,
 * which is then next on its thread, and which nothing may disturb. None has a thread when idle.
 */
final class Handlers {
  private record Question(long id, Port<Long> answer) {}

  private static final Duration MOMENT = Duration.ofNanos(50_000);

  private final Ledger handled = new Ledger("handlers");
  private final Ledger witnessed = new Ledger("bystander");
  private final Ractor<Long, long[]> bystander = startBystander(witnessed);
  private final Ractor.Handler<Object> handler = handler(handled, witnessed, bystander);
  private final Sender<Object> restarting =
      Sender.byKey(List.of(startRestarting(), startRestarting()), Object::hashCode);

  /** Their books are closed by the audit, since whoever has stopped one may be killed. */
  private final Queue<Ractor<Object, Void>> stopped = new ConcurrentLinkedQueue<>();

  private static Ractor<Long, long[]> startBystander(Ledger witnessed) {
    AtomicLong calls = new AtomicLong();
    return Ractor.serve(
        new long[1],
        (plainCalls, id) -> {
          if (plainCalls[0]++ != calls.getAndIncrement()) {
            throw new AssertionError("a handler ran twice at once, or saw stale state");
          }
          if (Thread.interrupted()) {
            throw new AssertionError("another's interrupt has reached the bystander");
          }
          witnessed.out(id);
        });
  }

  private static Ractor.Handler<Object> handler(
      Ledger handled, Ledger witnessed, Sender<Long> bystander) {
    return message -> {
      if (message instanceof Question(long id, Port<Long> answer)) {
        answer.send(-id);
      } else if (message instanceof Long id) {
        handled.out(id);
        witnessed.in(id, bystander.trySend(id));
        misbehave(id);
      }
    };
  }

  private static void misbehave(long id) throws InterruptedException {
    switch (Math.floorMod(id, 11)) {
      case 0 -> throw new Blow();
      case 1 -> Thread.sleep(MOMENT);
      case 2 -> RubyThread.sleep(MOMENT);
      case 3 -> raceATimeLimit();
      default -> {}
    }
  }

  private static void raceATimeLimit() throws InterruptedException {
    try {
      Timeouts.run(MOMENT, () -> Thread.sleep(MOMENT));
    } catch (TimeoutExpiredException _) {
      // Either may win, and neither may leave anything on the thread.
    }
  }

  private Ractor<Object, Void> startRestarting() {
    return Ractor.builder()
        .inboxCapacity(4)
        .restartOnFailure(Integer.MAX_VALUE, Duration.ofMillis(100))
        .backoff(MOMENT, MOMENT.multipliedBy(4))
        .serve(handler);
  }

  void send(long id, Duration wait) throws InterruptedException {
    handled.in(id, restarting.send(id, wait));
  }

  void sendAfter(long id, Duration delay) {
    var send = restarting.sendAfter(delay, id);
    handled.in(id, id % 2 == 0 || !send.cancel());
  }

  long ask(long id, Duration wait) throws InterruptedException {
    return restarting.<Long>ask(answer -> new Question(id, answer), wait);
  }

  /** A stage needs a thread, and a bare future does not. */
  long askAsync(long id, Duration wait) throws InterruptedException, ExecutionException {
    CompletableFuture<Long> reply = restarting.askAsync(answer -> new Question(id, answer), wait);
    return (id % 2 == 0 ? reply : reply.copy()).get();
  }

  /** The ticks are never cancelled, so they fill the heap unless they end with the handler. */
  void stopOneAtWork(long id, Duration life) throws InterruptedException {
    Ractor<Object, Void> ractor = Ractor.builder().inboxCapacity(4).serve(handler);
    try {
      stopped.add(ractor);
      ractor.sendEvery(MOMENT.multipliedBy(2), new ArrayList<>(List.of("tick")));
      handled.in(id, ractor.trySend(id));
      handled.in(-id, ractor.trySend(-id));
      if (id % 3 == 0) {
        ractor.finish();
      }
      if (id % 2 == 0) {
        RubyThread.sleep(life);
      }
    } finally {
      ractor.stop();
    }
  }

  /** With no worker at work, says what is amiss, or still under way. */
  List<String> audit() {
    while (!stopped.isEmpty() && !stopped.element().isAlive()) {
      for (Object message : stopped.remove().unread()) {
        handled.out(message instanceof Long id ? id : null);
      }
    }
    List<String> faults = new ArrayList<>(handled.faults());
    faults.addAll(witnessed.faults());
    if (!stopped.isEmpty()) {
      faults.add(stopped.element() + " was stopped, and has not ended");
    }
    if (!bystander.isAlive()) {
      faults.add("another's kill or time limit has ended the bystander");
    }
    return faults;
  }
}
