package dev.rubato.race.structures;

import dev.rubato.race.Linearizability;
import dev.rubato.race.RaceReport.Kind;
import dev.rubato.race.Races;
import java.util.List;
import java.util.Set;

/** Concurrent structures that each have one bug, and a switch that fixes it. */
enum Structure {
  TREIBER_STACK,
  RECYCLING_STACK,
  GROWING_STACK,
  SPIN_LOCK_STACK,
  MICHAEL_SCOTT_QUEUE,
  SEQUENCED_RING,
  TWO_STACK_QUEUE,
  COPY_ON_WRITE_SET,
  LAZY_LIST,
  HARRIS_LIST,
  RESIZING_SET,
  VOLATILE_COUNTER,
  SEQ_LOCK_COUNTER,
  STRIPED_COUNTER,
  PROBING_TABLE,
  CACHING_TABLE;

  Object create(boolean fixed) {
    return switch (this) {
      case TREIBER_STACK -> new Container.TreiberStack(fixed);
      case RECYCLING_STACK -> new Container.RecyclingStack(fixed);
      case GROWING_STACK -> new Container.GrowingStack(fixed);
      case SPIN_LOCK_STACK -> new Container.SpinLockStack(fixed);
      case MICHAEL_SCOTT_QUEUE -> new Container.MichaelScottQueue(fixed);
      case SEQUENCED_RING -> new Container.SequencedRing(fixed);
      case TWO_STACK_QUEUE -> new Container.TwoStackQueue(fixed);
      case COPY_ON_WRITE_SET -> new KeySet.CopyOnWriteSet(fixed);
      case LAZY_LIST -> new KeySet.LazyList(fixed);
      case HARRIS_LIST -> new KeySet.HarrisList(fixed);
      case RESIZING_SET -> new KeySet.ResizingSet(fixed);
      case VOLATILE_COUNTER -> new Counter.VolatileCounter(fixed);
      case SEQ_LOCK_COUNTER -> new Counter.SeqLockCounter(fixed);
      case STRIPED_COUNTER -> new Counter.StripedCounter(fixed);
      case PROBING_TABLE -> new Table.ProbingTable(fixed);
      case CACHING_TABLE -> new Table.CachingTable(fixed);
    };
  }

  /** Returns how the broken one can fail. */
  Set<Kind> symptoms() {
    return switch (this) {
      case SPIN_LOCK_STACK -> Set.of(Kind.LIVELOCK);
      case TWO_STACK_QUEUE -> Set.of(Kind.DEADLOCK);
      case LAZY_LIST -> Set.of(Kind.EXCEPTION, Kind.LIVELOCK); // A removed node may stay linked.
      default -> Set.of(Kind.EXCEPTION);
    };
  }

  /** Returns the check, with the operations and arguments that {@link Contest} gives Lincheck. */
  Linearizability<?> check(boolean fixed) {
    List<Integer> keys = List.of(1, 2, 3);
    return switch (create(fixed)) {
      case Container _ ->
          Races.linearizability(() -> (Container) create(fixed))
              .operation("offer", keys, Container::offer)
              .operation("poll", Container::poll);
      case KeySet _ ->
          Races.linearizability(() -> (KeySet) create(fixed))
              .operation("add", keys, KeySet::add)
              .operation("remove", keys, KeySet::remove)
              .operation("contains", keys, KeySet::contains);
      case Counter _ ->
          Races.linearizability(() -> (Counter) create(fixed))
              .action("add", keys, Counter::add)
              .operation("get", Counter::get);
      default ->
          Races.linearizability(() -> (Table) create(fixed))
              .operation("putOne", keys, (table, key) -> table.put(key, 1))
              .operation("putTwo", keys, (table, key) -> table.put(key, 2))
              .operation("get", keys, Table::get)
              .operation("remove", keys, Table::remove);
    };
  }
}
