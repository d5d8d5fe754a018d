package dev.rubato.libraries;

import static dev.rubato.libraries.Rows.copies;
import static dev.rubato.libraries.Rows.gives;
import static dev.rubato.libraries.Rows.job;
import static dev.rubato.libraries.Rows.neverCopies;
import static dev.rubato.libraries.Rows.neverShares;
import static dev.rubato.libraries.Rows.refuses;
import static dev.rubato.libraries.Rows.row;
import static dev.rubato.libraries.Rows.shares;
import static dev.rubato.libraries.Rows.table;
import static org.assertj.core.api.Assertions.assertThat;

import com.codahale.metrics.Meter;
import com.codahale.metrics.MetricRegistry;
import dev.rubato.ractor.RactorPool;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Metrics;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.micrometer.observation.ObservationRegistry;
import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.api.baggage.Baggage;
import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.api.common.Attributes;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.ContextKey;
import io.opentelemetry.sdk.OpenTelemetrySdk;
import io.opentelemetry.sdk.metrics.SdkMeterProvider;
import io.opentelemetry.sdk.trace.ReadableSpan;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.export.SimpleSpanProcessor;
import io.opentelemetry.sdk.trace.export.SpanExporter;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.HdrHistogram.AtomicHistogram;
import org.HdrHistogram.ConcurrentDoubleHistogram;
import org.HdrHistogram.ConcurrentHistogram;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.Recorder;
import org.HdrHistogram.SingleWriterRecorder;
import org.HdrHistogram.SynchronizedHistogram;
import org.apache.commons.logging.LogFactory;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.MarkerManager;
import org.apache.logging.log4j.ThreadContext;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.TestFactory;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;
import org.slf4j.MarkerFactory;

class TelemetryTest {
  /** A job finds nothing of what the job before it left on its thread. */
  static DynamicNode forgets(
      String name, RactorPool.Job<String, ?> put, RactorPool.Job<String, ?> get) {
    return row(
        "the next job does not see " + name,
        () -> {
          try (var pool = RactorPool.create(1)) {
            pool.submit("user", put).get();
            assertThat((Object) pool.submit("user", get).get()).isNull();
          }
        });
  }

  @TestFactory
  List<DynamicNode> loggers() {
    interface Shared {
      Logger LOG = LoggerFactory.getLogger(TelemetryTest.class);
    }
    return table(
        gives(
            "logs",
            false,
            _ -> {
              Shared.LOG.trace("from {}", "a Ractor");
              return Shared.LOG.isTraceEnabled();
            }),
        shares(
            Shared.LOG,
            MarkerFactory.getMarker("a"),
            LogManager.getLogger("a"),
            MarkerManager.getMarker("a"),
            Level.INFO,
            LogFactory.getLog("a"),
            org.apache.log4j.Logger.getLogger("a"),
            org.jboss.logging.Logger.getLogger("a")),
        forgets(
            "the MDC",
            key -> {
              MDC.put(key, "ada");
              return 0;
            },
            MDC::get),
        forgets(
            "the ThreadContext",
            key -> {
              ThreadContext.put(key, "ada");
              return 0;
            },
            ThreadContext::get));
  }

  @TestFactory
  List<DynamicNode> micrometer() {
    interface Shared {
      MeterRegistry REGISTRY = new SimpleMeterRegistry();
      Counter ORDERS = REGISTRY.counter("orders");
      Timer LATENCY = Timer.builder("latency").publishPercentiles(0.5).register(REGISTRY);
      AtomicInteger DEPTH = REGISTRY.gauge("depth", new AtomicInteger());
    }
    return table(
        row(
            "one count for all",
            () -> {
              job(
                  2,
                  amount -> {
                    Shared.ORDERS.increment(amount);
                    return 0;
                  });
              job(
                  Shared.REGISTRY,
                  registry -> {
                    registry.counter("orders").increment();
                    return 0;
                  });
              assertThat(Shared.ORDERS.count()).isEqualTo(3);
            }),
        gives("times", "a", _ -> Shared.LATENCY.recordCallable(() -> "a")),
        shares(
            Shared.REGISTRY.summary("sizes"),
            Shared.REGISTRY.get("depth").gauge(),
            Shared.DEPTH,
            Tags.of("a", "b"),
            Tag.of("a", "b"),
            Metrics.counter("global"),
            ObservationRegistry.create()),
        neverShares(Counter.builder("a")));
  }

