package dev.rubato.jmh;

import com.sun.management.OperatingSystemMXBean;
import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.profile.InternalProfiler;
import org.openjdk.jmh.results.AggregationPolicy;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.results.ScalarResult;

/**
 * What an operation costs the whole process: CPU time, which counts threads that spin, the
 * collector and the JIT, and bytes allocated. Use it as {@code -prof dev.rubato.jmh.CostProfiler}.
 */
public final class CostProfiler implements InternalProfiler {
  /** The label of the CPU time, which is in the benchmark's own unit. */
  public static final String CPU = "cpu";

  /** The label of the bytes allocated. */
  public static final String BYTES = "bytes";

  private final OperatingSystemMXBean process =
      ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
  private final ThreadMXBean threads = ManagementFactory.getPlatformMXBean(ThreadMXBean.class);

  private long nanosBefore;
  private long bytesBefore;

  @Override
  public String getDescription() {
    return "CPU time and allocation of the process, for one operation";
  }

  @Override
  public void beforeIteration(BenchmarkParams benchmark, IterationParams iteration) {
    nanosBefore = process.getProcessCpuTime();
    bytesBefore = threads.getTotalThreadAllocatedBytes();
  }

  @Override
  public List<ScalarResult> afterIteration(
      BenchmarkParams benchmark, IterationParams iteration, IterationResult result) {
    if (result.getRawPrimaryResults().isEmpty()) {
      return List.of(); // The benchmark has failed, and a failure here would hide why.
    }
    double nanos = process.getProcessCpuTime() - nanosBefore;
    double bytes = threads.getTotalThreadAllocatedBytes() - bytesBefore;
    double time = nanos / TimeUnit.NANOSECONDS.convert(1, benchmark.getTimeUnit());
    long operations = result.getMetadata().getAllOps();
    return List.of(
        new ScalarResult(CPU, time / operations, result.getScoreUnit(), AggregationPolicy.AVG),
        new ScalarResult(BYTES, bytes / operations, "B/op", AggregationPolicy.AVG));
  }
}
