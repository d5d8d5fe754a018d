package dev.rubato.jmh.report;

import static dev.rubato.jmh.report.Table.Feature.GROWTH;
import static dev.rubato.jmh.report.Table.Feature.MEAN;
import static dev.rubato.jmh.report.Table.Feature.WALL_ONLY;

import dev.rubato.jmh.Caller;
import dev.rubato.jmh.ColdStartBenchmark;
import dev.rubato.jmh.ColdStartBenchmark.Library;
import dev.rubato.jmh.CopyAvoidedBenchmark;
import dev.rubato.jmh.CopyBenchmark;
import dev.rubato.jmh.CopyBenchmark.Copier;
import dev.rubato.jmh.CopyGraph;
import dev.rubato.jmh.ExploreBenchmark;
import dev.rubato.jmh.ExploreBenchmark.Tool;
import dev.rubato.jmh.FiberBenchmark;
import dev.rubato.jmh.FirstResultsBenchmark;
import dev.rubato.jmh.GeneratorBenchmark;
import dev.rubato.jmh.LongScheduleBenchmark;
import dev.rubato.jmh.MutexBenchmark;
import dev.rubato.jmh.PassBenchmark;
import dev.rubato.jmh.Pekko.Dispatcher;
import dev.rubato.jmh.PekkoPortBenchmark;
import dev.rubato.jmh.PekkoSavinaBenchmark;
import dev.rubato.jmh.PoolBenchmark;
import dev.rubato.jmh.PoolBenchmark.Pool;
import dev.rubato.jmh.PortBenchmark;
import dev.rubato.jmh.QueueBenchmark;
import dev.rubato.jmh.SavinaBenchmark;
import dev.rubato.jmh.ScalingBenchmark;
import dev.rubato.jmh.SendBenchmark;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Function;

/** What the comparison measures. A section holds all that its ratios need, and can be run alone. */
final class Sections {
  private static final List<Caller> CALLERS = List.of(Caller.RUBY, Caller.PLAIN, Caller.VIRTUAL);

  private Sections() {}

  static Map<String, List<Table>> all() {
    Map<String, List<Table>> sections = new LinkedHashMap<>();
    sections.put("ports", ports());
    sections.put("savina", List.of(savina()));
    sections.put("scaling", List.of(scaling()));
    sections.put("pool", List.of(pool()));
    sections.put("cold", coldStart());
    sections.put("queues", List.of(queues()));
    sections.put("fibers", fibers());
    sections.put("locks", locks());
    sections.put("copy", List.of(copy(), move()));
    sections.put("explorer", List.of(explorer()));
    return sections;
  }

  private static List<Table> ports() {
    Table ports = againstPekko("ports", "Ports, against Pekko").with(GROWTH);
    Table serial =
        new Table(
            "one-thread",
            "Ports, against Pekko on one thread",
            "ns",
            "Rubato",
            "Pekko, one thread");
    BiConsumer<String, String> add =
        (label, method) -> {
          Cell own = Cell.of(PortBenchmark.class, method);
          Cell pekko = Cell.of(PekkoPortBenchmark.class, method);
          ports.row(label, own, dispatchers(pekko));
          serial.row(label, own, pekko.with("dispatcher", Dispatcher.ONE_THREAD).with("-f 1"));
        };
    add.accept("ping-pong, a round trip", "pingPong");
    add.accept("one way", "oneWay");
    add.accept("four senders to one", "manyToOne");
    add.accept("spawn, one message, stop", "spawnAndStop");
    Function<String, Cell> from =
        caller -> Cell.of(PortBenchmark.class, "pingPongFrom" + caller).with("-f 1");
    Table sends =
        new Table("sends", "Sends", "ns", "Rubato")
            .row("a send and a receive in one Ractor", Cell.of(SendBenchmark.class, "toItself"))
            .row("a send to a waiting Ractor", Cell.of(SendBenchmark.class, "toAWaitingRactor"))
            .row("ping-pong from a RubyThread", from.apply("RubyThread"))
            .row("ping-pong from a plain thread", from.apply("PlainThread"))
            .row("ping-pong from a virtual thread", from.apply("VirtualThread"));
    return List.of(ports, serial, sends);
  }

  private static Table savina() {
    Table table = againstPekko("savina", "Savina's shapes, against Pekko").with(GROWTH, MEAN);
    BiConsumer<String, String> add =
        (label, method) ->
            table.row(
                label,
                Cell.of(SavinaBenchmark.class, method),
                dispatchers(Cell.of(PekkoSavinaBenchmark.class, method)));
    add.accept("thread ring, a hop", "threadRing");
    add.accept("counting, an increment", "counting");
    add.accept("fork-join, a job", "forkJoin");
    add.accept("chameneos, a meeting", "chameneos");
    add.accept("big, a ping and its pong", "big");
    add.accept("banking, a transfer", "banking");
    return table;
  }

