package dev.rubato.trace;

import dev.rubato.internal.engine.life.LockDomain;
import dev.rubato.internal.engine.life.ManagedThread;
import dev.rubato.internal.engine.life.RactorScope;
import dev.rubato.internal.engine.thread.LogicalThread;
import dev.rubato.internal.engine.thread.Tracer;
import dev.rubato.internal.engine.thread.Tracer.Activity;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The books of one recording. {@link Recorder}'s lock guards them. Times count from its start. */
final class Ledger {
  /*
   * Whatever is dropped, be it a span or a thread, is the oldest of its kind. So there is a
   * horizon, before which the timeline is cut off and after which it is complete. Sums are kept as
   * the changes come, and lose nothing by it.
   *
   * The carriers run this code, so it links no lambda and concatenates no string.
   */

  static final int MAX_IDLE_LOCKS = 10_000;

  /** What is kept of a lock. */
  static final class LockAccount {
    final LockDomain domain;
    final long number;
    final boolean serial;
    final @Nullable String ractor;
    final Tally tally = new Tally();

    /** How many of its threads have an account. */
    int threads;

    LockAccount(LockDomain domain, long number, LogicalThread thread) {
      this.domain = domain;
      this.number = number;
      serial = thread.lock() != null;
      ractor = RactorScope.ractorLockedBy(thread);
    }
  }

  /** What is kept of a thread. */
  static final class ThreadAccount {
    final Object key;
    final long number;
    final LockAccount lock;
    final Tally tally = new Tally();

    /** Null once the thread has ended, so that its result can be collected. */
    @Nullable LogicalThread thread;

    String name;
    Activity activity;
    long since;

    ThreadAccount(
        LogicalThread thread, long number, LockAccount lock, Activity activity, long since) {
      this.key = keyOf(thread);
      this.thread = thread;
      this.name = thread.name();
      this.number = number;
      this.lock = lock;
      this.activity = activity;
      this.since = since;
    }

    void letGo() {
      if (thread != null) {
        name = thread.name();
        thread = null;
      }
    }
  }

  private final @Nullable LockDomain only;
  private final int maxEnded;
  private final SpanRing spans;
  private final Tally total = new Tally();
  private final Map<LockDomain, LockAccount> locks = new HashMap<>();
  private final Map<Object, ThreadAccount> threads = new HashMap<>();
  private final ArrayDeque<ThreadAccount> ended = new ArrayDeque<>();

  /** How many locks have outlasted the accounts of all their threads. */
  private int idleLocks;

  private long locksSeen;
  private long threadsSeen;

  /** When the newest thread that has been dropped ended. */
  private long horizon;

  /** The reading of {@link System#nanoTime} at which the recording began. */
  long origin;

  private long closedAt = -1;
  private boolean cutShort;

  Ledger(@Nullable LockDomain only, int maxSpans, int maxEnded) {
    this.only = only;
    this.maxEnded = maxEnded;
    spans = new SpanRing(maxSpans);
  }

  /** Returns an object that stands for the thread, and does not keep it alive. */
  private static Object keyOf(LogicalThread thread) {
    if (thread.traceAttachment == null) {
      thread.traceAttachment = new Object();
    }
    return thread.traceAttachment;
  }

  /**
   * Books a change.
   *
   * @param before what the thread did until now, or null if it is new
   */
  void change(LogicalThread thread, @Nullable Activity before, Activity activity, long now) {
    LockDomain domain = ManagedThread.domainOf(thread);
    if (isClosed() || domain == null || !covers(domain)) {
      return;
    }
    ThreadAccount account = threads.get(keyOf(thread));
    if (account == null) {
      // An old thread that has not been heard of has done the same since the start.
      account =
          before == null
              ? open(thread, domain, activity, now, now)
              : open(thread, domain, before, 0, now);
    }
    if (account.activity != activity) {
      move(account, activity, now);
    }
  }

