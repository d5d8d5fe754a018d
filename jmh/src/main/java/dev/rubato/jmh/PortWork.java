package dev.rubato.jmh;

import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Warmup;

/** What the message benchmarks of Rubato and Pekko share. Pekko needs the long warm-up. */
@Warmup(iterations = 6, time = 500, timeUnit = TimeUnit.MILLISECONDS)
public abstract class PortWork extends Batched {
  static final int SENDERS = 4;

  /** Checks the sum of what was received from senders that each count up from zero. */
  void checkStream(int senders, long sum) {
    long each = size / senders;
    check(senders * each * (each - 1) / 2, sum);
  }
}
