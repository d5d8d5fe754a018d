package dev.rubato.internal.explore.run;

import dev.rubato.error.DeadlockException;
import dev.rubato.internal.engine.sync.ExclusiveLock;
import dev.rubato.internal.engine.thread.Context;
import dev.rubato.internal.engine.thread.Strand;
import dev.rubato.internal.explore.load.Transplant;
import dev.rubato.internal.weave.Site;
import dev.rubato.internal.weave.Weaver;
import dev.rubato.internal.weave.WeavingLoader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What went wrong in an execution.
 *
 * @param summary the explanation, in one or more lines
 * @param thrown what the program threw, if that is what went wrong
 * @param culprits the ids of the threads that a trace must show
 * @param signature equal for failures that are the same but for their schedule
 */
public record Failure(
    Kind kind,
    String summary,
    @Nullable Throwable thrown,
    String signature,
    Set<Integer> culprits) {

  private static final String CHECKS = "(assert|check|expect|require|verify|ensure|fail)([A-Z].*)?";
  private static final int MAX_CAUSES = 100;
  private static final int LISTED_LINES = 12;

  /** The ways to fail. */
  public enum Kind {
    EXCEPTION,
    DEADLOCK,
    LIVELOCK,
    DATA_RACE,
    NONDETERMINISM
  }

  /** Returns what the program threw, or else an exception that stands for this failure. */
  public Throwable cause() {
    if (thrown != null) {
      return thrown;
    }
    Throwable cause =
        kind == Kind.DEADLOCK ? new DeadlockException(summary) : new AssertionError(summary);
    cause.setStackTrace(new StackTraceElement[0]);
    return cause;
  }

  /** Makes what was thrown an instance of the caller's own classes, if it can be copied. */
  public Failure transplanted(ClassLoader caller) {
    boolean isWoven = false;
    Throwable link = thrown;
    for (int depth = 0; link != null && depth < MAX_CAUSES; depth++) {
      isWoven |= WeavingLoader.defines(link.getClass());
      link = link.getCause();
    }
    try {
      Throwable copy = isWoven ? (Throwable) new Transplant(caller).copy(thrown) : thrown;
      return new Failure(kind, summary, copy, signature, culprits);
    } catch (IllegalArgumentException uncopyable) {
      return this;
    }
  }

  public Failure withNote(String note) {
    return new Failure(kind, summary.stripTrailing() + "\n\n" + note, thrown, signature, culprits);
  }

  static Failure thrown(Execution run, ExploredThread thread, Throwable thrown) {
    StackTraceElement[] frames =
        Arrays.stream(thrown.getStackTrace())
            .filter(Failure::isProgramFrame)
            .toArray(StackTraceElement[]::new);
    thrown.setStackTrace(frames);
    String where =
        Arrays.stream(frames)
            .filter(frame -> run.code.weaver.weaves(frame.getClassName()))
            .filter(frame -> !frame.getMethodName().matches(CHECKS))
            .map(frame -> " at " + frame.getFileName() + ":" + frame.getLineNumber())
            .findFirst()
            .orElse("");
    String summary = thread.name() + " failed" + where + ": " + thread.atomically(thrown::toString);
    return new Failure(
        Kind.EXCEPTION, summary, thrown, thrown.getClass().getName() + where, Set.of(thread.id));
  }

  static Failure race(Execution run, Detector.Race race) {
    Site site = race.later().site();
    boolean isCall = ObjectNames.isCall(site);
    String what = run.names.location(site, race.target());
    String remedy =
        isCall
            ? "Guard it with a lock, or use a thread-safe class."
            : "Guard it with a lock, or make it volatile or atomic."
                + (ObjectNames.isField(site)
                    ? " If the race is harmless, mark the field @BenignRace."
                    : "");
    String summary =
        "Data race on %s: nothing orders these two.\n  %s\n  %s\n%s"
            .formatted(what, describe(race.earlier()), describe(race.later()), remedy);
    Set<String> sites = new TreeSet<>(List.of(race.earlier().site().toString(), site.toString()));
    Set<Integer> culprits = Set.of(race.earlier().thread().id, race.later().thread().id);
    return new Failure(Kind.DATA_RACE, summary, null, "race " + sites, culprits);
  }

  /** Describes an execution in which everybody who is left waits. */
  static Failure stuck(Execution run) {
    List<ExploredThread> waiting =
        run.threads.stream()
            .filter(thread -> thread.waiting != null && !thread.hasEnded && !thread.is(Wait.IDLES))
            .sorted(Comparator.comparing(thread -> !isInLockCycle(run, thread)))
            .toList();
    boolean spins = waiting.stream().anyMatch(thread -> thread.is(Wait.SPINS));
    Set<Integer> cycle =
        waiting.stream()
            .filter(thread -> isInLockCycle(run, thread))
            .map(thread -> thread.id)
            .collect(Collectors.toSet());
    Kind kind = spins ? Kind.LIVELOCK : Kind.DEADLOCK;
    String heading = (spins ? "Livelock" : "Deadlock") + ": no thread can go on.";
    return new Failure(kind, heading + list(run, waiting, null), null, kind.name(), cycle);
  }

  static Failure endless(Execution run, ExploredThread running) {
    List<ExploredThread> left =
        run.threads.stream()
            .filter(thread -> !thread.hasEnded)
            .filter(thread -> thread == running || thread.isReady || thread.waiting != null)
            .toList();
    String summary =
        "Livelock: the test has not ended within %,d steps of a fair schedule.%s\nIf it does need that many, raise maxSteps."
            .formatted(run.settings.maxSteps, list(run, left, running));
    return new Failure(Kind.LIVELOCK, summary, null, "endless", Set.of(running.id));
  }

  public static Failure nondeterminism(String difference) {
    String summary =
        ("The body is not deterministic: given the same schedule again, %s.\n"
                + "Something outside it differs from run to run, such as a file, a system property, or"
                + " the order of a HashSet of virtual threads.")
            .formatted(difference);
    return new Failure(Kind.NONDETERMINISM, summary, null, "nondeterminism", Set.of());
  }

  /**
   * Tells whether a thread waits for a lock whose holder waits for it, which is a fault even in a
   * daemon.
   */
  static boolean isInLockCycle(Execution run, ExploredThread start) {
    ExploredThread thread = holderFor(start);
    for (int i = 0; thread != null && thread != start && i < run.threads.size(); i++) {
      thread = holderFor(thread);
    }
    return thread == start;
  }

  private static @Nullable ExploredThread holderFor(ExploredThread thread) {
    Wait wait = thread.waiting;
    if (wait == null || wait.deadline != VirtualClock.NEVER) {
      return null;
    }
    Context holder = wait.primitive instanceof ExclusiveLock mutex ? mutex.owner() : null;
    if (holder instanceof Strand strand && strand.attachment instanceof Caller owner) {
      return owner.thread();
    }
    return wait.lock == null ? null : wait.lock.owner;
  }

  private static String describe(Execution run, ExploredThread thread, Wait wait) {
    String subject = wait.subject == null ? "" : " " + run.names.withType(wait.subject);
    String line = wait.verb + subject + at(thread.site);
    ExploredThread holder = holderFor(thread);
    if (holder == null) {
      return line;
    }
    String since = wait.lock == null ? "" : " since " + wait.lock.lockedAt;
    String ended = holder.hasEnded ? ", which has ended" : "";
    return line + ", held by " + holder.name() + since + ended;
  }

  private static String describe(Detector.Access access) {
    Site site = access.site();
    String verb =
        ObjectNames.isCall(site)
            ? "calls " + ObjectNames.operation(site)
            : access.writes() ? "writes it" : "reads it";
    return access.thread().name() + " " + verb + at(site);
  }

  private static String at(@Nullable Site site) {
    return site == null ? "" : " at " + site;
  }

  /** Says what each thread is doing, on one line for all that do the same. */
  private static String list(
      Execution run, List<ExploredThread> threads, @Nullable ExploredThread running) {
    Map<String, List<ExploredThread>> alike = new LinkedHashMap<>();
    for (ExploredThread thread : threads) {
      Wait wait = thread == running ? null : thread.waiting;
      String doing =
          wait == null ? "is still running" + at(thread.site) : describe(run, thread, wait);
      alike.computeIfAbsent(doing, _ -> new ArrayList<>()).add(thread);
    }
    StringBuilder text = new StringBuilder();
    for (String doing : alike.keySet().stream().limit(LISTED_LINES).toList()) {
      List<ExploredThread> all = Objects.requireNonNull(alike.get(doing));
      text.append("\n  ").append(all.getFirst().name()).append(' ').append(doing);
      if (all.size() > 1) {
        text.append("; likewise ")
            .append(all.size() == 2 ? all.getLast().name() : all.size() - 1 + " more threads");
      }
    }
    return text + (alike.size() > LISTED_LINES ? "\n  and others" : "");
  }

  private static boolean isProgramFrame(StackTraceElement frame) {
    return !frame.getMethodName().matches(Weaver.PREFIX.replace("$", "\\$") + "\\d+")
        && !frame.getClassName().startsWith(ObjectNames.EXPLORER);
  }
}
