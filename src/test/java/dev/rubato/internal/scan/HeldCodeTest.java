package dev.rubato.internal.scan;

import static dev.rubato.internal.scan.Checks.assertPasses;
import static dev.rubato.internal.scan.Checks.assertReaches;

import com.google.common.collect.ImmutableList;
import dev.rubato.internal.scan.Checks.Body;
import dev.rubato.ractor.Ractor;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.IntSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** An object's code counts wherever in a capture it is held, and whatever passed there before. */
@SuppressWarnings("NonFinalStaticField") // It is the mistake that the check is for.
class HeldCodeTest {
  static int setting;

  record Harmless() implements IntSupplier {
    @Override
    public int getAsInt() {
      return 0;
    }
  }

  record Reading() implements IntSupplier {
    @Override
    public int getAsInt() {
      return setting;
    }
  }

  record Wrapper(Object held) {}

  static Stream<Function<IntSupplier, Object>> holders() {
    return Stream.of(
        Optional::of,
        Wrapper::new,
        List::of,
        held -> Map.entry("key", held),
        held -> Map.entry(held, "value"),
        held -> Map.of(held, "value"),
        held -> ImmutableList.of("first", held),
        held -> Collections.nCopies(100, held).stream().toList(),
        held -> new Wrapper(Collections.nCopies(100, held).stream().toList()),
        held -> (Body) () -> held);
  }

  @ParameterizedTest
  @MethodSource("holders")
  void aHolderThatPassedWithOneClassIsRefusedWithAnother(Function<IntSupplier, Object> hold) {
    assertPasses(capturing(hold.apply(new Harmless())));
    assertReaches("HeldCodeTest.setting", capturing(hold.apply(new Reading())));
  }

  private static Body capturing(Object holder) {
    return () -> holder;
  }

  sealed interface Message {
    int weight();
  }

  sealed interface Command extends Message {}

  record Stop() implements Command {
    @Override
    public int weight() {
      return setting;
    }
  }

  @Test
  void aMessageMayBeOfAClassThatIsPermittedAtAnyRemove() {
    assertReaches("HeldCodeTest.setting", () -> Ractor.<Message>receive().weight());
  }
}
