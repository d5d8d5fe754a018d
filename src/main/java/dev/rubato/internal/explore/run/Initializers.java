package dev.rubato.internal.explore.run;

import dev.rubato.internal.weave.ClassProbe;
import dev.rubato.internal.weave.Site;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Finds the deadlocks of class initialisers. An initialiser runs within one step, so no schedule
 * shows two that wait for each other. But if the initialiser of A needs B, and that of B needs A,
 * then a thread that comes to B with nothing to order it after A's could have begun B's itself, and
 * neither would have ended. That is found as a data race is, by vector clocks.
 */
public final class Initializers implements ClassProbe {
  /** An initialiser that has begun. */
  private static final class Run {
    final String name;
    final ExploredThread thread;
    final boolean isPredictable;
    final List<LockState> locks = new ArrayList<>(0);

    /** The threads that have used the class, if its initialiser takes locks. */
    final List<ExploredThread> users = new ArrayList<>(0);

    Run(String name, ExploredThread thread, boolean isPredictable) {
      this.name = name;
      this.thread = thread;
      this.isPredictable = isPredictable;
    }
  }

  private record Moment(ExploredThread thread, int time) {
    Moment(ExploredThread thread) {
      this(thread, thread.clock[thread.id]);
    }

    boolean precedes(ExploredThread other) {
      return thread.id < other.clock.length && other.clock[thread.id] >= time;
    }
  }

  /** Classes that an initialiser needs, and that need its class in turn. */
  private final class Cycle {
    final Run entry;
    final long time = run.clock.now();
    final Set<String> members = new HashSet<>();

    /** A thread that is past the initialiser of one of these is past the cycle. */
    final Set<String> later = new HashSet<>();

    final List<Moment> passes = new ArrayList<>();

    Cycle(Run entry) {
      this.entry = entry;
      passes.add(new Moment(entry.thread));
    }

    boolean isPassedBy(ExploredThread thread) {
      return passes.stream().anyMatch(pass -> pass.precedes(thread));
    }
  }

  private final Execution run;
  private final List<Run> open = new ArrayList<>(0);
  private final List<Cycle> cycles = new ArrayList<>(0);
  private final List<Run> locking = new ArrayList<>(0);

  Initializers(Execution run) {
    this.run = run;
  }

  @Override
  public void begins(String className, boolean isIndirect) {
    ExploredThread thread = run.self();
    // An enum or interface around it is initialised only once, and its users are not seen.
    long around = open.stream().filter(outer -> outer.thread == thread).count();
    boolean isPredictable = !isIndirect && !run.isSolo && around == thread.initializerDepth;
    open.add(new Run(className, thread, isPredictable));
  }

  @Override
  public boolean ends(String className) {
    open.removeIf(each -> each.name.equals(className));
    for (Cycle cycle : cycles) {
      if (!open.contains(cycle.entry) && cycle.isPassedBy(run.self())) {
        cycle.later.add(className);
      }
    }
    return !cycles.isEmpty() || !locking.isEmpty();
  }

  @Override
  public void needs(String className) {
    ExploredThread thread = run.self();
    for (int i = 0; i < open.size(); i++) {
      Run needed = open.get(i);
      if (needed.name.equals(className) && needed.thread != thread) {
        await(thread, needed);
        break;
      }
      if (needed.name.equals(className) && needed.isPredictable) {
        join(needed);
      } else if (needed.name.equals(className) && needed != open.getLast() && !run.isSolo) {
        nameCycle(className, open.getLast().name);
      }
    }
    for (int i = 0; i < cycles.size(); i++) {
      Cycle cycle = cycles.get(i);
      if (cycle.members.contains(className) && open.contains(cycle.entry)) {
        join(cycle.entry);
      } else if (cycle.later.contains(className) && !cycle.isPassedBy(thread)) {
        cycle.passes.add(new Moment(thread));
      } else if (cycle.members.contains(className) && !cycle.isPassedBy(thread)) {
        report(cycle, thread, className);
      }
    }
    for (Run taker : locking) {
      if (taker.name.equals(className) && !taker.users.contains(thread)) {
        taker.users.add(thread);
        taker.locks.forEach(lock -> checkNotHeld(taker, lock, thread));
      }
    }
  }

  /** Notes that the JVM has initialised an enum or interface, whose uses are not heard of. */
  public void lastingEnded(String className) {
    String partner = run.isSolo ? null : run.code.weaver.initializerPartnerOf(className);
    if (partner != null) {
      nameCycle(className, partner);
    }
  }

  private void nameCycle(String first, String second) {
    run.code.noteGap(
        "the initialisers of %s and %s need each other, which can deadlock"
            .formatted(Site.simpleName(first), Site.simpleName(second)));
  }

  /** Notes that a thread is about to take a lock within an initialiser. */
  public void locks(ExploredThread thread, LockState lock) {
    for (Run taker : open) {
      if (taker.thread == thread && taker.isPredictable && !taker.locks.contains(lock)) {
        if (taker.locks.isEmpty()) {
          locking.add(taker);
          taker.users.add(thread);
        }
        taker.locks.add(lock);
        checkNotHeld(taker, lock, thread);
      }
    }
  }

  /** Had another thread begun the initialiser, each would have waited for the other. */
  private void checkNotHeld(Run taker, LockState lock, ExploredThread user) {
    if (lock.owner == user) {
      run.code.noteGap(
          "%s is first used under a lock that its initialiser takes, which can deadlock"
              .formatted(Site.simpleName(taker.name)));
    }
  }

  /** Adds the initialisers that are running within another to the cycle that begins with it. */
  private void join(Run entry) {
    for (Run inner : open.subList(open.indexOf(entry) + 1, open.size())) {
      if (inner.thread == entry.thread) {
        if (cycles.stream().noneMatch(cycle -> cycle.entry == entry)) {
          cycles.add(new Cycle(entry));
        }
        cycles.stream()
            .filter(cycle -> cycle.entry == entry)
            .forEach(cycle -> cycle.members.add(inner.name));
      }
    }
  }

  private void await(ExploredThread thread, Run needed) {
    String verb = "waits for the initialiser of " + Site.simpleName(needed.name) + ", run by";
    Wait wait = new Wait(verb, needed.thread, () -> !open.contains(needed));
    run.scheduler.await(thread, thread.site, null, wait);
    run.memory.useEverything(thread);
    Detector.order(needed.thread, thread);
  }

  private void report(Cycle cycle, ExploredThread thread, String className) {
    if (!run.clock.isShort(run.clock.now() - cycle.time)) {
      return;
    }
    String first = Site.simpleName(cycle.entry.name);
    String second = Site.simpleName(className);
    String summary =
        """
        Deadlock: the initialisers of %1$s and %2$s need each other, and nothing orders these two.
          %3$s initialises %1$s, and would wait for %2$s
          %4$s would initialise %2$s, and wait for %1$s
        Move the static fields that need the other class into a class of their own.\
        """
            .formatted(first, second, cycle.entry.thread.name(), thread.name());
    run.code.startsCold = true; // Enums and reflection bear on the order of initialisers only then.
    Set<Integer> culprits = Set.of(cycle.entry.thread.id, thread.id);
    run.fail(new Failure(Failure.Kind.DEADLOCK, summary, null, "initialisers", culprits));
    run.scheduler.abortIfOver(thread);
  }
}
