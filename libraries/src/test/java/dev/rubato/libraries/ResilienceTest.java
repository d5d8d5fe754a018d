package dev.rubato.libraries;

import static dev.rubato.libraries.Fixtures.FORMATTER;
import static dev.rubato.libraries.Fixtures.year;
import static dev.rubato.libraries.Rows.gives;
import static dev.rubato.libraries.Rows.job;
import static dev.rubato.libraries.Rows.neverCopies;
import static dev.rubato.libraries.Rows.neverShares;
import static dev.rubato.libraries.Rows.refuses;
import static dev.rubato.libraries.Rows.row;
import static dev.rubato.libraries.Rows.shares;
import static dev.rubato.libraries.Rows.table;
import static org.assertj.core.api.Assertions.assertThat;

import dev.failsafe.Failsafe;
import dev.failsafe.FailsafeExecutor;
import dev.failsafe.RetryPolicy;
import dev.failsafe.Timeout;
import io.github.bucket4j.Bandwidth;
import io.github.bucket4j.Bucket;
import io.github.bucket4j.local.SynchronizationStrategy;
import io.github.resilience4j.bulkhead.Bulkhead;
import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import io.github.resilience4j.circuitbreaker.CircuitBreakerConfig;
import io.github.resilience4j.circuitbreaker.CircuitBreakerRegistry;
import io.github.resilience4j.ratelimiter.RateLimiter;
import io.github.resilience4j.retry.Retry;
import io.github.resilience4j.retry.RetryConfig;
import io.github.resilience4j.timelimiter.TimeLimiter;
import io.reactivex.rxjava3.core.Observable;
import io.reactivex.rxjava3.disposables.CompositeDisposable;
import io.reactivex.rxjava3.subjects.PublishSubject;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.TestFactory;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.core.scheduler.Schedulers;
import reactor.util.context.Context;
import reactor.util.function.Tuples;

class ResilienceTest {
  @TestFactory
  List<DynamicNode> resilience4j() {
    interface Shared {
      CircuitBreaker BREAKER = CircuitBreaker.ofDefaults("a");
      Retry RETRY =
          Retry.of(
              "a", RetryConfig.custom().retryOnException(IOException.class::isInstance).build());
    }
    class Wrong {
      static final Retry HEARD = Retry.ofDefaults("a");

      static {
        HEARD.getEventPublisher().onRetry(_ -> year());
      }
    }
    return table(
        row(
            "one breaker for all",
            () -> {
              job("a", text -> Shared.BREAKER.executeSupplier(() -> text));
              assertThat(Shared.BREAKER.getMetrics().getNumberOfSuccessfulCalls()).isOne();
            }),
        gives("retries", "a", _ -> Shared.RETRY.executeSupplier(() -> "a")),
        shares(
            RateLimiter.ofDefaults("a"),
            Bulkhead.ofDefaults("a"),
            TimeLimiter.ofDefaults(),
            CircuitBreakerRegistry.ofDefaults(),
            CircuitBreakerConfig.ofDefaults(),
            RetryConfig.ofDefaults()),
        refuses(FORMATTER, _ -> Wrong.HEARD.executeSupplier(() -> "a")));
  }

  @TestFactory
  List<DynamicNode> failsafe() {
    interface Shared {
      RetryPolicy<Object> RETRY =
          RetryPolicy.builder().handle(IOException.class).withMaxRetries(2).build();
      FailsafeExecutor<Object> GUARDED =
          Failsafe.with(RETRY, dev.failsafe.CircuitBreaker.ofDefaults());
    }
    interface Wrong {
      RetryPolicy<Object> HEARD = RetryPolicy.builder().onRetry(_ -> year()).build();
    }
    return table(
        gives("a policy", "a", _ -> Failsafe.with(Shared.RETRY).get(() -> "a")),
        gives("an executor", "a", _ -> Shared.GUARDED.get(() -> "a")),
        shares(
            dev.failsafe.RateLimiter.smoothBuilder(Duration.ofSeconds(1)).build(),
            Timeout.of(Duration.ofSeconds(1)),
            dev.failsafe.Bulkhead.of(1)),
        neverShares(RetryPolicy.builder()),
        refuses("onFailure", _ -> Shared.GUARDED.onFailure(_ -> {})),
        refuses(FORMATTER, _ -> Failsafe.with(Wrong.HEARD).get(() -> "a")));
  }

  @TestFactory
  List<DynamicNode> bucket4j() {
    interface Shared {
      Bandwidth LIMIT =
          Bandwidth.builder().capacity(3).refillIntervally(3, Duration.ofDays(1)).build();
      Bucket BUCKET = Bucket.builder().addLimit(LIMIT).build();
    }
    return table(
        row(
            "one bucket for all",
            () -> {
              job(2, tokens -> Shared.BUCKET.tryConsume(tokens));
              assertThat(Shared.BUCKET.getAvailableTokens()).isOne();
            }),
        shares(
            Shared.LIMIT,
            Bucket.builder()
                .addLimit(Shared.LIMIT)
                .withSynchronizationStrategy(SynchronizationStrategy.SYNCHRONIZED)
                .build()),
        neverShares(
            Bucket.builder()
                .addLimit(Shared.LIMIT)
                .withSynchronizationStrategy(SynchronizationStrategy.NONE)
                .build()));
  }

  @TestFactory
  List<DynamicNode> reactor() {
    interface Wrong {
      Mono<String> YEAR = Mono.fromSupplier(() -> year());
      Mono<StringBuilder> BUFFER = Mono.just(new StringBuilder());
    }
    return table(
        gives(
            "a pipeline of its own",
            List.of(2, 4),
            _ -> Flux.range(1, 2).map(n -> 2 * n).collectList().block()),
        shares(
            Schedulers.immediate(),
            Schedulers.parallel(),
            Context.of("a", 1),
            Tuples.of(1, 2),
            Mono.just(1),
            reactor.util.retry.Retry.max(2)),
        neverCopies(Sinks.many().multicast().onBackpressureBuffer()),
        refuses(FORMATTER, _ -> Wrong.YEAR.block()),
        refuses("BUFFER", _ -> Wrong.BUFFER.block().append(1).length()));
  }

  @TestFactory
  List<DynamicNode> rxJava() {
    return table(
        gives(
            "a pipeline of its own",
            List.of(2, 4),
            _ -> Observable.range(1, 2).map(n -> 2 * n).toList().blockingGet()),
        shares(io.reactivex.rxjava3.schedulers.Schedulers.computation()),
        neverShares(PublishSubject.create()),
        neverCopies(PublishSubject.create(), new CompositeDisposable()));
  }
}
