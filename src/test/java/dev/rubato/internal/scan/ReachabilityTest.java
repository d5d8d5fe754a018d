package dev.rubato.internal.scan;

import static dev.rubato.internal.scan.Checks.assertPasses;
import static dev.rubato.internal.scan.Checks.assertReaches;
import static dev.rubato.internal.scan.Checks.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.ImmutableList;
import dev.rubato.RubyThread;
import dev.rubato.function.Shareable;
import dev.rubato.internal.copy.Shareability;
import dev.rubato.internal.scan.Checks.Body;
import java.io.Serializable;
import java.sql.DriverManager;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.IntSupplier;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.slf4j.LoggerFactory;

class ReachabilityTest {
  private static final String HITS = "Stats.hits";

  static final class Stats {
    static int hits;

    static int hit() {
      return ++hits;
    }
  }

  static final class Service {
    int price() {
      return discount();
    }

    private int discount() {
      return Stats.hit();
    }

    int tax() {
      return tax(3);
    }

    private int tax(int depth) {
      return depth == 0 ? 1 : tax(depth - 1);
    }
  }

  interface Rule {
    int apply();
  }

  record Pure() implements Rule {
    @Override
    public int apply() {
      return 1;
    }
  }

  record Counting() implements Rule {
    @Override
    public int apply() {
      return Stats.hit();
    }
  }

  record Applying(Rule rule) implements IntSupplier {
    @Override
    public int getAsInt() {
      return rule.apply();
    }
  }

  record Ignoring(Rule rule) implements IntSupplier {
    @Override
    public int getAsInt() {
      return 0;
    }
  }

  @Test
  void errorGivesTheCallPathWithLinesAndTheRemedy() {
    assertRefused(() -> new Service().price())
        .message()
        .matches(
            """
            the body reaches Stats.hits, a static field that is not final:
              the body runs a lambda in ReachabilityTest \\(ReachabilityTest.java:\\d+\\)
              which calls Service.price \\(ReachabilityTest.java:\\d+\\)
              which calls Service.discount \\(ReachabilityTest.java:\\d+\\)
              which calls Stats.hit \\(ReachabilityTest.java:\\d+\\)
            Make a constant final.*@Shareable.*\
            """);
  }

  @Test
  void methodsThatAreNotCalledDoNotCount() {
    assertPasses(() -> new Service().tax());
  }

  static final class Registered {
    Registered() {
      Stats.hit();
    }
  }

  @Test
  void everyKindOfMethodReferenceIsFollowed() {
    assertReaches(HITS, Stats::hit);
    assertReaches(HITS, new Service()::price);
    assertReaches(HITS, Registered::new);
    assertReaches(HITS, () -> Stream.of(new Service()).map(Service::price).toList());
    assertReaches(HITS, () -> Stream.generate(Counting::new).map(Rule::apply).findAny());
    assertPasses(new Service()::tax);
    assertPasses(ArrayList::new);
  }

  @Test
  void nestedLambdasAreFollowed() {
    assertReaches(HITS, () -> Stream.of(1).map(a -> Optional.of(a).map(b -> b + Stats.hits)));
  }

  static class BaseJob {
    public Object run() {
      return Stats.hit();
    }
  }

  static final class InheritingJob extends BaseJob implements Body {}

  @Test
  void bodiesThatAreClassesAreFollowed() {
    assertReaches(HITS, new InheritingJob());
    assertReaches(
        HITS,
        new Body() {
          @Override
          public Object run() {
            return Stats.hits;
          }
        });
  }

  private static Body applying(Rule rule) {
    return () -> rule.apply();
  }

  @Test
  void interfaceCallRunsTheCapturedObjectsRealClass() {
    assertPasses(applying(new Pure()));
    assertReaches(HITS, applying(new Counting())).hasMessageContaining("calls Counting.apply");
    assertPasses(applying(new Pure()));
  }

  private static Body applyingAll(Map<String, List<Optional<Rule>>> rules) {
    return () -> rules.get("all").getLast().orElseThrow().apply();
  }

  @Test
  void realClassesAreFoundDeepInsideBigCaptures() {
    List<Optional<Rule>> rules = new ArrayList<>();
    for (int i = 0; i < 1000; i++) {
      rules.add(Optional.of(new Pure()));
    }
    Body pure = applyingAll(Map.of("all", List.copyOf(rules)));
    assertPasses(pure);
    assertPasses(pure);
    rules.add(Optional.of(new Counting()));
    assertReaches(HITS, applyingAll(Map.of("all", List.copyOf(rules))));
  }

  private static Body supplying(IntSupplier supplier) {
    return () -> supplier.getAsInt();
  }

  @Test
  void verdictDoesNotDependOnWhatWasCapturedEarlier() {
    assertPasses(supplying(new Applying(new Pure())));
    assertPasses(supplying(new Ignoring(new Counting())));
    assertReaches(HITS, supplying(new Applying(new Counting())));
    assertPasses(supplying(new Applying(new Pure())));
  }

  static final class Cycle implements Rule {
    private final List<Rule> rules = List.of(this, new Counting());

    @Override
    public int apply() {
      return rules.getLast().apply();
    }
  }

