package dev.rubato.libraries.races;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.Mockito.times;
import static org.mockito.Mockito.verify;
import static org.mockito.Mockito.when;

import dev.rubato.race.RaceTest;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.extension.AfterTestExecutionCallback;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.TestExecutionExceptionHandler;
import org.mockito.ArgumentCaptor;
import org.mockito.Captor;
import org.mockito.InjectMocks;
import org.mockito.Mock;
import org.mockito.Spy;
import org.mockito.exceptions.verification.TooManyActualInvocations;
import org.mockito.junit.jupiter.MockitoExtension;

/** Each schedule of a race test gets its own mocks. */
@ExtendWith(MockitoExtension.class)
class MockitoExtensionTest {
  interface Mailer {
    void send(String to);
  }

  static class Directory {
    String addressOf(int user) {
      throw new UnsupportedOperationException();
    }
  }

  static final class Welcome {
    private final AtomicBoolean isSent = new AtomicBoolean();
    private final Mailer mailer;
    private final Directory directory;

    Welcome(Mailer mailer, Directory directory) {
      this.mailer = mailer;
      this.directory = directory;
    }

    void sendOnce() {
      if (isSent.compareAndSet(false, true)) {
        mailer.send(directory.addressOf(1));
      }
    }

    void sendUnlessSent() {
      if (!isSent.get()) {
        isSent.set(true);
        mailer.send(directory.addressOf(1));
      }
    }
  }

  static final class Reminder {
    Mailer mailer;
  }

  static final class MustSendTwice
      implements TestExecutionExceptionHandler, AfterTestExecutionCallback {
    private Throwable failure;

    @Override
    public void handleTestExecutionException(ExtensionContext context, Throwable thrown) {
      failure = thrown;
    }

    @Override
    public void afterTestExecution(ExtensionContext context) {
      assertThat(failure).hasCauseInstanceOf(TooManyActualInvocations.class);
    }
  }

  @Mock Mailer mailer;
  @Mock Directory directory;
  @Spy List<String> audit = new ArrayList<>();
  @Captor ArgumentCaptor<String> address;
  @InjectMocks Welcome welcome;
  @InjectMocks Reminder reminder = new Reminder();

  private static void twice(Runnable work) throws InterruptedException {
    Thread other = Thread.ofPlatform().start(work);
    work.run();
    other.join();
  }

  @BeforeEach
  void stub() {
    when(directory.addressOf(1)).thenReturn("ann");
  }

  @RaceTest
  void mocksSpiesAndCaptorsAreNew(@Mock Runnable listener) throws InterruptedException {
    twice(welcome::sendOnce);
    twice(listener);
    audit.add("sent");

    verify(mailer).send(address.capture());
    verify(listener, times(2)).run();
    verify(audit).add("sent");
    assertThat(address.getAllValues()).containsExactly("ann");
  }

  @Nested
  class WithARace {
    @RaceTest
    @ExtendWith(MustSendTwice.class)
    void verificationFindsIt() throws InterruptedException {
      assertThat(reminder.mailer).isSameAs(mailer);
      twice(welcome::sendUnlessSent);

      verify(mailer).send("ann");
    }
  }
}
