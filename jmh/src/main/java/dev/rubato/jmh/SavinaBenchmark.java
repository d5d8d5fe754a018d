package dev.rubato.jmh;

import dev.rubato.ractor.Port;
import dev.rubato.ractor.Ractor;
import dev.rubato.ractor.Sender;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import org.openjdk.jmh.annotations.Benchmark;

/** {@link SavinaWork} on Ractors. */
public class SavinaBenchmark extends SavinaWork {
  record Token(int hops) {}

  @Benchmark
  public void threadRing() throws Exception {
    check(size, Ractor.start(size / LAPS, SavinaBenchmark::leadRing).value());
  }

  private static int leadRing(int members, Port<Token> inbox) throws InterruptedException {
    Sender<Token> next = inbox;
    for (int i = 1; i < members; i++) {
      next = Ractor.spawn(next, SavinaBenchmark::relay);
    }
    Token token = new Token(0);
    for (int lap = 0; lap < LAPS; lap++) {
      next.send(new Token(token.hops() + 1));
      token = inbox.receive();
    }
    next.finish();
    return token.hops();
  }

  private static void relay(Sender<Token> next, Port<Token> inbox) throws InterruptedException {
    for (Token token : inbox) {
      next.send(new Token(token.hops() + 1));
    }
    next.finish();
  }

  sealed interface ToCounter {}

  record Increment(int by) implements ToCounter {}

  record Retrieve(Sender<Long> replyTo) implements ToCounter {}

  @Benchmark
  public void counting() throws Exception {
    check(size, Ractor.start(size, SavinaBenchmark::produce).value());
  }

  private static long produce(int increments, Port<Long> inbox) throws InterruptedException {
    Ractor<ToCounter, Void> counter = Ractor.spawn(SavinaBenchmark::count);
    for (int i = 0; i < increments; i++) {
      counter.send(new Increment(1));
    }
    counter.send(new Retrieve(inbox));
    counter.finish();
    return inbox.receive();
  }

  private static void count(Port<ToCounter> inbox) throws InterruptedException {
    long total = 0;
    for (ToCounter message : inbox) {
      switch (message) {
        case Increment(int by) -> total += by;
        case Retrieve(Sender<Long> replyTo) -> replyTo.send(total);
      }
    }
  }

  record Job(int angle) {}

  @Benchmark
  public void forkJoin() throws Exception {
    check(computed, Ractor.start(size / JOBS_PER_WORKER, (count, _) -> deal(count)).value());
  }

