package dev.rubato.jmh;

import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.OperationsPerInvocation;

/**
 * Six shapes from the Savina suite of actor benchmarks (Imam and Sarkar, 2014), apart from any
 * library. Each call starts its own actors, whose number grows in step with the size, and checks
 * its result.
 *
 * <ul>
 *   <li>Thread ring: a token goes round 100 actors. An operation is a hop.
 *   <li>Counting: one actor sends increments to another, then asks for the total. An increment.
 *   <li>Fork-join: one actor deals small computations to 60 others. A computation.
 *   <li>Chameneos: 100 creatures go to a mall, which pairs them to change colour. A meeting.
 *   <li>Big: each of 120 actors pings a random one, and awaits the pong before the next. A ping.
 *   <li>Banking: a teller orders transfers between 1,000 accounts. The payer serves nothing else
 *       until the payee has confirmed. A transfer.
 * </ul>
 */
@OperationsPerInvocation(60_000)
public abstract class SavinaWork extends ActorWork {
  static final int LAPS = 600;
  static final int JOBS_PER_WORKER = 1_000;
  static final int MEETINGS_PER_CREATURE = 600;
  static final int PINGS_PER_PLAYER = 500;
  static final int TRANSFERS_PER_ACCOUNT = 60;

  /** The sum of all fork-join computations. */
  long computed;

  /** The sum of each account's final balance times its number. */
  long weightedBalances;

  @Override
  void prepare() {
    computed =
        IntStream.range(0, JOBS_PER_WORKER).mapToLong(SavinaWork::compute).sum()
            * (size / JOBS_PER_WORKER);
    Orders orders = new Orders(size);
    for (int i = 0; i < size; i++) {
      Order order = orders.next();
      weightedBalances += (long) order.amount() * (order.payee() - order.payer());
    }
  }

  static long compute(int angle) {
    double sine = Math.sin(angle);
    return (long) (1_000 * sine * sine);
  }

  enum Colour {
    RED,
    YELLOW,
    BLUE;

    static Colour of(int number) {
      return switch (number % 3) {
        case 0 -> RED;
        case 1 -> YELLOW;
        default -> BLUE;
      };
    }

    /** Two colours give the third, and one stays as it is. */
    Colour meet(Colour other) {
      return this == other ? this : this != RED && other != RED ? RED : besideRed(other);
    }

    private Colour besideRed(Colour other) {
      return this == BLUE || other == BLUE ? YELLOW : BLUE;
    }
  }

  record Order(int payer, int payee, int amount) {}

  /** The same transfers every time. Money goes to higher numbers only, so no waits form a cycle. */
  static final class Orders {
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
}
