package dev.rubato.ractor;

import static dev.rubato.ractor.Fixtures.quiet;
import static dev.rubato.testing.Waits.LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rubato.error.IsolationException;
import dev.rubato.error.RactorFailedException;
import dev.rubato.sharing.Owned;
import dev.rubato.sharing.Sharing;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A body is checked together with the classes that really cross into it. */
class CrossingCodeTest {
  static final class Till {
    static int receipts;
  }

  interface Printer {
    String print();
  }

  static final class Counting implements Printer {
    String prefix = "#";

    @Override
    public String print() {
      return prefix + ++Till.receipts;
    }
  }

  static final class Plain implements Printer {
    String text = "plain";

    @Override
    public String print() {
      return text;
    }

    String numbered() {
      return text + ++Till.receipts;
    }
  }

  record Frozen() implements Printer {
    @Override
    public String print() {
      return "#" + ++Till.receipts;
    }
  }

  enum Desk implements Printer {
    FRONT;

    @SuppressWarnings("ImmutableEnumChecker") // It is the mistake under test.
    private int served;

    @Override
    public String print() {
      return "#" + ++served;
    }
  }

  static final class Loud {
    int volume = 1;

    @Override
    public String toString() {
      return "#" + ++Till.receipts;
    }
  }

  record Label(int size) {
    @Override
    public String toString() {
      return "#" + ++Till.receipts;
    }
  }

  record Parcel(List<Label> labels) {
    Parcel {
      labels = List.copyOf(labels);
    }
  }

  /** Safe alone, as is a {@link Ticket}, but not together with one. */
  static final class Numbering implements Printer {
    Object inner;

    @Override
    public String print() {
      return inner instanceof Numbered numbered ? numbered.numbered() : "none";
    }
  }

  interface Numbered {
    String numbered();
  }

  static final class Ticket implements Numbered, Printer {
    int seat = 1;

    @Override
    public String numbered() {
      return "#" + ++Till.receipts;
    }

    @Override
    public String print() {
      return "seat " + seat;
    }
  }

  private final RactorPool pool = RactorPool.create(1);

  @AfterEach
  void noOtherRactorTouchedTheTill() {
    pool.close();
    assertThat(Till.receipts).isZero();
  }

  private static void assertRefused(ThrowingCallable crossing) {
    assertThatThrownBy(crossing)
        .isInstanceOf(IsolationException.class)
        .hasMessageContaining("reaches Till.receipts");
  }

  private static Ractor<Printer, Void> printing(Port<String> out) {
    return Ractor.spawn(
        inbox -> {
          for (Printer printer : inbox) {
            out.send(printer.print());
          }
        });
  }

  @Test
  void anArgumentAContextAndAnItemBringTheirCode() {
    Printer counting = new Counting();
    assertRefused(() -> Ractor.start(counting, (copy, _) -> copy.print()));
    assertRefused(() -> pool.submit(counting, Printer::print));
    assertRefused(() -> pool.map(List.of(new Plain(), counting), Printer::print));
    assertRefused(() -> pool.map(counting, List.of(1), (copy, _) -> copy.print()));
    assertRefused(
        () -> pool.submit(Map.of("a", new Printer[] {counting}), all -> all.get("a")[0].print()));
  }

  @Test
  void aRefusedMessageLeavesTheRactorRunning() throws Exception {
    Port<String> out = new Port<>();
    Ractor<Printer, Void> ractor = printing(out);
    ractor.send(new Plain());
    assertThatThrownBy(() -> ractor.send(new Counting()))
        .hasMessageStartingWith("with what it is given, the body of a Ractor reaches Till.receipts")
        .hasMessageContaining("which calls Counting.print");
    assertRefused(() -> ractor.send(new Frozen()));
    assertRefused(() -> ractor.trySend(new Frozen()));
    assertThatThrownBy(() -> ractor.send(Desk.FRONT)).hasMessageContaining("reaches Desk.served");
    ractor.send(new Plain());
    ractor.finish();
    ractor.join();
    assertThat(List.of(out.receive(), out.receive())).containsOnly("plain");
  }

  @Test
  void aClassIsNoticedAfterItsHolderHasBeenCopiedOftenEnoughToBeCompiled() throws Exception {
    RactorPool.Job<Numbering, String> job = holder -> ((Printer) holder.inner).print();
    Numbering holder = new Numbering();
    holder.inner = new Plain();
    assertThat(pool.map(Collections.nCopies(5_000, holder), job)).containsOnly("plain");
    holder.inner = new Counting();
    assertRefused(() -> pool.submit(holder, job));
  }

  @Test
  void aStructureThatIsRememberedAsShareableIsStillLookedInto() {
    List<Printer> many = Stream.<Printer>generate(Frozen::new).limit(1_000).toList();
    assertThat(Sharing.isShareable(many)).isTrue();
    assertRefused(() -> pool.submit(many, all -> all.getLast().print()));
  }

