package dev.rubato.internal.explore;

/** How a step uses a cell. */
enum Mode {
  /** An ordinary read, which races with any unordered write. */
  READ(false),
  /** An ordinary write, which races with any unordered access. */
  WRITE(true),
  /** A read that sees what came before the last release, like a volatile read. */
  ACQUIRE(false),
  /** A write that publishes what came before it, like a volatile write. */
  RELEASE(true),
  /** Both of those, like a compare-and-set. */
  UPDATE(true),
  /** A read that orders nothing, and is never reported as a race. */
  PEEK(false),
  /** A write that orders nothing, and is never reported as a race. */
  POKE(true);

  final boolean writes;

  Mode(boolean writes) {
    this.writes = writes;
  }

  /** Returns what is left of this mode when an operation turns out to have changed nothing. */
  Mode reading() {
    return switch (this) {
      case READ, WRITE -> READ;
      case ACQUIRE, RELEASE, UPDATE -> ACQUIRE;
      case PEEK, POKE -> PEEK;
    };
  }

  /** Returns this mode with no race to report. */
  Mode excused() {
    return switch (this) {
      case READ -> PEEK;
      case WRITE -> POKE;
      default -> this;
    };
  }
}