  @TestFactory
  List<DynamicNode> dropwizardMetrics() {
    interface Shared {
      MetricRegistry REGISTRY = new MetricRegistry();
      Meter REQUESTS = REGISTRY.meter("requests");
    }
    return table(
        row(
            "one count for all",
            () -> {
              job(
                  2,
                  amount -> {
                    Shared.REQUESTS.mark(amount);
                    Shared.REGISTRY.meter("requests").mark();
                    return 0;
                  });
              assertThat(Shared.REQUESTS.getCount()).isEqualTo(3);
            }),
        shares(
            Shared.REGISTRY.counter("a"),
            Shared.REGISTRY.timer("b"),
            Shared.REGISTRY.histogram("c")));
  }

  @TestFactory
  List<DynamicNode> prometheus() {
    var registry = new PrometheusRegistry();
    var orders =
        io.prometheus.metrics.core.metrics.Counter.builder()
            .name("orders")
            .labelNames("shop")
            .register(registry);
    var simple =
        io.prometheus.client.Counter.build("orders", "Orders.").labelNames("shop").create();
    return table(
        row(
            "one count for all",
            () -> {
              job(
                  "north",
                  shop -> {
                    orders.labelValues(shop).inc();
                    simple.labels(shop).inc();
                    return 0;
                  });
              assertThat(orders.labelValues("north").get() + simple.labels("north").get())
                  .isEqualTo(2);
            }),
        shares(
            registry,
            orders.labelValues("south"),
            io.prometheus.metrics.core.metrics.Histogram.builder().name("a").build(),
            io.prometheus.metrics.core.metrics.Gauge.builder().name("b").build(),
            simple.labels("south"),
            io.prometheus.client.Histogram.build("a", "A.").create(),
            new io.prometheus.client.CollectorRegistry()));
  }

  @TestFactory
  @SuppressWarnings("MustBeClosedChecker") // One job forgets to close its scope.
  List<DynamicNode> openTelemetry() {
    interface Shared {
      OpenTelemetry SDK =
          OpenTelemetrySdk.builder()
              .setTracerProvider(
                  SdkTracerProvider.builder()
                      .addSpanProcessor(SimpleSpanProcessor.create(SpanExporter.composite()))
                      .build())
              .setMeterProvider(SdkMeterProvider.builder().build())
              .build();
      Tracer TRACER = SDK.getTracer("shop");
      AttributeKey<String> USER = AttributeKey.stringKey("user");
      ContextKey<String> TENANT = ContextKey.named("tenant");
    }
    return table(
        gives(
            "starts a span",
            true,
            _ ->
                Shared.TRACER
                    .spanBuilder("a")
                    .setAttribute(Shared.USER, "ada")
                    .startSpan()
                    .isRecording()),
        row(
            "a span keeps what a job adds",
            () -> {
              Span span = Shared.TRACER.spanBuilder("a").startSpan();
              job(span, same -> same.addEvent("priced").isRecording());
              assertThat(((ReadableSpan) span).toSpanData().getEvents()).hasSize(1);
            }),
        gives(
            "a context",
            "north",
            Context.root()
                .with(Shared.TENANT, "north")
                .with(Shared.TRACER.spanBuilder("a").startSpan()),
            context -> context.get(Shared.TENANT)),
        shares(
            Shared.SDK,
            OpenTelemetry.noop(),
            Shared.SDK.getMeter("shop"),
            Shared.SDK.getMeter("shop").counterBuilder("a").build(),
            Shared.SDK.getMeter("shop").histogramBuilder("b").build(),
            Attributes.of(Shared.USER, "ada"),
            Baggage.builder().put("a", "b").build(),
            Span.getInvalid().getSpanContext()),
        neverShares(
            Attributes.builder(),
            Shared.TRACER.spanBuilder("a"),
            Context.root().with(ContextKey.named("buffer"), new StringBuilder())),
        forgets(
            "the current context",
            name -> {
              Context.root().with(Shared.TENANT, name).makeCurrent();
              return 0;
            },
            _ -> Context.current().get(Shared.TENANT)));
  }

  @TestFactory
  List<DynamicNode> hdrHistogram() {
    interface Shared {
      Recorder RECORDER = new Recorder(2);
      Histogram CONCURRENT = new ConcurrentHistogram(2);
    }
    return table(
        row(
            "one record for all",
            () -> {
              job(
                  5,
                  value -> {
                    Shared.RECORDER.recordValue(value);
                    Shared.CONCURRENT.recordValue(value);
                    return 0;
                  });
              assertThat(Shared.RECORDER.getIntervalHistogram()).isEqualTo(Shared.CONCURRENT);
            }),
        shares(new SynchronizedHistogram(2), new AtomicHistogram(1000, 2)),
        copies(new Histogram(2)),
        neverShares(new SingleWriterRecorder(2)),
        neverCopies(new ConcurrentDoubleHistogram(2)),
        refuses(
            "reset",
            _ -> {
              Shared.CONCURRENT.reset();
              return 0;
            }));
  }
}
