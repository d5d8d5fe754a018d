package dev.rubato.race;

import static dev.rubato.race.Threads.together;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTimeout;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClass;

import dev.rubato.function.Action;
import java.io.File;
import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import org.assertj.core.api.junit.jupiter.InjectSoftAssertions;
import org.assertj.core.api.junit.jupiter.SoftAssertionsExtension;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ExtensionContext.Namespace;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.InvocationInterceptor.Invocation;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.extension.TestExecutionExceptionHandler;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** A race test gets from JUnit and its extensions what any other test gets. */
@Timeout(120)
class LifeCycleTest {
  private static final String PASSED = "passed";
  private static final String LOST = "lost an update";

  /** The system properties are all that a schedule shares with its caller. */
  private static final String LOG = LifeCycleTest.class.getName();

  static void count(boolean safely) throws InterruptedException {
    AtomicInteger count = new AtomicInteger();
    Action<?> add = safely ? count::incrementAndGet : () -> count.set(count.get() + 1);
    together(add, add);
    assertEquals(2, count.get(), LOST);
  }

  static void log(String event) {
    System.setProperty(LOG, System.getProperty(LOG, "") + event);
  }

  /** Asserts what the first line of each test's outcome holds, and returns what they logged. */
  private static String assertGives(Class<?> tests, String... expected) {
    List<String> outcomes = new ArrayList<>();
    TestExecutionListener listener =
        new TestExecutionListener() {
          @Override
          public void executionFinished(TestIdentifier test, TestExecutionResult result) {
            if (test.isTest() || result.getThrowable().isPresent()) {
              outcomes.add(result.getThrowable().map(Throwable::toString).orElse(PASSED));
            }
          }
        };
    System.setProperty(LOG, "");
    LauncherFactory.create()
        .execute(
            LauncherDiscoveryRequestBuilder.request()
                .selectors(selectClass(tests))
                .configurationParameter(
                    "junit.jupiter.testmethod.order.default",
                    MethodOrderer.MethodName.class.getName())
                .build(),
            listener);
    String log = System.clearProperty(LOG);
    assertThat(outcomes)
        .zipSatisfy(
            List.of(expected),
            (outcome, words) ->
                assertThat(outcome.lines().findFirst().orElseThrow()).as(outcome).contains(words));
    return log;
  }

  static class Racy {
    @RaceTest
    void test() throws InterruptedException {
      count(false);
    }
  }

  @Test
  void firstLineOfAFailureHoldsTheToken() {
    assertGives(Racy.class, "[token r2-");
  }

  @ParameterizedClass
  @ValueSource(booleans = {true, false})
  static class ByField {
    @Parameter boolean safely = true;

    @RaceTest
    void test() throws InterruptedException {
      count(safely);
    }
  }

  @ParameterizedClass
  @ValueSource(strings = {"true", "false"})
  static class ByOuterConstructor {
    private final boolean safely;

    ByOuterConstructor(boolean safely) {
      this.safely = safely;
    }

    @Nested
    class Inner {
      @RaceTest
      void test() throws InterruptedException {
        count(safely);
      }
    }
  }

  @ParameterizedClass
  @ValueSource(booleans = {true, false})
  static class ByInvocationMethod {
    private static boolean isRacy;

    @Parameter boolean unused;

    @BeforeParameterizedClassInvocation
    static void choose(boolean safely) {
      isRacy = !safely;
    }

    @RaceTest
    void test() throws InterruptedException {
      count(!isRacy);
    }
  }

  @ParameterizedClass
  @MethodSource("increments")
  record ByLambda(int times, Consumer<AtomicInteger> increment) {
    static Stream<Arguments> increments() {
      Consumer<AtomicInteger> safe = AtomicInteger::incrementAndGet;
      Consumer<AtomicInteger> racy = count -> count.set(count.get() + 1);
      return Stream.of(Arguments.of(2, safe), Arguments.of(2, Named.of("racy", racy)));
    }

    @RaceTest
    void test() throws InterruptedException {
      AtomicInteger count = new AtomicInteger();
      together(() -> increment.accept(count), () -> increment.accept(count));
      assertEquals(times, count.get(), LOST);
    }
  }

