package dev.rubato.embedding;

import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;

/** What has gone into a route and not come out. An item lost and another doubled do not cancel. */
record Ledger(String route, AtomicLong items, AtomicLong checksum) {
  Ledger(String route) {
    this(route, new AtomicLong(), new AtomicLong());
  }

  void in(long id, boolean accepted) {
    if (accepted) {
      book(id, 1);
    }
  }

  void out(Long id) {
    if (id != null) {
      book(id, -1);
    }
  }

  private void book(long id, int sign) {
    items.addAndGet(sign);
    checksum.addAndGet(sign * new SplittableRandom(id).nextLong());
  }

  List<String> faults() {
    boolean balanced = items.get() == 0 && checksum.get() == 0;
    return balanced ? List.of() : List.of("items were lost or doubled: " + this);
  }
}
