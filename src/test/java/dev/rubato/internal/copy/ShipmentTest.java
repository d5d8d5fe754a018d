package dev.rubato.internal.copy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.rubato.error.IsolationException;
import dev.rubato.error.MovedException;
import dev.rubato.sharing.Owned;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.reflect.InvocationTargetException;
import java.net.URISyntaxException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ShipmentTest {
  private static Owned<int[]> box(int value) {
    return Owned.adopt(new int[] {value});
  }

  @Test
  void theReceiverMayOpenABoxBeforeTheSenderCommits() {
    Owned<int[]> box = box(7);
    Shipment<Owned<int[]>> shipment = Shipment.pack(box);

    assertThat(shipment.moves()).isTrue();
    assertThat(shipment.contents().take()).containsExactly(7);
    assertThatThrownBy(box::take)
        .isInstanceOf(MovedException.class)
        .hasMessageContaining("being sent");
    shipment.commit();
    assertThatThrownBy(box::take)
        .isInstanceOf(MovedException.class)
        .hasMessageContaining("was sent");
  }

  @Test
  void rollingBackRestoresTheBoxAndEndsItsSuccessor() {
    Owned<int[]> box = box(7);
    Shipment<Owned<int[]>> shipment = Shipment.pack(box);
    shipment.rollBack();
    shipment.commit();

    assertThatThrownBy(shipment.contents()::take).isInstanceOf(MovedException.class);
    assertThat(box.take()).containsExactly(7);
  }

  @Test
  void rollingBackTooLateNeverGivesTheContentsTwoOwners() {
    Owned<int[]> box = box(7);
    Shipment<Owned<int[]>> shipment = Shipment.pack(box);
    assertThat(shipment.contents().take()).containsExactly(7);
    shipment.rollBack();

    assertThat(box.isMoved()).isTrue();
  }

  @Test
  void aFailedPackLeavesNothingReserved() {
    Owned<int[]> first = box(1);
    Owned<int[]> gone = box(2);
    gone.take();

    assertThatThrownBy(() -> Shipment.pack(List.of(first, gone)))
        .isInstanceOf(MovedException.class);
    assertThatThrownBy(() -> Shipment.pack(List.of(first, Thread.currentThread())))
        .isInstanceOf(IsolationException.class);
    assertThat(first.take()).containsExactly(1);
  }

  @Test
  void aBoxOnACycleThroughARecordMovesOnce() {
    record Parcel(Owned<int[]> box, List<Object> rest) {}
    var parcel = new Parcel(box(3), new ArrayList<>());
    Collections.addAll(parcel.rest, parcel, parcel.box);

    Parcel received = Shipment.transfer(parcel);

    assertThat(received.rest.get(0) == received).isTrue();
    assertThat(received.rest.get(1)).isSameAs(received.box);
    assertThat(received.box.take()).containsExactly(3);
    assertThat(parcel.box.isMoved()).isTrue();
  }

  @Test
  void racingSendersInOppositeOrdersNeverSplitOrLoseTwoBoxes() throws Exception {
    int rounds = 20_000;
    List<List<Owned<int[]>>> pairs =
        IntStream.range(0, rounds).mapToObj(i -> List.of(box(i), box(i))).toList();
    var wins = new AtomicIntegerArray(rounds);
    var start = new CyclicBarrier(2);
    try (var threads = Executors.newFixedThreadPool(2)) {
      List<Future<?>> senders = new ArrayList<>();
      for (boolean reversed : new boolean[] {false, true}) {
        senders.add(
            threads.submit(
                () -> {
                  for (int i = 0; i < rounds; i++) {
                    if (i % 50 == 0) {
                      start.await();
                    }
                    var pair = new ArrayList<>(reversed ? pairs.get(i).reversed() : pairs.get(i));
                    wins.addAndGet(i, trySend(pair));
                  }
                  return null;
                }));
      }
      for (Future<?> sender : senders) {
        sender.get();
      }
    }
    for (int i = 0; i < rounds; i++) {
      assertThat(wins.get(i) + trySend(pairs.get(i))).as("owners of pair %d", i).isOne();
    }
  }

  private static int trySend(List<Owned<int[]>> pair) {
    List<Owned<int[]>> received;
    try {
      received = Shipment.transfer(pair);
    } catch (MovedException _) {
      return 0;
    }
    assertThat(received.get(0).take()).isEqualTo(received.get(1).take());
    return 1;
  }

  static final class Detailed extends Exception {
    final transient Object detail;

    Detailed(String message, Object detail, Throwable cause) {
      super(message, cause);
      this.detail = detail;
    }

    @Override
    public String getMessage() {
      return "[" + super.getMessage() + "]";
    }
  }

  private static String printed(Throwable failure) {
    var text = new StringWriter();
    failure.printStackTrace(new PrintWriter(text));
    return text.toString();
  }

  @Test
  void aFailureKeepsItsClassFieldsCausesAndSuppressed() {
    var sql = new SQLException("deadlock", "40P01", 7);
    var failure = new Detailed("bad row", new ArrayList<>(List.of(1)), sql);
    failure.addSuppressed(new URISyntaxException("a b", "space", 1));
    failure.addSuppressed(new InvocationTargetException(new ClassNotFoundException("X", sql)));

    var copy = (Detailed) Shipment.copyFailure(failure);

    assertThat(printed(copy)).isEqualTo(printed(failure));
    assertThat(copy.detail).isEqualTo(failure.detail).isNotSameAs(failure.detail);
    assertThat(copy.getCause()).isNotSameAs(sql);
    assertThat(((SQLException) copy.getCause()).getSQLState()).isEqualTo("40P01");
    copy.addSuppressed(new Error());
    assertThat(failure.getSuppressed()).hasSize(2);
  }

  @Test
  void aCopiedFailureCanStillBeGivenACause() {
    var cause = new Error();
    assertThat(Shipment.copyFailure(new IOException()).initCause(cause).getCause()).isSameAs(cause);
  }

  @Test
  void theMessageThatTheJvmWorksOutIsKept() {
    Throwable failure = catchThrowable(() -> Arrays.copyOf(new int[0][], 1)[0][0] = 1);
    assertThat(Shipment.copyFailure(failure))
        .isInstanceOf(NullPointerException.class)
        .hasMessageContaining("Cannot store");
  }

  @Test
  void aFailureKeepsItsClassAndLosesWhatCannotCross() {
    Owned<int[]> box = box(1);
    var middle = new Detailed("no", Thread.currentThread(), new IOException("root"));
    middle.addSuppressed(new Detailed("box", box, null));
    var failure = new IllegalStateException("outer", middle);

    Throwable copy = Shipment.copyFailure(failure);

    assertThat(printed(copy)).isEqualTo(printed(failure));
    assertThat(copy).isInstanceOf(IllegalStateException.class);
    assertThat(copy.getCause()).isInstanceOf(Detailed.class).hasMessage("[no]");
    assertThat(copy.getCause().getCause()).isInstanceOf(IOException.class);
    assertThat(box.isMoved()).isFalse();
  }

  static final class Rejected extends RuntimeException {
    private final transient Supplier<String> message;

    Rejected(Supplier<String> message) {
      this.message = message;
    }

    @Override
    public String getMessage() {
      return message.get();
    }
  }

  record Response(int status, Thread reader) {}

  @Test
  void whatTheMessageNeedsLosesOnlyItsResources() {
    var response = new Response(404, Thread.currentThread());
    Throwable failure = new Rejected(() -> "status " + response.status);
    assertThat(Shipment.copyFailure(failure)).isInstanceOf(Rejected.class).hasMessage("status 404");
  }

  @Test
  void aFailureThatCannotPrintWithoutAResourceGetsAStandIn() {
    Thread thread = Thread.currentThread();
    var failure = new IOException(new Rejected(thread::getName));

    Throwable copy = Shipment.copyFailure(failure);

    assertThat(copy).isInstanceOf(IOException.class);
    assertThat(printed(copy)).isEqualTo(printed(failure));
  }

  @Test
  void aMessageThatComesOutDifferentlyIsQuoted() {
    class Busy extends RuntimeException {
      final transient Thread holder = Thread.currentThread();

      @Override
      public String getMessage() {
        return "held by " + holder;
      }
    }
    Throwable copy = Shipment.copyFailure(new Busy());

    assertThat(copy).isInstanceOf(Busy.class);
    assertThat(copy.getSuppressed()[0]).hasMessage(new Busy().getMessage());
  }

  @Test
  void aLongListOfFailuresInsideAFailureIsCopiedToo() {
    List<Error> errors = Stream.generate(Error::new).limit(2 * KnownShareable.WORTHWHILE).toList();

    var copy = (Detailed) Shipment.copyFailure(new Detailed("batch", errors, null));

    assertThat(((List<?>) copy.detail).getFirst())
        .isInstanceOf(Error.class)
        .isNotSameAs(errors.getFirst());
    assertThat(Shareability.isShareable(errors)).isFalse();
  }

  @Test
  void aFailureInAFieldOfAnotherKeepsItsClass() {
    class Wrapper extends RuntimeException {
      Detailed inner;
    }
    Wrapper failure = new Wrapper();
    failure.inner = new Detailed("no", Thread.currentThread(), new IOException("root"));
    failure.initCause(failure.inner);

    assertThat(printed(Shipment.copyFailure(failure))).isEqualTo(printed(failure));
  }

  @Test
  void failuresThatCauseEachOtherAreCopied() {
    var first = new IOException("first");
    first.initCause(new Detailed("second", Thread.currentThread(), first));

    Throwable copy = Shipment.copyFailure(first);

    assertThat(copy.getCause().getCause()).isSameAs(copy).isNotSameAs(first);
  }

  @Test
  void aFailureWhoseMethodsThrowIsStillReported() {
    class Hostile extends RuntimeException {
      final transient Thread thread = Thread.currentThread();

      @Override
      public String getMessage() {
        throw new IllegalStateException(thread.getName());
      }
    }
    assertThat(Shipment.copyFailure(new Hostile()).toString()).contains("Hostile");
  }

  record Document(StringBuilder text, AtomicInteger built) {
    Document {
      built.incrementAndGet();
    }
  }

  static final class Invalid extends RuntimeException {
    final Document document;

    Invalid(Document document) {
      this.document = document;
    }
  }

  @Test
  void whatManyFailuresHoldInCommonIsTriedOnlyOnce() {
    Document document = new Document(new StringBuilder(), new AtomicInteger());
    Invalid failure = new Invalid(document);
    for (int i = 0; i < 100; i++) {
      failure.addSuppressed(new Invalid(document));
    }

    Invalid copy = (Invalid) Shipment.copyFailure(failure);

    assertThat(copy.document).isNotSameAs(document);
    assertThat(((Invalid) copy.getSuppressed()[99]).document).isSameAs(copy.document);
    assertThat(document.built).as("the original, one trial and the copy").hasValue(3);
  }
}
