package dev.rubato.jmh;

import static dev.rubato.jmh.Pekko.finish;
import static org.apache.pekko.actor.typed.javadsl.Behaviors.receiveMessage;
import static org.apache.pekko.actor.typed.javadsl.Behaviors.same;
import static org.apache.pekko.actor.typed.javadsl.Behaviors.setup;
import static org.apache.pekko.actor.typed.javadsl.Behaviors.stopped;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Warmup;

/**
 * {@link SavinaWork} on Pekko's typed actors. They keep their state in fields and switch on the
 * message, which spares Pekko a new behaviour for each message, and its builder's search.
 */
@Warmup(iterations = Pekko.WARM_UP_SECONDS, time = 1)
public class PekkoSavinaBenchmark extends SavinaWork {
  private static <M> long run(
      Pekko pekko, BiFunction<ActorContext<M>, CompletableFuture<Long>, Behavior<M>> root) {
    return pekko.<M>run(result -> setup(context -> root.apply(context, result)));
  }

  /** Finishes with the sum of so many totals, one from each actor. */
  private static <M> Behavior<M> sumOfTotals(int count, CompletableFuture<Long> result) {
    long[] countAndSum = new long[2];
    return receiveMessage(
        message -> {
          countAndSum[1] += ((Total) message).value();
          return ++countAndSum[0] == count ? finish(result, countAndSum[1]) : same();
        });
  }

  record Total(long value) implements ToMall, ToReferee, ToTeller {}

  record Token(int hops) {}

  @Benchmark
  public void threadRing(Pekko pekko) {
    check(size, run(pekko, this::leadRing));
  }

  private Behavior<Token> leadRing(ActorContext<Token> context, CompletableFuture<Long> result) {
    ActorRef<Token> next = context.getSelf();
    for (int i = 1; i < size / LAPS; i++) {
      next = context.spawnAnonymous(relay(next));
    }
    ActorRef<Token> first = next;
    first.tell(new Token(1));
    int[] laps = new int[1];
    return receiveMessage(
        token -> {
          if (++laps[0] == LAPS) {
            return finish(result, token.hops());
          }
          first.tell(new Token(token.hops() + 1));
          return same();
        });
  }

  private static Behavior<Token> relay(ActorRef<Token> next) {
    return receiveMessage(
        token -> {
          next.tell(new Token(token.hops() + 1));
          return same();
        });
  }

  sealed interface ToCounter {}

  record Increment(int by) implements ToCounter {}

  record Retrieve(ActorRef<Total> replyTo) implements ToCounter {}

  @Benchmark
  public void counting(Pekko pekko) {
    check(size, run(pekko, this::produce));
  }

  private Behavior<Total> produce(ActorContext<Total> context, CompletableFuture<Long> result) {
    ActorRef<ToCounter> counter = context.spawnAnonymous(count());
    for (int i = 0; i < size; i++) {
      counter.tell(new Increment(1));
    }
    counter.tell(new Retrieve(context.getSelf()));
    return sumOfTotals(1, result);
  }

  private static Behavior<ToCounter> count() {
    long[] total = new long[1];
    return receiveMessage(
        message -> {
          switch (message) {
            case Increment(int by) -> total[0] += by;
            case Retrieve(ActorRef<Total> replyTo) -> replyTo.tell(new Total(total[0]));
          }
          return same();
        });
  }

  record Job(int angle) {}

  @Benchmark
  public void forkJoin(Pekko pekko) {
    check(computed, run(pekko, this::deal));
  }

  private Behavior<Total> deal(ActorContext<Total> context, CompletableFuture<Long> result) {
    List<ActorRef<Job>> workers = new ArrayList<>();
    for (int i = 0; i < size / JOBS_PER_WORKER; i++) {
      workers.add(context.spawnAnonymous(work(context.getSelf())));
    }
    for (int angle = 0; angle < JOBS_PER_WORKER; angle++) {
      for (ActorRef<Job> worker : workers) {
        worker.tell(new Job(angle));
      }
    }
    return sumOfTotals(workers.size(), result);
  }

