package dev.rubato.jmh.report;

import dev.rubato.jmh.Caller;
import dev.rubato.jmh.ColdStartBenchmark;
import dev.rubato.jmh.ColdStartBenchmark.Library;
import dev.rubato.jmh.CopyBenchmark;
import dev.rubato.jmh.CopyBenchmark.Copier;
import dev.rubato.jmh.CopyGraph;
import dev.rubato.jmh.Coroutines;
import dev.rubato.jmh.ExploreBenchmark;
import dev.rubato.jmh.ExploreBenchmark.Tool;
import dev.rubato.jmh.FiberBenchmark;
import dev.rubato.jmh.GeneratorBenchmark;
import dev.rubato.jmh.MutexBenchmark;
import dev.rubato.jmh.MutexBenchmark.Kind;
import dev.rubato.jmh.PassBenchmark;
import dev.rubato.jmh.PoolBenchmark;
import dev.rubato.jmh.PoolBenchmark.Pool;
import dev.rubato.jmh.QueueBenchmark;
import dev.rubato.jmh.ScalingBenchmark;
import dev.rubato.jmh.TimerBenchmark;
import dev.rubato.jmh.actors.Ask;
import dev.rubato.jmh.actors.Banking;
import dev.rubato.jmh.actors.Big;
import dev.rubato.jmh.actors.BoundedBuffer;
import dev.rubato.jmh.actors.Chameneos;
import dev.rubato.jmh.actors.Counting;
import dev.rubato.jmh.actors.Dictionary;
import dev.rubato.jmh.actors.Fib;
import dev.rubato.jmh.actors.ForkJoin;
import dev.rubato.jmh.actors.Pekko.Dispatcher;
import dev.rubato.jmh.actors.Philosophers;
import dev.rubato.jmh.actors.PingPong;
import dev.rubato.jmh.actors.Ring;
import dev.rubato.jmh.actors.Spawn;
import java.util.List;
import java.util.Locale;

/** What the comparison measures. Each actor program is also a section, under its class's name. */
final class Rows {
  private final Table table = new Table();

  private Rows() {}

  static Table all() {
    Rows rows = new Rows();
    rows.handlers();
    rows.savina();
    rows.blocking();
    rows.callers();
    rows.timers();
    rows.fibers();
    rows.queuesAndLocks();
    rows.others();
    return rows.table;
  }

  private void handlers() {
    table.heading("Handlers");
    handlers("ping-pong, a round trip", PingPong.class);
    handlers("a ring of 100, a hop", Ring.class);
    handlers("100,000 alive at once, a life", Spawn.class).forEach(row -> row.tenfoldWith("-i 2"));
  }

  private List<Row> handlers(String label, Class<?> program) {
    return List.of(
        actors("handlers", label, program, "handlers")
            .against("Kotlin", kotlin(program, Coroutines.DEFAULT))
            .against("Pekko", pekko(program, Dispatcher.DEFAULT)),
        onOneThread("handlers", program));
  }

  private Row onOneThread(String form, Class<?> program) {
    return actors(form, "… against peers on one thread", program, form)
        .against("Kotlin", kotlin(program, Coroutines.ONE_THREAD))
        .against("Pekko", pekko(program, Dispatcher.ONE_THREAD));
  }

  private void savina() {
    table.heading("Savina, with handlers");
    table.mean(
        List.of(
            savina("thread ring, a hop", Ring.class),
            savina("counting, an increment", Counting.class),
            savina("fork-join, a job", ForkJoin.class),
            savina("chameneos, a meeting", Chameneos.class),
            savina("big, a ping and its pong", Big.class),
            savina("banking, a transfer", Banking.class),
            savina("Fibonacci, an actor", Fib.class),
            savina("bounded buffer, an item", BoundedBuffer.class),
            savina("philosophers, a meal", Philosophers.class),
            savina("concurrent dictionary, a request", Dictionary.class)));
  }