  private static Table againstPekko(String id, String title) {
    return new Table(id, title, "ns", "Rubato", "Pekko, default", "Pekko, thread per core");
  }

  /** The tuned one is usually the better, so it alone has a second JVM. */
  private static Cell[] dispatchers(Cell pekko) {
    return new Cell[] {
      pekko.with("dispatcher", Dispatcher.DEFAULT).with("-f 1"),
      pekko.with("dispatcher", Dispatcher.THREAD_PER_CORE)
    };
  }

  private static Table scaling() {
    Table table =
        new Table("scaling", "Two workers, against one", "ms for fixed work", "Two workers", "One")
            .with(GROWTH);
    BiConsumer<String, String> add =
        (label, method) -> {
          Cell cell = Cell.of(ScalingBenchmark.class, method);
          table.row(label, cell.with("workers", 2), cell.with("workers", 1));
        };
    add.accept("Ractors", "ractors");
    add.accept("a pipeline of Ractors", "pipeline");
    add.accept("threads of one lock", "threadsOfOneLock");
    return table;
  }

  private static Table pool() {
    Table table =
        new Table(
                "pool",
                "RactorPool.map, against a ForkJoinPool",
                "ns a job",
                "RactorPool",
                "Common ForkJoinPool",
                "Own ForkJoinPool",
                "No pool")
            .with(GROWTH);
    BiConsumer<String, String> add =
        (label, method) ->
            each(table, label, Cell.of(PoolBenchmark.class, method), "pool", Pool.values());
    add.accept("jobs of about 1 µs", "oneMicrosecond");
    add.accept("jobs of about 100 µs", "hundredMicroseconds");
    add.accept("jobs of about 10 ms", "tenMilliseconds");
    return table;
  }

  private static List<Table> coldStart() {
    Table warm = new Table("cold", "A first result, against Pekko", "ms", "Rubato", "Pekko");
    Table launch = new Table("launch", "The same, with the JVM's boot", "ms", "Rubato", "Pekko");
    Cell afterBoot = Cell.of(ColdStartBenchmark.class, "afterBoot");
    Cell fromLaunch = Cell.of(ColdStartBenchmark.class, "fromLaunch");
    each(warm, "in a JVM that has booted", afterBoot, "library", Library.values());
    each(launch, "from the launch of `java`", fromLaunch, "library", Library.values());
    Cell first = Cell.of(FirstResultsBenchmark.class, "afterBoot");
    warm.growth("a Ractor's first result", first, first.tenfoldSampledAlike());
    return List.of(warm, launch.with(WALL_ONLY));
  }

  private static Table queues() {
    Table table =
        new Table(
                "queues",
                "SizedQueue, against the JDK's queues and jox",
                "ns an item, by threads, capacity and producers:consumers",
                "SizedQueue",
                "ArrayBlockingQueue",
                "LinkedBlockingQueue",
                "jox")
            .with(GROWTH);
    for (Caller caller : CALLERS) {
      for (int capacity : List.of(1, 64, 1024)) {
        for (int pairs : List.of(1, 4)) {
          Function<String, Cell> queue =
              method ->
                  Cell.of(QueueBenchmark.class, method)
                      .with("caller", caller)
                      .with("capacity", capacity)
                      .with("pairs", pairs);
          table.row(
              name(caller) + ", " + capacity + ", " + pairs + ":" + pairs,
              queue.apply("sizedQueue"),
              queue.apply("peerArrayBlockingQueue"),
              queue.apply("peerLinkedBlockingQueue"),
              queue.apply("peerJox"));
        }
      }
    }
    return table;
  }

