package dev.rubato.internal.explore;

import dev.rubato.internal.weave.Probe;
import dev.rubato.internal.weave.Site;
import dev.rubato.internal.weave.Site.Trait;
import dev.rubato.internal.weave.Weaver;
import dev.rubato.internal.weave.WeavingLoader;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.Lock;
import org.jspecify.annotations.Nullable;

/** The woven copy of the code under test. It runs executions, and turns their hooks into steps. */
final class Program implements Probe {
  private static final int MAX_ESCAPES = 10;

  private final Weaver weaver;
  private final Subject subject;

  /** Any thread may add to this. */
  private final Set<String> escapes = new CopyOnWriteArraySet<>();

  private WeavingLoader loader;
  private LastingState lasting = new LastingState();
  private Subject.@Nullable Instance instance;

  /** The body has asked for the system properties, where anybody may have left any object. */
  boolean readsProperties;

  /** An actor has waited in vain for a real lock, so its holder is probably another actor. */
  boolean holdsRealLocks;

  /** The nanoseconds spent waiting for outside threads that did not show themselves. */
  long waitedInVain;

  /** Outside threads and the watchdog read this. */
  private volatile @Nullable Execution current;

  private volatile boolean isStopped;

  Program(Subject subject) {
    this.subject = subject;
    this.weaver = Selection.weaverFor(subject.origin());
    this.loader = new WeavingLoader(weaver, this);
  }

  /** Runs the body once, from fresh state. */
  Execution run(Settings settings, Strategy strategy, long seed, boolean traced) {
    if (isStopped) {
      throw new CancellationException();
    }
    current = null;
    if (lasting.hasChanged()) {
      loader = new WeavingLoader(weaver, this);
      lasting = new LastingState();
      instance = null;
    }
    if (instance == null) {
      instance = subject.load(loader);
    }
    Callable<? extends @Nullable Object> body = instance.fresh();
    loader.resetStatics();
    Execution run = new Execution(this, settings, strategy, seed, traced);
    current = run;
    run.run(body);
    return run;
  }

  /** Ends the present execution at its next hook, and refuses more. Any thread may call this. */
  void stop() {
    isStopped = true;
    Execution run = current;
    if (run != null) {
      run.isOver = true;
    }
  }

  WeavingLoader loader() {
    return loader;
  }

  @Nullable Execution current() {
    return current;
  }

  boolean isWoven(String className) {
    return weaver.weaves(className);
  }

  /** Tells whether a thread outside the test may hold an object, and is still worth waiting for. */
  boolean mayShare(Object object) {
    return waitedInVain < Outside.PATIENCE
        && (readsProperties || (instance != null && instance.mayShare(object)));
  }

  List<String> escapes() {
    return List.copyOf(escapes);
  }

  boolean hasEscapes() {
    return !escapes.isEmpty();
  }

  /** Any thread may call this. */
  void noteEscape(String what) {
    if (escapes.size() < MAX_ESCAPES) {
      escapes.add(what);
    }
  }

  /** Notes a write, in case it is to an object that outlives the execution. */
  void noteWrite(Object target) {
    lasting.noteWrite(target);
  }

  @Override
  public void field(Object target, Site site) {
    Actor actor = actor(site);
    if (actor != null) {
      if (site.is(Trait.WRITE) && actor.initializerDepth == 0) {
        noteWrite(target);
      }
      access(
          actor,
          site,
          target,
          actor.run.isSolo ? null : actor.run.heap.of(target).field(site.member()));
      actor.run.trace.field(actor, site, target);
    }
  }

  @Override
  public void staticField(Site site) {
    Actor actor = actor(site);
    if (actor != null) {
      if (site.is(Trait.WRITE) && site.is(Trait.LASTING)) {
        lasting.noteChange();
      }
      access(actor, site, null, actor.run.isSolo ? null : actor.run.heap.cellFor(site.member()));
      actor.run.trace.field(actor, site, null);
    }
  }

  @Override
  public void element(Object array, int index, Site site) {
    Actor actor = actor(site);
    if (actor != null) {
      if (site.is(Trait.WRITE)) {
        noteWrite(array);
      }
      access(actor, site, array, actor.run.isSolo ? null : actor.run.heap.of(array).element(index));
      actor.run.trace.element(actor, site, array, index);
    }
  }

  private static void access(Actor actor, Site site, @Nullable Object target, @Nullable Cell cell) {
    actor.run.scheduler.step(actor, site, cell);
    if (cell == null && site.is(Trait.WRITE)) {
      actor.run.clock.noteProgress();
    }
    if (cell != null) {
      actor.run.memory.use(actor, cell, Mode.of(site, actor.run.settings), site, target);
    }
  }

