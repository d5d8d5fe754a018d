package dev.rubato.internal.explore.model;

import dev.rubato.internal.explore.load.ThreadSafety;
import dev.rubato.internal.explore.run.Caller;
import dev.rubato.internal.explore.run.Cell;
import dev.rubato.internal.explore.run.Execution;
import dev.rubato.internal.explore.run.ExploredThread;
import dev.rubato.internal.explore.run.Mode;
import dev.rubato.internal.explore.run.ObjectNames;
import dev.rubato.internal.explore.run.OpenCall;
import dev.rubato.internal.explore.run.StepLog;
import dev.rubato.internal.explore.run.VirtualClock;
import dev.rubato.internal.explore.run.Wait;
import dev.rubato.internal.weave.Packages;
import dev.rubato.internal.weave.Probe;
import dev.rubato.internal.weave.Site;
import java.time.Duration;
import java.util.Date;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A call out of woven code, from the hook before it to its return. A {@link Model} directs it. */
final class Call extends OpenCall {
  /** Marks an argument that a model has added, which the trace leaves out. */
  interface Supplied {}

  final Caller caller;
  final ExploredThread thread;
  final Execution run;

  final @Nullable Object[] arguments;

  /** The cell on which the real method works for as long as it runs, and how. */
  private @Nullable Cell cell;

  private Mode mode = Mode.PEEK;
  private @Nullable UnaryOperator<@Nullable Object> onReturn;
  private @Nullable ModelledLock monitor;
  private @Nullable Runnable onClose;
  private @Nullable Runnable onTouch;
  private boolean isAtomic;
  private long deadline = VirtualClock.NEVER;
  private boolean hasTimedOut;
  private StepLog.@Nullable Event event;

  /** The real locks under which its callbacks run, if it may take any. */
  @Nullable Callbacks callbacks;

  /** The general model has come to the call's switch point. */
  boolean hasStepped;

  /** This is no call of the program's, so the trace leaves it out. */
  boolean isHidden;

  Call(Caller caller, @Nullable Object receiver, @Nullable Object[] arguments, Site site) {
    super(caller.thread().call, receiver, site);
    this.caller = caller;
    this.thread = caller.thread();
    this.run = caller.run();
    this.arguments = arguments;
    thread.call = this;
  }

  boolean hasReceiver() {
    return receiver != null;
  }

  Object receiver() {
    return Objects.requireNonNull(receiver);
  }

  /** Returns an argument, and refuses a null one as the real method would. */
  <T> T argument(int index, Class<T> type) {
    return type.cast(Objects.requireNonNull(arguments[index]));
  }

  /** Returns the trailing time limit in nanoseconds, in whichever form the method takes it. */
  long nanos() {
    int last = arguments.length - 1;
    return switch (Objects.requireNonNull(arguments[last])) {
      case TimeUnit unit -> unit.toNanos(argument(last - 1, Long.class));
      case Duration duration -> TimeUnit.NANOSECONDS.convert(duration);
      case Date date -> run.clock.nanosUntil(date.toInstant().toEpochMilli());
      default -> argument(last, Long.class);
    };
  }

  /** Returns when that limit ends, or never if the method takes no arguments. */
  long deadline() {
    return arguments.length == 0 ? VirtualClock.NEVER : run.clock.after(nanos());
  }

  /** Comes to a switch point before the call. */
  void step(@Nullable Cell target) {
    run.scheduler.step(thread, site, target);
    show();
  }

  void step(Cell target, Mode use) {
    step(target);
    use(target, use);
  }

  /** Adds a use of a cell to the present step. */
  void use(Cell target, Mode use) {
    run.memory.use(thread, target, use);
  }

  /** Also checks that use, of a cell within an object, for a data race. */
  void use(Cell target, Mode use, Object within) {
    run.memory.use(thread, target, use, site, within);
  }

  /** Takes a step that commutes with no other. */
  void stepAlone() {
    step(null);
    run.memory.useEverything(thread);
  }

