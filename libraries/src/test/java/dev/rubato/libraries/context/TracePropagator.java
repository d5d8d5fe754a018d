package dev.rubato.libraries.context;

import dev.rubato.function.ContextPropagator;
import io.opentelemetry.api.baggage.Baggage;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.context.Context;

/** Passes on OpenTelemetry's span and baggage, and none of what frameworks keep beside them. */
@SuppressWarnings("MustBeClosedChecker") // Rubato closes the scope.
public final class TracePropagator implements ContextPropagator<Context> {
  @Override
  public Context capture() {
    boolean empty = Context.current() == Context.root();
    return empty ? null : Context.root().with(Span.current()).with(Baggage.current());
  }

  @Override
  public AutoCloseable install(Context context) {
    return context.makeCurrent();
  }
}
