package dev.rubato.examples;

import dev.rubato.GlobalLock;
import dev.rubato.RubyThread;
import dev.rubato.sync.Mutex;
import java.io.PrintStream;
import java.util.function.Consumer;

/** What a global lock protects, and what still needs a Mutex. */
record CounterStop(int threads, int increments) implements Tour.Stop {
  static final class Counter {
    private final Mutex mutex = new Mutex();

    /** Volatile only so that the compiler keeps every read and write. */
    private volatile int value;

    @SuppressWarnings("NonAtomicVolatileUpdate") // The race is the subject.
    void add() {
      value += 1;
    }

    /** Gives up the lock between the read and the write, as any I/O there would. */
    void addWithSwitch() {
      int read = value;
      RubyThread.pass();
      value = read + 1;
    }

    void addInMutex() {
      mutex.synchronize(this::add);
    }

    void addWithSwitchInMutex() {
      mutex.synchronize(this::addWithSwitch);
    }
  }

  @Override
  public String title() {
    return "%d threads each add 1 to a counter %,d times".formatted(threads, increments);
  }

  @Override
  public void run(PrintStream out) throws InterruptedException {
    row(out, "global lock", GlobalLock.create(), Counter::add);
    row(out, "no lock", GlobalLock.none(), Counter::add);
    row(out, "no lock, Mutex", GlobalLock.none(), Counter::addInMutex);

    CounterStop shorter = new CounterStop(threads, increments / 100);
    out.printf(
        "%n   %,d times, with a thread switch between read and write:%n%n", shorter.increments);
    shorter.row(out, "global lock", GlobalLock.create(), Counter::addWithSwitch);
    shorter.row(out, "global lock, Mutex", GlobalLock.create(), Counter::addWithSwitchInMutex);
  }

  private void row(PrintStream out, String label, GlobalLock lock, Consumer<Counter> increment)
      throws InterruptedException {
    int total = count(lock, increment);
    out.printf("   %-23s %,10d   lost %,d%n", label, total, threads * increments - total);
  }

  int count(GlobalLock lock, Consumer<Counter> increment) throws InterruptedException {
    Counter counter = new Counter();
    try (lock) {
      lock.run(
          () -> {
            for (int i = 0; i < threads; i++) {
              RubyThread.start(() -> repeat(increment, counter));
            }
          });
    }
    return counter.value;
  }

  private void repeat(Consumer<Counter> increment, Counter counter) {
    for (int i = 0; i < increments; i++) {
      increment.accept(counter);
    }
  }
}
