package dev.rubato.jmh.report;

import com.sun.management.OperatingSystemMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.util.Optional;
import java.util.regex.Pattern;

/** Describes the hardware and the JDK that this runs on. */
final class Machine {
  private Machine() {}

  static String describe() {
    long memory =
        ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize();
    String processor =
        find("Model name: *(.+)", "lscpu")
            .or(() -> find("brand_string: *(.+)", "sysctl", "machdep.cpu.brand_string"))
            .orElse(System.getenv().getOrDefault("PROCESSOR_IDENTIFIER", "unknown processor"));
    return "%d × %s (%s), %d GB, %s, %s JDK %s"
        .formatted(
            Runtime.getRuntime().availableProcessors(),
            processor,
            System.getProperty("os.arch"),
            Math.round(memory / Math.pow(2, 30)),
            System.getProperty("os.name"),
            System.getProperty("java.vendor"),
            System.getProperty("java.version"));
  }

  private static Optional<String> find(String pattern, String... command) {
    ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
    builder.environment().put("LC_ALL", "C");
    try (var output = builder.start().getInputStream()) {
      String text = new String(output.readAllBytes(), StandardCharsets.UTF_8);
      return Pattern.compile(pattern).matcher(text).results().findFirst().map(hit -> hit.group(1));
    } catch (IOException noSuchCommand) {
      return Optional.empty();
    }
  }
}
