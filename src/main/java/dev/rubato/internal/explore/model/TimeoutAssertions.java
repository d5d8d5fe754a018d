package dev.rubato.internal.explore.model;

import dev.rubato.internal.explore.run.ExploredThread;
import dev.rubato.internal.weave.Probe;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AssertionFailureBuilder;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.function.ThrowingSupplier;

/**
 * JUnit's {@code assertTimeout} and {@code assertTimeoutPreemptively}, in virtual time. Unlike
 * other short timeouts, theirs do not race with running threads: they are there to catch a wait.
 */
final class TimeoutAssertions {
  private final Call call;
  private final long limit;
  private final long start;
  private @Nullable Object result;
  private @Nullable Throwable thrown;

  private TimeoutAssertions(Call call) {
    this.call = call;
    this.limit = TimeUnit.NANOSECONDS.convert(call.argument(0, Duration.class));
    this.start = call.run.clock.now();
  }

  static @Nullable Object apply(Call call) throws Throwable {
    return call.run.version() == 1 ? Probe.PROCEED : new TimeoutAssertions(call).check();
  }

  private @Nullable Object check() throws Throwable {
    boolean isPreemptive = call.name().endsWith("Preemptively");
    if (isPreemptive) {
      runInThread();
    } else {
      run();
    }
    call.run.scheduler.abortIfOver(call.thread);
    long excess = call.run.clock.now() - start - limit;
    if (isPreemptive && excess > 0) {
      throw failure("execution timed out after " + millis(limit));
    } else if (thrown != null) {
      throw thrown;
    } else if (excess > 0) {
      throw failure("execution exceeded timeout of " + millis(limit) + " by " + millis(excess));
    }
    return result;
  }

  private void runInThread() throws InterruptedException {
    Thread face = new Thread(this::run, "junit-timeout-thread");
    ExploredThread thread = ThreadModel.start(call.caller, call.site, face, true);
    // This cannot end before the clock has passed the limit, however long the thread is held up.
    long patience = limit + call.run.settings.maxStall.toNanos() + 1;
    ThreadModel.join(call, face, patience < limit ? Long.MAX_VALUE : Math.max(1, patience));
    if (!thread.hasEnded) {
      ThreadModel.interrupt(call.caller, thread);
    }
  }

  private void run() {
    try {
      if (call.site.member.descriptor().endsWith(")V")) {
        call.argument(1, Executable.class).execute();
      } else {
        result = ((ThrowingSupplier<?>) call.argument(1, Object.class)).get();
      }
    } catch (Throwable failure) {
      thrown = failure;
    }
  }

  private AssertionError failure(String reason) {
    Object message = call.arguments.length > 2 ? call.arguments[2] : null;
    return AssertionFailureBuilder.assertionFailure().message(message).reason(reason).build();
  }

  private static String millis(long nanos) {
    return TimeUnit.NANOSECONDS.toMillis(nanos) + " ms";
  }
}
