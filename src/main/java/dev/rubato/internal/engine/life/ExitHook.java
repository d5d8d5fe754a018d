package dev.rubato.internal.engine.life;

import dev.rubato.internal.engine.carrier.Roster;
import dev.rubato.internal.engine.interrupt.Interruptible;
import dev.rubato.internal.engine.support.Phase;
import dev.rubato.internal.engine.support.Times;
import dev.rubato.internal.engine.sync.Completion;
import dev.rubato.internal.engine.sync.LoopGate;
import dev.rubato.internal.engine.thread.Context;
import dev.rubato.internal.engine.thread.LogicalThread;
import dev.rubato.internal.engine.thread.Strand;
import dev.rubato.internal.engine.thread.Track;
import java.time.Duration;
import java.util.List;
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
    String finish(Predicate<Completion> wait, RactorScope exiter);
  }

  /** The pools that have workers. */
  public static final Roster<Jobs> POOLS = new Roster<>();

  private static final String TIMEOUT_PROPERTY = "dev.rubato.exitTimeout";
  private static final Duration USUAL_TIMEOUT = Duration.ofSeconds(5);

  private static volatile @Nullable ExitHook installed;

  private final Duration timeout = Times.property(TIMEOUT_PROPERTY, USUAL_TIMEOUT);

  /** The thread that has called {@code exit}, if Rubato knows it. Published by the start. */
  private @Nullable LogicalThread exiter;

  private ExitHook() {
    super("rubato-exit");
  }

  /** Precedes the start of anything that the hook has to end. */
  public static void ensureInstalled() {
    if (installed == null) {
      install();
    }
  }

  private static synchronized void install() {
    if (installed == null && !Phase.isShuttingDown()) {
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
      if (POOLS.size() + LoopGate.OF_PLAIN_THREADS.size() > 0
          || !Shutdown.programThreads().isEmpty()) {
        awaitOtherHooks();
        finishJobs();
        unwind();
      }
    } catch (InterruptedException hurried) {
      // Whoever did that wants the JVM to end now.
    } finally {
      Phase.endExit();
    }
  }

  private void finishJobs() {
    Shutdown limit = new Shutdown(timeout);
    for (Jobs pool : POOLS.members()) {
      report(
          pool.finish(
              end -> end.await(Context.self(), limit.nanosLeft()),
              exiter == null ? RactorScope.MAIN : RactorScope.of(exiter)));
    }
  }

  private void unwind() throws InterruptedException {
    Phase.beginExit();
    List<Track> tasks =
        LoopGate.OF_PLAIN_THREADS.members().stream()
            .filter(loop -> loop.home != exiter)
            .flatMap(loop -> loop.tracks().stream())
            .toList();
    tasks.forEach(Track::kill);
    if (exiter instanceof ManagedThread managed) {
      Shutdown.programThreads().stream().filter(t -> t != exiter).forEach(ManagedThread::dismiss);
      managed.end().complete(); // For those that wait for it as they unwind.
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
          "%d threads or tasks did not unwind:\n%s"
              .formatted(late.size(), Interruptible.stacks(late)));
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
}
