package consumer;

import consumer.messages.Basket;
import dev.rubato.GlobalLock;
import dev.rubato.RubyThread;
import dev.rubato.fiber.Fiber;
import dev.rubato.ractor.Ractor;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Uses a lock, a Ractor and a fiber, and prints what expected.txt must hold. */
public final class Main {
  private Main() {}

  public static void main(String[] args) throws InterruptedException {
    System.out.println("lock: " + appendFromFourThreads() + " items");
    System.out.println("ractor: " + sendACopy());
    System.out.println("fiber: " + runningTotals());
  }

  private static int appendFromFourThreads() {
    List<Integer> items = new ArrayList<>();
    try (GlobalLock lock = GlobalLock.create()) {
      for (int thread = 0; thread < 4; thread++) {
        lock.start(
            () -> {
              for (int i = 0; i < 10_000; i++) {
                items.add(i);
                RubyThread.pass();
              }
            });
      }
    }
    return items.size();
  }

  private static String sendACopy() throws InterruptedException {
    Ractor<Basket, Basket> shop = Ractor.start(inbox -> inbox.receive().add("pear"));
    Basket basket = new Basket().add("apple");
    shop.send(basket);
    Basket returned = shop.value();
    return "kept " + basket + ", got " + returned;
  }

  private static List<Integer> runningTotals() {
    try (Fiber<Integer, Integer> adder =
        Fiber.create(
            (self, first) -> {
              int total = first;
              while (true) {
                total += self.yield(total);
              }
            })) {
      return Stream.of(1, 2, 3).map(adder::resume).toList();
    }
  }
}