  private static Behavior<Job> work(ActorRef<Total> dealer) {
    long[] countAndSum = new long[2];
    return receiveMessage(
        job -> {
          countAndSum[1] += compute(job.angle());
          if (++countAndSum[0] < JOBS_PER_WORKER) {
            return same();
          }
          dealer.tell(new Total(countAndSum[1]));
          return stopped();
        });
  }

  sealed interface ToMall {}

  sealed interface ToCreature {}

  record Meet(Colour colour, ActorRef<ToCreature> creature) implements ToMall, ToCreature {}

  record Change(Colour colour) implements ToCreature {}

  /** Asks an actor to give its total and end. */
  enum Stop implements ToCreature, ToPlayer, ToAccount {
    STOP
  }

  @Benchmark
  public void chameneos(Pekko pekko) {
    check(2L * size, run(pekko, this::runMall));
  }

  private Behavior<ToMall> runMall(ActorContext<ToMall> context, CompletableFuture<Long> result) {
    int creatures = size / MEETINGS_PER_CREATURE;
    ActorRef<ToMall> self = context.getSelf();
    for (int i = 0; i < creatures; i++) {
      Colour colour = Colour.of(i);
      context.<ToCreature>spawnAnonymous(setup(own -> roam(colour, self, own.getSelf())));
    }
    var mall =
        new Object() {
          Meet waiting;
          int meetings;
          int faded;
          long sum;
        };
    return receiveMessage(
        message -> {
          if (!(message instanceof Meet meet)) {
            mall.sum += ((Total) message).value();
            return ++mall.faded == creatures ? finish(result, mall.sum) : same();
          }
          if (mall.meetings == size) {
            meet.creature().tell(Stop.STOP);
          } else if (mall.waiting == null) {
            mall.waiting = meet;
          } else {
            mall.meetings++;
            mall.waiting.creature().tell(meet);
            mall.waiting = null;
          }
          return same();
        });
  }

  private static Behavior<ToCreature> roam(
      Colour first, ActorRef<ToMall> mall, ActorRef<ToCreature> self) {
    var creature =
        new Object() {
          Colour colour = first;
          long meetings;
        };
    mall.tell(new Meet(first, self));
    return receiveMessage(
        message -> {
          switch (message) {
            case Meet other -> {
              creature.colour = creature.colour.meet(other.colour());
              other.creature().tell(new Change(creature.colour));
            }
            case Change change -> creature.colour = change.colour();
            case Stop _ -> {
              mall.tell(new Total(creature.meetings));
              return stopped();
            }
          }
          creature.meetings++;
          mall.tell(new Meet(creature.colour, self));
          return same();
        });
  }

  sealed interface ToReferee {}

  sealed interface ToPlayer {}

  record Start(List<ActorRef<ToPlayer>> players) implements ToPlayer {}

  record Ping(int from) implements ToPlayer {}

  record Pong(int from) implements ToPlayer {}

  record Done(int player) implements ToReferee {}

  @Benchmark
  public void big(Pekko pekko) {
    check(size, run(pekko, this::referee));
  }

  private Behavior<ToReferee> referee(
      ActorContext<ToReferee> context, CompletableFuture<Long> result) {
    List<ActorRef<ToPlayer>> players = new ArrayList<>();
    for (int i = 0; i < size / PINGS_PER_PLAYER; i++) {
      players.add(context.spawnAnonymous(receiveMessage(new Player(i, context.getSelf())::on)));
    }
    Start start = new Start(List.copyOf(players));
    players.forEach(player -> player.tell(start));
    return stopAllAfter(players.size(), players, result);
  }

  /** Waits for so many messages, then stops the actors and sums their totals. */
  private static <M> Behavior<M> stopAllAfter(
      int messages, List<? extends ActorRef<? super Stop>> actors, CompletableFuture<Long> result) {
    int[] received = new int[1];
    return receiveMessage(
        _ -> {
          if (++received[0] < messages) {
            return same();
          }
          actors.forEach(actor -> actor.tell(Stop.STOP));
          return sumOfTotals(actors.size(), result);
        });
  }

