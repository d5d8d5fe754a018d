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
  private static final long TURN_MILLIS = 50;

  static {
    // Carriers inherit the CPU affinity of the thread that starts the engine. jcstress builds its
    // first state, and so comes here, before it pins any thread.
    SERIAL.start(() -> {});
  }

  /** Returns the kind whose turn it is. Turns go by the clock, so fast kinds get more samples. */
  static Threads ofTheMoment() {
    return ALL[(int) (System.currentTimeMillis() / TURN_MILLIS % ALL.length)];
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