  private static long deal(int count) throws InterruptedException {
    List<Ractor<Job, Long>> workers = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      workers.add(Ractor.start(SavinaBenchmark::work));
    }
    for (int angle = 0; angle < JOBS_PER_WORKER; angle++) {
      for (Ractor<Job, Long> worker : workers) {
        worker.send(new Job(angle));
      }
    }
    return sumOfValues(workers);
  }

  private static long work(Port<Job> inbox) throws InterruptedException {
    long sum = 0;
    for (int i = 0; i < JOBS_PER_WORKER; i++) {
      sum += compute(inbox.receive().angle());
    }
    return sum;
  }

  sealed interface ToCreature {}

  record Meet(Colour colour, Sender<ToCreature> creature) implements ToCreature {}

  record Change(Colour colour) implements ToCreature {}

  @Benchmark
  public void chameneos() throws Exception {
    check(2L * size, Ractor.start(size, SavinaBenchmark::runMall).value());
  }

  private static long runMall(int meetings, Port<Meet> mall) throws InterruptedException {
    List<Ractor<ToCreature, Long>> creatures = new ArrayList<>();
    for (int i = 0; i < meetings / MEETINGS_PER_CREATURE; i++) {
      creatures.add(Ractor.start(Colour.of(i), (colour, inbox) -> roam(colour, mall, inbox)));
    }
    for (int i = 0; i < meetings; i++) {
      Meet first = mall.receive();
      first.creature().send(mall.receive());
    }
    for (int i = 0; i < creatures.size(); i++) {
      mall.receive().creature().finish();
    }
    return sumOfValues(creatures);
  }

  private static long roam(Colour colour, Sender<Meet> mall, Port<ToCreature> inbox)
      throws InterruptedException {
    long meetings = 0;
    mall.send(new Meet(colour, inbox));
    for (ToCreature message : inbox) {
      switch (message) {
        case Meet other -> {
          colour = colour.meet(other.colour());
          other.creature().send(new Change(colour));
        }
        case Change change -> colour = change.colour();
      }
      meetings++;
      mall.send(new Meet(colour, inbox));
    }
    return meetings;
  }

  sealed interface ToPlayer {}

  record Start(List<Sender<ToPlayer>> players) implements ToPlayer {}

  record Ping(int from) implements ToPlayer {}

  record Pong(int from) implements ToPlayer {}

  @Benchmark
  public void big() throws Exception {
    check(size, Ractor.start(size / PINGS_PER_PLAYER, SavinaBenchmark::referee).value());
  }

  private static long referee(int count, Port<Integer> done) throws InterruptedException {
    List<Ractor<ToPlayer, Long>> players = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      players.add(Ractor.start(i, (number, inbox) -> play(number, done, inbox)));
    }
    Start start = new Start(List.copyOf(players));
    for (Ractor<ToPlayer, Long> player : players) {
      player.send(start);
    }
    for (int i = 0; i < count; i++) {
      done.receive();
    }
    players.forEach(Ractor::finish);
    return sumOfValues(players);
  }

  /** Returns how many pings it answered. One that comes before the start waits for it. */
  private static long play(int number, Sender<Integer> referee, Port<ToPlayer> inbox)
      throws InterruptedException {
    List<Ping> early = new ArrayList<>();
    ToPlayer first = inbox.receive();
    for (; first instanceof Ping ping; first = inbox.receive()) {
      early.add(ping);
    }
    List<Sender<ToPlayer>> players = ((Start) first).players();
    for (Ping ping : early) {
      players.get(ping.from()).send(new Pong(number));
    }
    long answered = early.size();
    int pongs = 0;
    SplittableRandom random = new SplittableRandom(number);
    int awaited = random.nextInt(players.size());
    players.get(awaited).send(new Ping(number));
    for (ToPlayer message : inbox) {
      if (message instanceof Ping(int from)) {
        answered++;
        players.get(from).send(new Pong(number));
      } else {
        check(awaited, ((Pong) message).from());
        if (++pongs == PINGS_PER_PLAYER) {
          referee.send(number);
        } else {
          awaited = random.nextInt(players.size());
          players.get(awaited).send(new Ping(number));
        }
      }
    }
    return answered;
  }

  sealed interface ToAccount {}

  record Pay(int amount, Sender<ToAccount> payee) implements ToAccount {}

  record Deposit(int amount, Sender<Receipt> payer) implements ToAccount {}

  enum Receipt {
    PAID
  }

  @Benchmark
  public void banking() throws Exception {
    check(weightedBalances, Ractor.start(size, SavinaBenchmark::tell).value());
  }

  private static long tell(int transfers, Port<Receipt> teller) throws InterruptedException {
    Orders orders = new Orders(transfers);
    List<Ractor<ToAccount, Long>> accounts = new ArrayList<>();
    for (int i = 0; i < orders.accounts; i++) {
      accounts.add(Ractor.start(i, (number, inbox) -> number * keepAccount(teller, inbox)));
    }
    for (int i = 0; i < transfers; i++) {
      Order order = orders.next();
      accounts.get(order.payer()).send(new Pay(order.amount(), accounts.get(order.payee())));
    }
    for (int i = 0; i < transfers; i++) {
      teller.receive();
    }
    accounts.forEach(Ractor::finish);
    return sumOfValues(accounts);
  }

  private static long keepAccount(Sender<Receipt> teller, Port<ToAccount> inbox)
      throws InterruptedException {
    Port<Receipt> receipts = new Port<>();
    long balance = 0;
    for (ToAccount message : inbox) {
      switch (message) {
        case Pay(int amount, Sender<ToAccount> payee) -> {
          balance -= amount;
          payee.send(new Deposit(amount, receipts));
          teller.send(receipts.receive());
        }
        case Deposit(int amount, Sender<Receipt> payer) -> {
          balance += amount;
          payer.send(Receipt.PAID);
        }
      }
    }
    return balance;
  }

  private static long sumOfValues(List<? extends Ractor<?, Long>> ractors)
      throws InterruptedException {
    long sum = 0;
    for (Ractor<?, Long> ractor : ractors) {
      sum += ractor.value();
    }
    return sum;
  }
}
