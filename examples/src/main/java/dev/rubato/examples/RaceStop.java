package dev.rubato.examples;

import dev.rubato.GlobalLock;
import dev.rubato.race.RaceReport;
import dev.rubato.race.Races;
import java.io.PrintStream;

/** Finds the lost update that a global lock only makes rare. */
final class RaceStop implements Tour.Stop {
  private static final class Counter {
    int value;
  }

  @Override
  public String title() {
    return "The explorer finds a switch inside counter += 1, on the first try";
  }

  @Override
  public void run(PrintStream out) {
    out.print(explore().toString().indent(3));
  }

  RaceReport explore() {
    return Races.explore(RaceStop::incrementTwice);
  }

  private static void incrementTwice() {
    Counter counter = new Counter();
    try (GlobalLock lock = GlobalLock.create()) {
      lock.start(() -> counter.value += 1);
      lock.start(() -> counter.value += 1);
    }
    if (counter.value != 2) {
      throw new AssertionError("two increments made " + counter.value);
    }
  }
}
