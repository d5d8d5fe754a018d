package dev.rubato.jmh.actors;

import static dev.rubato.jmh.Post.open;
import static dev.rubato.jmh.actors.Pekko.stopAllAfter;
import static org.apache.pekko.actor.typed.javadsl.Behaviors.receiveMessage;
import static org.apache.pekko.actor.typed.javadsl.Behaviors.same;
import static org.apache.pekko.actor.typed.javadsl.Behaviors.setup;
import static org.apache.pekko.actor.typed.javadsl.Behaviors.stopped;

import dev.rubato.jmh.Post;
import dev.rubato.jmh.actors.Pekko.Stop;
import dev.rubato.jmh.actors.Pekko.Total;
import dev.rubato.ractor.Ractor;
import dev.rubato.ractor.Sender;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Warmup;

/**
 * Savina's banking: a teller orders transfers between 1,000 accounts. The payer serves nothing else
 * until the payee has confirmed. An operation is a transfer. Accounts keep their own stash, because
 * Pekko's would replay all that waits after every payment.
 */
public class Banking extends ActorWork {
  private static final int TRANSFERS_PER_ACCOUNT = 60;

  record Order(int payer, int payee, int amount) {}

  /** The same transfers every time. Money goes to higher numbers only, so no waits form a cycle. */
  private static final class Orders {
    final int accounts;
    private final SplittableRandom random = new SplittableRandom(1);

    Orders(int transfers) {
      accounts = transfers / TRANSFERS_PER_ACCOUNT;
    }

    Order next() {
      int payer = random.nextInt(accounts * 4 / 5);
      return new Order(payer, random.nextInt(payer + 1, accounts), random.nextInt(1_000));
    }
  }

  enum Receipt {
    PAID
  }

  record Pay(int amount, Sender<Object> payee) {}

  record Deposit(int amount, Sender<Object> payer) {}

  /** The sum of each account's final balance times its number. */
  private long expected;

  @Override
  protected void prepare() {
    Orders orders = new Orders(size);
    for (int i = 0; i < size; i++) {
      Order order = orders.next();
      expected += (long) order.amount() * (order.payee() - order.payer());
    }
  }

  @Benchmark
  public void handlers() throws InterruptedException {
    check(expected, run((plan, _) -> transfer(plan.size(), plan.post())));
  }

  private static long transfer(int transfers, Post post) throws InterruptedException {
    Orders orders = new Orders(transfers);
    Ractor<Object, ?> teller = countdown(transfers);
    List<Ractor<Object, Account>> accounts = new ArrayList<>();
    for (int i = 0; i < orders.accounts; i++) {
      accounts.add(Ractor.serve(new Account(i, post, teller), Account::on));
    }
    for (int i = 0; i < transfers; i++) {
      Order order = orders.next();
      post.send(accounts.get(order.payer()), new Pay(order.amount(), accounts.get(order.payee())));
    }
    teller.join();
    return finishAndSum(accounts, account -> account.number * account.balance);
  }

  private static final class Account {
    private final int number;
    private final Post post;
    private final Sender<Object> teller;
    private final Queue<Object> stash = new ArrayDeque<>();
    private boolean paying;
    private long balance;

    Account(int number, Post post, Sender<Object> teller) {
      this.number = number;
      this.post = post;
      this.teller = teller;
    }

    void on(Object received) throws InterruptedException {
      Object message = open(received);
      if (message == Receipt.PAID) {
        post.send(teller, Receipt.PAID);
        paying = false;
        while (!paying && !stash.isEmpty()) {
          serve(stash.remove());
        }
      } else if (paying) {
        stash.add(message);
      } else {
        serve(message);
      }
    }

    private void serve(Object message) throws InterruptedException {
      if (message instanceof Pay(int amount, Sender<Object> payee)) {
        balance -= amount;
        paying = true;
        post.send(payee, new Deposit(amount, self()));
      } else if (message instanceof Deposit(int amount, Sender<Object> payer)) {
        balance += amount;
        post.send(payer, Receipt.PAID);
      }
    }
  }

  record PekkoPay(int amount, ActorRef<Object> payee) {}

  record PekkoDeposit(int amount, ActorRef<Object> payer) {}

  @Benchmark
  @Warmup(iterations = 1, time = Pekko.WARM_UP_SECONDS)
  public void pekko(Pekko pekko) {
    check(expected, pekko.run(this::teller));
  }

  private Behavior<Object> teller(ActorContext<Object> context, CompletableFuture<Long> result) {
    Orders orders = new Orders(size);
    ActorRef<Object> self = context.getSelf();
    List<ActorRef<Object>> accounts = new ArrayList<>();
    for (int i = 0; i < orders.accounts; i++) {
      int number = i;
      accounts.add(
          context.spawnAnonymous(
              setup(own -> receiveMessage(new PekkoAccount(number, self, own.getSelf())::on))));
    }
    for (int i = 0; i < size; i++) {
      Order order = orders.next();
      accounts.get(order.payer()).tell(new PekkoPay(order.amount(), accounts.get(order.payee())));
    }
    return stopAllAfter(size, accounts, result);
  }

  private static final class PekkoAccount {
    private final int number;
    private final ActorRef<Object> teller;
    private final ActorRef<Object> self;
    private final Queue<Object> stash = new ArrayDeque<>();
    private boolean paying;
    private long balance;

    PekkoAccount(int number, ActorRef<Object> teller, ActorRef<Object> self) {
      this.number = number;
      this.teller = teller;
      this.self = self;
    }

    Behavior<Object> on(Object message) {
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

    private void serve(Object message) {
      if (message instanceof PekkoPay(int amount, ActorRef<Object> payee)) {
        balance -= amount;
        paying = true;
        payee.tell(new PekkoDeposit(amount, self));
      } else if (message instanceof PekkoDeposit(int amount, ActorRef<Object> payer)) {
        balance += amount;
        payer.tell(Receipt.PAID);
      }
    }
  }
}
