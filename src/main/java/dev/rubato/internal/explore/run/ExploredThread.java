package dev.rubato.internal.explore.run;

import dev.rubato.internal.engine.thread.Strand;
import dev.rubato.internal.weave.Site;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A thread or fiber of one execution. */
public final class ExploredThread {

  /** Counts from zero in order of creation. */
  public final int id;

  public final Strand strand;

  /** Written when the thread starts and when it ends. */
  public final Cell life = new Cell("life", null);

  /** Stands for the interrupt flag, and for the permit of {@code LockSupport}. */
  public final Cell signals = new Cell("signals", null);

  public final Spin spin = new Spin();

  /** The thread that the program sees: one that it made and thinks it started, or the strand's. */
  public Thread face;

  /** Whether the execution may end while this thread waits, as the JVM would with a daemon. */
  boolean isBackground = true;

  boolean isFiber;
  boolean isEnding;
  public boolean hasEnded;
  boolean wasJoined;
  public boolean hasPermit;
  public boolean readsOptimistically;

  // What the thread will do next, and whether it can.

  public @Nullable Site site;
  public @Nullable Cell target;
  public @Nullable Wait waiting;

  /** The engine has said that the strand can be mounted, or it is mounted. */
  boolean isReady;

  /** The thread can run only by giving up its wait, for a timeout or an interrupt. */
  public boolean isGivingUp;

  /** The thread has yielded or has run for long, so a fair scheduler turns to another. */
  public boolean isTired;

  /** The number of the last step that the scheduler gave it. */
  long lastChosen;

  int steps;
  int aborts;

  /** A sampler's, and not a number until it has given one. */
  public double priority = Double.NaN;

  // Where the thread stands in its own code.

  /** The innermost call out of woven code that has not returned. */
  public @Nullable OpenCall call;

  /** Above zero where a switch could leave a lock of the JVM's held. */
  public int atomicDepth;

  public int initializerDepth;

  /** For each thread, the time up to which its accesses happen before this one's next. */
  int[] clock;

  /** The clock at the last release fence, which each later write publishes. */
  int @Nullable [] fenced;

  /** What the writes that it has read have published, which an acquire fence takes in. */
  int @Nullable [] glimpsed;

  /** The cell of an atomic access that the thread's next one could overtake. */
  public @Nullable Cell overtakable;

  /** Counts the objects that it has made. */
  public int objects;

  /** The cell of the global lock under which the present step runs, if there is one. */
  @Nullable Cell globalLock;

  @Nullable SplittableRandom random;
  private int hashes;

  ExploredThread(int id, Strand strand) {

    this.id = id;
    this.strand = strand;
    this.face = strand.thread();
    this.clock = new int[id + 1];
    clock[id] = 1;
  }

  public static ExploredThread withId(
      int id, List<ExploredThread> among, ExploredThread otherwise) {
    for (ExploredThread thread : among) {
      if (thread.id == id) {
        return thread;
      }
    }
    return otherwise;
  }

  /** Returns the name that the program gave it, or else one that is the same in every JVM. */
  public String name() {
    String given = face.getName();
    if (id == 0) {
      return "main";
    }
    if (isFiber) {
      return "fiber-" + id;
    }
    if (given.matches("pool-\\d+-thread-\\d+|ForkJoinPool.*-worker-\\d+")) {
      return "worker-" + id;
    }
    if (given.matches("(rubato-)?ractor-\\d+")) {
      return "ractor-" + id;
    }
    return given.matches("|(Thread|rubato-thread)-\\d+")
        ? "thread-" + id
        : ObjectNames.escape(given);
  }

  /** Tells whether the thread is in a wait with this verb. */
  public boolean is(String verb) {
    return waiting != null && waiting.verb.equals(verb);
  }

  public boolean isInterrupted() {
    return strand.thread().isInterrupted();
  }

  /** Returns the site of the innermost open call, for a step that is taken on its behalf. */
  public @Nullable Site callSite() {
    return call == null ? null : call.site;
  }

  /** Puts that call into the trace. */
  public void showCall() {
    if (call != null) {
      call.show();
    }
  }

  /** Runs code that may call back into the program, as part of the present step. */
  public <T extends @Nullable Object> T atomically(Supplier<T> code) {
    atomicDepth++;
    try {
      return code.get();
    } finally {
      atomicDepth--;
    }
  }

  public int nextHash() {
    if (initializerDepth > 0) {
      return 1; // Some initialisers run only in the first execution, and must not shift the count.
    }
    return new SplittableRandom(((long) id << Integer.SIZE) + hashes++)
        .nextInt(1, Integer.MAX_VALUE);
  }
}
