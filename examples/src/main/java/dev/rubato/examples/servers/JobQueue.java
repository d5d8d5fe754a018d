package dev.rubato.examples.servers;

import dev.rubato.function.Shareable;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import redis.clients.jedis.ConnectionPoolConfig;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.RedisClient;
import redis.clients.jedis.args.ListDirection;
import redis.clients.jedis.util.JedisURIHelper;

/**
 * One process's view of a queue in Redis. Each step is atomic, so a job is always in one place:
 *
 * <pre>
 * push ─▶ NAME:ready ─fetch─▶ NAME:working:PROCESS ─▶ done, NAME:dead or NAME:retry
 *              ▲───lease over────────┘                                     │
 *              └───due─────────────────────────────────────────────────────┘
 * </pre>
 */
@Shareable // The client is a thread-safe pool.
final class JobQueue implements AutoCloseable {
  /** In Redis it is its three parts with spaces between them. */
  record Job(String id, int failures, String argument) {
    static Job parse(String entry) {
      String[] parts = entry.split(" ", 3);
      if (parts.length < 3) {
        throw new IllegalArgumentException("not a job: " + entry);
      }
      return new Job(parts[0], Integer.parseInt(parts[1]), parts[2]);
    }

    String entry() {
      return id + " " + failures + " " + argument;
    }
  }

  /**
   * Names the keys, which Redis requires a script to be given, and the process that it is about.
   * All times are Redis's, so the processes' clocks need not agree.
   */
  private static final String PRELUDE =
      """
      local ready, retry, dead, leases, working = unpack(KEYS)
      local process = ARGV[1]
      local time = redis.call('TIME')
      local now = time[1] * 1000 + math.floor(time[2] / 1000)
      local function recover()
        while redis.call('LMOVE', working, ready, 'LEFT', 'RIGHT') do end
      end
      local function release(entry)
        return redis.call('LREM', working, 1, entry) == 1
      end
      """;

  /** Returns the processes whose leases are over. */
  private static final String BEAT =
      """
      redis.call('ZADD', leases, now + ARGV[2], process)
      for _, entry in ipairs(redis.call('ZRANGEBYSCORE', retry, 0, now, 'LIMIT', 0, 1000)) do
        redis.call('LPUSH', ready, entry)
        redis.call('ZREM', retry, entry)
      end
      return redis.call('ZRANGEBYSCORE', leases, 0, now)
      """;

  /**
   * Looks at the lease again, which may have been renewed since the beat. A silent process is
   * watched for a day, since one that only paused may yet fetch a job.
   */
  private static final String RECOVER =
      """
      local expiry = tonumber(redis.call('ZSCORE', leases, process))
      if expiry and expiry <= now then
        recover()
        if expiry <= now - 86400000 then redis.call('ZREM', leases, process) end
      end
      """;

  /** Jedis's own 2 s would take a long collection, or a busy host, for the loss of Redis. */
  private static final int PATIENCE_MILLIS = 30_000;

  private final RedisClient redis;
  private final String name;
  private final String process = UUID.randomUUID().toString();

  JobQueue(URI url, String name) {
    redis = connect(url);
    this.name = name;
  }

  static RedisClient connect(URI url) {
    ConnectionPoolConfig pool = new ConnectionPoolConfig();
    pool.setMaxTotal(-1); // Each thread that waits for a job holds a connection.
    pool.setMaxIdle(-1);
    return RedisClient.builder()
        .hostAndPort(JedisURIHelper.getHostAndPort(url))
        .clientConfig(DefaultJedisClientConfig.builder(url).timeoutMillis(PATIENCE_MILLIS).build())
        .poolConfig(pool)
        .build();
  }

  void push(String argument) {
    redis.lpush(name + ":ready", new Job(UUID.randomUUID().toString(), 0, argument).entry());
  }

  /** Returns the entry of the oldest job, or null if none came in time. */
  String fetch(Duration timeout) {
    return redis.blmove(
        name + ":ready",
        name + ":working:" + process,
        ListDirection.RIGHT,
        ListDirection.LEFT,
        timeout.toMillis() / 1000.0);
  }

  void done(String entry) {
    run(process, "release(ARGV[2])", entry);
  }

  void retry(String entry, Job next, Duration delay) {
    run(
        process,
        "if release(ARGV[2]) then redis.call('ZADD', retry, now + ARGV[3], ARGV[4]) end",
        entry,
        Long.toString(delay.toMillis()),
        next.entry());
  }

  void bury(String entry) {
    run(process, "if release(ARGV[2]) then redis.call('LPUSH', dead, ARGV[2]) end", entry);
  }

  /** Renews this process's lease, and readies due retries and the jobs of silent processes. */
  void beat(Duration lease) {
    for (Object silent : (List<?>) run(process, BEAT, Long.toString(lease.toMillis()))) {
      run((String) silent, RECOVER);
    }
  }

  /** Ends this process's lease, and puts its unfinished jobs at the front of the queue. */
  void resign() {
    run(process, "recover() redis.call('ZADD', leases, now, process)");
  }

  private Object run(String about, String script, String... arguments) {
    List<String> keys =
        Stream.of("ready", "retry", "dead", "leases", "working:" + about)
            .map(key -> name + ":" + key)
            .toList();
    List<String> all = new ArrayList<>(List.of(about));
    all.addAll(List.of(arguments));
    return redis.eval(PRELUDE + script, keys, all);
  }

  @Override
  public void close() {
    redis.close();
  }
}
