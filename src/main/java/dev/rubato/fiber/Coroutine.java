package dev.rubato.fiber;

import static java.util.Objects.requireNonNull;

import dev.rubato.error.FiberException;
import dev.rubato.error.KilledError;
import dev.rubato.function.Computation;
import dev.rubato.internal.engine.interrupt.Edges;
import dev.rubato.internal.engine.support.Failures;
import dev.rubato.internal.engine.sync.Initialisers;
import dev.rubato.internal.engine.thread.Context;
import dev.rubato.internal.engine.thread.LogicalThread;
import dev.rubato.internal.engine.thread.Strand;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The rules by which fibers switch. {@link Fiber} gives them types and a public face. */
final class Coroutine {
  /*
   * NEW, YIELDED ──resume──▶ RUNNING ──yield──▶ YIELDED
   * NEW, TRANSFERRED ──transfer──▶ RUNNING ──transfers away──▶ TRANSFERRED
   * RUNNING ──resumes another──▶ RESUMING ──that one yields or ends──▶ RUNNING
   * RUNNING ──returns or throws──▶ ended
   *
   * Only the running fiber of the home thread touches these fields, and each switch publishes them.
   * Under a scheduler, a fiber that is blocked stays RUNNING.
   */
  private enum State {
    NEW,
    RUNNING,
    YIELDED,
    RESUMING,
    TRANSFERRED
  }

  final Fiber<@Nullable Object, @Nullable Object> fiber = new Fiber<>(this);

  private final LogicalThread home;

  /** Null for a fiber that is the first of its thread or of a scheduled track. */
  private final Fiber.@Nullable Body<@Nullable Object, @Nullable Object> body;

  private State state = State.NEW;
  private volatile boolean ended;

  /** Null before the first switch to the fiber, and after its end. */
  private @Nullable Context context;

  /** The storage that it starts with. */
  private Map<Object, Object> storage;

  /** The fiber that this one is RESUMING. */
  private @Nullable Coroutine resumed;

  /** What the next switch to this fiber brings: a value, or else an exception. */
  private @Nullable Object value;

  private @Nullable Throwable exception;

  /** The error that unwinds this fiber alone, and stops at its end. */
  private @Nullable KilledError closing;

  /** The number of calls of {@link #blocking} that the fiber is in. */
  private int blockingCalls;

  /** Its whole body is such a call. */
  private final boolean alwaysBlocking;

  /** Creates a fiber that has yet to run. */
  Coroutine(Fiber.Body<?, ?> body, Map<?, ?> storage, boolean alwaysBlocking) {
    this.alwaysBlocking = alwaysBlocking;
    this.home = Context.self().home();
    home.keep();
    this.body = Fiber.cast(requireNonNull(body, "body"));
    this.storage = Map.copyOf(storage);
  }

  /** Creates the fiber of a stack that is running already. */
  private Coroutine(Context first) {
    home = first.home();
    home.keep();
    body = null;
    alwaysBlocking = first.track().gate() == null;
    storage = Map.of();
    context = first;
    state = State.RUNNING;
  }

  static Coroutine of(Context self) {
    if (self.handle() == null) {
      self.setHandle(new Coroutine(self));
    }
    return (Coroutine) requireNonNull(self.handle());
  }

  boolean hasEnded() {
    return ended || (body == null && !requireNonNull(context).thread().isAlive());
  }

  boolean isCallers() {
    return Context.self().home() == home;
  }

  boolean isBlocking() {
    return alwaysBlocking || blockingCalls > 0;
  }

  List<StackTraceElement> backtrace() {
    Context own = context;
    return own == null ? List.of() : own.backtrace();
  }

  /** Runs code in this fiber, which is the caller, so that its waits hold up the whole thread. */
  <T extends @Nullable Object, X extends Exception> T blocking(Computation<T, X> code) throws X {
    Context self = requireNonNull(context);
    blockingCalls++;
    try {
      self.track().countBlockingCalls(1);
      return code.compute();
    } finally {
      blockingCalls--;
      self.track().countBlockingCalls(-1);
    }
  }

  @Nullable Object resume(@Nullable Object in) {
    Context self = Context.enter(this);
    if (state != State.YIELDED || self.home() != home) {
      checkStartable(self, "resume");
    }
    value = in;
    return enterByResume(self);
  }

  private @Nullable Object enterByResume(Context self) {
    Coroutine from = of(self);
    Context target = started();
    target.setResumer(self);
    from.resumed = this;
    return from.leaveFor(this, State.RESUMING);
  }

  @Nullable Object yieldToResumer(@Nullable Object out) {
    Context self = Context.enter(this);
    if (self != context) {
      throw new FiberException("only a fiber itself can yield. Call yield from within its body.");
    }
    if (self.resumer() == null) {
      throw new FiberException(
          "this fiber was not resumed, so it has nobody to yield to. Transfer or return instead.");
    }
    Coroutine back = takeResumer(self);
    back.value = out;
    return leaveFor(back, State.YIELDED);
  }

  private static Coroutine takeResumer(Context self) {
    Coroutine back = of(requireNonNull(self.resumer()));
    self.setResumer(null);
    return back;
  }

  @Nullable Object transfer(@Nullable Object in) {
    Context self = Context.enter(this);
    if (self == context) {
      return in;
    }
    if (!awaitsTransferFrom(self)) {
      checkStartable(self, "transfer to");
    }
    value = in;
    return of(self).leaveFor(this, State.TRANSFERRED);
  }