  @Override
  public void enter(Object monitor, Site site) {
    Actor actor = actor(site);
    if (actor == null) {
      noteOutsideLock();
    } else {
      actor.run.scheduler.abortIfOver(actor);
      actor.run.trace.suggestName(monitor, site);
      actor.run.heap.monitorOf(monitor).lock(actor, site, VirtualClock.NEVER, false);
      actor.run.trace.monitor(actor, site, "lock", monitor);
    }
  }

  @Override
  public void exit(Object monitor, Site site) {
    Actor actor = actor(site);
    if (actor != null && !actor.run.isOver) {
      actor.run.heap.monitorOf(monitor).unlock(actor);
      actor.run.trace.monitor(actor, site, "unlock", monitor);
    }
  }

  @Override
  public @Nullable Object call(@Nullable Object receiver, @Nullable Object[] arguments, Site site)
      throws Throwable {
    Actor actor = actor(site);
    if (actor == null) {
      if (receiver instanceof Lock) {
        noteOutsideLock();
      }
      return LockModel.fromOutside(receiver, arguments, site);
    }
    actor.run.scheduler.abortIfOver(actor);
    Model model = Models.of(site, receiver, weaver);
    actor.run.trace.suggestName(receiver, site);
    Call call = new Call(actor, receiver, arguments, site);
    Object result;
    try {
      result = model.apply(call);
    } catch (Throwable failure) {
      return call.threw(failure);
    }
    return result == PROCEED ? PROCEED : call.returned(result);
  }

  @Override
  public @Nullable Object returned(@Nullable Object result) {
    Actor actor = actor(null);
    return actor == null ? result : Objects.requireNonNull(actor.call).returned(result);
  }

  @Override
  public @Nullable Object threw(Throwable failure) throws Throwable {
    Actor actor = actor(null);
    if (actor == null) {
      throw failure;
    }
    return Objects.requireNonNull(actor.call).threw(failure);
  }

  @Override
  public void constructed(Thread thread) {
    Actor actor = actor(null);
    if (actor != null) {
      thread.setDaemon(ThreadModel.isDaemon(actor));
    }
  }

  @Override
  public void loop(Site site) {
    Actor actor = actor(site);
    if (site.is(Trait.TOO_LARGE)) {
      noteEscape("a method too large to weave: " + site.location());
    } else if (actor != null) {
      actor.run.scheduler.loop(actor, site);
    }
  }

  @Override
  public int statelessLoop(int turn, Site site) {
    Actor actor = actor(site);
    return actor == null ? 0 : actor.run.scheduler.statelessLoop(actor, turn, site);
  }

  @Override
  public void caught() {
    Actor actor = actor(null);
    if (actor != null) {
      actor.run.scheduler.abortIfOver(actor);
    }
  }

  @Override
  public void initializing() {
    Actor actor = actor(null);
    if (actor != null) {
      actor.atomicDepth++;
      actor.initializerDepth++;
    }
  }

  @Override
  public void initialized(@Nullable Class<?> lastingClass) {
    Actor actor = actor(null);
    if (lastingClass != null) {
      lasting.add(lastingClass);
    }
    if (actor != null) {
      actor.atomicDepth--;
      actor.initializerDepth--;
      if (actor.run.isOver) {
        lasting.noteChange(); // The JVM never retries an initialiser that was cut short.
      }
    }
  }

  @Override
  public int identityHash() {
    Actor actor = actor(null);
    return actor == null ? 1 : actor.nextHash();
  }

  @Override
  public long defaultArgument(Site site) {
    Actor actor = actor(null);
    if (site.member().owner().equals("java.util.Date")) {
      return actor == null
          ? System.currentTimeMillis()
          : TimeModel.read(actor, site).toEpochMilli();
    }
    return actor == null ? ThreadLocalRandom.current().nextLong() : actor.random().nextLong();
  }

  /** Returns the caller's actor. If it has none, it has escaped, unless the site is unknown. */
  private @Nullable Actor actor(@Nullable Site site) {
    Execution run = current;
    Actor running = run == null ? null : run.scheduler.running();
    if (running != null && running.strand.thread() == Thread.currentThread()) {
      return running;
    }
    Actor actor = Actor.current();
    if (actor != null && actor.run == run) {
      return actor;
    }
    if (run != null
        && !run.isOver
        && site != null
        && Thread.currentThread() != run.driver
        && !run.outside.isAtWork) {
      run.outside.isAtWork = true;
      noteEscape(
          "an outside thread, "
              + Names.escape(Thread.currentThread().toString())
              + ", ran "
              + site);
    }
    return null;
  }

  private void noteOutsideLock() {
    Execution run = current;
    if (run != null && Thread.currentThread() != run.driver) {
      run.outside.brokeLocks = true;
    }
  }
}
