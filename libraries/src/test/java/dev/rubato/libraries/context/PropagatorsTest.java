package dev.rubato.libraries.context;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rubato.GlobalLock;
import dev.rubato.fiber.Async;
import dev.rubato.ractor.Port;
import dev.rubato.ractor.Ractor;
import dev.rubato.ractor.RactorPool;
import io.opentelemetry.api.baggage.Baggage;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanId;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.context.Context;
import io.opentelemetry.sdk.trace.ReadableSpan;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.export.SimpleSpanProcessor;
import io.opentelemetry.sdk.trace.export.SpanExporter;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.slf4j.MDC;

@Timeout(120)
class PropagatorsTest {
  private static final Tracer TRACER =
      SdkTracerProvider.builder()
          .addSpanProcessor(SimpleSpanProcessor.create(SpanExporter.composite()))
          .build()
          .get("shop");
  private static final Duration LONG = Duration.ofMinutes(10);

  enum Way {
    SUBMIT,
    MAP,
    ASK,
    ASK_ASYNC,
    HANDLER,
    STAGE,
    TASK,
    LOCK
  }

  record Look(Port<String> reply) {}

  private final RactorPool pool = RactorPool.create(1);
  private final Ractor<Look, Void> body =
      Ractor.spawn(
          inbox -> {
            for (Look look : inbox) {
              look.reply().send(work());
            }
          });
  private final Ractor<Look, Void> handler = Ractor.serve(look -> look.reply().send(work()));

  @AfterEach
  void end() {
    pool.close();
    body.finish();
    handler.finish();
  }

  /** Returns what a log line and a child span would carry. */
  private static String work() {
    Span.current().addEvent("worked");
    Span child = TRACER.spanBuilder("child").startSpan();
    return "%s %s %s"
        .formatted(
            MDC.get("request"),
            Baggage.current().getEntryValue("tenant"),
            ((ReadableSpan) child).getParentSpanContext().getSpanId());
  }

  private String workBy(Way way) throws Exception {
    return switch (way) {
      case SUBMIT -> pool.submit(0, _ -> work()).get();
      case MAP -> pool.map(List.of(0), _ -> work()).getFirst();
      case ASK -> body.ask(Look::new, LONG);
      case ASK_ASYNC -> body.<String>askAsync(Look::new, LONG).get();
      case HANDLER -> handler.ask(Look::new, LONG);
      case STAGE -> {
        Port<Look> port = new Port<>();
        CountDownLatch ran = new CountDownLatch(1);
        CompletableFuture<String> stage = port.askAsync(Look::new, LONG).thenApply(_ -> work());
        var _ = stage.whenComplete((_, _) -> ran.countDown());
        port.receive().reply().send("");
        ran.await();
        yield stage.get();
      }
      case TASK -> Async.call(task -> task.async(_ -> work()).value());
      case LOCK -> GlobalLock.create().call(PropagatorsTest::work);
    };
  }

  @ParameterizedTest
  @EnumSource
  void requestIsFollowedAndTheNextFindsNothingOfIt(Way way) throws Exception {
    Span span = TRACER.spanBuilder("request").startSpan();
    Baggage baggage = Baggage.builder().put("tenant", "north").build();
    try (var _ = MDC.putCloseable("request", "r1");
        var _ = Context.root().with(span).with(baggage).makeCurrent()) {
      assertThat(workBy(way)).isEqualTo("r1 north " + span.getSpanContext().getSpanId());
    }
    assertThat(workBy(way)).isEqualTo("null null " + SpanId.getInvalid());
    assertThat(((ReadableSpan) span).toSpanData().getEvents()).hasSize(1);
  }

  @Test
  void spanOfAnotherProcessIsFollowedToo() throws Exception {
    var remote = TRACER.spanBuilder("caller").startSpan().getSpanContext();
    try (var _ = Span.wrap(remote).makeCurrent()) {
      assertThat(workBy(Way.SUBMIT)).isEqualTo("null null " + remote.getSpanId());
    }
  }
}
