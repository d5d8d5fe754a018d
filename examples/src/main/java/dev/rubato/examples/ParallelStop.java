package dev.rubato.examples;

import dev.rubato.GlobalLock;
import dev.rubato.RubyThread;
import dev.rubato.ractor.Ractor;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** The threads of one lock share a core, and each Ractor has a lock of its own. */
record ParallelStop(int workers, int limit) implements Tour.Stop {
  /** A range of numbers. It is immutable, so the body of a Ractor may capture it. */
  private record Slice(int first, int last) {
    long collatzSteps() {
      long steps = 0;
      for (int start = first; start <= last; start++) {
        steps += collatzSteps(start);
      }
      return steps;
    }

    private static int collatzSteps(long start) {
      int steps = 0;
      for (long n = start; n != 1; n = n % 2 == 0 ? n / 2 : 3 * n + 1) {
        steps++;
      }
      return steps;
    }
  }

  @Override
  public String title() {
    return "Pure computation: the Collatz steps of 1 to %,d".formatted(limit);
  }

  @Override
  public void run(PrintStream out) throws InterruptedException {
    onRactors(workers); // Warms up the compiler for all three rows.
    Timed<Long> one = Timed.of(() -> onThreads(1));
    row(out, "1 thread", one, one);
    row(out, workers + " threads, one lock", Timed.of(() -> onThreads(workers)), one);
    row(out, workers + " Ractors", Timed.of(() -> onRactors(workers)), one);
  }

  private static void row(PrintStream out, String label, Timed<Long> run, Timed<Long> baseline) {
    out.printf(
        "   %-24s %7.2f s   %.1fx   %,d steps%n",
        label, run.seconds(), baseline.seconds() / run.seconds(), run.value());
  }

  long onThreads(int count) throws InterruptedException {
    try (GlobalLock lock = GlobalLock.create()) {
      List<RubyThread<Long>> threads = new ArrayList<>();
      for (Slice slice : slices(count)) {
        threads.add(lock.start(() -> slice.collatzSteps()));
      }
      return RubyThread.values(threads).stream().mapToLong(Long::longValue).sum();
    }
  }

  long onRactors(int count) throws InterruptedException {
    List<Ractor<Void, Long>> ractors = new ArrayList<>();
    for (Slice slice : slices(count)) {
      ractors.add(Ractor.start(_ -> slice.collatzSteps()));
    }
    long steps = 0;
    for (Ractor<Void, Long> ractor : ractors) {
      steps += ractor.value();
    }
    return steps;
  }

  private List<Slice> slices(int count) {
    return IntStream.range(0, count)
        .mapToObj(i -> new Slice(limit * i / count + 1, limit * (i + 1) / count))
        .toList();
  }
}
