package dev.rubato.ractor;

import dev.rubato.internal.engine.carrier.Alarm;
import dev.rubato.internal.engine.carrier.Alarms;
import dev.rubato.internal.engine.carrier.Watchdog;
import dev.rubato.internal.engine.support.Times;
import dev.rubato.internal.engine.sync.Pending;
import dev.rubato.internal.engine.thread.Context;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** The reply to an {@link Sender#askAsync}. */
final class ReplyFuture<A extends @Nullable Object> extends RelayedFuture<A> {
  /*
   * A courier waits as ask does, and so meets the same outcomes. Until there is one, the same three
   * events are watched without a thread: the reply, the end of a life, and the time limit.
   */

  private static final CourierLines LINES = new CourierLines(null);

  private final Question<?, A> question;

  /** The port was closed. */
  private volatile boolean refused;

  // Each is written before a look at `over`, and read after that is set. So none outlasts the wait.
  private volatile @Nullable Pending sending;
  private volatile @Nullable AtomicReference<@Nullable Pending> watchingLife;
  private volatile @Nullable Alarm alarm;
  private volatile boolean over;

  private ReplyFuture(Question<?, A> question) {
    super(question.addressee.ractor.end, question.context, LINES);
    this.question = question;
  }

  static <A extends @Nullable Object> ReplyFuture<A> ask(Question<?, A> question) {
    ReplyFuture<A> future = new ReplyFuture<>(question);
    boolean unattended = future.standBy(Context.self());
    try {
      future.sending = question.sendLater(future::noteRefusal);
    } catch (Throwable refusal) {
      future.dismissCourier();
      future.cancel(false); // Sends one home that has started.
      throw refusal;
    }
    if (unattended) {
      future.watch();
    }
    future.tidyUpIfOver();
    return future;
  }

  private void noteRefusal() {
    refused = true;
    question.replies.finish();
  }

  private void watch() {
    question.replies.channel.watchLater(_ -> noteReply());
    long nanos = question.limit.left();
    if (!over && nanos != Times.FOREVER) {
      Watchdog.ensureStarted();
      alarm = Alarms.set(nanos, _ -> giveUp());
    }
    watch(question.addressee);
  }

  private void watch(Life life) {
    // A new cell for each life, since the step may come before its own place has been stored.
    AtomicReference<@Nullable Pending> place = new AtomicReference<>();
    watchingLife = place;
    place.set(
        life.end.watchLater(
            _ -> {
              Life next = question.nextToAnswer(life);
              if (next == null) {
                giveUp();
              } else {
                watch(next);
              }
            }));
    tidyUpIfOver();
  }

  private void noteReply() {
    Object reply = question.replies.channel.peek();
    if (reply == null) {
      giveUp();
    } else {
      tidyUp();
      offer(question.replies.unwrap(reply));
    }
  }

  private void giveUp() {
    tidyUp();
    callCourier();
  }

  private void tidyUpIfOver() {
    if (over) {
      tidyUp();
    }
  }

  private void tidyUp() {
    over = true;
    withdraw(sending);
    AtomicReference<@Nullable Pending> place = watchingLife;
    withdraw(place == null ? null : place.get());
    Alarms.cancel(alarm);
  }

  private static void withdraw(@Nullable Pending place) {
    if (place != null) {
      place.cancel();
    }
  }

  @Override
  void relay() throws InterruptedException {
    try {
      A reply = question.await();
      tidyUp();
      complete(reply);
    } catch (RuntimeException failure) {
      tidyUp();
      completeExceptionally(refused ? question.refusal() : failure);
    }
  }

  @Override
  void settle() {
    tidyUp();
    super.cancel(false);
  }

  @Override
  public boolean cancel(boolean mayInterruptIfRunning) {
    tidyUp();
    try {
      return super.cancel(mayInterruptIfRunning);
    } finally {
      // It ends the wait, and leaves the port open to a late reply. Nobody gets it as a result.
      question.replies.touch().force(this);
    }
  }
}
