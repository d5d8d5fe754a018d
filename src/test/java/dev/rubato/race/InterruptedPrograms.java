package dev.rubato.race;

import dev.rubato.GlobalLock;
import dev.rubato.RubyThread;
import dev.rubato.Timeouts;
import dev.rubato.fiber.Async;
import dev.rubato.fiber.Generator;
import dev.rubato.ractor.Exit;
import dev.rubato.ractor.Port;
import dev.rubato.ractor.Ractor;
import dev.rubato.ractor.RactorLocal;
import dev.rubato.ractor.RactorPool;
import dev.rubato.sync.ThreadQueue;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;

/** The programs of {@code version-1-tokens.tsv}. Any change to their steps makes those stale. */
final class InterruptedPrograms {
  private static final Duration MOMENT = Duration.ofMillis(5);

  private final Queue<String> log = new ConcurrentLinkedQueue<>();
  private final ThreadQueue<String> queue = new ThreadQueue<>();

  /** Runs a program, and returns what it logged. */
  static String run(String name) throws Exception {
    InterruptedPrograms programs = new InterruptedPrograms();
    switch (name) {
      case "kill" -> programs.kill();
      case "swallowedKill" -> programs.swallowedKill();
      case "timeLimit" -> programs.timeLimit();
      case "timeLimitInAClose" -> programs.timeLimitInAClose();
      case "cancel" -> programs.cancel();
      case "generators" -> programs.generators();
      case "withTimeout" -> programs.withTimeout();
      case "removal" -> programs.removal();
      case "stop" -> programs.stop();
      case "raise" -> programs.raise();
      case "killInAClose" -> programs.killInAClose();
      case "killInACall" -> programs.killInACall();
      case "poolStop" -> programs.poolStop();
      case "ractorLocal" -> programs.ractorLocal();
      case "barrier" -> programs.barrier();
      case "closedWorld" -> programs.closedWorld();
      default -> throw new IllegalArgumentException(name);
    }
    return programs.log.toString();
  }

  private static String attempt(Callable<?> step) {
    try {
      return "" + step.call();
    } catch (Throwable thrown) {
      return thrown instanceof Error ? "Error" : thrown.getClass().getSimpleName();
    }
  }

  private void kill() throws Exception {
    var a =
        RubyThread.start(
            () -> {
              try {
                log.add(queue.pop());
              } finally {
                log.add("f");
              }
            });
    var b = GlobalLock.none().start(() -> queue.push("x"));
    a.kill();
    a.join();
    b.join();
  }

  private void swallowedKill() throws Exception {
    var a =
        RubyThread.start(
            () -> {
              log.add(attempt(() -> queue.pop()));
              log.add(attempt(() -> queue.pop(MOMENT)));
            });
    GlobalLock.none().start(() -> queue.push("x"));
    a.kill();
    a.join();
  }

  private void timeLimit() throws Exception {
    var b =
        GlobalLock.none()
            .start(
                () -> {
                  RubyThread.sleep(MOMENT);
                  queue.push("x");
                });
    log.add(attempt(() -> Timeouts.call(MOMENT, queue::pop)));
    b.join();
  }

  private void timeLimitInAClose() throws Exception {
    log.add(
        attempt(
            () ->
                Timeouts.call(
                    MOMENT,
                    () -> {
                      try (var l = GlobalLock.create()) {
                        l.start(
                            () -> {
                              Thread.sleep(5);
                              log.add("w");
                            });
                      }
                      return "d";
                    })));
  }

  private void cancel() throws Exception {
    try (var p = RactorPool.create(1, 2)) {
      var f = p.submit(1, x -> x + 1);
      var g = p.submit(2, x -> x + 1);
      log.add("" + g.cancel(true));
      log.add(attempt(f::get));
      log.add(attempt(g::join));
    }
  }

  private void generators() throws Exception {
    try (var l = GlobalLock.none()) {
      for (String s : List.of("a", "b")) {
        l.start(
            () ->
                Generator.<String>of(
                        o -> {
                          o.yield(s);
                          o.yield(s + s);
                        })
                    .stream()
                    .forEach(log::add));
      }
    }
  }

  private void withTimeout() throws Exception {
    var b =
        GlobalLock.none()
            .start(
                () -> {
                  Thread.sleep(5);
                  queue.push("x");
                });
    log.add(
        attempt(
            () -> Async.call(k -> k.withTimeout(MOMENT, () -> k.async(_ -> queue.pop()).value()))));
    b.join();
  }

  private void removal() throws Exception {
    queue.addAll(List.of("a", "b", "a"));
    try (var l = GlobalLock.none()) {
      l.start(() -> log.add("" + queue.remove("a")));
      l.start(() -> log.add("" + queue.removeIf("a"::equals)));
      l.start(() -> queue.drainTo(log, 1));
    }
    log.addAll(queue);
  }

  private void stop() throws Exception {
    Ractor<String, String> r = Ractor.start(i -> i.receive());
    Port<Exit> e = new Port<>();
    var b = GlobalLock.none().start(() -> r.stop());
    log.add("" + r.monitor(e));
    log.add(attempt(() -> r.trySend("x")));
    log.add("" + e.receive().reason());
    b.join();
  }

  private void raise() throws Exception {
    var a =
        RubyThread.start(
            () -> {
              log.add(
                  attempt(
                      () -> {
                        Thread.sleep(5);
                        return "s";
                      }));
              log.add(attempt(() -> queue.pop(MOMENT)));
            });
    a.setReportOnException(false);
    RubyThread.sleep(MOMENT);
    a.raise(new IllegalStateException());
    log.add(attempt(a::value));
  }

  private void killInAClose() throws Exception {
    var a =
        RubyThread.start(
            () -> {
              try (var l = GlobalLock.create()) {
                l.start(() -> log.add("" + queue.pop(MOMENT)));
              }
              log.add("e");
            });
    a.kill();
    a.join();
  }

  private void killInACall() throws Exception {
    var a =
        GlobalLock.none()
            .start(() -> log.add(attempt(() -> GlobalLock.create().call(() -> queue.pop(MOMENT)))));
    var b = GlobalLock.none().start(() -> queue.push("x"));
    a.kill();
    a.join();
    b.join();
  }

  private void poolStop() throws Exception {
    var p = RactorPool.create(2);
    var a = GlobalLock.none().start(() -> log.add(attempt(() -> p.map(List.of(1, 2), x -> x))));
    p.stop();
    a.join();
    p.close();
  }

  private void ractorLocal() throws Exception {
    RactorLocal<String> v = new RactorLocal<>();
    try (var l = GlobalLock.none()) {
      l.start(() -> log.add(v.computeIfAbsent(() -> "a")));
      l.start(() -> log.add(v.computeIfAbsent(() -> "b")));
    }
  }

  private void barrier() throws Exception {
    var a =
        GlobalLock.none()
            .start(
                () ->
                    log.add(
                        attempt(
                            () ->
                                Async.call(
                                    k -> {
                                      var b = k.barrier(1);
                                      b.spawn(() -> log.add("" + queue.pop(MOMENT)));
                                      b.spawn(() -> log.add("2"));
                                      b.await();
                                      return "ok";
                                    }))));
    GlobalLock.none().start(() -> queue.push("x"));
    a.kill();
    a.join();
  }

  private void closedWorld() throws Exception {
    var a = GlobalLock.none().start(() -> queue.push("x"));
    log.add(attempt(() -> GlobalLock.closedWorld().call(() -> Async.call(_ -> queue.pop(MOMENT)))));
    log.add("" + a.isAlive());
    a.join();
  }
}