  private static List<Table> fibers() {
    Function<String, Cell> trip = method -> Cell.of(FiberBenchmark.class, method).with("depth", 0);
    Function<String, Cell> life =
        method -> Cell.of(GeneratorBenchmark.class, method).with("depth", 0);
    Cell handOff = trip.apply("peerVirtualToVirtualThread");
    Cell startAndJoin = life.apply("peerStartAndJoinVirtualThread");
    Table fibers =
        new Table("fibers", "Fibers, against virtual threads", "ns", "Rubato", "Virtual threads")
            .with(GROWTH)
            .row("a round trip in a RubyThread", trip.apply("fiberInRubyThread"), handOff)
            .row("a round trip in a Ractor", trip.apply("fiberInRactor"), handOff)
            .row(
                "a round trip from a virtual thread", trip.apply("fiberFromVirtualThread"), handOff)
            .row(
                "a round trip from a plain thread",
                trip.apply("fiberFromPlainThread"),
                trip.apply("peerPlainToVirtualThread").with("-opi 4000"))
            .row("an element of a generator", life.apply("generatorElement"), handOff)
            .row("create and finish a fiber", life.apply("createAndFinishFiber"), startAndJoin)
            .row("create and finish a task", life.apply("createAndFinishTask"), startAndJoin);
    Table floor =
        new Table("depth", "Fibers, against a raw Continuation", "ns", "Fiber", "`Continuation`");
    for (int depth : List.of(0, 100)) {
      floor.row(
          "a round trip, " + depth + " frames deep",
          Cell.of(FiberBenchmark.class, "fiberInRubyThread").with("depth", depth),
          Cell.of(FiberBenchmark.class, "floorContinuation").with("depth", depth));
    }
    return List.of(fibers, floor);
  }

  private static List<Table> locks() {
    Table locks =
        new Table("locks", "Mutex, against ReentrantLock", "ns", "Mutex", "ReentrantLock")
            .with(GROWTH);
    for (String method : List.of("uncontended", "contended")) {
      for (Caller caller : CALLERS) {
        Cell cell = Cell.of(MutexBenchmark.class, method).with("caller", caller);
        each(locks, method + ", " + name(caller), cell, "kind", MutexBenchmark.Kind.values());
      }
    }
    Table pass =
        new Table("pass", "A switch, against a bare yield", "ns", "Rubato", "A bare yield")
            .with(GROWTH)
            .row(
                "`RubyThread.pass()`",
                Cell.of(PassBenchmark.class, "pass"),
                Cell.of(PassBenchmark.class, "floorBareYield"));
    return List.of(locks, pass);
  }

  private static Table copy() {
    Table table =
        new Table("copy", "Copy, against Kryo and Fory", "ns", "Rubato", "Kryo", "Fory")
            .with(GROWTH);
    for (CopyGraph graph : CopyGraph.values()) {
      Cell cell = Cell.of(CopyBenchmark.class, "copy").with("graph", graph);
      each(table, graph.label, cell, "library", Copier.values());
    }
    return table;
  }

  private static Table move() {
    Cell move = Cell.of(CopyAvoidedBenchmark.class, "move");
    Cell share = Cell.of(CopyAvoidedBenchmark.class, "share");
    return new Table("move", "Move and share", "ns to send and receive", "Rubato")
        .row("an `Owned` box of 64 B", move.with("bytes", 64))
        .row("an `Owned` box of 64 MB", move.with("bytes", 64 << 20))
        .row("a frozen list of 64 B", share.with("bytes", 64))
        .row("a frozen list of 64 MB", share.with("bytes", 64 << 20));
  }

  /** Rubato's calls are short, so it needs more of them to warm up, and has time for more. */
  private static Table explorer() {
    Table table = new Table("explorer", "The explorer, against Lincheck", "", "Rubato", "Lincheck");
    for (String counter : List.of("atomic", "static")) {
      Cell cell = Cell.of(ExploreBenchmark.class, counter + "Counter");
      String label = "µs a schedule, " + counter + " counter";
      Cell own = cell.with("tool", Tool.RUBATO);
      Cell usual = own.with("-wi 6 -i 12");
      table.row(label, usual, cell.with("tool", Tool.LINCHECK));
      table.growth(label, usual, own.with("-i 6").tenfoldSampledAlike());
    }
    Cell steps = Cell.of(LongScheduleBenchmark.class, "increment");
    table.growth("ns an increment, in longer schedules", steps, steps.tenfold());
    Cell first = Cell.of(ExploreBenchmark.class, "firstFailure");
    each(table, "ms to the first failure in a cold JVM", first, "tool", Tool.values());
    return table;
  }

  /** Adds a row with a cell for each value of a parameter, of which the first is Rubato. */
  private static void each(
      Table table, String label, Cell cell, String parameter, Enum<?>[] values) {
    table.row(
        label,
        cell.with(parameter, values[0]),
        Arrays.stream(values).skip(1).map(peer -> cell.with(parameter, peer)).toArray(Cell[]::new));
  }

  private static String name(Caller caller) {
    return caller == Caller.RUBY ? "one lock" : caller.name().toLowerCase(Locale.ROOT);
  }
}
