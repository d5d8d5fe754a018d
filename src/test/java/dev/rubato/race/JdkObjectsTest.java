package dev.rubato.race;

import static dev.rubato.race.RaceReport.Kind.DATA_RACE;
import static dev.rubato.race.Threads.assertFails;
import static dev.rubato.race.Threads.assertLosesUpdate;
import static dev.rubato.race.Threads.assertOutcomes;
import static dev.rubato.race.Threads.assertProven;
import static dev.rubato.race.Threads.together;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rubato.function.Action;
import dev.rubato.race.Threads.Counter;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.io.Serializable;
import java.io.StringReader;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.text.DecimalFormat;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.util.AbstractMap;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IntSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.Scanner;
import java.util.StringTokenizer;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.xml.sax.InputSource;

/** What threads may and may not do at once with an object of the JDK's. */
class JdkObjectsTest {
  private static void setElements(int one, int other) throws InterruptedException {
    List<Integer> list = new ArrayList<>(List.of(0, 0));
    together(() -> list.set(one, 1), () -> list.set(other, 2));
  }

  @Test
  void threadsMaySetDifferentElementsOfAList() {
    assertProven(() -> setElements(0, 1));
    assertFails(DATA_RACE, () -> setElements(1, 1));
  }

  private static void lookUp(boolean isOrderedByAccess) throws InterruptedException {
    Map<Integer, Integer> map = new LinkedHashMap<>(4, 1, isOrderedByAccess);
    map.put(1, 1);
    map.put(2, 2);
    together(() -> map.getOrDefault(1, 0), () -> map.get(2));
  }

  @Test
  void lookupWritesAMapThatIsOrderedByAccess() {
    assertProven(() -> lookUp(false));
    assertFails(DATA_RACE, () -> lookUp(true));
  }

  @Test
  void setValueOnAnEntryWritesAConcurrentMap() {
    assertOutcomes(
        () -> {
          Map<String, Integer> map = new ConcurrentHashMap<>(Map.of("a", 1));
          Map.Entry<String, Integer> entry = map.entrySet().iterator().next();
          int[] seen = {0};
          together(() -> entry.setValue(2), () -> seen[0] = map.get("a"));
          return seen[0];
        },
        1,
        2);
  }

  private interface Use extends Serializable {
    Object apply(Map<String, Integer> map);
  }

  private static RaceReport readWhilePutting(boolean isSafe, Use use) {
    return Races.explore(
        () -> {
          Map<String, Integer> map = isSafe ? new ConcurrentHashMap<>() : new HashMap<>();
          map.put("a", 1);
          Map<String, Integer> view = Collections.unmodifiableMap(map);
          together(() -> map.put("a", 2), () -> use.apply(view));
        });
  }

  @Test
  void unsafeCollectionIsWatchedThroughViewsAndArguments() {
    List<Use> uses =
        List.of(
            map -> map.get("a"),
            map -> map.keySet().iterator().next(),
            HashMap::new,
            map -> map.values().stream().count());
    for (Use use : uses) {
      assertThat(readWhilePutting(false, use).kind()).isEqualTo(DATA_RACE);
      assertThat(readWhilePutting(true, use).exhaustive()).isTrue();
    }
  }

  @Test
  void readersShareAnUnsafeCollection() {
    assertProven(
        () -> {
          List<Integer> list = new ArrayList<>(List.of(1, 2));
          Action<?> read =
              () -> {
                for (int item : list) {
                  assertThat(list.indexOf(item)).isEqualTo(item - 1);
                }
              };
          together(read, read);
        });
  }

  @Test
  void sharedFormatIsARace() {
    assertFails(
        DATA_RACE,
        () -> {
          DecimalFormat format = new DecimalFormat();
          together(() -> format.format(1), () -> format.format(2));
        });
  }

  @Test
  void synchronizedWrapperRespectsItsCallersMonitor() {
    assertOutcomes(
        () -> {
          List<Integer> list = Collections.synchronizedList(new ArrayList<>());
          together(
              () -> {
                synchronized (list) {
                  list.add(1);
                  list.add(2);
                }
              },
              () -> list.add(3));
          return List.copyOf(list);
        },
        List.of(1, 2, 3),
        List.of(3, 1, 2));
  }

  @Test
  void callbackOfACollectionCanSwitch() {
    assertLosesUpdate(
        () -> {
          Counter counter = new Counter();
          Action<?> increment = () -> List.of(1).forEach(item -> counter.value += item);
          together(increment, increment);
          return counter.value;
        });
  }

