package dev.rubato.jmh;

import static dev.rubato.jmh.ScalingBenchmark.churn;

import dev.rubato.ractor.RactorPool;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ForkJoinPool;
import java.util.function.Function;
import java.util.stream.LongStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Warmup;

/** A microsecond of arithmetic on each item of a list, on all cores, with the results in order. */
@OperationsPerInvocation(10_000)
@Warmup(iterations = 1, time = 2)
public class PoolBenchmark extends Batched {
  private static final int STEPS = 550;

  /** Where the jobs run. */
  public enum Pool {
    RACTOR_POOL,
    /** The common ForkJoinPool, where the caller works too. */
    COMMON_POOL,
    /** A ForkJoinPool with a worker for each core. */
    OWN_POOL
  }

  @Param public Pool pool;

  @Param("SHAREABLE")
  public Post post;

  private RactorPool ractors;
  private ForkJoinPool forkJoin;
  private List<Object> items;
  private long last;

  @Override
  protected void prepare() {
    int cores = Runtime.getRuntime().availableProcessors();
    ractors = pool == Pool.RACTOR_POOL ? RactorPool.create(cores) : null;
    forkJoin = pool == Pool.OWN_POOL ? new ForkJoinPool(cores) : null;
    items = LongStream.rangeClosed(1, size).mapToObj(post::wrap).toList();
    last = churn(size, STEPS);
  }

  private static long job(Object item) {
    return churn((Long) Post.open(item), STEPS);
  }

  /** Submits each job by itself, and then joins each future in turn. */
  @Benchmark
  public List<Long> submit() {
    return joinEach(submitEach());
  }

  /** The same, but the caller waits only once. */
  @Benchmark
  public List<Long> submitAndAllOf() {
    List<CompletableFuture<Long>> futures = submitEach();
    CompletableFuture.allOf(futures.toArray(CompletableFuture<?>[]::new)).join();
    return joinEach(futures);
  }

  private List<CompletableFuture<Long>> submitEach() {
    Function<Object, CompletableFuture<Long>> submit =
        switch (pool) {
          case RACTOR_POOL -> item -> ractors.submit(item, PoolBenchmark::job);
          case COMMON_POOL -> item -> CompletableFuture.supplyAsync(() -> job(item));
          case OWN_POOL -> item -> CompletableFuture.supplyAsync(() -> job(item), forkJoin);
        };
    return items.stream().map(submit).toList();
  }

  private List<Long> joinEach(List<CompletableFuture<Long>> futures) {
    return checked(futures.stream().map(CompletableFuture::join).toList());
  }

  /** The peers are parallel streams. */
  @Benchmark
  public List<Long> map() throws Exception {
    return checked(
        switch (pool) {
          case RACTOR_POOL -> ractors.map(items, PoolBenchmark::job);
          case COMMON_POOL -> mapInParallel();
          case OWN_POOL -> forkJoin.submit(this::mapInParallel).get();
        });
  }

  private List<Long> mapInParallel() {
    return items.parallelStream().map(PoolBenchmark::job).toList();
  }

  private List<Long> checked(List<Long> results) {
    check(last, results.get(size - 1));
    return results;
  }
}
