package dev.rubato.ractor;

import static java.util.stream.Collectors.joining;

import dev.rubato.internal.engine.life.ManagedThread;
import dev.rubato.internal.engine.life.RactorScope;
import dev.rubato.internal.engine.sync.Awaitable;
import dev.rubato.internal.engine.sync.Channel;
import dev.rubato.internal.engine.thread.Blocker;
import dev.rubato.internal.engine.thread.Context;
import dev.rubato.internal.engine.thread.SchedulerGate;
import dev.rubato.internal.engine.thread.Strand;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;

/**
 * Writes {@link Ractor#dump}. Nothing is stopped for it, so each thread is seen at its own time.
 */
final class RactorDump {
  private static final int MOST_FRAMES = 8;

  private static final Pattern PLUMBING =
      Pattern.compile(
          "(dev\\.rubato\\.internal|jdk\\.internal)\\..*|java\\.lang\\.(VirtualThread|System\\$).*"
              + "|java\\.util\\.concurrent\\.locks\\.LockSupport");

  private final StringBuilder text = new StringBuilder();

  /** The Ractors that are listed, by their inboxes and their ends. */
  private final IdentityHashMap<Blocker, Ractor<?, ?>> owners = new IdentityHashMap<>();

  private RactorDump() {}

  static String take() {
    List<Life> lives =
        RactorScope.withThreads().stream()
            .map(Life::of)
            .sorted(Comparator.comparing(Life::name))
            .toList();
    RactorDump dump = new RactorDump();
    for (Life life : lives) {
      dump.owners.put(life.ractor.inbox.channel, life.ractor);
      dump.owners.put(life.ractor.end, life.ractor);
      dump.owners.put(life.end, life.ractor);
    }
    lives.forEach(dump::add);
    int others = Ractor.count() - lives.size();
    if (others > 0) {
      dump.text.append("%d more without a thread, such as idle handlers\n".formatted(others));
    }
    return dump.text.toString();
  }

  private void add(Life life) {
    text.append("%s, %d unread\n".formatted(life.ractor, life.ractor.inboxSize()));
    for (ManagedThread thread : life.scope().threads()) {
      String name = thread == life.first() ? life.name() : thread.name();
      add("  ", '"' + name + '"', thread.running());
    }
  }

  private void add(String indent, String who, Context fiber) {
    Object blocker = LockSupport.getBlocker(fiber.thread());
    List<StackTraceElement> frames = fiber.backtrace();
    String state =
        switch (fiber.thread().getState()) {
          case BLOCKED -> "waits for a Java monitor";
          case WAITING, TIMED_WAITING ->
              frames.stream().anyMatch(at -> at.getClassName().equals(Supervisor.class.getName()))
                  ? "waits to start or restart"
                  : blocker instanceof Blocker ours
                      ? "waits for " + describe(ours)
                      : "waits in Java code";
          case TERMINATED -> "has ended";
          case NEW, RUNNABLE ->
              Strand.mounted().anyMatch(strand -> strand == fiber)
                  ? "runs"
                  : "is ready, and waits for its lock or a processor";
        };
    text.append(indent).append(who).append(' ').append(state).append('\n');
    frames.stream()
        .filter(at -> !PLUMBING.matcher(at.getClassName()).matches())
        .limit(MOST_FRAMES)
        .forEach(at -> text.append(indent).append("    at ").append(at).append('\n'));
    if (blocker instanceof SchedulerGate gate) {
      gate.tracks().stream()
          .filter(track -> track != fiber.track())
          .forEach(track -> add(indent + "  ", "a task", track.running()));
    }
  }

  private String describe(Blocker blocker) {
    if (blocker instanceof Awaitable.Several(List<? extends Awaitable> sources)) {
      return sources.stream().map(this::describe).distinct().collect(joining(", or "));
    }
    Ractor<?, ?> owner = owners.get(blocker);
    if (owner == null) {
      return blocker.describe();
    }
    return blocker instanceof Channel<?> inbox
        ? (inbox.size() == 0 ? "a message in its inbox" : "room in the inbox of " + owner)
        : "the end of " + owner;
  }
}