  private Row savina(String label, Class<?> program) {
    return againstPekko(actors("savina", label, program, "handlers"), Cell.of(program, "pekko"));
  }

  private void blocking() {
    table.heading("Blocking Ractors");
    actors("blocking", "ping-pong, a round trip", PingPong.class, "blocking")
        .against("Kotlin", kotlin(PingPong.class, Coroutines.DEFAULT));
    againstPekko(
        actors("blocking", "… against Pekko", PingPong.class, "blocking"),
        Cell.of(PingPong.class, "pekko"));
    onOneThread("blocking", PingPong.class);
    actors("blocking", "one way, a message", Counting.class, "blocking")
        .against("Kotlin", kotlin(Counting.class, Coroutines.DEFAULT));
    onOneThread("blocking", Counting.class);
    Cell pipeline = Cell.of(ScalingBenchmark.class, "pipeline");
    table
        .row("scaling", "fixed work in a pipeline of two", pipeline.with("workers", 2))
        .against("one Ractor", pipeline.with("workers", 1));
  }

  private void callers() {
    table.heading("Calls from outside");
    for (Caller caller : List.of(Caller.PLAIN, Caller.VIRTUAL)) {
      Cell own = Cell.of(Ask.class, "handlers").with("caller", caller);
      againstPekko(
          table.row("ask", "`ask` from a " + name(caller) + " thread", own).alsoCopied(),
          Cell.of(Ask.class, "pekko").with("caller", caller));
    }
    pool("`RactorPool.submit`, a job of 1 µs", "submit", "`supplyAsync`");
    pool("… awaited with `allOf`", "submitAndAllOf", "`supplyAsync`");
    pool("`RactorPool.map`, a job of 1 µs", "map", "parallel stream");
  }

  private void pool(String label, String method, String peer) {
    Cell cell = Cell.of(PoolBenchmark.class, method);
    table
        .row("pool", label, cell.with("pool", Pool.RACTOR_POOL))
        .against(peer, cell.with("pool", Pool.COMMON_POOL))
        .against(peer + ", own pool", cell.with("pool", Pool.OWN_POOL))
        .alsoCopied();
  }

  private void timers() {
    table.heading("100,000 timers, p99 lateness");
    timers("sleeping RubyThreads of one lock", "rubyThreads");
    timers("sleeping Ractors", "ractors");
    timers("`sendAfter` to one handler", "sendAfter").alsoCopied();
  }

  private Row timers(String label, String method) {
    return table
        .row("timers " + method, label, Cell.of(TimerBenchmark.class, method))
        .against("virtual threads", Cell.of(TimerBenchmark.class, "peerVirtualThreads"))
        .tenfoldWith("-i 1");
  }

  private void fibers() {
    table.heading("Generators and fibers");
    Cell sequence = Cell.of(GeneratorBenchmark.class, "peerKotlinSequence");
    Cell next = Cell.of(GeneratorBenchmark.class, "nextInRubyThread");
    Cell resume = Cell.of(FiberBenchmark.class, "fiberInRubyThread");
    table
        .row("fibers", "`forEach`, an element", Cell.of(GeneratorBenchmark.class, "forEach"))
        .against("Kotlin sequence", sequence);
    table
        .row("fibers", "`stream()`, an element", Cell.of(GeneratorBenchmark.class, "stream"))
        .against("Kotlin sequence", sequence);
    table.row("fibers", "`next()` in a RubyThread", next).against("Kotlin sequence", sequence);
    table
        .row(
            "fibers",
            "… from a plain thread",
            Cell.of(GeneratorBenchmark.class, "nextFromPlainThread"))
        .against("Rubato, in a RubyThread", next);
    table
        .row("fibers", "`resume` in a RubyThread", resume)
        .against("virtual threads", Cell.of(FiberBenchmark.class, "peerVirtualThreads"));
    table
        .row("fibers", "… against the JDK's floor", resume)
        .against("raw `Continuation`", Cell.of(FiberBenchmark.class, "floorContinuation"));
    table
        .row(
            "fibers",
            "… from a plain thread",
            Cell.of(FiberBenchmark.class, "fiberFromPlainThread"))
        .against("Rubato, in a RubyThread", resume);
  }