  Wait.End await(@Nullable Cell target, Wait wait) {
    Wait.End end = run.scheduler.await(thread, site, target, wait);
    show();
    return end;
  }

  /** Waits for something that happens once, in the last step to write the cell. */
  Wait.End awaitEvent(Cell target, Wait wait) {
    Wait.End end = await(target, wait);
    run.memory.awaited(thread, target, wait);
    return end;
  }

  /** Throws if a wait ended in an interrupt, and otherwise tells whether its condition was met. */
  static boolean wasMet(Wait.End end) throws InterruptedException {
    if (end == Wait.End.INTERRUPTED) {
      throwIfInterrupted();
    }
    return end == Wait.End.MET;
  }

  static void throwIfInterrupted() throws InterruptedException {
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
  }

  /** Declares that the real method uses a cell, in each step until it returns. */
  void worksOn(Cell target, Mode use) {
    cell = target;
    mode = use;
    run.memory.synchronize(thread, target, use);
  }

  /** As {@link #worksOn}, for a call without callbacks, which orders threads as it returns. */
  void endsOn(Cell target, Mode use) {
    cell = target;
    mode = use;
  }

  /** Adds something to each step of the call from now on. */
  void meanwhile(Runnable use) {
    onTouch = then(onTouch, use);
  }

  /** Adds something to the step in which the call ends, however it does. */
  void afterwards(Runnable use) {
    onClose = then(onClose, use);
  }

  private static Runnable then(@Nullable Runnable first, Runnable second) {
    return first == null
        ? second
        : () -> {
          first.run();
          second.run();
        };
  }

  /** Notes, as the call returns, that it has changed nothing after all. */
  void changedNothing() {
    mode = mode.reading();
  }

  @Override
  protected void touch() {
    if (cell != null) {
      run.memory.use(thread, cell, mode);
    }
    if (onTouch != null) {
      onTouch.run();
    }
  }

  /**
   * Keeps callbacks from switching, since the real method holds a lock of the JVM's.
   *
   * @param mayOverlap whether callbacks of other threads could really run at the same time
   */
  void runAtomically(boolean mayOverlap) {
    hidesSwitches = mayOverlap;
    thread.atomicDepth += isAtomic ? 0 : 1;
    isAtomic = true;
  }

  /** Holds a monitor until the call returns, as a synchronized method would. */
  void synchronizeOn(ModelledLock lock) {
    lock.lock(thread, site);
    monitor = lock;
    show();
  }

  /** Gives the real method's wait a limit in virtual time, which an interrupt will enforce. */
  void limitTo(long nanos) {
    deadline = run.clock.after(nanos);
  }

  /** Lets the real method run, and passes its result through a function. */
  Object proceed(UnaryOperator<@Nullable Object> after) {
    onReturn = after;
    return Probe.PROCEED;
  }

  /** Lets the real method run, and looks at its result unless that is null. */
  Object observe(Consumer<Object> observer) {
    return proceed(
        result -> {
          if (result != null) {
            observer.accept(result);
          }
          return result;
        });
  }

  /** Looks at the result as well, after whatever another model has asked to do with it. */
  void alsoObserve(Consumer<@Nullable Object> observer) {
    UnaryOperator<@Nullable Object> first = onReturn;
    onReturn =
        real -> {
          Object result = first == null ? real : first.apply(real);
          observer.accept(result);
          return result;
        };
  }

  /** Names the call as one that the model does not see in full. */
  void gap(String why) {
    run.code.noteGap(ObjectNames.operation(site) + " at " + site + " " + why);
  }

  /** Reports the call as beyond the explorer's control. */
  void escape(String what, boolean goesOnOutside) {
    String owner = name().equals("<init>") ? "" : site.member.simpleOwner() + ".";
    run.code.noteEscape(what + ": " + owner + ObjectNames.operation(site) + " at " + site);
    run.outside.isAtWork |= goesOnOutside;
  }

