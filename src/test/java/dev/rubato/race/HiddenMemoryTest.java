package dev.rubato.race;

import static dev.rubato.race.RaceReport.Kind.DATA_RACE;
import static dev.rubato.race.Threads.assertFails;
import static dev.rubato.race.Threads.assertGap;
import static dev.rubato.race.Threads.assertOutcomes;
import static dev.rubato.race.Threads.assertProven;
import static dev.rubato.race.Threads.together;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collections;
import java.util.Formatter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Scanner;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Memory that the program reaches only through the JDK's views, wrappers and callbacks. */
@SuppressWarnings("ReturnValueIgnored") // A query is made for the memory that it uses.
class HiddenMemoryTest {
  private static void readViewWhileWriting(int index) throws InterruptedException {
    String[] array = {"a", "b", "c"};
    List<String> view = Arrays.asList(array).subList(1, 3);
    together(() -> array[index] = "x", () -> view.iterator().next());
  }

  @Test
  void listOverAnArrayUsesItsElements() {
    assertFails(DATA_RACE, () -> readViewWhileWriting(1));
    assertProven(() -> readViewWhileWriting(0));
    assertProven(() -> readViewWhileWriting(2));
    assertFails(
        DATA_RACE,
        () -> {
          Integer[] array = {2, 1};
          together(() -> Collections.sort(Arrays.asList(array)), () -> requireNonNull(array[0]));
        });
  }

  private static void setThroughSublist(int index) throws InterruptedException {
    List<Integer> list = new ArrayList<>(List.of(0, 0, 0));
    List<Integer> tail = list.subList(1, 3);
    together(() -> tail.set(0, 1), () -> list.set(index, 2));
  }

  @Test
  void sublistSharesTheElementsOfItsList() {
    assertFails(DATA_RACE, () -> setThroughSublist(1));
    assertProven(() -> setThroughSublist(0));
  }

  @Test
  void traversalRacesWithASet() {
    assertFails(
        DATA_RACE,
        () -> {
          List<Integer> list = new ArrayList<>(List.of(0, 0));
          together(() -> list.set(1, 1), () -> List.copyOf(list));
        });
  }

  private static void writeBesideAView(int index) throws InterruptedException {
    byte[] array = new byte[16];
    IntBuffer ints = ByteBuffer.wrap(array).position(4).slice().asIntBuffer();
    together(() -> ints.put(1, 7), () -> array[index]++);
  }

  @Test
  void bufferUsesTheBytesBehindIt() {
    assertFails(DATA_RACE, () -> writeBesideAView(11));
    assertProven(() -> writeBesideAView(7));
    assertProven(() -> writeBesideAView(12));
    assertFails(
        DATA_RACE,
        () -> {
          ByteBuffer direct = ByteBuffer.allocateDirect(8);
          together(() -> direct.duplicate().putLong(1), () -> direct.duplicate().getInt(4));
        });
  }

  private static void fillBeside(int index) throws InterruptedException {
    long[] array = new long[5_000];
    together(() -> Arrays.fill(array, 0, 4_000, 1), () -> array[index]++);
  }

  @Test
  void longRangeIsCheckedToItsEnd() {
    assertFails(DATA_RACE, () -> fillBeside(3_999));
    assertProven(() -> fillBeside(4_000));
  }

  @Test
  void elementThatACallChangesIsAWrite() {
    assertFails(
        DATA_RACE,
        () -> {
          byte[] shared = new byte[1];
          together(
              () -> ByteBuffer.wrap(new byte[] {1}).get(shared),
              () -> ByteBuffer.wrap(new byte[] {2}).get(shared));
        });
  }

  @Test
  void elementThatACallMayReadIsNamed() {
    assertGap(
        "binarySearch()",
        () -> {
          int[] array = {1, 2, 3};
          together(() -> array[2] = 4, () -> assertThat(Arrays.binarySearch(array, 2)).isOne());
        });
  }

  @Test
  void entryInACallbackIsPartOfItsMap() {
    assertFails(
        DATA_RACE,
        () -> {
          Map<String, Integer> map = new HashMap<>(Map.of("a", 1));
          together(() -> map.entrySet().forEach(entry -> entry.setValue(2)), () -> map.get("a"));
        });
  }

  @Test
  void collectorFillsTheContainerThatItIsGiven() {
    assertFails(
        DATA_RACE,
        () -> {
          Map<Integer, Integer> map = new TreeMap<>();
          together(
              () -> Stream.of(1).collect(Collectors.toMap(k -> k, k -> k, Integer::sum, () -> map)),
              () -> map.get(1));
        });
  }

  @Test
  void wrappersMeetInWhatTheyWrap() {
    assertOutcomes(
        () -> {
          StringWriter text = new StringWriter();
          together(() -> new PrintWriter(text).print('a'), () -> new PrintWriter(text).print('b'));
          return text.toString();
        },
        "ab",
        "ba");
    assertOutcomes(
        () -> {
          ByteArrayOutputStream bytes = new ByteArrayOutputStream();
          OutputStream encoder = Base64.getEncoder().wrap(bytes);
          int[] seen = {0};
          together(() -> encoder.write(new byte[3]), () -> seen[0] = bytes.size());
          return seen[0];
        },
        0,
        4);
    assertFails(
        DATA_RACE,
        () -> {
          StringBuilder text = new StringBuilder();
          Formatter formatter = new Formatter(text);
          together(() -> formatter.format("a"), () -> text.append('b'));
        });
  }

  @Test
  void threadsSwitchAtASharedException() {
    assertOutcomes(
        () -> {
          Exception failure = new Exception();
          boolean[] seen = {false};
          together(
              () -> failure.initCause(new Error()), () -> seen[0] = failure.getCause() != null);
          return seen[0];
        },
        true,
        false);
  }

  @Test
  void queryThatChangesItsReceiverIsAWrite() {
    assertFails(
        DATA_RACE,
        () -> {
          Scanner scanner = new Scanner("a b");
          together(scanner::hasNext, scanner::hasNext);
        });
  }

  @Test
  void propertyThatIsLeftChangedIsNamed() {
    try {
      assertGap("leaves hidden.memory changed", () -> System.setProperty("hidden.memory", "on"));
    } finally {
      System.clearProperty("hidden.memory");
    }
    assertProven(
        () -> {
          System.setProperty("hidden.memory", "on");
          System.clearProperty("hidden.memory");
        });
  }

  @Test
  void othersSeeABulkInsertionHalfDone() {
    assertOutcomes(
        () -> {
          Map<Integer, Integer> map = new ConcurrentHashMap<>();
          int[] seen = {0};
          together(() -> map.putAll(Map.of(1, 1, 2, 2)), () -> seen[0] = map.size());
          return seen[0];
        },
        0,
        1,
        2);
    assertGap(
        "clear()",
        () -> {
          Map<Integer, Integer> map = new ConcurrentHashMap<>(Map.of(1, 1, 2, 2));
          together(map::clear, map::size);
        });
  }
}