  /** A fiber that another waits for, or that a track began with, cannot leave that track. */
  private boolean awaitsTransferFrom(Context self) {
    if (state != State.TRANSFERRED || self.home() != home) {
      return false;
    }
    Context own = requireNonNull(context);
    return own.track() == self.track() || (own.resumer() == null && own != own.track().base());
  }

  /** Throws an exception where this fiber is suspended, and returns what comes back. */
  @Nullable Object raise(Throwable raised) {
    Context self = Context.touch(this);
    if (self == context) {
      throw Failures.rethrow(raised);
    }
    if (self.home() == home && state == State.RESUMING) {
      return requireNonNull(resumed).raise(raised);
    }
    boolean byTransfer = awaitsTransferFrom(self);
    if (!byTransfer && (state != State.YIELDED || self.home() != home)) {
      checkStartable(self, "raise in");
      throw new FiberException("cannot raise in a fiber that has not started. Resume it first.");
    }
    exception = raised;
    return byTransfer ? of(self).leaveFor(this, State.TRANSFERRED) : enterByResume(self);
  }

  void close() {
    Context self = Context.touch(this);
    if (hasEnded()) {
      return;
    }
    if (self == context && self != self.track().base()) {
      throw newClosing();
    }
    boolean suspended = state == State.YIELDED || awaitsTransferFrom(self);
    if (!suspended || self.home() != home) {
      checkStartable(self, "close");
      ended = true;
      return;
    }
    Context own = requireNonNull(context);
    if (own == own.track().base() || own.resumer() != null) {
      throw new FiberException(
          "cannot close a fiber that its thread or its resumer waits for. Transfer to it instead.");
    }
    exception = newClosing();
    enterByResume(self);
    if (!ended) {
      throw new FiberException(
          "the fiber yielded while it was being closed. Do not yield in finally or catch Error.");
    }
  }

  private KilledError newClosing() {
    closing = new KilledError();
    return closing;
  }

  /** Passes for a new fiber of the caller's thread, and otherwise says what is in the way. */
  private void checkStartable(Context self, String verb) {
    String obstacle;
    if (self.home() != home) {
      String owner = home.name().isEmpty() ? "another thread" : "the thread " + home.name();
      obstacle = "belongs to " + owner + ". Create it on the thread that uses it.";
    } else if (ended) {
      obstacle = "has ended. Ask isAlive() first.";
    } else if (self == context) {
      obstacle = "is the caller itself. Yield or return instead.";
    } else {
      obstacle =
          switch (state) {
            case NEW -> null;
            case RUNNING -> "is blocked under a scheduler. Wait until it has yielded.";
            case YIELDED -> "has yielded. Resume it instead.";
            case RESUMING -> "is waiting for one that it resumed. Yield to it instead.";
            case TRANSFERRED -> "has transferred away. Transfer back from where it went.";
          };
    }
    if (obstacle != null) {
      throw new FiberException("cannot " + verb + " a fiber that " + obstacle);
    }
  }

  private Context started() {
    Context own = context;
    if (own == null) {
      Initialisers.refuse(requireNonNull(body));
      own = home.newFiber(this::live);
      own.setHandle(this);
      own.setStorage(storage);
      storage = Map.of();
      context = own;
    }
    return own;
  }

  /** Suspends this fiber, which is the caller, and returns what the next switch to it brings. */
  private @Nullable Object leaveFor(Coroutine next, State suspendedAs) {
    Context target = next.started();
    state = suspendedAs;
    Context self = requireNonNull(context);
    if (blockingCalls > 0 && suspendedAs != State.RESUMING && !self.staysOnItsTrack()) {
      leaveWithBlockingCalls(self, target);
    } else {
      self.switchTo(target);
    }
    return arrive();
  }

  /** The fiber may come back on another track, or never, so its calls cannot stay with this one. */
  private void leaveWithBlockingCalls(Context self, Context target) {
    self.track().countBlockingCalls(-blockingCalls);
    try {
      self.switchTo(target);
    } finally {
      self.track().countBlockingCalls(blockingCalls);
    }
  }

  private @Nullable Object arrive() {
    state = State.RUNNING;
    resumed = null;
    Throwable thrown = exception;
    if (thrown != null) {
      exception = null;
      throw Failures.rethrow(thrown);
    }
    Object brought = value;
    value = null;
    return brought;
  }

  private void live() {
    Strand self = (Strand) requireNonNull(context);
    Object result = null;
    Throwable failure = null;
    try {
      result = alwaysBlocking ? runBlocking() : requireNonNull(body).run(fiber, arrive());
    } catch (Throwable thrown) {
      failure = thrown == closing ? null : Edges.supersede(self, thrown);
    }
    Coroutine heir = self.resumer() != null ? takeResumer(self) : innermostOfTrack(self);
    heir.value = result;
    heir.exception = failure;
    context = null;
    ended = true;
    self.endWithSwitchTo(requireNonNull(heir.context));
  }

  private @Nullable Object runBlocking() throws Exception {
    return blocking(() -> requireNonNull(body).run(fiber, arrive()));
  }

  /** A fiber that nobody resumed ends at the first fiber, or at the one which that is resuming. */
  private static Coroutine innermostOfTrack(Context self) {
    Coroutine heir = of(self.track().base());
    while (heir.state == State.RESUMING) {
      heir = requireNonNull(heir.resumed);
    }
    return heir;
  }
}
