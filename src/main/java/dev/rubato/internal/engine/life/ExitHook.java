package dev.rubato.internal.engine.life;

import dev.rubato.internal.engine.carrier.Roster;
import dev.rubato.internal.engine.support.Phase;
import dev.rubato.internal.engine.support.Reports;
import dev.rubato.internal.engine.support.Times;
import dev.rubato.internal.engine.sync.LoopGate;
import dev.rubato.internal.engine.thread.Context;
import dev.rubato.internal.engine.thread.LogicalThread;
import dev.rubato.internal.engine.thread.Strand;
import dev.rubato.internal.engine.thread.Track;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Ends the program's work when the JVM exits, as Ruby does: pools run the jobs that they have
 * accepted, and then all threads and tasks are killed, so that their {@code finally} blocks run.
 * The program's own hooks come first, since they may still need its Ractors.
 */
public final class ExitHook extends LastHook {
  /** A pool, as the hook needs it. */
  public interface Jobs {
    /** Whether the thread runs one of its jobs, or the stages of one of its futures. */
    boolean employs(LogicalThread thread);

    /**
     * Says what is left to do, or returns the empty string.
     *
     * @param exiter the thread that has called {@code exit}, whose job will never end
     */
    String unfinished(@Nullable LogicalThread exiter);
  }

  /** The pools that have workers. */
  public static final Roster<Jobs> POOLS = new Roster<>();

  private static final String TIMEOUT_PROPERTY = "dev.rubato.exitTimeout";
  private static final Duration USUAL_TIMEOUT = Duration.ofSeconds(5);

  private static volatile @Nullable ExitHook installed;

  /** From now on, only the jobs that have been accepted may submit others. */
  private static volatile boolean finishingJobs;

  private final Duration timeout = Times.property(TIMEOUT_PROPERTY, USUAL_TIMEOUT);

  /** What has called {@code exit}, if it is a strand. Published by the start. */
  private @Nullable Track exiter;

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

  /** Whether the exit keeps a thread from submitting a job. */
  public static boolean refusesJobsOf(LogicalThread thread) {
    return finishingJobs && POOLS.members().stream().noneMatch(pool -> pool.employs(thread));
  }

  @Override
  void exitBegins() {
    Strand strand = Strand.current();
    exiter = strand == null ? null : strand.detach();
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

  private void finishJobs() throws InterruptedException {
    finishingJobs = true;
    Shutdown limit = new Shutdown(timeout);
    String left = "";
    // Twice in a row, since a stage may carry a job from a pool not yet seen to one that has been.
    for (int idle = 0; idle < 2 && limit.nanosLeft() > 0; Thread.sleep(1)) {
      left =
          POOLS.members().stream()
              .map(pool -> pool.unfinished(exiter == null ? null : exiter.home))
              .collect(Collectors.joining());
      idle = left.isEmpty() ? idle + 1 : 0;
    }
    report(left);
  }

  private void unwind() throws InterruptedException {
    Phase.beginExit();
    // Other tasks are killed by their thread.
    List<Track> tasks =
        Stream.concat(
                LoopGate.OF_PLAIN_THREADS.members().stream(),
                Stream.ofNullable(exiter == null ? null : exiter.gate()))
            .distinct()
            .flatMap(loop -> loop.tracks().stream())
            .filter(task -> task != exiter)
            .toList();
    tasks.forEach(Track::kill);
    if (exiter != null && exiter.home instanceof ManagedThread thread) {
      Shutdown.programThreads().stream().filter(t -> t != thread).forEach(ManagedThread::dismiss);
      thread.abandon();
    }
    Shutdown limit = new Shutdown(timeout);
    List<Context> late = limit.end(Shutdown::programThreads);
    for (Track task : tasks) {
      while (!task.interrupts.isClosed() && limit.nanosLeft() > 0) {
        Thread.sleep(1);
      }
      if (!task.interrupts.isClosed()) {
        late.add(task.running());
      }
    }
    if (!late.isEmpty()) {
      report(
          "%d threads or tasks did not unwind:\n%s"
              .formatted(late.size(), Reports.stacks(late, Context::stack)));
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
