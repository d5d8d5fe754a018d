package dev.rubato.examples.servers;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rubato.examples.servers.JobQueue.Job;
import dev.rubato.examples.servers.Server.Size;
import dev.rubato.sharing.Trusted;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.RedisClient;

@Tag(Services.TAG)
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class SidekiqTest {
  private final String name = "test-" + UUID.randomUUID();
  private final RedisClient redis = JobQueue.connect(Services.redis());
  private final JobQueue queue = new JobQueue(Services.redis(), name);
  private final Queue<String> log = new ConcurrentLinkedQueue<>();
  private final CountDownLatch release = new CountDownLatch(1);

  private record Jobs(Trusted<Queue<String>> log, CountDownLatch release)
      implements Sidekiq.Performer {
    @Override
    public void perform(Job job) throws InterruptedException {
      log.get().add(job.argument());
      if (job.argument().equals("hold")) {
        release.await();
      } else if (job.argument().equals("hopeless")
          || (job.argument().equals("flaky") && job.failures() == 0)) {
        throw new IllegalStateException("as the test asked");
      }
    }
  }

  private FutureTask<Void> start(Shutdown shutdown) {
    Sidekiq sidekiq = new Sidekiq(new Size(2, 3), 2, Duration.ofMillis(1), Duration.ofMinutes(1));
    FutureTask<Void> running =
        new FutureTask<>(
            () -> {
              sidekiq.run(queue, new Jobs(Trusted.of(log), release), shutdown);
              return null;
            });
    Thread.ofPlatform().daemon().start(running);
    return running;
  }

  private void runUntil(BooleanSupplier condition, Duration grace) throws Exception {
    Shutdown shutdown = new Shutdown(grace);
    FutureTask<Void> running = start(shutdown);
    Running.until(() -> condition.getAsBoolean() || running.isDone());
    shutdown.request();
    running.get();
  }

  @AfterEach
  void cleanUp() {
    redis.keys(name + ":*").forEach(redis::del);
    redis.close();
    queue.close();
  }

  @Test
  void performsEachJobOnce() throws Exception {
    List<String> jobs = IntStream.range(0, 200).mapToObj(i -> "job " + i).toList();
    jobs.forEach(queue::push);
    runUntil(() -> log.size() >= 200, Duration.ofMinutes(1));
    assertThat(log).containsExactlyInAnyOrderElementsOf(jobs);
    assertThat(redis.keys(name + ":*")).containsExactly(name + ":leases");
  }

  @Test
  void retriesAFailedJobAndBuriesAHopelessOrMalformedOne() throws Exception {
    redis.lpush(name + ":ready", "garbage");
    queue.push("flaky");
    queue.push("hopeless");
    runUntil(() -> log.size() >= 5 && redis.llen(name + ":dead") >= 2, Duration.ofMinutes(1));
    assertThat(log).containsExactlyInAnyOrder("flaky", "flaky", "hopeless", "hopeless", "hopeless");
    assertThat(redis.lrange(name + ":dead", 0, -1))
        .hasSize(2)
        .contains("garbage")
        .anyMatch(entry -> entry.endsWith(" 2 hopeless"));
  }

  @Test
  void stopLetsJobsFinishAndLeavesTheRest() throws Exception {
    Stream.generate(() -> "hold").limit(8).forEach(queue::push);
    Shutdown shutdown = new Shutdown(Duration.ofMinutes(1));
    FutureTask<Void> running = start(shutdown);
    Running.until(() -> log.size() == 6);
    shutdown.request();
    release.countDown();
    running.get();
    assertThat(log).hasSize(6);
    assertThat(redis.llen(name + ":ready")).isEqualTo(2);
  }

  /** Every thread has a job. One that was stopped in a fetch might yet take one that came back. */
  @Test
  void jobsThatOutlastTheGraceGoBackToTheFrontWithoutAFailure() throws Exception {
    Stream.generate(() -> "hold").limit(8).forEach(queue::push);
    List<String> before = redis.lrange(name + ":ready", 0, -1);
    runUntil(() -> log.size() >= 6, Duration.ZERO);
    assertThat(redis.lrange(name + ":ready", 0, -1)).isEqualTo(before);
    assertThat(redis.exists(name + ":retry")).isFalse();
  }

  /** Redis does not enforce its rule, but shows each command of a script to a monitor. */
  @Test
  void scriptsUseOnlyTheKeysThatTheyDeclare() {
    Set<String> used = new HashSet<>();
    try (Jedis monitor = new Jedis(Services.redis(), 60_000)) {
      monitor.sendCommand(Protocol.Command.MONITOR);
      useEveryScript();
      redis.echo("end of " + name);
      Pattern key = Pattern.compile("\"(" + name + ":[^\"]*)\"");
      List<String> declared = List.of();
      while (true) {
        String command = monitor.getConnection().getStatusCodeReply();
        List<String> keys = key.matcher(command).results().map(match -> match.group(1)).toList();
        if (command.contains("end of " + name)) {
          break;
        } else if (command.contains(" lua] ")) {
          assertThat(keys).as(command).isSubsetOf(declared);
          used.addAll(keys);
        } else if (command.contains("\"EVAL\"")) {
          assertThat(command).contains("\"" + keys.size() + "\" \"" + name);
          declared = keys;
        }
      }
    }
    assertThat(used).as("four keys of the queue, and one of each process").hasSize(6);
  }

  private void useEveryScript() {
    Duration patience = Duration.ofSeconds(10);
    Stream.of("done", "retried", "buried", "abandoned").forEach(queue::push);
    queue.done(queue.fetch(patience));
    queue.retry(queue.fetch(patience), new Job("id", 1, "retried"), Duration.ZERO);
    queue.bury(queue.fetch(patience));
    try (JobQueue silent = new JobQueue(Services.redis(), name)) {
      silent.fetch(patience);
      silent.beat(Duration.ZERO);
    }
    queue.beat(patience);
    queue.resign();
  }

  @Test
  void killingOneOfTwoProcessesMidJobLosesNoJob() throws Exception {
    String[] flags = {"--redis", Services.redis().toString(), "--queue", name, "--lease", "600"};
    Stream.generate(() -> "60000").limit(5).forEach(queue::push);
    Set<String> interrupted = new HashSet<>();
    Set<String> resumed = new HashSet<>();
    try (Child victim = new Child(Sidekiq.class, flags)) {
      while (interrupted.size() < 5) {
        interrupted.add(victim.await("start "));
      }
      String leases = name + ":leases";
      String victimsLease = redis.zrange(leases, 0, -1).getFirst();
      try (Child survivor = new Child(Sidekiq.class, flags)) {
        queue.push("1");
        survivor.await("done ");
        victim.close();
        redis.ping(); // By the answer, Redis has read the victim's last beat.
        // A short lease could run out while the victim lived. So its ten minutes pass at once.
        redis.zincrby(leases, -600_000, victimsLease);
        while (resumed.size() < 5) {
          resumed.add(survivor.await("start "));
        }
      }
    }
    assertThat(resumed).isEqualTo(interrupted);
  }
}