  @ParameterizedTest
  @ValueSource(
      classes = {ByField.class, ByOuterConstructor.class, ByInvocationMethod.class, ByLambda.class})
  void argumentsOfAParameterizedClassReachEachSchedule(Class<?> tests) {
    assertGives(tests, PASSED, LOST);
  }

  static final class Brackets
      implements BeforeAllCallback, BeforeEachCallback, AfterEachCallback, AfterAllCallback {
    @Override
    public void beforeAll(ExtensionContext context) {
      log("A");
    }

    @Override
    public void beforeEach(ExtensionContext context) {
      log("C");
      context.getStore(Namespace.GLOBAL).put("resource", (AutoCloseable) () -> log("s"));
    }

    @Override
    public void afterEach(ExtensionContext context) {
      log(context.getExecutionException().isPresent() ? "!" : "c");
    }

    @Override
    public void afterAll(ExtensionContext context) {
      log("a");
    }
  }

  @ExtendWith(Brackets.class)
  abstract static class Logged {
    @AutoClose final AutoCloseable field = () -> log("f");

    @BeforeAll
    static void start(TestInfo test) {
      log("B");
    }

    @BeforeEach
    void open() {
      log("D");
    }

    @AfterEach
    void close(TestInfo test) {
      log("d");
    }

    @AfterAll
    static void stop() {
      log("b");
    }
  }

  static class Passes extends Logged {
    @RaceTest
    void test() throws InterruptedException {
      count(true);
    }
  }

  static class Throws extends Logged {
    @RaceTest
    void test() throws InterruptedException {
      together(
          () -> {
            throw new IllegalStateException("in another thread");
          });
    }
  }

  static class Deadlocks extends Logged {
    private final CountDownLatch never = new CountDownLatch(1);

    @RaceTest
    void test() throws InterruptedException {
      never.await();
    }

    @AfterEach
    void waitsToo() throws InterruptedException {
      never.await();
    }
  }

  @Test
  void eachScheduleHasTheWholeLifeCycleInOrderHoweverItEnds() {
    assertThat(assertGives(Passes.class, PASSED)).matches("ABC(ABCDdcfsba){2,}c[fs]{2}ba");
    assertThat(assertGives(Throws.class, "in another thread"))
        .matches("ABC(ABCDd!fsba)+![fs]{2}ba");
    assertThat(assertGives(Deadlocks.class, "Deadlock")).matches("ABC(ABCDd!fsba)+![fs]{2}ba");
  }

  static class ClosesPool {
    @AutoClose final ExecutorService pool = Executors.newFixedThreadPool(1);

    @AutoClose("shutdown")
    static ExecutorService other = Executors.newSingleThreadExecutor();

    @RaceTest
    void test() {
      pool.execute(() -> log("task"));
    }

    @AfterAll
    static void isOpenUntilTheEnd() {
      assertThat(other.isShutdown()).isFalse();
      log("end");
    }
  }

  @Test
  void closingAPoolWaitsForItsTasks() {
    assertThat(assertGives(ClosesPool.class, PASSED)).matches("(taskend)+end");
  }

  static final class Account {
    int balance;
  }

  static final class Bank implements BeforeEachCallback, ParameterResolver, InvocationInterceptor {
    static final ThreadLocal<String> TELLER = new ThreadLocal<>();
    static int opened;

    Account account;

    @Override
    public void beforeEach(ExtensionContext context) {
      account = new Account();
      opened++;
    }

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
      return parameter.getParameter().getType() == Account.class;
    }

    @Override
    public Account resolveParameter(ParameterContext parameter, ExtensionContext context) {
      return account;
    }