  /** Books a thread that was there at the start, unless it has been heard of since. */
  void discover(LogicalThread thread, long now) {
    Activity activity = Tracer.activityOf(thread);
    if (activity != null && activity != Activity.ENDED && !threads.containsKey(keyOf(thread))) {
      change(thread, activity, activity, now);
    }
  }

  private boolean covers(LockDomain domain) {
    return only == null || only == domain;
  }

  private ThreadAccount open(
      LogicalThread thread, LockDomain domain, Activity activity, long since, long now) {
    LockAccount lock = locks.get(domain);
    if (lock == null) {
      lock = new LockAccount(domain, ++locksSeen, thread);
      locks.put(domain, lock);
    } else if (lock.threads == 0) {
      idleLocks--;
    }
    ThreadAccount account = new ThreadAccount(thread, ++threadsSeen, lock, activity, since);
    threads.put(account.key, account);
    lock.threads++;
    account.tally.admit(activity, since, now);
    lock.tally.admit(activity, since, now);
    total.admit(activity, since, now);
    return account;
  }

  private void move(ThreadAccount account, Activity to, long now) {
    Activity from = account.activity;
    spans.add(account.number, from, account.since, now);
    account.tally.move(from, to, account.since, now);
    account.lock.tally.move(from, to, account.since, now);
    total.move(from, to, account.since, now);
    account.activity = to;
    account.since = now;
    if (to == Activity.ENDED) {
      account.letGo();
      ended.addLast(account);
      if (ended.size() > maxEnded) {
        drop(ended.removeFirst());
      }
    }
  }

  private void drop(ThreadAccount account) {
    threads.remove(account.key);
    horizon = account.since;
    LockAccount lock = account.lock;
    if (--lock.threads > 0) {
      return;
    }
    // A Ractor's lock ends with its threads. Another may get new ones, so it stays if it can.
    if (lock.ractor == null && idleLocks < MAX_IDLE_LOCKS) {
      idleLocks++;
    } else {
      locks.remove(lock.domain);
    }
  }

  boolean isClosed() {
    return closedAt >= 0;
  }

  void close(long now) {
    if (!isClosed()) {
      closedAt = now;
    }
    for (ThreadAccount account : threads.values()) {
      account.letGo();
    }
  }

  /** Closes the books without allocating, because a change could not be booked. */
  void abandon(long now) {
    closedAt = now;
    cutShort = true;
  }

  private long clamp(long now) {
    return isClosed() ? closedAt : now;
  }

  /** Returns null if the lock is not recorded, or may have been dropped. */
  @Nullable Usage usage(LockDomain domain, long now) {
    LockAccount lock = locks.get(domain);
    if (lock != null) {
      return lock.tally.at(clamp(now));
    }
    return covers(domain) && locksSeen == locks.size() ? new Tally().at(0) : null;
  }

  /** Returns null if the thread has no account. */
  @Nullable Usage usage(LogicalThread thread, long now) {
    ThreadAccount account = threads.get(keyOf(thread));
    return account == null ? null : account.tally.at(clamp(now));
  }

  /** Copies the books, and leaves all the work that can wait until the lock is free. */
  Snapshot snapshot(long now) {
    long end = clamp(now);
    List<Snapshot.LockEntry> lockEntries = new ArrayList<>(locks.size());
    for (LockAccount lock : locks.values()) {
      lockEntries.add(
          new Snapshot.LockEntry(lock.number, lock.ractor, lock.serial, lock.tally.at(end)));
    }
    List<Snapshot.ThreadEntry> threadEntries = new ArrayList<>(threads.size());
    for (ThreadAccount account : threads.values()) {
      threadEntries.add(
          new Snapshot.ThreadEntry(
              account.number,
              account.lock.number,
              account.thread == null ? account.name : account.thread.name(),
              account.tally.at(end),
              new Span(account.activity, account.since, end)));
    }
    return new Snapshot(
        Math.max(horizon, spans.horizon()),
        end,
        cutShort,
        total.at(end),
        lockEntries,
        locksSeen,
        threadEntries,
        threadsSeen,
        isClosed() ? spans : new SpanRing(spans));
  }
}
