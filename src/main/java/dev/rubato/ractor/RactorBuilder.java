package dev.rubato.ractor;

import static java.util.Objects.requireNonNull;

import dev.rubato.error.IsolationException;
import dev.rubato.internal.copy.Shipment;
import dev.rubato.internal.engine.support.Times;
import dev.rubato.internal.engine.sync.Channel;
import dev.rubato.internal.engine.sync.InitialiserHold;
import dev.rubato.internal.engine.thread.Context;
import dev.rubato.internal.scan.Bodies;
import dev.rubato.internal.scan.Reception;
import java.io.Serializable;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The options of a {@link Ractor}. A builder may start many, and is for one thread. Ruby has only
 * {@code Ractor.new(name:)}.
 */
public final class RactorBuilder {
  private static final String ROLE = "the body of a Ractor";
  private static final String REMEDY =
      "Copy what it needs into local variables, or pass it as the argument:"
          + " Ractor.start(arg, (copy, inbox) -> ...).";

  private @Nullable String name;
  private int inboxCapacity = Channel.UNBOUNDED;
  private int restarts;
  private long restartWindowNanos;
  private boolean reportOnException = true;

  RactorBuilder() {}

  /** Names the Ractor and its first thread. */
  public RactorBuilder name(String name) {
    this.name = requireNonNull(name, "name");
    return this;
  }

  /** Makes senders wait while the inbox holds this many messages. */
  public RactorBuilder inboxCapacity(int capacity) {
    inboxCapacity = Port.checkCapacity(capacity);
    return this;
  }

  /**
   * Runs the body again when it throws, up to {@code limit} times. The handle and the inbox stay,
   * with all unread messages. The body gets a new copy of its argument; its other threads, ports
   * and locals end with the run that failed.
   */
  public RactorBuilder restartOnFailure(int limit) {
    return restartOnFailure(limit, Duration.ofNanos(Times.FOREVER));
  }

  /** As {@link #restartOnFailure(int)}, counting only the restarts within the latest window. */
  public RactorBuilder restartOnFailure(int limit, Duration window) {
    if (limit < 0 || !window.isPositive()) {
      throw new IllegalArgumentException(
          "give a limit of zero or more and a positive window, not " + limit + " and " + window);
    }
    restarts = limit;
    restartWindowNanos = Times.nanos(window);
    return this;
  }

  /** Says whether each failure goes to the uncaught exception handler. By default it does. */
  public RactorBuilder reportOnException(boolean report) {
    reportOnException = report;
    return this;
  }

  /** As {@link Ractor#start(Ractor.Body)}, with these options. */
  public <M extends @Nullable Object, R extends @Nullable Object> Ractor<M, R> start(
      Ractor.Body<M, R> body) {
    return launch(check(body), InitialiserHold.of(body), body);
  }

  /** As {@link Ractor#start(Object, Ractor.BodyWith)}, with these options. */
  public <A extends @Nullable Object, M extends @Nullable Object, R extends @Nullable Object>
      Ractor<M, R> start(A argument, Ractor.BodyWith<A, M, R> body) {
    return launchWith(body, argument, body);
  }

  /** As {@link Ractor#spawn(Ractor.Block)}, with these options. */
  public <M extends @Nullable Object> Ractor<M, @Nullable Void> spawn(Ractor.Block<M> body) {
    return launch(
        check(body),
        InitialiserHold.of(body),
        inbox -> {
          body.run(inbox);
          return null;
        });
  }

  /** As {@link Ractor#spawn(Object, Ractor.BlockWith)}, with these options. */
  public <A extends @Nullable Object, M extends @Nullable Object> Ractor<M, @Nullable Void> spawn(
      A argument, Ractor.BlockWith<A, M> body) {
    return launchWith(
        body,
        argument,
        (copy, inbox) -> {
          body.run(copy, inbox);
          return null;
        });
  }

  private Reception check(Serializable body) {
    Context.enter(this);
    return Bodies.check(requireNonNull(body, "body"), ROLE, REMEDY);
  }

  private <A extends @Nullable Object, M extends @Nullable Object, R extends @Nullable Object>
      Ractor<M, R> launchWith(Serializable written, A argument, Ractor.BodyWith<A, M, R> body) {
    Reception reception = check(written);
    InitialiserHold held = InitialiserHold.of(written);
    Shipment<A> shipment = reception.pack(argument, written, null);
    Ractor<M, R> ractor;
    try {
      A copy = shipment.contents();
      if (restarts == 0) {
        ractor = launch(reception, held, inbox -> body.run(copy, inbox));
      } else if (shipment.moves()) {
        throw new IsolationException(
            "a Ractor that restarts needs its argument again, so that cannot hold an Owned box."
                + " Send the box as a message instead.");
      } else {
        ractor = launch(reception, held, inbox -> body.run(Shipment.pack(copy).contents(), inbox));
      }
    } catch (Throwable refusal) {
      shipment.rollBack();
      throw refusal;
    }
    shipment.commit();
    return ractor;
  }

  private <M extends @Nullable Object, R extends @Nullable Object> Ractor<M, R> launch(
      Reception reception, @Nullable InitialiserHold held, Ractor.Body<M, R> body) {
    if (held != null) {
      Ractor<M, R> waiting =
          launch(
              reception,
              null,
              inbox -> {
                held.await();
                return body.run(inbox);
              });
      held.delays(waiting.end);
      return waiting;
    }
    Ractor<M, R> ractor = new Ractor<>(name, inboxCapacity, false, reception);
    RestartBudget budget = restarts == 0 ? null : new RestartBudget(restarts, restartWindowNanos);
    new Supervisor<>(ractor, body, budget, reportOnException).begin(ractor.life);
    return ractor;
  }
}