    @Override
    public void interceptTestMethod(
        Invocation<Void> invocation,
        ReflectiveInvocationContext<Method> call,
        ExtensionContext context)
        throws Throwable {
      TELLER.set(call.getExecutable().getName());
      try {
        invocation.proceed();
      } finally {
        TELLER.remove();
      }
    }
  }

  static class Registered {
    @RegisterExtension static final Bank BANK = new Bank();

    @RaceTest
    void deposit(Account account) throws InterruptedException {
      assertThat(account).isSameAs(BANK.account);
      assertThat(Bank.opened).isOne();
      assertThat(Bank.TELLER.get()).isEqualTo("deposit");
      account.balance += 5;
      count(true);
    }

    @AfterEach
    void audit(Account account) {
      assertThat(account.balance).isEqualTo(5);
    }
  }

  @Test
  void extensionSetsUpResolvesAndInterceptsInEachSchedule() {
    assertGives(Registered.class, PASSED);
  }

  @ExtendWith(SoftAssertionsExtension.class)
  static class Soft {
    @InjectSoftAssertions SoftAssertions softly;

    @RaceTest
    void test() throws InterruptedException {
      AtomicInteger last = new AtomicInteger();
      together(() -> last.set(1), () -> last.set(2));
      softly.assertThat(last.get()).isEqualTo(2);
    }
  }

  @Test
  void extensionThatJudgesAfterwardsJudgesEachSchedule() {
    assertGives(Soft.class, "MultipleFailuresError");
  }

  /** It handles failures, and so runs only around the whole search. */
  static final class Configuring implements BeforeEachCallback, TestExecutionExceptionHandler {
    @Override
    public void beforeEach(ExtensionContext context) {
      ((Configured) context.getRequiredTestInstance()).safely = false;
    }

    @Override
    public void handleTestExecutionException(ExtensionContext context, Throwable thrown)
        throws Throwable {
      log("handled");
      throw thrown;
    }
  }

  @ExtendWith(Configuring.class)
  static class Configured {
    boolean safely = true;
    long created = System.nanoTime();

    @RaceTest
    void test() throws InterruptedException {
      assertThat(created).isEqualTo(System.nanoTime());
      count(safely);
    }
  }

  @Test
  void onlyWhatAnExtensionOutsideTheSchedulesHasSetIsCopied() {
    assertThat(assertGives(Configured.class, LOST)).isEqualTo("handled");
  }

  @TestInstance(TestInstance.Lifecycle.PER_CLASS)
  static class OneInstance {
    private int uses;

    @BeforeAll
    void open() {
      uses++;
    }

    @Test
    void first() {
      uses++;
    }

    @RaceTest
    void second() {
      assertThat(uses).isOne();
    }
  }

  @Test
  void sharedInstanceIsNewInEachSchedule() {
    assertGives(OneInstance.class, PASSED, PASSED);
  }

  static class Folders {
    @TempDir static Path shared;
    @TempDir File own;

    @BeforeAll
    static void fill(@TempDir Path early) throws IOException {
      Files.createFile(early.resolve("file"));
      log(early + File.pathSeparator);
    }

    @RaceTest(allowUncontrolled = true, maxSchedules = 5)
    void test(@TempDir Path given) throws Exception {
      for (Path folder : List.of(shared, own.toPath(), given)) {
        Files.createFile(Files.createDirectory(folder.resolve("inner")).resolve("file"));
        log(folder + File.pathSeparator);
      }
      count(true);
    }
  }

  @Test
  void temporaryDirectoriesAreEmptyInEachScheduleAndGoneAfterwards() {
    String log = assertGives(Folders.class, PASSED);

    assertThat(log.split(File.pathSeparator, 0))
        .hasSizeGreaterThan(8)
        .allSatisfy(path -> assertThat(Path.of(path)).doesNotExist());
  }

  static class Timed {
    private static final Duration SHORT = Duration.ofMillis(100);

    @RaceTest
    void aShortLimitDoesNotRaceWithRunningThreads() {
      assertTimeoutPreemptively(SHORT, () -> count(true));
      assertEquals(
          7,
          assertTimeoutPreemptively(
              SHORT,
              () -> {
                Thread.sleep(99);
                return 7;
              }));
      assertEquals(7, assertTimeout(SHORT, () -> 7));
    }

    @RaceTest
    void bRaceInsideIsFound() {
      assertTimeoutPreemptively(SHORT, () -> count(false));
    }

    @RaceTest
    void cEndlessWaitTimesOut() {
      assertTimeoutPreemptively(
          Duration.ofHours(1), () -> new CountDownLatch(1).await(), () -> "stuck");
    }

    @RaceTest
    void dSleepTakesVirtualTime() {
      assertTimeout(SHORT, () -> Thread.sleep(150));
    }
  }

  @Test
  void timeoutAssertionsFollowVirtualTime() {
    assertGives(
        Timed.class,
        PASSED,
        LOST,
        "stuck ==> execution timed out after 3600000 ms",
        "of 100 ms by 50 ms");
  }
}
