package oldest;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTimeout;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.rubato.race.RaceTest;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.extension.AfterTestExecutionCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ExtensionContext.Namespace;
import org.junit.jupiter.api.extension.ExtensionContext.Store.CloseableResource;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.extension.TestExecutionExceptionHandler;
import org.junit.jupiter.api.io.TempDir;

/** Goes through each part of {@code @RaceTest} that links against JUnit. */
class OldestJUnitTest {
  static final class Tally implements CloseableResource {
    final AtomicInteger count = new AtomicInteger();

    @Override
    public void close() {
      count.set(0);
    }
  }

  static final class Tallies implements BeforeEachCallback, ParameterResolver {
    String test;

    @Override
    public void beforeEach(ExtensionContext context) {
      test = context.getRequiredTestMethod().getName();
    }

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
      return parameter.getParameter().getType() == Tally.class;
    }

    @Override
    public Tally resolveParameter(ParameterContext parameter, ExtensionContext context) {
      return context.getStore(Namespace.GLOBAL).getOrComputeIfAbsent(Tally.class);
    }
  }

  static final class MustFail implements TestExecutionExceptionHandler, AfterTestExecutionCallback {
    private String firstLine = "it passed";

    @Override
    public void handleTestExecutionException(ExtensionContext context, Throwable thrown) {
      firstLine = thrown.toString().lines().findFirst().orElseThrow();
    }

    @Override
    public void afterTestExecution(ExtensionContext context) {
      assertTrue(firstLine.matches(".*expected: <2> but was: <1> \\[token r.*"), firstLine);
    }
  }

  @RegisterExtension final Tallies tallies = new Tallies();
  @TempDir Path directory;

  private static void twice(Runnable work) throws InterruptedException {
    Thread other = Thread.ofPlatform().start(work);
    work.run();
    other.join();
  }

  @BeforeAll
  static void start(TestInfo test) {
    assertEquals(OldestJUnitTest.class, test.getTestClass().orElseThrow());
  }

  @AfterEach
  void end(TestInfo test) {
    assertNotNull(test.getDisplayName());
  }

  @Test
  void jupiterIsTheOldest() {
    assertEquals("5.10.0", Test.class.getPackage().getImplementationVersion());
  }

  @RaceTest
  void fieldsAndParametersAreGiven(Tally tally, @TempDir Path other) throws InterruptedException {
    twice(tally.count::incrementAndGet);

    assertEquals(2, tally.count.get());
    assertEquals("fieldsAndParametersAreGiven", tallies.test);
    assertNotEquals(directory.toString(), other.toString());
  }

  @RaceTest
  void timeoutsFollowVirtualTime() {
    assertTimeoutPreemptively(Duration.ofHours(2), () -> Thread.sleep(Duration.ofHours(1)));
    assertThrows(AssertionError.class, () -> assertTimeout(Duration.ZERO, () -> Thread.sleep(1)));
  }

  @Nested
  class Inner {
    @RaceTest
    @ExtendWith(MustFail.class)
    void lostUpdateIsFound(Tally tally) throws InterruptedException {
      twice(() -> tally.count.set(tally.count.get() + 1));

      assertEquals(2, tally.count.get());
    }
  }
}
