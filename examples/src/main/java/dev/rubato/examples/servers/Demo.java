package dev.rubato.examples.servers;

import dev.rubato.sharing.FrozenArray;
import dev.rubato.sharing.Sharing;
import java.math.BigInteger;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;

/** The app that every server runs. It is ordinary blocking code, with no lock of its own. */
final class Demo implements App {
  private static final String ROUTES =
      """
      /work?wait=100&cpu=5        waits, then computes, for so many milliseconds
      /events?count=10&every=1000 streams events, so many milliseconds apart
      /primes?thousand=0          looks in a cache that each worker warms
      """;

  private final Backend backend;
  private final Cpu cpu;

  /** A copy of the app has a map of its own, and the same frozen arrays. */
  private final Map<Integer, FrozenArray.OfInt> primesByThousand = new HashMap<>();

  Demo(Backend backend, Cpu cpu) {
    this.backend = backend;
    this.cpu = cpu;
  }

  @Override
  public Response call(Request request) throws SQLException, InterruptedException {
    try {
      return switch (request.path()) {
        case "/work" -> work(number(request, "wait", 100), number(request, "cpu", 5));
        case "/events" -> events(number(request, "count", 10), number(request, "every", 1000));
        case "/primes" -> primes((int) number(request, "thousand", 0));
        case "/" -> new Text(200, ROUTES);
        default -> new Text(404, ROUTES);
      };
    } catch (NumberFormatException bad) {
      return new Text(400, "parameters are numbers from 0 to 60000\n");
    }
  }

  Text work(double waitMillis, double cpuMillis) throws SQLException, InterruptedException {
    if (waitMillis > 0) {
      backend.await(waitMillis);
    }
    return new Text(200, "checksum " + cpu.work(cpuMillis) + "\n");
  }

  private static Events events(double count, double everyMillis) {
    return new Events(
        out -> {
          for (int tick = 1; tick <= count; tick++) {
            Events.send(out, "tick " + tick);
            Thread.sleep((long) everyMillis);
          }
        });
  }

  private Text primes(int thousand) {
    String origin = primesByThousand.containsKey(thousand) ? "cached" : "computed";
    int count = primesByThousand.computeIfAbsent(thousand, Demo::findPrimes).length();
    return new Text(200, count + " primes, " + origin + "\n");
  }

  private static FrozenArray.OfInt findPrimes(int thousand) {
    IntStream candidates = IntStream.range(thousand * 1000, (thousand + 1) * 1000);
    return Sharing.makeShareable(
        candidates.filter(n -> BigInteger.valueOf(n).isProbablePrime(40)).toArray());
  }

  private static double number(Request request, String name, double otherwise) {
    String text = request.query().get(name);
    double number = text == null ? otherwise : Double.parseDouble(text);
    if (number >= 0 && number <= 60_000) {
      return number;
    }
    throw new NumberFormatException(text);
  }
}
