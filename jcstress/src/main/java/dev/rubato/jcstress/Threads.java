package dev.rubato.jcstress;

import dev.rubato.GlobalLock;
import dev.rubato.function.Action;

/** Where the two actors of a sample run. Every outcome begins with one of these names. */
enum Threads {
  /** On threads of one global lock, as in CRuby. */
  LOCK,
  /** On threads of {@code GlobalLock.none()}, as in JRuby. */
  NO_LOCK,
  /** On jcstress's own platform threads. */
  PLAIN;

  private static final GlobalLock SERIAL = GlobalLock.create();
  private static final GlobalLock PARALLEL = GlobalLock.none();
  private static final Threads[] ALL = values();
  private static final long TURN_NANOS = 50_000_000;

  private record Turn(int number, long began) {}

  private static volatile Turn turn = new Turn(0, System.nanoTime());

  static {
    // Carriers inherit the CPU affinity of the thread that starts the engine. jcstress builds its
    // first state, and so comes here, before it pins any thread.
    SERIAL.start(() -> {});
  }

  /**
   * Returns the kind whose turn it is. A turn lasts for a time, so fast kinds get more samples, and
   * none is skipped, however long the one before it took.
   */
  static Threads ofTheMoment() {
    Turn current = turn;
    long now = System.nanoTime();
    if (now - current.began >= TURN_NANOS) {
      current = new Turn(current.number + 1, now);
      turn = current;
    }
    return ALL[current.number % ALL.length];
  }

  /** Runs the body on a thread of this kind, and waits for it. */
  void run(Action<?> body) throws Exception {
    switch (this) {
      case LOCK -> SERIAL.run(body);
      case NO_LOCK -> PARALLEL.run(body);
      case PLAIN -> body.run();
    }
  }
}
