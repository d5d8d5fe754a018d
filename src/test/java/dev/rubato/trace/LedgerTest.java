package dev.rubato.trace;

import static dev.rubato.internal.engine.thread.Tracer.Activity.BLOCKED;
import static dev.rubato.internal.engine.thread.Tracer.Activity.ENDED;
import static dev.rubato.internal.engine.thread.Tracer.Activity.OUTSIDE;
import static dev.rubato.internal.engine.thread.Tracer.Activity.RUNNING;
import static dev.rubato.internal.engine.thread.Tracer.Activity.WAITING;
import static dev.rubato.trace.Script.MILLI;
import static dev.rubato.trace.Script.lanes;
import static java.time.Duration.ZERO;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rubato.internal.engine.life.ManagedThread;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class LedgerTest {
  @Test
  void addsUpEachActivityForThreadAndLock() {
    Script script = new Script();
    ManagedThread a = script.thread();
    ManagedThread b = script.thread();
    script.at(0, a, WAITING).at(1, a, RUNNING).at(2, b, WAITING).at(10, a, BLOCKED);
    script.at(10, b, RUNNING).at(13, b, OUTSIDE).at(20, b, RUNNING).at(25, a, WAITING);

    assertThat(script.ledger.usage(a, 30 * MILLI))
        .isEqualTo(new Usage(ofMillis(9), ofMillis(6), ofMillis(15), ZERO, ofMillis(1), 1, 1));
    assertThat(script.ledger.usage(b, 30 * MILLI))
        .isEqualTo(new Usage(ofMillis(13), ofMillis(8), ZERO, ofMillis(7), ofMillis(8), 1, 0));
    assertThat(script.ledger.usage(script.lock, 30 * MILLI))
        .isEqualTo(
            new Usage(ofMillis(22), ofMillis(14), ofMillis(15), ofMillis(7), ofMillis(8), 2, 1))
        .isEqualTo(script.traceAt(30).total());
  }

  @Test
  void oldThreadHasDoneTheSameSinceTheStart() {
    Script script = new Script();
    script.ledger.change(script.thread(), BLOCKED, WAITING, 7 * MILLI);

    assertThat(lanes(script.traceAt(9)).getFirst().spans)
        .containsExactly(new Span(BLOCKED, 0, 7 * MILLI), new Span(WAITING, 7 * MILLI, 9 * MILLI));
    assertThat(script.traceAt(9).total().blocked()).isEqualTo(ofMillis(7));
  }

  @Test
  void sumsOutlastTheRangeOfALong() {
    Script script = new Script();
    for (int i = 0; i < 1_000; i++) {
      script.at(0, script.thread(), BLOCKED);
    }
    Duration year = Duration.ofDays(365);

    assertThat(script.traceAt(year.toMillis()).total().blocked())
        .isCloseTo(year.multipliedBy(1_000), ofMillis(1));
  }

  @Test
  void fullRingCutsTheStartOfTheTimelineAndKeepsTheSums() {
    Script script = new Script(3, 10);
    ManagedThread idle = script.thread();
    ManagedThread busy = script.thread();
    script.at(0, idle, BLOCKED);
    for (int millis = 0; millis <= 10; millis++) {
      script.at(millis, busy, millis % 2 == 0 ? RUNNING : WAITING);
    }
    Trace trace = script.traceAt(11);

    assertThat(trace.dropped()).isEqualTo(new Trace.Dropped(ofMillis(7), 7, 0, 0));
    assertThat(lanes(trace).get(0).spans).containsExactly(new Span(BLOCKED, 7 * MILLI, 11 * MILLI));
    assertThat(lanes(trace).get(1).spans)
        .extracting(span -> span.start() / MILLI)
        .containsExactly(7L, 8L, 9L, 10L);
    assertThat(trace.total().running()).isEqualTo(ofMillis(6));
    assertThat(trace.total().switches()).isEqualTo(5);
  }

  @Test
  void ringThatIsJustFullDropsNothing() {
    Script script = new Script(2, 2).brief(0, Script.ractor("a")).brief(1, Script.ractor("b"));

    assertThat(script.traceAt(5).dropped()).isEqualTo(new Trace.Dropped(ZERO, 0, 0, 0));
    assertThat(script.traceAt(5).caveats()).isEmpty();
  }

  @Test
  void threadsThatEndedFirstAreDroppedAndStayInTheSums() {
    Script script = new Script(100, 2);
    ManagedThread first = script.thread();
    script.brief(0, first).brief(1, script.thread());
    script.brief(2, script.thread()).brief(3, script.thread());
    Trace trace = script.traceAt(5);

    assertThat(trace.dropped()).isEqualTo(new Trace.Dropped(ofMillis(2), 2, 2, 0));
    assertThat(lanes(trace)).hasSize(2);
    assertThat(trace.locks().getFirst().usage().running()).isEqualTo(ofMillis(4));
    assertThat(script.ledger.usage(first, 5 * MILLI)).isNull();
  }

  @Test
  void idleLockKeepsItsSumsWhileRactorsComeAndGo() {
    Script script = new Script(100, 1);
    script.brief(0, script.thread());
    int ractors = Ledger.MAX_IDLE_LOCKS + 10;
    for (int i = 1; i <= ractors; i++) {
      script.brief(i, Script.ractor("worker"));
    }
    Trace trace = script.brief(ractors + 1, script.thread()).traceAt(ractors + 2);

    assertThat(trace.locks()).extracting(Trace.Group::name).containsExactly("lock 1");
    assertThat(trace.locks().getFirst().usage().running()).isEqualTo(ofMillis(2));
    assertThat(trace.dropped().locks()).isEqualTo(ractors);
    assertThat(trace.total().running()).isEqualTo(ofMillis(ractors + 2));
  }

  @Test
  void idleLocksAreLimitedAndADroppedOneIsNotReportedAsUnused() {
    Script script = new Script(100, 1);
    for (int i = 0; i < Ledger.MAX_IDLE_LOCKS; i++) {
      script.brief(i, ManagedThread.under(Script.newLock()));
    }
    script.brief(20_000, script.thread()).brief(20_001, ManagedThread.under(Script.newLock()));

    assertThat(script.traceAt(30_000).locks()).hasSize(Ledger.MAX_IDLE_LOCKS + 1);
    assertThat(script.ledger.usage(script.lock, 30_000 * MILLI)).isNull();
  }

  @Test
  void abandonedLedgerKeepsWhatItHadAndSaysSo() {
    Script script = new Script();
    ManagedThread thread = script.thread();
    script.at(0, thread, RUNNING).ledger.abandon(4 * MILLI);
    Trace trace = script.at(6, thread, ENDED).traceAt(9);

    assertThat(trace.duration()).isEqualTo(ofMillis(4));
    assertThat(trace.total().running()).isEqualTo(ofMillis(4));
    assertThat(trace.toString()).contains("ended early");
  }
}