  @Test
  void aClassThatATypeSettlesCountsBeforeAnInstanceHasCrossed() {
    assertRefused(() -> pool.submit((Object) new Parcel(List.of()), parcel -> "got " + parcel));
  }

  sealed interface Sign permits Arrow {}

  record Arrow() implements Sign {}

  record Post(Sign sign) {}

  static final class Jam extends RuntimeException implements Printer {
    @Override
    public String print() {
      return "#" + ++Till.receipts;
    }
  }

  @Test
  void theElementsOfAnArrayOrAnEnumSetCountAlthoughNoCopyLooksAtThem() throws Exception {
    assertRefused(
        () -> pool.submit((Printer[]) new Frozen[] {new Frozen()}, all -> all[0].print()));
    assertThatThrownBy(
            () ->
                pool.<Set<? extends Printer>, String>submit(
                    EnumSet.of(Desk.FRONT), all -> all.iterator().next().print()))
        .hasMessageContaining("Desk.served");
    assertThat(pool.submit(new Post(new Arrow()), Post::sign).get()).isEqualTo(new Arrow());
  }

  @Test
  void aFailureIsCheckedForTheRactorThatCatchesIt() throws Exception {
    Ractor<Object, Void> failing =
        quiet()
            .spawn(
                _ -> {
                  throw new Jam();
                });
    Ractor<Object, String> watching =
        Ractor.start(
            _ -> {
              try {
                failing.join();
                return "no failure";
              } catch (RactorFailedException e) {
                return e.getCause() instanceof Printer printer
                    ? printer.print()
                    : e.getCause().getMessage();
              }
            });
    assertThat(watching.value()).contains("Jam was thrown", "reaches Till.receipts");
  }

  @Test
  void toStringCountsOnlyWhereSomethingMayPrint() throws Exception {
    assertThat(pool.submit(new Loud(), loud -> "at " + loud.volume).get()).isEqualTo("at 1");
    assertRefused(() -> pool.submit((Object) new Loud(), loud -> "at " + loud));
    assertRefused(() -> pool.submit((Object) new Loud(), "%s"::formatted));
    assertRefused(() -> pool.submit(List.<Object>of(new Loud()), List::toString));
  }

  @Test
  void classesThatAreUnsafeOnlyTogetherPassInSeparateJobs() throws Exception {
    RactorPool.Job<Printer, String> job = Printer::print;
    Numbering both = new Numbering();
    assertThat(pool.submit(both, job).get()).isEqualTo("none");
    assertThat(pool.submit(new Ticket(), job).get()).isEqualTo("seat 1");
    both.inner = new Ticket();
    assertRefused(() -> pool.submit(both, job));
  }

  @Test
  void aReplyAResultAndAValueAreCheckedForTheRactorThatGetsThem() {
    RactorPool shared = pool;
    Ractor<Port<Printer>, Void> maker =
        quiet().spawn(inbox -> inbox.receive().send(new Counting()));
    Ractor<Object, String> asker =
        quiet().start(_ -> maker.<Printer>ask(reply -> reply, LONG).print());
    assertThatThrownBy(asker::value).rootCause().hasMessageContaining("reaches Till.receipts");

    RactorPool.Job<Integer, Printer> make = _ -> new Counting();
    Ractor<Object, Printer> made = Ractor.start(_ -> new Counting());
    assertThatThrownBy(quiet().start(_ -> made.value().print())::value)
        .rootCause()
        .hasMessageContaining("reaches Till.receipts");
    assertThatThrownBy(
            () -> quiet().start(_ -> shared.map(List.of(1), make).getFirst().print()).value())
        .hasStackTraceContaining("reaches Till.receipts");
  }

  @Test
  void theMainRactorMayGetAnything() throws Exception {
    assertThat(pool.submit(1, _ -> new Counting()).get()).isInstanceOf(Counting.class);
  }

  @Test
  void aBoxThatIsRefusedStaysWithItsSender() throws Exception {
    RactorPool.Job<Owned<Printer>, String> job = box -> box.take().print();
    Owned<Printer> made = Owned.create(Counting::new);
    Owned<Printer> adopted = Owned.adopt(new Counting());
    assertRefused(() -> pool.submit(made, job));
    assertRefused(() -> pool.submit(adopted, job));
    assertRefused(() -> made.use(Printer::print));
    assertThat(made.take()).isInstanceOf(Counting.class);
    assertThat(adopted.isMoved()).isFalse();
  }

  @Test
  void aBoxIsNotBlamedForWhatAnotherHeld() throws Exception {
    Owned.Use<Printer, Integer, RuntimeException> touch = _ -> 0;
    Owned<Printer> plain = Owned.copyOf(new Plain());
    Owned.<Printer>copyOf(new Counting()).use(touch);
    plain.use(touch);
    assertThat(pool.submit(plain, box -> box.take().print()).get()).isEqualTo("plain");
  }
}
