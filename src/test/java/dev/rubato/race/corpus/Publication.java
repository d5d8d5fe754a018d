package dev.rubato.race.corpus;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Double-checked locking, and other ways to share data without ordering it. */
final class Publication {
  private Publication() {}

  private static final class Settings {
    int port = 8080;
  }

  /** The classic: no interleaving goes wrong, but the memory model lets the port be seen as 0. */
  static final class DoubleCheckNotVolatile extends Program {
    private Settings plain;
    private volatile Settings ordered;

    DoubleCheckNotVolatile(boolean fixed) {
      super(fixed);
    }

    @Override
    void run() throws Exception {
      int[] ports = new int[2];
      inParallel(() -> ports[0] = settings().port, () -> ports[1] = settings().port);
      check(ports[0] == 8080 && ports[1] == 8080, "the settings were half built");
    }

    private Settings settings() {
      Settings seen = fixed ? ordered : plain;
      return seen != null ? seen : load();
    }

    private synchronized Settings load() {
      if (plain == null) {
        plain = new Settings();
        ordered = plain;
      }
      return plain;
    }
  }

  /** The check under the lock is missing. */
  static final class DoubleCheckOnlyOnce extends Program {
    private volatile Settings instance;

    DoubleCheckOnlyOnce(boolean fixed) {
      super(fixed);
    }

    @Override
    void run() throws Exception {
      Settings[] seen = new Settings[2];
      inParallel(() -> seen[0] = settings(), () -> seen[1] = settings());
      check(seen[0] == seen[1], "the singleton was built twice");
    }

    private Settings settings() {
      if (instance == null) {
        synchronized (this) {
          if (!fixed || instance == null) {
            instance = new Settings();
          }
        }
      }
      return instance;
    }
  }

  /** Both checks are there and the field is volatile, but it is set before the map is filled. */
  static final class DoubleCheckPublishedEarly extends Program {
    private volatile Map<String, Integer> ports;

    DoubleCheckPublishedEarly(boolean fixed) {
      super(fixed);
    }

    @Override
    void run() throws Exception {
      Thread other = start(this::ports);
      boolean known = ports().containsKey("http");
      other.join();
      check(known, "the table was still empty");
    }

    private Map<String, Integer> ports() {
      if (ports == null) {
        synchronized (this) {
          if (ports == null) {
            Map<String, Integer> table = new ConcurrentHashMap<>();
            if (!fixed) {
              ports = table;
            }
            table.put("http", 80);
            ports = table;
          }
        }
      }
      return ports;
    }
  }

  /** A plain flag announces plain data. No interleaving goes wrong here either. */
  static final class DataAndFlag extends Program {
    private int data;
    private boolean plainFlag;
    private volatile boolean volatileFlag;

    DataAndFlag(boolean fixed) {
      super(fixed);
    }

    @Override
    void run() throws Exception {
      Thread writer =
          start(
              () -> {
                data = 42;
                plainFlag = true;
                volatileFlag = true;
              });
      boolean stale = (fixed ? volatileFlag : plainFlag) && data != 42;
      writer.join();
      check(!stale, "the flag came before the data");
    }
  }

  /** Two virtual threads do {@code += 1} on a plain field. */
  static final class PlainCounter extends Program {
    private int count;

    PlainCounter(boolean fixed) {
      super(fixed);
    }

    @Override
    void run() throws Exception {
      Runnable add = fixed ? this::addAlone : this::add;
      Thread first = Thread.startVirtualThread(add);
      Thread second = Thread.ofVirtual().start(add);
      first.join();
      second.join();
      check(count == 2, "an increment was lost");
    }

    private void add() {
      count += 1;
    }

    private synchronized void addAlone() {
      add();
    }
  }

  /** Two tasks of a pool count words in one HashMap. */
  static final class SharedHashMap extends Program {
    private final Map<String, Integer> counts = fixed ? new ConcurrentHashMap<>() : new HashMap<>();

    SharedHashMap(boolean fixed) {
      super(fixed);
    }

    @Override
    void run() throws Exception {
      try (ExecutorService pool = Executors.newFixedThreadPool(2)) {
        pool.execute(() -> counts.merge("word", 1, Integer::sum));
        pool.execute(() -> counts.merge("word", 1, Integer::sum));
      }
      check(counts.get("word") == 2, "a word was not counted");
    }
  }
}
