package dev.rubato.trace;

import dev.rubato.internal.engine.life.LockDomain;
import dev.rubato.internal.engine.life.ManagedThread;
import dev.rubato.internal.engine.life.UnstartedThreads;
import dev.rubato.internal.engine.thread.Tracer.Activity;
import java.time.Duration;
import java.util.List;

/** Feeds a ledger with changes at chosen times, from threads that are never started. */
final class Script {
  static final long MILLI = 1_000_000;

  final Ledger ledger;
  final LockDomain lock = newLock();

  Script() {
    this(1_000_000, 1_000);
  }

  Script(int maxSpans, int maxEnded) {
    ledger = new Ledger(null, maxSpans, maxEnded);
  }

  static LockDomain newLock() {
    return LockDomain.serial(Duration.ofMillis(100));
  }

  ManagedThread thread() {
    return ManagedThread.under(lock);
  }

  /** Returns the first thread of a Ractor, which is the one kind that is born with a given name. */
  static ManagedThread ractor(String name) {
    return UnstartedThreads.ractor(name);
  }

  Script at(long millis, ManagedThread thread, Activity activity) {
    ledger.change(thread, null, activity, millis * MILLI);
    return this;
  }

  /** Lets a thread run for one millisecond and end. */
  Script brief(long millis, ManagedThread thread) {
    return at(millis, thread, Activity.RUNNING).at(millis + 1, thread, Activity.ENDED);
  }

  Trace traceAt(long millis) {
    return ledger.snapshot(millis * MILLI).toTrace();
  }

  static List<Trace.Lane> lanes(Trace trace) {
    return trace.locks().stream().flatMap(lock -> lock.threads().stream()).toList();
  }
}
