package dev.rubato.jmh;

/** What the message benchmarks of Rubato and Pekko share. */
public abstract class PortWork extends ActorWork {
  static final int SENDERS = 4;

  /** Checks the sum of what was received from senders that each count up from zero. */
  void checkStream(int senders, long sum) {
    long each = size / senders;
    check(senders * each * (each - 1) / 2, sum);
  }
}