  private record Holder(int id, Map<String, Integer> map) {}

  @Test
  @SuppressWarnings("UnnecessaryStringBuilder") // It is one of the ways to print.
  void printingOrHashingACollectionReadsIt() {
    List<Use> uses =
        List.of(
            map -> "have " + map,
            map -> String.format("have %s", map),
            map -> "%d: %s".formatted(1, map),
            map -> new StringBuilder().append(map),
            Objects::hashCode,
            map -> Objects.hash(1, map),
            map -> new Holder(1, map).hashCode(),
            map -> new Holder(1, map).toString(),
            map -> new Holder(1, Map.of()).equals(new Holder(1, map)),
            map -> new HashMap<>().equals(map),
            map -> new ConcurrentHashMap<>(Map.of(1, List.of(map))).toString(),
            map -> "have " + Optional.of(map),
            map -> Map.entry(1, map).hashCode());
    for (Use use : uses) {
      RaceReport report = readWhilePutting(false, use);
      assertThat(report.kind()).isEqualTo(DATA_RACE);
      assertThat(report.toString().lines().filter(line -> line.endsWith("<- race"))).hasSize(2);
      assertThat(readWhilePutting(true, use).exhaustive()).isTrue();
    }
  }

  @Test
  @SuppressWarnings("ArrayRecordComponent") // That it goes by identity is the point.
  void whatGoesByIdentityIsNotRead() {
    record Worker(Queue<List<Integer>> jobs, StringBuilder log, Object[] lists) {}
    assertProven(
        () -> {
          List<Integer> list = new ArrayList<>();
          var worker =
              new Worker(new ArrayDeque<>(List.of(list)), new StringBuilder(), new Object[] {list});
          together(
              () -> worker.jobs().remove().add(worker.log().append('a').length()),
              () -> {
                assertThat(Objects.equals(list, list)).isTrue();
                assertThat(String.valueOf((Object) worker.lists())).startsWith("[L");
                assertThat(worker.hashCode()).isEqualTo(worker.hashCode());
              });
        });
  }

  @Test
  void recordsAreComparedBeforeOrAfterAChange() {
    assertOutcomes(
        () -> {
          Map<String, Integer> map = new ConcurrentHashMap<>();
          Thread writer = Threads.start(() -> map.put("a", 1));
          boolean isEqual = new Holder(1, Map.of()).equals(new Holder(1, map));
          writer.join();
          return isEqual;
        },
        true,
        false);
  }

  @Test
  void subclassMayGuardItsOwnPrinting() {
    class Guarded extends ArrayList<Integer> {
      private static final long serialVersionUID = 1;

      @Override
      public synchronized boolean add(Integer item) {
        return super.add(item);
      }

      @Override
      public synchronized String toString() {
        return super.toString();
      }
    }
    assertProven(
        () -> {
          Guarded list = new Guarded();
          together(() -> list.add(1), () -> assertThat("have " + list).contains("["));
        });
  }

  @Test
  void sortedStreamOnlyReadsItsSource() {
    assertProven(
        () -> {
          List<Integer> list = new ArrayList<>(List.of(2, 1));
          Action<?> read = () -> assertThat(list.stream().sorted().toList()).isSorted();
          together(read, read);
        });
  }

  private static void countWhileAdding(boolean holdsLock) throws InterruptedException {
    List<Integer> list = Collections.synchronizedList(new ArrayList<>());
    together(
        () -> list.add(1),
        () -> {
          synchronized (holdsLock ? list : new Object[0]) {
            assertThat(list.stream().toList()).hasSizeLessThan(2);
          }
        });
  }

  @Test
  void traversalOfASynchronizedWrapperNeedsItsLock() {
    assertProven(() -> countWhileAdding(true));
    assertFails(DATA_RACE, () -> countWhileAdding(false));
  }

  @Test
  void wrappersOfOneCollectionDoNotExcludeEachOther() {
    assertFails(
        DATA_RACE,
        () -> {
          List<Integer> list = new ArrayList<>();
          Action<?> add = () -> Collections.synchronizedList(list).add(1);
          together(add, add);
        });
  }