  @Test
  void capturedCycleIsWalkedToItsEnd() {
    assertReaches(HITS, applying(new Cycle()));
  }

  private static Rule make(boolean counting) {
    return counting ? new Counting() : new Pure();
  }

  @Test
  void interfaceCallRunsEveryClassThatTheBodyInstantiates() {
    assertReaches(HITS, () -> make(false).apply());
    assertPasses(() -> List.<Rule>of(new Pure()).getFirst().apply());
    assertPasses(() -> new Counting());
  }

  interface Greeter {
    default int greet() {
      return 0;
    }
  }

  interface LoudGreeter extends Greeter {
    @Override
    default int greet() {
      return Stats.hit();
    }
  }

  static final class Crier implements Greeter, LoudGreeter {}

  abstract static class Template {
    final int run() {
      return step();
    }

    abstract int step();
  }

  static class CountingStep extends Template {
    @Override
    int step() {
      return Stats.hit();
    }
  }

  static final class Delegating extends CountingStep {
    @Override
    int step() {
      return super.step() + 1;
    }
  }

  @Test
  void defaultInheritedAndSuperMethodsAreResolvedAsTheJvmDoes() {
    Greeter greeter = new Crier();
    Template template = new Delegating();
    assertReaches(HITS, greeter::greet);
    assertReaches(HITS, template::run).hasMessageContaining("calls Delegating.step");
  }

  sealed interface Command {
    int execute();
  }

  record Count() implements Command {
    @Override
    public int execute() {
      return Stats.hit();
    }
  }

  private static Object receive() {
    return "a message";
  }

  @Test
  void messageMayBeOfItsDeclaredClassOrAnyThatItPermits() {
    assertReaches(HITS, () -> ((Service) receive()).price());
    assertReaches(HITS, () -> ((Command) receive()).execute());
  }

  static final class Printed {
    @Override
    public String toString() {
      return "#" + Stats.hit();
    }
  }

  static final class ByHits implements Comparator<String> {
    @Override
    public int compare(String left, String right) {
      return Stats.hit() * left.compareTo(right);
    }
  }

  static final class Worker extends Thread {
    @Override
    public void run() {
      Stats.hit();
    }
  }

  @Test
  void overridesThatOnlyTheJdkCallsAreFollowed() {
    Printed printed = new Printed();
    assertReaches(HITS, () -> "" + printed).hasMessageContaining("Printed.toString");
    assertReaches(HITS, () -> new TreeSet<>(new ByHits())).hasMessageContaining("ByHits.compare");
    assertReaches(HITS, Worker::new).hasMessageContaining("Worker.run");
  }

  interface Job<T> extends Function<T, Object>, Serializable {}

  @Test
  void callbacksOfMessagesAndArgumentsAreFollowed() {
    Job<Printed> job = String::valueOf;
    assertReaches(HITS, () -> List.of((Printed) receive()).toString());
    assertThatThrownBy(() -> Bodies.check(job, "a job", ""))
        .hasMessageContaining("Printed.toString");
  }

  static final class Functions {
    static Rule counting() {
      return () -> Stats.hit();
    }

    static LongSupplier constant() {
      return () -> 1;
    }

    static Supplier<Object> first() {
      return () -> 1;
    }

    static Supplier<Object> second() {
      return () -> Stats.hit();
    }
  }

  @Test
  void capturedFunctionsAreFollowed() {
    Body inner = Stats::hit;
    LongSupplier constant = Functions.constant();
    Comparator<Service> byPrice = Comparator.comparingInt(Service::price);
    assertReaches(HITS, () -> inner.run());
    assertReaches(HITS, applying(Functions.counting()));
    assertReaches(HITS, () -> new TreeSet<>(byPrice));
    assertPasses(constant::getAsLong);
  }

  @Test
  void capturedFunctionThatCannotBeIdentifiedSaysSo() {
    assertReaches(HITS, Functions.first()::get)
        .hasMessageContaining("a function that may be")
        .hasMessageContaining("make its interface Serializable");
    assertReaches(HITS, Functions.second()::get);
  }

  @Shareable
  static final class Meter {
    private static int marks;

    static synchronized int mark() {
      return ++marks + Stats.hit();
    }

    Body job() {
      return () -> Stats.hit() + hashCode();
    }
  }

  @Test
  void shareableTypeIsNotLookedInto() {
    assertPasses(Meter::mark);
  }

  @Test
  void bodyWrittenInsideAShareableTypeIsStillChecked() {
    assertReaches(HITS, new Meter().job());
  }

  static final class Legacy {
    private static int calls;

    static synchronized int call() {
      return ++calls;
    }
  }

  @Test
  void trustingATypeLiftsAnEarlierRefusal() {
    Body body = Legacy::call;
    assertReaches("Legacy.calls", body);
    Shareability.trust(Legacy.class);
    assertPasses(body);
  }

  @Test
  void theJdkRubatoAndLibrariesAreNotLookedInto() {
    assertPasses(
        () -> {
          LoggerFactory.getLogger("orders").info("{}", System.getProperties());
          assertThat(ImmutableList.of(1)).hasSize(1);
          System.out.println(DriverManager.getConnection("jdbc:none:"));
          return RubyThread.start(() -> 1).value();
        });
  }
}
