package dev.rubato.internal.engine;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Ends the program's work when the JVM exits, as Ruby does: pools run the jobs that they have
 * accepted, and then all threads and tasks are killed, so that their {@code finally} blocks run.
 * The program's own hooks come first, since they may still need its Ractors.
 */
public final class ExitHook extends LastHook {
  /** A pool, as the hook needs it. */
  public interface Jobs {
    /**
     * Refuses new jobs, and waits for the others.
     *
     * @param wait waits for an event, and returns false if the time is up
     * @param exiter the Ractor that has called {@code exit}, and will never end
     * @return what has been given up on, or the empty string
     */
    String finish(Predicate<Completion> wait, Owner exiter);
  }

  /** The pools that have workers. */
  public static final Roster<Jobs> POOLS = new Roster<>();

  /** The loops that plain Java threads are running, whose tasks no other roster leads to. */
  static final Roster<Gate> LOOPS = new Roster<>();

  private static final String TIMEOUT_PROPERTY = "dev.rubato.exitTimeout";
  private static final Duration USUAL_TIMEOUT = Duration.ofSeconds(5);

  /** The JVM halts well within this time of the end of its last hook. */
  private static final long HALT_NANOS = TimeUnit.SECONDS.toNanos(1);

  private static @Nullable ExitHook installed;

  /** The hook, from its first kill on. */
  private static volatile @Nullable ExitHook killer;

  private final Duration timeout = Millis.property(TIMEOUT_PROPERTY, USUAL_TIMEOUT);

  /** The thread that has called {@code exit}, if Rubato knows it. Published by the start. */
  private @Nullable LogicalThread exiter;

  private volatile long haltsBy;

  private ExitHook() {
    super("rubato-exit");
  }

  static synchronized void install() {
    if (installed == null && !Shutdown.hasBegun()) {
      installed = new ExitHook();
      try {
        Runtime.getRuntime().addShutdownHook(installed);
      } catch (IllegalStateException alreadyExiting) {
        // A hook is the first to use Rubato, and waits for its own work.
      }
    }
  }

  static synchronized void uninstall() {
    try {
      if (installed != null) {
        Runtime.getRuntime().removeShutdownHook(installed);
      }
    } catch (IllegalStateException alreadyExiting) {
      // The hook runs, and finds nothing to do.
    }
  }

  /** The exiter never returns, so it must depend on no lock and no scheduler. */
  @Override
  void exitBegins() {
    Strand strand = Strand.current();
    if (strand != null) {
      exiter = strand.home;
      strand.leaveLock();
      strand.track.holdThread(1);
    }
  }

  @Override
  public void run() {
    try {
      if (POOLS.size() + LOOPS.size() > 0 || !Shutdown.programThreads().isEmpty()) {
        awaitOtherHooks();
        finishJobs();
        unwind();
      }
    } catch (InterruptedException hurried) {
      // Whoever did that wants the JVM to end now.
    } finally {
      haltsBy = System.nanoTime() + HALT_NANOS;
    }
  }

  private void finishJobs() {
    Shutdown limit = new Shutdown(timeout);
    for (Jobs pool : POOLS.members()) {
      report(
          pool.finish(
              end -> end.await(Context.self(), limit.nanosLeft()),
              exiter == null ? Owner.MAIN : exiter.owner()));
    }
  }

  private void unwind() throws InterruptedException {
    killer = this;
    Shutdown.begin();
    List<Track> tasks =
        LOOPS.members().stream()
            .filter(loop -> loop.home != exiter)
            .flatMap(loop -> loop.tracks().stream())
            .toList();
    tasks.forEach(Track::kill);
    if (exiter != null && exiter.managed) {
      Shutdown.programThreads().stream().filter(t -> t != exiter).forEach(LogicalThread::dismiss);
      exiter.end().complete(); // For those that wait for it as they unwind.
    }
    Shutdown limit = new Shutdown(timeout);
    List<Context> late = limit.end(Shutdown::programThreads);
    for (Track task : tasks) {
      if (!task.base().thread().join(Duration.ofNanos(limit.nanosLeft()))) {
        late.add(task.running());
      }
    }
    if (!late.isEmpty()) {
      report(
          "%d threads or tasks did not unwind:\n%s".formatted(late.size(), Reports.stacks(late)));
    }
  }

  /** Not to the log, whose own hook has closed it. */
  private void report(String loss) {
    if (!loss.isEmpty()) {
      System.err.printf(
          "Rubato: the JVM exits, and %s%nEnd the work before exiting, or allow more than %d ms with"
              + " -D%s.%n",
          loss.strip(), timeout.toMillis(), TIMEOUT_PROPERTY);
    }
  }

  /**
   * Follows a wait for an end. If the exit has brought that about, a plain Java thread must not
   * take it for a finished job, so it waits for the JVM to halt.
   */
  public static void holdIfExiting(Context self) {
    ExitHook hook = killer;
    if (hook != null && self instanceof Guest && self.thread() != hook) {
      while (hook.isAlive() || System.nanoTime() - hook.haltsBy < 0) {
        LockSupport.parkNanos(HALT_NANOS / 100);
      }
    }
  }
}
