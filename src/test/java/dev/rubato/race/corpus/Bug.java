package dev.rubato.race.corpus;

import static dev.rubato.race.RaceReport.Kind.DATA_RACE;
import static dev.rubato.race.RaceReport.Kind.DEADLOCK;
import static dev.rubato.race.RaceReport.Kind.EXCEPTION;
import static dev.rubato.race.RaceReport.Kind.LIVELOCK;

import dev.rubato.race.RaceAction;
import dev.rubato.race.RaceReport;

/**
 * Every program of the corpus, with what a report must say to have found its bug. They are made by
 * lambdas because Lincheck does not instrument a class that only a constructor reference makes.
 */
@SuppressWarnings("ImmutableEnumChecker") // The lambdas capture nothing.
enum Bug {
  VOLATILE_COUNTER(fixed -> new Atomicity.VolatileCounter(fixed), EXCEPTION, "a hit was lost"),
  STATIC_SEQUENCE(
      fixed -> new Atomicity.StaticSequence(fixed), EXCEPTION, "an id was issued twice"),
  OVERDRAFT(fixed -> new Atomicity.Overdraft(fixed), EXCEPTION, "the account is overdrawn"),
  SESSION_CACHE(fixed -> new Atomicity.SessionCache(fixed), EXCEPTION, "one user has two sessions"),
  WRONG_MONITOR(fixed -> new Atomicity.WrongMonitor(fixed), EXCEPTION, "the last tag was misread"),
  MONEY_IN_FLIGHT(
      fixed -> new Atomicity.MoneyInFlight(fixed), EXCEPTION, "the audit missed some money"),
  WRITE_UNDER_READ_LOCK(
      fixed -> new Atomicity.WriteUnderReadLock(fixed), EXCEPTION, "the last seat was sold twice"),
  EARLY_VALIDATION(
      fixed -> new Atomicity.EarlyValidation(fixed), EXCEPTION, "the edges are from two positions"),
  RESURRECTION(
      fixed -> new Atomicity.Resurrection(fixed), EXCEPTION, "the resource was freed twice"),

  STARTED_TOO_SOON(fixed -> new Ordering.StartedTooSoon(fixed), EXCEPTION, "greeting\" is null"),
  EARLY_COUNT_DOWN(fixed -> new Ordering.EarlyCountDown(fixed), EXCEPTION, "a result is missing"),
  SHUTDOWN_WITHOUT_WAITING(
      fixed -> new Ordering.ShutdownWithoutWaiting(fixed),
      EXCEPTION,
      "a task wrote to the closed log"),
  SLEEP_INSTEAD_OF_JOIN(
      fixed -> new Ordering.SleepInsteadOfJoin(fixed), EXCEPTION, "the loader had not finished"),
  LATE_LISTENER(
      fixed -> new Ordering.LateListener(fixed), EXCEPTION, "the listener was not called once"),
  WRONG_STAGE_JOINED(
      fixed -> new Ordering.WrongStageJoined(fixed), EXCEPTION, "the price was not cached yet"),
  ASYNC_APPEND(fixed -> new Ordering.AsyncAppend(fixed), EXCEPTION, "a leg of the route was lost"),
  MISSING_BARRIER(
      fixed -> new Ordering.MissingBarrier(fixed), EXCEPTION, "a neighbour was a round ahead"),
  STALE_REPLY(
      fixed -> new Ordering.StaleReply(fixed), EXCEPTION, "the reply is to an earlier request"),

  LOST_NOTIFY(fixed -> new Signals.LostNotify(fixed), DEADLOCK, "thread-1 waits for a signal"),
  SIGNAL_ONLY_WHEN_EMPTY(
      fixed -> new Signals.SignalOnlyWhenEmpty(fixed), DEADLOCK, "thread-[12] waits for a signal"),
  LOST_UNPARK(fixed -> new Signals.LostUnpark(fixed), DEADLOCK, "thread-1 is parked"),
  SWALLOWED_INTERRUPT(
      fixed -> new Signals.SwallowedInterrupt(fixed), DEADLOCK, "thread-1 waits in take.. on jobs"),
  STRANDED_MESSAGE(fixed -> new Signals.StrandedMessage(fixed), DEADLOCK, "main waits for handled"),

  IF_INSTEAD_OF_WHILE(
      fixed -> new Buffers.IfInsteadOfWhile(fixed),
      EXCEPTION,
      "a consumer took from an empty buffer"),
  NOTIFY_WAKES_WRONG_SIDE(
      fixed -> new Buffers.NotifyWakesWrongSide(fixed),
      DEADLOCK,
      "thread-[12] waits for a signal.*thread-[34]"),
  SEMAPHORES_SWAPPED(
      fixed -> new Buffers.SemaphoresSwapped(fixed),
      DEADLOCK,
      "thread-[34] waits in acquire.. on filled"),
  RING_SLOT_FREED_EARLY(
      fixed -> new Buffers.RingSlotFreedEarly(fixed), EXCEPTION, "an item was overwritten"),

