package dev.rubato.internal.scan;

import static dev.rubato.internal.scan.Checks.assertPasses;
import static dev.rubato.internal.scan.Checks.assertRefused;

import dev.rubato.internal.scan.Checks.Body;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.IntSupplier;
import org.junit.jupiter.api.Test;

class CapturesTest {
  record Point(int x, int y) {}

  static final class PricingService {
    private final Map<String, Integer> cache = new HashMap<>();

    Body job() {
      return () -> cache.get("tea");
    }

    Object size() {
      return cache.size();
    }
  }

  record Job(List<String> words) implements Body {
    @Override
    public Object run() {
      return words.size();
    }
  }

  @Test
  void shareableCapturesPass() {
    long number = System.nanoTime();
    String nothing = System.getProperty("no such property");
    List<Point> points = List.of(new Point(1, 2));
    AtomicLong counter = new AtomicLong();
    assertPasses(() -> number + nothing + points + counter.incrementAndGet());
  }

  @Test
  void capturedThisIsNamedWithThePathAndTheRemedy() {
    assertRefused(new PricingService().job())
        .hasMessage(
            """
            the body captures `this` (PricingService), which is not shareable:
              PricingService.cache is a java.util.HashMap
            Pass it as the argument.\
            """);
  }

  @Test
  void capturedVariableIsNamedAsInTheSource() {
    long wide = System.nanoTime();
    List<String> names = new ArrayList<>();
    assertRefused(() -> wide + names.size())
        .hasMessageContaining("captures `names` (ArrayList)")
        .hasMessageContaining("names is a java.util.ArrayList");
  }

  @Test
  void boundReceiverMustBeShareable() {
    assertPasses("text"::length);
    assertRefused(new PricingService()::size)
        .hasMessageContaining("is bound to its receiver (PricingService)");
    assertRefused(new ArrayList<String>()::size)
        .hasMessageContaining("is bound to its receiver (ArrayList)")
        .hasMessageContaining("value is a java.util.ArrayList");
  }

  @Test
  void everyInstanceOfOneLambdaIsChecked() {
    Function<List<String>, Body> sizeOf = list -> () -> list.size();
    assertPasses(sizeOf.apply(List.of("a")));
    assertRefused(sizeOf.apply(new ArrayList<>()));
  }

  @Test
  void bodyOfANamedClassMustItselfBeShareable() {
    assertPasses(new Job(List.of("a")));
    assertRefused(new Job(new ArrayList<>()))
        .hasMessageContaining("Job.words is a java.util.ArrayList");
  }

  @Test
  void anonymousClassCapturesAsALambdaDoes() {
    int[] total = {0};
    assertRefused(
            new Body() {
              @Override
              public Object run() {
                return total[0]++;
              }
            })
        .hasMessageContaining(".total is a");
  }

  @Test
  void capturedFunctionMustCaptureOnlyShareableValues() {
    List<String> names = new ArrayList<>();
    IntSupplier size = names::size;
    assertRefused(size::getAsInt).hasMessageContaining("java.util.ArrayList");
  }
}
