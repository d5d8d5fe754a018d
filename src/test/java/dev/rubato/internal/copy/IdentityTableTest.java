package dev.rubato.internal.copy;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(60)
class IdentityTableTest {
  private static final int SIZE = 70_000;

  @ParameterizedTest
  @ValueSource(ints = {0, 3_999, SIZE, 1 << 20, Integer.MAX_VALUE})
  void findsEveryEntryWhateverSizeWasExpected(int expected) {
    Object[] originals = IntStream.range(0, SIZE).mapToObj(_ -> new Object()).toArray();
    int[] numbers = IntStream.range(0, SIZE).toArray();
    var table = new IdentityTable(expected);

    assertThat(Arrays.stream(originals).mapToInt(table::enter).toArray()).isEqualTo(numbers);
    assertThat(Arrays.stream(originals).mapToInt(again -> ~table.enter(again)).toArray())
        .isEqualTo(numbers);
  }
}
