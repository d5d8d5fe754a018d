package dev.rubato.race;

import static dev.rubato.race.Threads.together;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.extension.AfterTestExecutionCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.TestExecutionExceptionHandler;
import org.junit.jupiter.api.io.TempDir;
import org.opentest4j.AssertionFailedError;

/** The annotation, run by JUnit itself. */
class RaceTestTest {
  private static int setUps;
  private static String prepared;

  private final AtomicInteger counter = new AtomicInteger();
  private String testName;
  private int plain;

  private String injected;

  @TempDir Path directory;

  static final class Injector implements BeforeEachCallback {
    @Override
    public void beforeEach(ExtensionContext context) {
      ((RaceTestTest) context.getRequiredTestInstance()).injected = "injected";
    }
  }

  /** Turns the failure that a test must have into a pass, and its absence into a failure. */
  static final class MustLoseAnUpdate
      implements TestExecutionExceptionHandler, AfterTestExecutionCallback {
    private Throwable failure;

    @Override
    public void handleTestExecutionException(ExtensionContext context, Throwable thrown) {
      failure = thrown;
    }

    @Override
    public void afterTestExecution(ExtensionContext context) {
      String given = context.getRequiredTestMethod().getAnnotation(RaceTest.class).replay();
      String token = given.isEmpty() ? "r2-" : given;
      assertThat(failure)
          .hasMessageContainingAll("write RaceTestTest.plain = 1", "@RaceTest(replay = \"" + token);
      assertThat(failure.getCause())
          .isInstanceOf(AssertionFailedError.class)
          .hasMessageContaining("but was: 1");
    }
  }

  @BeforeAll
  static void prepare() {
    prepared = "prepared";
  }

  @BeforeEach
  void setUp(TestInfo test) {
    setUps++;
    testName = test.getDisplayName();
  }

  @RaceTest
  @ExtendWith(Injector.class)
  void eachScheduleHasFreshStateAndItsSetUp() throws InterruptedException {
    together(counter::incrementAndGet, counter::incrementAndGet);
    assertThat(counter).hasValue(2);
    assertThat(setUps).isOne();
    assertThat(prepared).isEqualTo("prepared");
    assertThat(testName).startsWith("eachSchedule");
    assertThat(directory).isNotNull();
    assertThat(injected).isEqualTo("injected");
  }

  @RaceTest
  @ExtendWith(MustLoseAnUpdate.class)
  void lostUpdateFailsOnTheFirstRun() throws InterruptedException {
    together(() -> plain += 1, () -> plain += 1);
    assertThat(plain).isEqualTo(2);
  }

  @RaceTest(replay = "r1-sw4ju5strox93i07dgzv0m3xa")
  @ExtendWith(MustLoseAnUpdate.class)
  void tokenReplaysIt() throws InterruptedException {
    lostUpdateFailsOnTheFirstRun();
  }

  @RaceTest(ignoreDataRaces = true, maxSchedules = 10)
  void settingsComeFromTheAnnotation() throws InterruptedException {
    together(() -> plain = 1, () -> plain = 2);
    assertThat(plain).isPositive();
  }

  @Nested
  class Inner {
    private final int base = counter.addAndGet(10);

    @RaceTest
    void hasAFreshOuterInstance() throws InterruptedException {
      together(counter::incrementAndGet, counter::incrementAndGet);
      assertThat(counter).hasValue(base + 2);
      assertThat(base + setUps).isEqualTo(11);
    }
  }

  @Nested
  class CheckedAfterwards {
    @AfterEach
    void bothHaveAdded() {
      assertThat(plain).isEqualTo(2);
    }

    @RaceTest
    @ExtendWith(MustLoseAnUpdate.class)
    void assertionAfterEachScheduleCounts() throws InterruptedException {
      together(() -> plain += 1, () -> plain += 1);
    }
  }
}
