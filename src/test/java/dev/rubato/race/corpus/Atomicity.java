package dev.rubato.race.corpus;

import dev.rubato.function.Action;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.concurrent.locks.StampedLock;

/** Steps that are each safe, but must be taken as one. */
final class Atomicity {
  private Atomicity() {}

  /** A volatile field makes the read and the write visible, but does not join them. */
  static final class VolatileCounter extends Program {
    private volatile int hits;

    VolatileCounter(boolean fixed) {
      super(fixed);
    }

    @Override
    void run() throws Exception {
      Action<?> hit = fixed ? this::hitAlone : this::hit;
      inParallel(hit, hit);
      check(hits == 2, "a hit was lost");
    }

    private void hit() {
      int before = hits;
      hits = before + 1;
    }

    private synchronized void hitAlone() {
      hit();
    }
  }

  /** The same mistake in a static, which outlives a run unless the tool puts it back. */
  static final class StaticSequence extends Program {
    private static final AtomicLong LAST_ID = new AtomicLong();

    StaticSequence(boolean fixed) {
      super(fixed);
    }

    @Override
    void run() throws Exception {
      long[] ids = new long[2];
      inParallel(() -> ids[0] = nextId(), () -> ids[1] = nextId());
      check(ids[0] != ids[1], "an id was issued twice");
    }

    private long nextId() {
      long id = LAST_ID.incrementAndGet();
      return fixed ? id : LAST_ID.get();
    }
  }

  /** Every method is synchronized, but the balance can change between two of them. */
  static final class Overdraft extends Program {
    private int balance = 100;

    Overdraft(boolean fixed) {
      super(fixed);
    }

    @Override
    void run() throws Exception {
      inParallel(() -> pay(70), () -> pay(60));
      check(covers(0), "the account is overdrawn");
    }

    private void pay(int amount) {
      if (fixed) {
        debitIfCovered(amount);
      } else if (covers(amount)) {
        debit(amount);
      }
    }

    private synchronized boolean covers(int amount) {
      return balance >= amount;
    }

    private synchronized void debit(int amount) {
      balance -= amount;
    }

    private synchronized void debitIfCovered(int amount) {
      if (covers(amount)) {
        debit(amount);
      }
    }
  }

  /** Check, then act, on a concurrent map. */
  static final class SessionCache extends Program {
    private final Map<String, Object> sessions = new ConcurrentHashMap<>();

    SessionCache(boolean fixed) {
      super(fixed);
    }

    @Override
    void run() throws Exception {
      Object[] seen = new Object[2];
      inParallel(() -> seen[0] = session("user"), () -> seen[1] = session("user"));
      check(seen[0] == seen[1], "one user has two sessions");
    }

    private Object session(String user) {
      if (fixed) {
        return sessions.computeIfAbsent(user, _ -> new Object());
      }
      if (!sessions.containsKey(user)) {
        sessions.put(user, new Object());
      }
      return sessions.get(user);
    }
  }

  /** A compound action holds a lock, but not the one that the list itself uses. */
  static final class WrongMonitor extends Program {
    private final List<String> tags = Collections.synchronizedList(new ArrayList<>(List.of("new")));

    WrongMonitor(boolean fixed) {
      super(fixed);
    }

    @Override
    void run() throws Exception {
      String[] last = new String[1];
      inParallel(() -> last[0] = lastTag(), () -> tags.addFirst("urgent"));
      check(last[0].equals("new"), "the last tag was misread");
    }

    private String lastTag() {
      synchronized (fixed ? tags : this) {
        return tags.get(tags.size() - 1);
      }
    }
  }

  /** An audit adds up two accounts while money is in neither. */
  static final class MoneyInFlight extends Program {
    private final Lock lock = new ReentrantLock();
    private final int[] balances = {50, 50};
    private int audited;

    MoneyInFlight(boolean fixed) {
      super(fixed);
    }

    @Override
    void run() throws Exception {
      inParallel(this::transfer, () -> locked(() -> audited = balances[0] + balances[1]));
      check(audited == 100, "the audit missed some money");
    }

    private void transfer() {
      Runnable steps =
          () -> {
            locked(() -> balances[0] -= 10);
            locked(() -> balances[1] += 10);
          };
      if (fixed) {
        locked(steps);
      } else {
        steps.run();
      }
    }

    private void locked(Runnable action) {
      lock.lock();
      try {
        action.run();
      } finally {
        lock.unlock();
      }
    }
  }

  /** A method that looks like a query updates the state under the shared lock. */
  static final class WriteUnderReadLock extends Program {
    private final ReadWriteLock lock = new ReentrantReadWriteLock();
    private volatile int seatsLeft = 1;

    WriteUnderReadLock(boolean fixed) {
      super(fixed);
    }

    @Override
    void run() throws Exception {
      boolean[] seated = new boolean[2];
      inParallel(() -> seated[0] = findSeat(), () -> seated[1] = findSeat());
      check(seated[0] != seated[1], "the last seat was sold twice");
    }

    private boolean findSeat() {
      Lock held = fixed ? lock.writeLock() : lock.readLock();
      held.lock();
      try {
        int left = seatsLeft;
        seatsLeft = Math.max(0, left - 1);
        return left > 0;
      } finally {
        held.unlock();
      }
    }
  }

  /** An optimistic read is validated before its last field is read. */
  static final class EarlyValidation extends Program {
    private final StampedLock lock = new StampedLock();
    private volatile int left;
    private volatile int right = 10;

    EarlyValidation(boolean fixed) {
      super(fixed);
    }

    @Override
    void run() throws Exception {
      Thread mover = start(this::move);
      int width = width();
      mover.join();
      check(width == 10, "the edges are from two positions");
    }

    private void move() {
      long stamp = lock.writeLock();
      left = 5;
      right = 15;
      lock.unlockWrite(stamp);
    }

    private int width() {
      long stamp = lock.tryOptimisticRead();
      int from = left;
      boolean validSoFar = lock.validate(stamp);
      int to = right;
      if (fixed ? lock.validate(stamp) : validSoFar) {
        return to - from;
      }
      stamp = lock.readLock();
      try {
        return right - left;
      } finally {
        lock.unlockRead(stamp);
      }
    }
  }

  /** A reference count is raised from zero, after the resource has been freed. */
  static final class Resurrection extends Program {
    private final AtomicInteger references = new AtomicInteger(1);
    private final AtomicInteger frees = new AtomicInteger();

    Resurrection(boolean fixed) {
      super(fixed);
    }

    @Override
    void run() throws Exception {
      inParallel(
          this::release,
          () -> {
            if (retain()) {
              release();
            }
          });
      check(frees.get() == 1, "the resource was freed twice");
    }

    private boolean retain() {
      if (fixed) {
        return references.getAndUpdate(count -> count == 0 ? 0 : count + 1) > 0;
      }
      return references.get() > 0 && references.incrementAndGet() > 0;
    }

    private void release() {
      if (references.decrementAndGet() == 0) {
        frees.incrementAndGet();
      }
    }
  }
}
