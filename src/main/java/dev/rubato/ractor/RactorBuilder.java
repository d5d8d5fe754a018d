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
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The options of a {@link Ractor}. A builder may start many, and is for one thread. Ruby has only
 * {@code Ractor.new(name:)}.
 */
public final class RactorBuilder {
  /** How a refusal speaks of the code. */
  private record Form(String role, String remedy) {}

  private static final Form BODY =
      new Form(
          "the body of a Ractor",
          "Copy what it needs into local variables, or pass it as the argument:"
              + " Ractor.start(arg, (copy, inbox) -> ...).");
  private static final Form HANDLER =
      new Form(
          "the handler of a Ractor",
          "Copy what it needs into local variables, or pass it as the state:"
              + " Ractor.serve(state, (copy, message) -> ...).");

  private @Nullable String name;
  private int inboxCapacity = Channel.UNBOUNDED;
  private int restarts;
  private long restartWindowNanos;
  private long minPauseNanos;
  private long maxPauseNanos;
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
   * and locals end with the run that failed, and so do its timers and the Ractors and pools that it
   * started.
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

  /**
   * Pauses before each restart: for {@code min} at first and then for twice as long each time, with
   * some jitter, up to {@code max}. A run that lasts longer than {@code max} starts that afresh.
   * Messages gather meanwhile, and {@link Ractor#stop} ends the pause.
   */
  public RactorBuilder backoff(Duration min, Duration max) {
    if (!min.isPositive() || max.compareTo(min) < 0) {
      throw new IllegalArgumentException(
          "give a positive shortest pause, and a longest that is no shorter, not %s and %s"
              .formatted(min, max));
    }
    minPauseNanos = Times.nanos(min);
    maxPauseNanos = Times.nanos(max);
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
    return run(check(body, BODY), body, body);
  }

  /** As {@link Ractor#start(Object, Ractor.BodyWith)}, with these options. */
  public <A extends @Nullable Object, M extends @Nullable Object, R extends @Nullable Object>
      Ractor<M, R> start(A argument, Ractor.BodyWith<A, M, R> body) {
    return runWith(body, argument, body);
  }

  /** As {@link Ractor#spawn(Ractor.Block)}, with these options. */
  public <M extends @Nullable Object> Ractor<M, @Nullable Void> spawn(Ractor.Block<M> body) {
    return run(
        check(body, BODY),
        body,
        inbox -> {
          body.run(inbox);
          return null;
        });
  }

  /** As {@link Ractor#spawn(Object, Ractor.BlockWith)}, with these options. */
  public <A extends @Nullable Object, M extends @Nullable Object> Ractor<M, @Nullable Void> spawn(
      A argument, Ractor.BlockWith<A, M> body) {
    return runWith(
        body,
        argument,
        (copy, inbox) -> {
          body.run(copy, inbox);
          return null;
        });
  }

  /** As {@link Ractor#serve(Ractor.Handler)}, with these options. */
  public <M extends @Nullable Object> Ractor<M, @Nullable Void> serve(Ractor.Handler<M> handler) {
    return this.<M, @Nullable Void>launch(
        check(handler, HANDLER),
        handler,
        handler.getClass(),
        (ractor, supervisor) -> HandlerLife.of(ractor, supervisor, handler));
  }

  /** As {@link Ractor#serve(Object, Ractor.HandlerWith)}, with these options. */
  public <S extends @Nullable Object, M extends @Nullable Object> Ractor<M, S> serve(
      S state, Ractor.HandlerWith<S, M> handler) {
    Reception reception = check(handler, HANDLER);
    return ship(
        reception,
        handler,
        state,
        copy ->
            launch(
                reception,
                handler,
                handler.getClass(),
                (ractor, supervisor) -> HandlerLife.of(ractor, supervisor, handler, copy)));
  }

  private Reception check(Serializable code, Form form) {
    Context.enter(this);
    if (maxPauseNanos > 0 && restartWindowNanos == 0) {
      throw new IllegalStateException(
          "a backoff is the pause before a restart, so call restartOnFailure too.");
    }
    return Bodies.check(requireNonNull(code, "body"), form.role, form.remedy);
  }

  private <A extends @Nullable Object, M extends @Nullable Object, R extends @Nullable Object>
      Ractor<M, R> runWith(Serializable written, A argument, Ractor.BodyWith<A, M, R> body) {
    Reception reception = check(written, BODY);
    boolean once = restarts == 0;
    return ship(
        reception,
        written,
        argument,
        copy ->
            run(
                reception,
                written,
                inbox -> body.run(once ? copy : Shipment.pack(copy).contents(), inbox)));
  }

  /** Moves the boxes in the argument only if the start succeeds. */
  private <A extends @Nullable Object, T> T ship(
      Reception reception, Serializable written, A argument, Function<A, T> start) {
    Shipment<A> shipment = reception.pack(argument, written, null);
    T started;
    try {
      if (restarts > 0 && shipment.moves()) {
        throw new IsolationException(
            "a Ractor that restarts needs its argument again, so that cannot hold an Owned box."
                + " Send the box as a message instead.");
      }
      started = start.apply(shipment.contents());
    } catch (Throwable refusal) {
      shipment.rollBack();
      throw refusal;
    }
    shipment.commit();
    return started;
  }

  private <M extends @Nullable Object, R extends @Nullable Object> Ractor<M, R> run(
      Reception reception, Serializable written, Ractor.Body<M, R> body) {
    return launch(
        reception, written, null, (ractor, supervisor) -> new BodyLife<>(ractor, supervisor, body));
  }

  private <M extends @Nullable Object, R extends @Nullable Object> Ractor<M, R> launch(
      Reception reception,
      Serializable written,
      @Nullable Class<?> handler,
      BiFunction<Ractor<M, R>, Supervisor, Life> firstLife) {
    InitialiserHold held = InitialiserHold.of(written);
    Heritage heritage = Heritage.of(Context.self(), reception, handler);
    Supervisor supervisor = supervisor(held, heritage);
    Ractor<M, R> ractor =
        new Ractor<>(name, inboxCapacity, reception, made -> firstLife.apply(made, supervisor));
    ractor.begin();
    if (held != null) {
      held.delays(ractor.end);
    }
    if (heritage.brood() != null) {
      heritage.brood().add(ractor);
    }
    return ractor;
  }

  @SuppressWarnings("ReferenceEquality") // Heritage.of returns that very one if it can.
  private Supervisor supervisor(@Nullable InitialiserHold held, Heritage heritage) {
    if (restarts == 0 && held == null && heritage == Heritage.NONE) {
      return reportOnException ? Supervisor.USUAL : Supervisor.QUIET;
    }
    return new Supervisor(
        reportOnException,
        restarts == 0 ? null : new RestartBudget(restarts, restartWindowNanos),
        maxPauseNanos == 0 ? null : new Backoff(minPauseNanos, maxPauseNanos),
        held,
        heritage);
  }
}