  private void queuesAndLocks() {
    table.heading("Queues and locks");
    table
        .row(
            "queues",
            "a `SizedQueue` of 48 under one lock, an item",
            queue("sizedQueue", Caller.RUBY))
        .against("Kotlin, one thread", queue("peerKotlinChannel", Caller.PLAIN));
    againstQueues("… against Java's queues", Caller.RUBY);
    againstQueues("… between plain threads", Caller.PLAIN);
    for (String method : List.of("uncontended", "contended")) {
      Cell cell = Cell.of(MutexBenchmark.class, method).with("caller", Caller.RUBY);
      table
          .row("locks", "`Mutex` under one lock, " + method, cell.with("kind", Kind.MUTEX))
          .against("`ReentrantLock`", cell.with("kind", Kind.REENTRANT_LOCK));
    }
    table
        .row("locks", "`RubyThread.pass()`", Cell.of(PassBenchmark.class, "pass"))
        .against("a bare yield", Cell.of(PassBenchmark.class, "floorBareYield"));
  }

  private void againstQueues(String label, Caller caller) {
    table
        .row("queues", label, queue("sizedQueue", caller))
        .against("`ArrayBlockingQueue`", queue("peerArrayBlockingQueue", caller))
        .against("`LinkedBlockingQueue`", queue("peerLinkedBlockingQueue", caller))
        .against("jox", queue("peerJox", caller));
  }

  private static Cell queue(String method, Caller caller) {
    return Cell.of(QueueBenchmark.class, method).with("caller", caller);
  }

  private void others() {
    table.heading("Copies, starting and the explorer");
    for (CopyGraph graph : CopyGraph.values()) {
      Cell cell = Cell.of(CopyBenchmark.class, "copy").with("graph", graph);
      table
          .row("copy", "a copy of " + graph.label, cell.with("library", Copier.RUBATO))
          .against("Kryo", cell.with("library", Copier.KRYO))
          .against("Fory", cell.with("library", Copier.FORY));
    }
    Cell cold = Cell.of(ColdStartBenchmark.class, "afterBoot");
    table
        .row("cold", "a JVM's first actor, to its answer", cold.with("library", Library.RUBATO))
        .against("Pekko", cold.with("library", Library.PEKKO))
        .atOneSize();
    // Rubato's calls are short, so it needs more of them to warm up, and has time for more.
    Cell schedule = Cell.of(ExploreBenchmark.class, "atomicCounter");
    table
        .row(
            "explorer",
            "an explored schedule",
            schedule.with("tool", Tool.RUBATO).with("-wi 6 -i 12"))
        .against("Lincheck", schedule.with("tool", Tool.LINCHECK))
        .atOneSize();
  }

  private Row actors(String section, String label, Class<?> program, String method) {
    return table
        .row(section + " " + program.getSimpleName(), label, Cell.of(program, method))
        .alsoCopied();
  }

  private static Row againstPekko(Row row, Cell pekko) {
    return row.against("Pekko", pekko.with("dispatcher", Dispatcher.DEFAULT))
        .against("Pekko, tuned", pekko.with("dispatcher", Dispatcher.THREAD_PER_CORE));
  }

  private static Cell pekko(Class<?> program, Dispatcher dispatcher) {
    return Cell.of(program, "pekko").with("dispatcher", dispatcher);
  }

  private static Cell kotlin(Class<?> program, Coroutines dispatcher) {
    return Cell.of(program, "kotlin").with("dispatcher", dispatcher);
  }

  private static String name(Caller caller) {
    return caller.name().toLowerCase(Locale.ROOT);
  }
}
