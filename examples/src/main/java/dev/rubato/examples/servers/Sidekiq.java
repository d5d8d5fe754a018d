package dev.rubato.examples.servers;

import dev.rubato.GlobalLock;
import dev.rubato.RubyThread;
import dev.rubato.examples.servers.JobQueue.Job;
import dev.rubato.examples.servers.Server.Size;
import dev.rubato.ractor.Ractor;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * Workers whose threads take jobs from Redis. Any number of JVMs can share a queue. A job runs at
 * least once: if its process dies, it is handed out again when that process's lease is over.
 *
 * @param backoff the delay before the first retry, which doubles for each one after it
 */
public record Sidekiq(Size size, int retries, Duration backoff, Duration lease) {
  /** The code of the jobs. Each worker has its own copy. */
  @FunctionalInterface
  interface Performer {
    void perform(Job job) throws Exception;
  }

  /** Performs jobs until the JVM is told to end. {@code --push 100} first adds that many. */
  public static void main(String[] args) throws Exception {
    Flags flags = new Flags(args);
    Size size = new Size(1, 5).overriddenBy(flags);
    int retries = flags.number("--retries", 10, 0);
    Duration lease = Duration.ofSeconds(flags.count("--lease", 30));
    URI redis = URI.create(flags.text("--redis", "redis://localhost:6379"));
    String name = flags.text("--queue", "rubato");
    int push = flags.number("--push", 0, 0);
    Shutdown shutdown = new Shutdown(flags);
    flags.finish();
    try (JobQueue queue = new JobQueue(redis, name)) {
      for (int i = 0; i < push; i++) {
        queue.push("100");
      }
      Sidekiq sidekiq = new Sidekiq(size, retries, Duration.ofSeconds(1), lease);
      Performer jobs = new DemoJobs(new Demo(new Backend.Sleep(), Cpu.calibrate()));
      shutdown.onSignal(() -> sidekiq.run(queue, jobs, shutdown));
    }
  }

  /** A job waits for as many milliseconds as its argument says, and computes for five. */
  private record DemoJobs(Demo demo) implements Performer {
    @Override
    public void perform(Job job) throws Exception {
      System.out.println("start " + job.id());
      demo.work(Double.parseDouble(job.argument()), 5);
      System.out.println("done " + job.id());
    }
  }

  /** Returns after a shutdown, and throws if Redis is lost. Unfinished jobs stay in Redis. */
  void run(JobQueue queue, Performer performer, Shutdown shutdown) throws InterruptedException {
    queue.beat(lease);
    // With a lock of its own, the heart beats however busy the workers are, and while they drain.
    Ractor<Void, Void> heart = Ractor.spawn(_ -> keepBeating(queue, shutdown));
    List<Ractor<?, ?>> workers = new ArrayList<>();
    try {
      for (int i = 0; i < size.workers(); i++) {
        workers.add(Ractor.spawn(performer, (copy, _) -> work(queue, copy, shutdown)));
      }
      shutdown.oversee(workers);
    } finally {
      heart.stop();
      heart.join();
      queue.resign();
    }
  }

  private void keepBeating(JobQueue queue, Shutdown shutdown) throws InterruptedException {
    try {
      while (true) {
        RubyThread.sleep(Shutdown.TICK);
        queue.beat(lease);
      }
    } finally {
      shutdown.request();
    }
  }

  private void work(JobQueue queue, Performer performer, Shutdown shutdown)
      throws InterruptedException {
    List<RubyThread<Void>> threads = new ArrayList<>();
    for (int i = 0; i < size.threads(); i++) {
      threads.add(RubyThread.start(() -> takeJobs(queue, performer, shutdown)));
      threads.getLast().setAbortOnException(true);
    }
    RubyThread.values(threads);
  }

  private void takeJobs(JobQueue queue, Performer performer, Shutdown shutdown) {
    while (!shutdown.isRequested()) {
      String entry = queue.fetch(Duration.ofMillis(500));
      if (entry != null && !shutdown.isRequested()) {
        attempt(queue, performer, entry);
      }
    }
  }

  private void attempt(JobQueue queue, Performer performer, String entry) {
    Job job = null;
    try {
      job = Job.parse(entry);
      performer.perform(job);
    } catch (Exception | StackOverflowError | AssertionError | LinkageError failure) {
      GlobalLock.checkpoint(); // If a stop cut the job short, this ends the thread: no failure.
      System.err.println("job " + entry + " failed: " + failure);
      if (job == null || job.failures() >= retries) {
        queue.bury(entry);
      } else {
        Duration delay = backoff.multipliedBy(1L << Math.min(job.failures(), 20));
        queue.retry(entry, new Job(job.id(), job.failures() + 1, job.argument()), delay);
      }
      return;
    }
    queue.done(entry);
  }
}
