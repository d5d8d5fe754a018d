package dev.rubato.examples.orders;

import static java.util.Objects.requireNonNullElseGet;

import dev.rubato.function.ContextPropagator;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpFilter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.UUID;
import org.slf4j.MDC;
import org.springframework.stereotype.Component;

/** Puts a request's id into its lines of the log, also those of a Ractor that it asks. */
@Component
class RequestIds extends HttpFilter {
  private static final String KEY = "request";

  /** Named in {@code META-INF/services}. */
  public static final class Propagator implements ContextPropagator<String> {
    @Override
    public String capture() {
      return MDC.get(KEY);
    }

    @Override
    public AutoCloseable install(String id) {
      String before = capture();
      MDC.put(KEY, id);
      return before == null ? () -> MDC.remove(KEY) : () -> MDC.put(KEY, before);
    }
  }

  @Override
  protected void doFilter(
      HttpServletRequest request, HttpServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    String id =
        requireNonNullElseGet(request.getHeader("X-Request-Id"), UUID.randomUUID()::toString);
    try (var _ = MDC.putCloseable(KEY, id)) {
      chain.doFilter(request, response);
    }
  }
}
