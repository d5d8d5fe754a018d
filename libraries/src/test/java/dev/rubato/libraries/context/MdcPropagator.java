package dev.rubato.libraries.context;

import dev.rubato.function.ContextPropagator;
import java.util.Map;
import org.slf4j.MDC;

/** Passes on SLF4J's mapped diagnostic context. */
public final class MdcPropagator implements ContextPropagator<Map<String, String>> {
  @Override
  public Map<String, String> capture() {
    Map<String, String> entries = MDC.getCopyOfContextMap();
    return entries == null || entries.isEmpty() ? null : entries;
  }

  @Override
  public AutoCloseable install(Map<String, String> entries) {
    Map<String, String> before = capture();
    MDC.setContextMap(entries);
    return before == null ? MDC::clear : () -> MDC.setContextMap(before);
  }
}
