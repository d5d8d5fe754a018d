package dev.rubato.trace;

import dev.rubato.internal.engine.thread.Tracer.Activity;
import java.io.IOException;
import java.io.Writer;
import java.math.BigDecimal;
import java.util.Map;
import java.util.TreeMap;

/** Writes a trace in Chrome's trace-event format: complete events, counters and names. */
final class TraceEvents {
  /**
   * Readers parse microseconds as doubles, and a rounding error would make neighbouring slices
   * overlap, which the format forbids. Eighths of a microsecond are exact in binary.
   */
  private static final long GRID_NANOS = 125;

  private final Trace trace;
  private final Writer out;
  private String separator = "\n";

  /** Perfetto takes processes and threads from one range of numbers, as Linux does. */
  private int lastId;

  TraceEvents(Trace trace, Writer out) {
    this.trace = trace;
    this.out = out;
  }

  void write() throws IOException {
    out.write("{\"traceEvents\":[");
    for (Trace.Group lock : trace.locks()) {
      writeLock(lock);
    }
    String horizon = micros(onGrid(trace.dropped().timeline().toNanos()));
    for (String caveat : trace.caveats()) {
      event("I", caveat, 0, 0, "\"s\":\"g\",\"ts\":" + horizon);
    }
    out.write("\n],\"displayTimeUnit\":\"ms\"}\n");
  }

  private void writeLock(Trace.Group lock) throws IOException {
    int process = ++lastId;
    name("process_name", process, process, lock.name());
    Map<Long, Integer> waiterChanges = new TreeMap<>();
    for (Trace.Lane lane : lock.threads()) {
      int thread = ++lastId;
      name("thread_name", process, thread, lane.name());
      for (Span span : lane.spans) {
        long start = onGrid(span.start());
        long end = onGrid(span.end());
        if (end > start) {
          String times = "\"ts\":" + micros(start) + ",\"dur\":" + micros(end - start);
          event("X", Span.label(span.activity()), process, thread, times);
        }
        if (span.activity() == Activity.WAITING) {
          waiterChanges.merge(start, 1, Integer::sum);
          waiterChanges.merge(end, -1, Integer::sum);
        }
      }
    }
    int waiters = 0;
    for (Map.Entry<Long, Integer> change : waiterChanges.entrySet()) {
      waiters += change.getValue();
      String sample = "\"ts\":" + micros(change.getKey()) + ",\"args\":{\"now\":" + waiters + "}";
      event("C", "waiters", process, process, sample);
    }
  }

  private void name(String kind, int process, int thread, String name) throws IOException {
    event("M", kind, process, thread, "\"ts\":0,\"args\":{\"name\":" + Text.json(name) + "}");
  }

  private void event(String phase, String name, int process, int thread, String rest)
      throws IOException {
    out.write(separator + "{\"ph\":\"" + phase + "\",\"cat\":\"rubato\",\"name\":");
    out.write(Text.json(name) + ",\"pid\":" + process + ",\"tid\":" + thread + "," + rest + "}");
    separator = ",\n";
  }

  private static long onGrid(long nanos) {
    return nanos - nanos % GRID_NANOS;
  }

  private static String micros(long nanos) {
    return BigDecimal.valueOf(nanos, 3).toPlainString();
  }
}