  OPPOSING_TRANSFERS(
      fixed -> new Deadlocks.OpposingTransfers(fixed),
      DEADLOCK,
      "thread-1 waits .* held by thread-2"),
  PHILOSOPHERS(
      fixed -> new Deadlocks.Philosophers(fixed), DEADLOCK, "thread-5 waits .* held by thread-1"),
  CALLBACK_UNDER_LOCK(
      fixed -> new Deadlocks.CallbackUnderLock(fixed),
      DEADLOCK,
      "thread-2 waits .* held by thread-1"),
  NESTED_MONITOR(
      fixed -> new Deadlocks.NestedMonitor(fixed), DEADLOCK, "thread-1 waits .* held by thread-2"),
  POOL_STARVATION(
      fixed -> new Deadlocks.PoolStarvation(fixed), DEADLOCK, "(?s)worker-1 waits.*worker-2 waits"),
  AFTER_YOU(fixed -> new Deadlocks.AfterYou(fixed), LIVELOCK, "thread-1 spins.*thread-2"),

  RECYCLED_NODE(
      fixed -> new LockFree.RecycledNode(fixed),
      EXCEPTION,
      "a node is both taken and on the stack"),
  WRAPPED_SEQUENCE(
      fixed -> new LockFree.WrappedSequence(fixed), EXCEPTION, "the halves are from two writes"),
  DEQUE_LAST_TASK(fixed -> new LockFree.DequeLastTask(fixed), EXCEPTION, "a task did not run once"),
  DEQUE_STALE_TOP(fixed -> new LockFree.DequeStaleTop(fixed), EXCEPTION, "a task did not run once"),
  PETERSON_SWAPPED(
      fixed -> new LockFree.PetersonSwapped(fixed), EXCEPTION, "two threads held the lock"),
  UNCHECKED_EXCHANGE(
      fixed -> new LockFree.UncheckedExchange(fixed), EXCEPTION, "two threads held the lock"),

  DOUBLE_CHECK_NOT_VOLATILE(
      fixed -> new Publication.DoubleCheckNotVolatile(fixed),
      DATA_RACE,
      "DoubleCheckNotVolatile.plain"),
  DOUBLE_CHECK_ONLY_ONCE(
      fixed -> new Publication.DoubleCheckOnlyOnce(fixed),
      EXCEPTION,
      "the singleton was built twice"),
  DOUBLE_CHECK_PUBLISHED_EARLY(
      fixed -> new Publication.DoubleCheckPublishedEarly(fixed),
      EXCEPTION,
      "the table was still empty"),
  DATA_AND_FLAG(fixed -> new Publication.DataAndFlag(fixed), DATA_RACE, "plainFlag"),
  PLAIN_COUNTER(fixed -> new Publication.PlainCounter(fixed), EXCEPTION, "an increment was lost"),
  SHARED_HASH_MAP(fixed -> new Publication.SharedHashMap(fixed), DATA_RACE, "calls merge"),

  ONE_READER_IN_100(fixed -> new Crowds.OneReaderIn100(fixed), EXCEPTION, "the host had no port"),
  TWO_STAGES_IN_50(
      fixed -> new Crowds.TwoStagesIn50(fixed), EXCEPTION, "the index pointed at nothing"),
  ONE_WRONG_LOCK_IN_50(
      fixed -> new Crowds.OneWrongLockIn50(fixed), EXCEPTION, "the stock is miscounted"),
  STRAGGLER_IN_100(
      fixed -> new Crowds.StragglerIn100(fixed), EXCEPTION, "the header had not arrived"),
  ONE_INVERSION_IN_50(
      fixed -> new Crowds.OneInversionIn50(fixed), DEADLOCK, "thread-8 waits .* held by thread-41"),
  ROLLOVER_IN_100(fixed -> new Crowds.RolloverIn100(fixed), EXCEPTION, "a ticket was forgotten"),

  MEMO_UNDER_GLOBAL_LOCK(
      fixed -> new RubyStyle.MemoUnderGlobalLock(fixed), EXCEPTION, "two connections were opened"),
  POP_UNLESS_EMPTY(fixed -> new RubyStyle.PopUnlessEmpty(fixed), DEADLOCK, "waits in pop"),
  CLOSED_TOO_SOON(fixed -> new RubyStyle.ClosedTooSoon(fixed), EXCEPTION, "ClosedQueueException"),
  MUTEX_ORDER(
      fixed -> new RubyStyle.MutexOrder(fixed), DEADLOCK, "thread-1 waits .* held by thread-2"),
  READ_THEN_WRITE_MESSAGES(
      fixed -> new RubyStyle.ReadThenWriteMessages(fixed), EXCEPTION, "an update was lost");

  private interface Maker {
    Program make(boolean fixed);
  }

  private final Maker maker;
  final RaceReport.Kind kind;

  /** A regular expression that the description of the failure contains. */
  final String evidence;

  Bug(Maker maker, RaceReport.Kind kind, String evidence) {
    this.maker = maker;
    this.kind = kind;
    this.evidence = evidence;
  }

  Program program(boolean fixed) {
    return maker.make(fixed);
  }

  RaceAction body(boolean fixed) {
    return () -> program(fixed).run();
  }
}
