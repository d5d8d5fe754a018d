package dev.rubato.examples;

import java.io.PrintStream;
import java.time.Duration;
import java.util.List;

/** Shows what a global lock and Ractors do. Every figure is from a run on this machine. */
public final class Tour {
  /** One experiment. */
  interface Stop {
    String title();

    /** Runs the experiment, and prints what happened. */
    void run(PrintStream out) throws InterruptedException;
  }

  private Tour() {}

  public static void main(String[] args) throws InterruptedException {
    int cores = Runtime.getRuntime().availableProcessors();
    System.out.printf("Rubato on Java %d, %d cores%n", Runtime.version().feature(), cores);
    visit(
        List.of(
            new CounterStop(4, 5_000_000),
            new RaceStop(),
            new OverlapStop(100, Duration.ofMillis(100), Duration.ofMillis(5)),
            new ParallelStop(Math.clamp(cores, 2, 4), 2_000_000)),
        System.out);
  }

  static void visit(List<Stop> stops, PrintStream out) throws InterruptedException {
    int number = 0;
    for (Stop stop : stops) {
      out.printf("%n%d. %s%n%n", ++number, stop.title());
      stop.run(out);
    }
  }
}