  /** Its total is how many pings it answered. One that comes before the start waits for it. */
  private static final class Player {
    private final int number;
    private final ActorRef<ToReferee> referee;
    private final SplittableRandom random;
    private final List<Ping> early = new ArrayList<>();
    private List<ActorRef<ToPlayer>> players;
    private int awaited;
    private int pongs;
    private long answered;

    Player(int number, ActorRef<ToReferee> referee) {
      this.number = number;
      this.referee = referee;
      random = new SplittableRandom(number);
    }

    Behavior<ToPlayer> on(ToPlayer message) {
      switch (message) {
        case Ping ping -> answer(ping);
        case Pong(int from) -> {
          check(awaited, from);
          if (++pongs == PINGS_PER_PLAYER) {
            referee.tell(new Done(number));
          } else {
            ping();
          }
        }
        case Start start -> {
          players = start.players();
          early.forEach(this::answer);
          ping();
        }
        case Stop _ -> {
          referee.tell(new Total(answered));
          return stopped();
        }
      }
      return same();
    }

    private void answer(Ping ping) {
      if (players == null) {
        early.add(ping);
      } else {
        answered++;
        players.get(ping.from()).tell(new Pong(number));
      }
    }

    private void ping() {
      awaited = random.nextInt(players.size());
      players.get(awaited).tell(new Ping(number));
    }
  }

  sealed interface ToTeller {}

  sealed interface ToAccount {}

  record Pay(int amount, ActorRef<ToAccount> payee) implements ToAccount {}

  record Deposit(int amount, ActorRef<ToAccount> payer) implements ToAccount {}

  enum Receipt implements ToAccount, ToTeller {
    PAID
  }

  @Benchmark
  public void banking(Pekko pekko) {
    check(weightedBalances, run(pekko, this::tell));
  }

  private Behavior<ToTeller> tell(ActorContext<ToTeller> context, CompletableFuture<Long> result) {
    Orders orders = new Orders(size);
    ActorRef<ToTeller> self = context.getSelf();
    List<ActorRef<ToAccount>> accounts = new ArrayList<>();
    for (int i = 0; i < orders.accounts; i++) {
      int number = i;
      accounts.add(
          context.spawnAnonymous(
              setup(own -> receiveMessage(new Account(number, self, own.getSelf())::on))));
    }
    for (int i = 0; i < size; i++) {
      Order order = orders.next();
      accounts.get(order.payer()).tell(new Pay(order.amount(), accounts.get(order.payee())));
    }
    return stopAllAfter(size, accounts, result);
  }

  /** Keeps its own stash, because Pekko's would replay all that waits after every payment. */
  private static final class Account {
    private final int number;
    private final ActorRef<ToTeller> teller;
    private final ActorRef<ToAccount> self;
    private final Queue<ToAccount> stash = new ArrayDeque<>();
    private boolean paying;
    private long balance;

    Account(int number, ActorRef<ToTeller> teller, ActorRef<ToAccount> self) {
      this.number = number;
      this.teller = teller;
      this.self = self;
    }

    Behavior<ToAccount> on(ToAccount message) {
      if (message == Stop.STOP) {
        teller.tell(new Total(number * balance));
        return stopped();
      }
      if (message == Receipt.PAID) {
        teller.tell(Receipt.PAID);
        paying = false;
        while (!paying && !stash.isEmpty()) {
          serve(stash.remove());
        }
      } else if (paying) {
        stash.add(message);
      } else {
        serve(message);
      }
      return same();
    }

    private void serve(ToAccount message) {
      if (message instanceof Pay(int amount, ActorRef<ToAccount> payee)) {
        balance -= amount;
        paying = true;
        payee.tell(new Deposit(amount, self));
      } else if (message instanceof Deposit(int amount, ActorRef<ToAccount> payer)) {
        balance += amount;
        payer.tell(Receipt.PAID);
      }
    }
  }
}
