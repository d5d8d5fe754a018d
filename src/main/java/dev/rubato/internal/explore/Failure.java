package dev.rubato.internal.explore;

import dev.rubato.error.DeadlockException;
import dev.rubato.internal.engine.Context;
import dev.rubato.internal.engine.ExclusiveLock;
import dev.rubato.internal.engine.Strand;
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
 * @param culprits the ids of the actors that a trace must show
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
  Failure transplanted(ClassLoader caller) {
    boolean isWoven = false;
    Throwable link = thrown;
    for (int depth = 0; link != null && depth < MAX_CAUSES; depth++) {
      isWoven |= link.getClass().getClassLoader() instanceof WeavingLoader;
      link = link.getCause();
    }
    try {
      return isWoven
          ? new Failure(
              kind, summary, (Throwable) new Transplant(caller).copy(thrown), signature, culprits)
          : this;
    } catch (IllegalArgumentException uncopyable) {
      return this;
    }
  }

  Failure withNote(String note) {
    return new Failure(kind, summary.stripTrailing() + "\n\n" + note, thrown, signature, culprits);
  }

  static Failure thrown(Execution run, Actor actor, Throwable thrown) {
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
    String summary = actor.name() + " failed" + where + ": " + actor.atomically(thrown::toString);
    return new Failure(
        Kind.EXCEPTION, summary, thrown, thrown.getClass().getName() + where, Set.of(actor.id));
  }

  static Failure race(Execution run, Detector.Race race) {
    Site site = race.later().site();
    boolean isCall = Names.isCall(site);
    String what = run.names.location(site, race.target());
    String remedy =
        isCall
            ? "Guard it with a lock, or use a thread-safe class."
            : "Guard it with a lock, or make it volatile or atomic."
                + (Names.isField(site)
                    ? " If the race is harmless, mark the field @BenignRace."
                    : "");
    String summary =
        "Data race on %s: nothing orders these two.\n  %s\n  %s\n%s"
            .formatted(what, describe(race.earlier()), describe(race.later()), remedy);
    Set<String> sites = new TreeSet<>(List.of(race.earlier().site().toString(), site.toString()));
    Set<Integer> culprits = Set.of(race.earlier().actor().id, race.later().actor().id);
    return new Failure(Kind.DATA_RACE, summary, null, "race " + sites, culprits);
  }

  /** Describes an execution in which everybody who is left waits. */
  static Failure stuck(Execution run) {
    List<Actor> waiting =
        run.actors.stream()
            .filter(actor -> actor.waiting != null && !actor.hasEnded && !actor.is(Wait.IDLES))
            .sorted(Comparator.comparing(actor -> !isInLockCycle(run, actor)))
            .toList();
    boolean spins = waiting.stream().anyMatch(actor -> actor.is(Wait.SPINS));
    Set<Integer> cycle =
        waiting.stream()
            .filter(actor -> isInLockCycle(run, actor))
            .map(actor -> actor.id)
            .collect(Collectors.toSet());
    Kind kind = spins ? Kind.LIVELOCK : Kind.DEADLOCK;
    String heading = (spins ? "Livelock" : "Deadlock") + ": no thread can go on.";
    return new Failure(kind, heading + list(run, waiting, null), null, kind.name(), cycle);
  }

  static Failure endless(Execution run, Actor running) {
    List<Actor> left =
        run.actors.stream()
            .filter(actor -> !actor.hasEnded)
            .filter(actor -> actor == running || actor.isReady || actor.waiting != null)
            .toList();
    String summary =
        "Livelock: the test has not ended within %,d steps of a fair schedule.%s\nIf it does need that many, raise maxSteps."
            .formatted(run.settings.maxSteps, list(run, left, running));
    return new Failure(Kind.LIVELOCK, summary, null, "endless", Set.of(running.id));
  }

  static Failure nondeterminism(String difference) {
    String summary =
        ("The body is not deterministic: given the same schedule again, %s.\n"
                + "Something outside it differs from run to run, such as a file, a system property, or"
                + " the order of a HashSet of threads or of plain Objects.")
            .formatted(difference);
    return new Failure(Kind.NONDETERMINISM, summary, null, "nondeterminism", Set.of());
  }

  /**
   * Tells whether an actor waits for a lock whose holder waits for it, which is a fault even in a
   * daemon.
   */
  static boolean isInLockCycle(Execution run, Actor start) {
    Actor actor = holderFor(start);
    for (int i = 0; actor != null && actor != start && i < run.actors.size(); i++) {
      actor = holderFor(actor);
    }
    return actor == start;
  }

  private static @Nullable Actor holderFor(Actor actor) {
    Wait wait = actor.waiting;
    if (wait == null || wait.deadline != VirtualClock.NEVER) {
      return null;
    }
    Context holder = wait.primitive instanceof ExclusiveLock mutex ? mutex.owner() : null;
    if (holder instanceof Strand strand && strand.attachment instanceof Caller owner) {
      return owner.actor();
    }
    return wait.lock == null ? null : wait.lock.owner;
  }

  private static String describe(Execution run, Actor actor, Wait wait) {
    String subject = wait.subject == null ? "" : " " + run.names.withType(wait.subject);
    String line = wait.verb + subject + at(actor.site);
    Actor holder = holderFor(actor);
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
        Names.isCall(site)
            ? "calls " + Names.operation(site)
            : access.writes() ? "writes it" : "reads it";
    return access.actor().name() + " " + verb + at(site);
  }

  private static String at(@Nullable Site site) {
    return site == null ? "" : " at " + site;
  }

  /** Says what each actor is doing, on one line for all that do the same. */
  private static String list(Execution run, List<Actor> actors, @Nullable Actor running) {
    Map<String, List<Actor>> alike = new LinkedHashMap<>();
    for (Actor actor : actors) {
      Wait wait = actor == running ? null : actor.waiting;
      String doing =
          wait == null ? "is still running" + at(actor.site) : describe(run, actor, wait);
      alike.computeIfAbsent(doing, _ -> new ArrayList<>()).add(actor);
    }
    StringBuilder text = new StringBuilder();
    for (String doing : alike.keySet().stream().limit(LISTED_LINES).toList()) {
      List<Actor> all = Objects.requireNonNull(alike.get(doing));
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
        && !frame.getClassName().startsWith(Names.EXPLORER);
  }
}
