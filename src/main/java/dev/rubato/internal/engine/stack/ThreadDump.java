package dev.rubato.internal.engine.stack;

import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.management.HotSpotDiagnosticMXBean.ThreadDumpFormat;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Who held and who wanted each monitor. The JVM tells that of virtual threads only in a file. */
public final class ThreadDump {
  private static final Pattern THREAD = Pattern.compile("#(\\d+) \".*");
  private static final Pattern MONITOR = Pattern.compile(" +- (locked|waiting to lock) <(.*)>");

  private final Map<String, Long> holders = new HashMap<>();
  private final Map<Long, String> wanted = new HashMap<>();
  private long threadId;

  private ThreadDump() {}

  /** Looks at all threads, which takes as long as they are many. */
  public static ThreadDump take() {
    try {
      Path folder = Files.createTempDirectory("rubato");
      Path file = folder.resolve("threads").toAbsolutePath();
      try {
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
            .dumpThreads(file.toString(), ThreadDumpFormat.TEXT_PLAIN);
        ThreadDump dump = new ThreadDump();
        try (Stream<String> lines = Files.lines(file)) {
          lines.forEach(dump::read);
        }
        return dump;
      } finally {
        Files.deleteIfExists(file);
        Files.delete(folder);
      }
    } catch (IOException e) {
      throw new UncheckedIOException("cannot tell who holds a monitor: no temporary file", e);
    }
  }

  private void read(String line) {
    Matcher thread = THREAD.matcher(line);
    Matcher monitor = MONITOR.matcher(line);
    if (thread.matches()) {
      threadId = Long.parseLong(thread.group(1));
    } else if (monitor.matches() && monitor.group(1).equals("locked")) {
      holders.put(monitor.group(2), threadId);
    } else if (monitor.matches()) {
      wanted.put(threadId, monitor.group(2));
    }
  }

  /** Returns the name of the monitor that one thread held and another waited for, if any. */
  public @Nullable String monitorBetween(Thread holder, Thread waiter) {
    String monitor = wanted.get(waiter.threadId());
    return Long.valueOf(holder.threadId()).equals(holders.get(monitor)) ? monitor : null;
  }
}