  @Override
  protected Wait block() {
    Thread.State state = thread.strand.thread().getState();
    if (state == Thread.State.BLOCKED
        || (state == Thread.State.TIMED_WAITING && deadline == VirtualClock.NEVER)) {
      escape(state == Thread.State.BLOCKED ? "a lock inside the JDK" : "a wait in real time", true);
    }
    blocked = waitInside();
    blocked.cell = cell;
    thread.site = site;
    thread.target = cell;
    thread.spin.hadEffect();
    return blocked.until(hasTimedOut ? VirtualClock.NEVER : deadline);
  }

  @Override
  protected void timeOut() {
    hasTimedOut = true;
    thread.strand.thread().interrupt();
  }

  /** Ends the call, and returns the result that the caller sees. */
  @Nullable Object returned(@Nullable Object real) {
    if (hasTimedOut) {
      Thread.interrupted();
    }
    Object result = onReturn == null || run.isOver ? real : onReturn.apply(real);
    close();
    if (started != null
        && onlyStarts()
        && result != null
        && Packages.isRubato(result.getClass().getName())) {
      run.names.alias(result, started);
    }
    if (event != null && !run.isOver && !site.member.descriptor().endsWith(")V")) {
      conclude(" -> " + run.names.of(result));
    }
    return result;
  }

  /** Ends the call, and turns the interrupt that stood for a timeout into that timeout. */
  @Nullable Object threw(Throwable failure) throws Throwable {
    Throwable thrown = failure;
    if (hasTimedOut && failure instanceof InterruptedException) {
      String result = site.member.methodType().returnType().descriptorString();
      if (result.equals("Z")) {
        return returned(false);
      } else if (result.equals("J")) {
        return returned(0L);
      } else if (name().startsWith("poll")) {
        return returned(null);
      }
      thrown = new TimeoutException();
    }
    close();
    if (event != null && !run.isOver) {
      conclude(" throws " + Site.simpleName(thrown.getClass().getName()));
    }
    throw thrown;
  }

  /** Ends the call without a word in the trace. */
  void close() {
    thread.atomicDepth -= isAtomic ? 1 : 0;
    if (!run.isOver) {
      touch();
      if (onClose != null) {
        onClose.run();
      }
      if (monitor != null) {
        monitor.unlock(thread);
      }
    }
    thread.call = outer;
  }

  /** Ends a reflective call before it has done anything, and opens the one that it makes. */
  Call become(@Nullable Object target, @Nullable Object[] passed, Site standIn) {
    close();
    return new Call(caller, target, passed, standIn);
  }

  @Override
  protected void show() {
    if (event != null || isHidden || onlyStarts() || !run.trace.isOn(thread)) {
      return;
    }
    StringJoiner shown = new StringJoiner(", ", "(", ")");
    for (Object argument : arguments) {
      if (!(argument instanceof Supplied)) {
        shown.add(run.names.of(argument));
      }
    }
    ExploredThread known = receiver instanceof Thread face ? run.heap.threadFor(face) : null;
    String target =
        receiver == null
            ? site.member.simpleOwner()
            : run.names.of(known == null ? receiver : known);
    String method = name().equals("<init>") ? "new " + target : target + "." + name();
    line = run.trace.events.size();
    event = run.trace.add(thread, site, method + shown);
    Object root = receiver == null ? null : run.heap.of(receiver).root.object;
    if (root != null && ThreadSafety.of(root) == ThreadSafety.UNSAFE) {
      run.trace.noteUse(event, root, true);
    }
  }

  /** The trace has a line for each thread that starts, which is all that such a call does. */
  private boolean onlyStarts() {
    return name().startsWith("start") || name().equals("spawn") || name().equals("serve");
  }

  /** A result goes on the call's line, unless other threads have run since. */
  private void conclude(String outcome) {
    StepLog.Event shown = Objects.requireNonNull(event);
    if (run.trace.isLastStretch(shown)) {
      shown.text += outcome;
    } else if (run.trace.isOn(thread)) {
      run.trace.add(thread, site, "... " + ObjectNames.operation(site) + outcome).scratch =
          shown.scratch;
    }
  }
}