  @Test
  void arrayThatIsReadWholeRacesWithAWrite() {
    assertFails(
        DATA_RACE,
        () -> {
          char[] text = {'a', 'b'};
          together(() -> text[0] = 'c', () -> assertThat(new String(text)).endsWith("b"));
        });
    assertProven(
        () -> {
          char[] text = {'a', 'b'};
          together(() -> text[0] = 'c', () -> assertThat(new String(text, 1, 1)).isEqualTo("b"));
        });
  }

  @Test
  void threadsSwitchAtAWeakReference() {
    assertOutcomes(
        () -> {
          var reference = new WeakReference<>("constant");
          Threads.start(reference::clear);
          return reference.get() + " " + reference.get();
        },
        "constant constant",
        "constant null",
        "null null");
  }

  private interface Tool extends Serializable {
    /** Makes an object, and returns a use of it. */
    Action<?> make() throws Exception;
  }

  @Test
  void objectsWithWorkingStateAreUnsafe() {
    List<Tool> tools =
        List.of(
            () -> {
              var checksum = new CRC32();
              return () -> checksum.update(1);
            },
            () -> {
              var mac = Mac.getInstance("HmacSHA256");
              mac.init(new SecretKeySpec(new byte[8], "HmacSHA256"));
              return () -> mac.doFinal(new byte[1]);
            },
            () -> {
              var statistics = new IntSummaryStatistics();
              return () -> statistics.accept(1);
            },
            () -> new Scanner("a b")::next,
            () -> new StringTokenizer("a b")::nextToken,
            () -> {
              var decoder = UTF_8.newDecoder();
              return () -> decoder.decode(ByteBuffer.allocate(1));
            },
            () -> {
              var parser = DocumentBuilderFactory.newInstance().newDocumentBuilder();
              return () -> parser.parse(new InputSource(new StringReader("<a/>")));
            },
            () -> List.of(1, 2).iterator()::next,
            () -> new ConcurrentLinkedQueue<>(List.of(1, 2)).iterator()::next,
            () -> {
              var builder = Stream.builder();
              return () -> builder.add(1);
            },
            () -> {
              var entry = new AbstractMap.SimpleEntry<>(1, 1);
              return () -> entry.setValue(2);
            },
            () -> {
              var text = new StringBuilder();
              return () -> DateTimeFormatter.ISO_DATE.formatTo(LocalDate.EPOCH, text);
            },
            () -> {
              var buffer = ByteBuffer.allocate(8);
              return () -> UTF_8.decode(buffer);
            },
            () -> ByteBuffer.allocate(8)::getInt,
            () -> {
              var buffer = ByteBuffer.allocate(8);
              return () -> buffer.putInt(1);
            });
    for (Tool tool : tools) {
      assertFails(
          DATA_RACE,
          () -> {
            Action<?> shared = tool.make();
            together(shared, shared);
          });
      assertProven(() -> together(tool.make(), tool.make()));
    }
  }

  @Test
  void threadsMayUseABufferByIndex() {
    assertProven(
        () -> {
          ByteBuffer buffer = ByteBuffer.allocate(8);
          together(() -> buffer.putInt(0, 1), () -> buffer.putInt(4, buffer.duplicate().limit()));
        });
    assertLosesUpdate(
        () -> {
          ByteBuffer buffer = ByteBuffer.allocate(4);
          Action<?> increment = () -> buffer.putInt(0, buffer.getInt(0) + 1);
          together(increment, increment);
          return buffer.getInt(0);
        });
  }

  @Test
  void threadsSwitchAtAPrintStreamOfTheirOwn() {
    assertOutcomes(
        () -> {
          var bytes = new ByteArrayOutputStream();
          var out = new PrintStream(bytes, true, UTF_8);
          together(() -> out.append('a').append('b'), () -> out.print('c'));
          return bytes.toString(UTF_8);
        },
        "abc",
        "acb",
        "cab");
  }

  @SuppressWarnings("UnnecessaryAsync") // No other map has bulk operations.
  private static RaceReport sumInBulk(long threshold) {
    return Races.explore(
        () -> {
          var map = new ConcurrentHashMap<>(Map.of(1, 1, 2, 2, 3, 3));
          Counter sum = new Counter();
          map.forEachValue(threshold, value -> sum.value += value);
          assertThat(sum.value).isEqualTo(6);
        });
  }

  @Test
  void parallelBulkOperationIsNamedAsUncontrolled() {
    assertThat(sumInBulk(1).uncontrolled()).singleElement().asString().contains("forEachValue");
    assertThat(sumInBulk(Long.MAX_VALUE).exhaustive()).isTrue();
  }
}
