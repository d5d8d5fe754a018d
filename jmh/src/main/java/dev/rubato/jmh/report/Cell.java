package dev.rubato.jmh.report;

import java.util.Arrays;
import java.util.Objects;
import org.openjdk.jmh.annotations.OperationsPerInvocation;

/** One thing to measure: a benchmark method, and JMH's options for it, each after a space. */
record Cell(Class<?> type, String method, String options) {
  static Cell of(Class<?> type, String method) {
    return new Cell(type, method, "");
  }

  Cell with(String parameter, Object value) {
    return with("-p " + parameter + "=" + value);
  }

  Cell with(String more) {
    return new Cell(type, method, options + " " + more);
  }

  /** The same work at ten times the size. */
  Cell tenfold() {
    OperationsPerInvocation size =
        Arrays.stream(type.getMethods())
            .filter(candidate -> candidate.getName().equals(method))
            .map(benchmark -> benchmark.getAnnotation(OperationsPerInvocation.class))
            .filter(Objects::nonNull)
            .findAny()
            .orElse(type.getAnnotation(OperationsPerInvocation.class));
    return with("-opi " + 10 * size.value());
  }

  /** Its arguments on JMH's command line, where the first is a pattern that fits only it. */
  @Override
  public String toString() {
    return type.getSimpleName() + "." + method + "$" + options;
  }
}
