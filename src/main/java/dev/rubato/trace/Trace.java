package dev.rubato.trace;

import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * What a {@link Recording} held at one moment. It is immutable. The {@code write} methods replace
 * the file, and {@link #toString} gives a table. The file that Ruby's gvl-tracing gem writes.
 */
public final class Trace {
  /**
   * One lock and its threads. Ruby has no equivalent.
   *
   * @param name {@code lock 1}, {@code parallel 2} for {@code GlobalLock.none()}, or {@code Ractor}
   *     and its name; the numbers follow the order of appearance
   * @param usage the sums over all its threads, dropped ones included
   * @param threads the threads that were kept, in order of appearance
   */
  public record Group(String name, Usage usage, List<Lane> threads) {
    /** Copies the list. */
    public Group {
      threads = List.copyOf(threads);
    }
  }

  /** One thread. Ruby has no equivalent. */
  public static final class Lane {
    private final String name;
    private final Usage usage;

    /** In order of time, each beginning where the one before ends. */
    final List<Span> spans;

    Lane(String name, Usage usage, List<Span> spans) {
      this.name = name;
      this.usage = usage;
      this.spans = List.copyOf(spans);
    }

    /** Returns the last name that the thread had. */
    public String name() {
      return name;
    }

    /** Returns its figures for the whole recording. */
    public Usage usage() {
      return usage;
    }

    @Override
    public String toString() {
      return "Lane[" + Text.printable(name) + ", " + usage + "]";
    }
  }

  /**
   * What a recording gave up to stay within its limits. All are zero if it gave up nothing. Ruby
   * has no equivalent.
   *
   * @param timeline how much is cut from the beginning of the timeline; the rest is complete
   * @param spans the spans that ended in that time
   * @param threads threads that had ended, and now count only in their lock's sums and the total
   * @param locks locks that had no thread left, and now count only in the total
   */
  public record Dropped(Duration timeline, long spans, long threads, long locks) {}

  private final Duration duration;
  private final Usage total;
  private final List<Group> locks;
  private final Dropped dropped;
  private final boolean cutShort;

  Trace(Duration duration, Usage total, List<Group> locks, Dropped dropped, boolean cutShort) {
    this.duration = duration;
    this.total = total;
    this.locks = List.copyOf(locks);
    this.dropped = dropped;
    this.cutShort = cutShort;
  }

  /** Returns how long the recording had lasted. */
  public Duration duration() {
    return duration;
  }

  /** Returns the sums over all threads, dropped ones included. */
  public Usage total() {
    return total;
  }

  /** Returns the locks, in order of appearance. */
  public List<Group> locks() {
    return locks;
  }

  /** Returns what is missing. Every format says so too. */
  public Dropped dropped() {
    return dropped;
  }

  /** Writes Chrome's trace-event JSON, which Perfetto opens: a process for each lock. */
  public void writeJson(Path file) throws IOException {
    try (Writer out = Files.newBufferedWriter(file)) {
      new TraceEvents(this, out).write();
    }
  }

  /** Writes a timeline that needs no other file, with a lane for each of the busiest threads. */
  public void writeSvg(Path file) throws IOException {
    Files.writeString(file, new TimelineSvg(this).draw());
  }

  /** Writes a page with that timeline and the figures of every lock and thread. */
  public void writeHtml(Path file) throws IOException {
    Files.writeString(file, Tables.page(this));
  }

  /** Returns the figures of every lock and thread, as a table. */
  @Override
  public String toString() {
    return Tables.plain(this);
  }

  /** Returns a sentence on each thing that is missing. */
  List<String> caveats() {
    List<String> caveats = new ArrayList<>();
    if (dropped.spans > 0) {
      caveats.add(
          Text.format(
              "Dropped: the first %s of the timeline (%,d spans). The figures include that time.",
              Text.time(dropped.timeline), dropped.spans));
    }
    if (dropped.threads > 0) {
      caveats.add(
          Text.format(
              "Dropped: the %,d threads that ended first%s. The total includes them.",
              dropped.threads,
              dropped.locks == 0 ? "" : Text.format(", and %,d of their locks", dropped.locks)));
    }
    if (cutShort) {
      caveats.add("The recording ended early, because the JVM ran out of heap or stack.");
    }
    return caveats;
  }
}
