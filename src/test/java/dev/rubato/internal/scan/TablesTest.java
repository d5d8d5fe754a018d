package dev.rubato.internal.scan;

import static dev.rubato.internal.scan.Checks.assertPasses;
import static dev.rubato.internal.scan.Checks.assertReaches;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class TablesTest {
  enum Size {
    SMALL,
    LARGE
  }

  static final class ReadOnly {
    private static final char[] HEX = "0123456789abcdef".toCharArray();
    private static final long[] CRC = crcTable();
    private static final int[][] MOVES = {{0, 1}, {1, 0}};
    private static final double[][] GRID = new double[2][2];
    private static final String[] NAMES = {"a", "b"};
    private static final Object[] MIXED = {"a", 1};
    private static final Size[] SIZES = Size.values();
    private static final Map<String, Size> BY_NAME = new HashMap<>();
    private static final Map<Size, List<String>> LABELS = new EnumMap<>(Size.class);
    private static final Set<Size> BIG = EnumSet.of(Size.LARGE);
    private static final List<String> WORDS = Collections.unmodifiableList(Arrays.asList("a", "b"));

    static {
      for (Size size : SIZES) {
        BY_NAME.put(size.name(), size);
        LABELS.put(size, List.of(size.name()));
      }
      Arrays.fill(GRID[0], 1);
    }

    private static long[] crcTable() {
      long[] table = new long[256];
      for (int i = 0; i < table.length; i++) {
        table[i] ^= (long) i << 3;
      }
      return table;
    }

    private static long sum(long start, long[] values, int from) {
      return from == values.length ? start : sum(start + values[from], values, from + 1);
    }

    static Object arrays() {
      double total = sum(0, CRC, 0) + GRID[0][1] + Arrays.binarySearch(HEX, 'a');
      for (int[] move : MOVES) {
        total += move[0];
      }
      return total + String.join(",", NAMES) + new String(HEX) + MIXED[0] + SIZES.clone()[0];
    }

    static Object collections() {
      StringBuilder text = new StringBuilder("" + BIG + LABELS.get(Size.SMALL));
      for (Map.Entry<String, Size> entry : BY_NAME.entrySet()) {
        text.append(entry.getKey()).append(BIG.contains(entry.getValue()));
      }
      for (String word : WORDS) {
        text.append(word);
      }
      return new ArrayList<>(BY_NAME.keySet()).add(text.toString());
    }
  }

  @Test
  void privateTablesThatAreOnlyReadPass() {
    assertPasses(ReadOnly::arrays);
    assertPasses(ReadOnly::collections);
  }

  static final class Arrayed {
    static final int[] VISIBLE = {1};
    private static final int[] WRITTEN = {1};
    private static final int[] RETURNED = {1};
    private static final int[] SORTED = {1};
    private static final int[] PASSED = {1};
    private static final int[] CHOSEN = {1};
    private static final int[] CAUGHT = {1};
    private static final int[] CAPTURED = {1};
    private static final int[] COPIED_INTO = {1};
    private static final int[] BORROWED = VISIBLE;
    private static final int[] PUBLISHED = publish(new int[1]);
    private static final int[][] ROW_WRITTEN = {{1}};
    private static final int[][] ROW_BORROWED = {VISIBLE};
    private static final int[][] CLONED = {{1}};
    private static final StringBuilder[] BUILDERS = {new StringBuilder()};
    static int[] published;

    private static int[] publish(int[] array) {
      published = array;
      return array;
    }

    private static void clear(long unused, int[] array) {
      array[0] = (int) unused;
    }

    static int[] mutate(boolean choice) {
      WRITTEN[0]++;
      Arrays.sort(SORTED);
      clear(0, PASSED);
      (choice ? new int[1] : CHOSEN)[0] = 2;
      System.arraycopy(VISIBLE, 0, COPIED_INTO, 0, 1);
      ROW_WRITTEN[0][0] = 2;
      CLONED.clone()[0][0] = 2;
      int[] alias = CAPTURED;
      List.of(1).forEach(one -> alias[0] = one);
      int[] target = new int[1];
      try {
        target = CAUGHT;
        Integer.parseInt("x");
        target = new int[1];
      } catch (NumberFormatException e) {
        target[0] = 2;
      }
      return RETURNED;
    }
  }

  @Test
  void arrayThatAnyCodeMayChangeIsRefusedEvenToAReader() {
    assertReaches("Arrayed.VISIBLE", () -> Arrayed.VISIBLE[0])
        .hasMessageContaining("Make it private");
    assertReaches("Arrayed.WRITTEN", () -> Arrayed.WRITTEN[0]);
    assertReaches("Arrayed.RETURNED", () -> Arrayed.RETURNED[0]);
    assertReaches("Arrayed.SORTED", () -> Arrayed.SORTED[0]);
    assertReaches("Arrayed.PASSED", () -> Arrayed.PASSED[0]);
    assertReaches("Arrayed.CHOSEN", () -> Arrayed.CHOSEN[0]);
    assertReaches("Arrayed.CAUGHT", () -> Arrayed.CAUGHT[0]);
    assertReaches("Arrayed.CAPTURED", () -> Arrayed.CAPTURED[0]);
    assertReaches("Arrayed.COPIED_INTO", () -> Arrayed.COPIED_INTO[0]);
    assertReaches("Arrayed.ROW_WRITTEN", () -> Arrayed.ROW_WRITTEN[0][0]);
    assertReaches("Arrayed.CLONED", () -> Arrayed.CLONED[0][0]);
  }

  @Test
  void arrayThatOthersHoldTooIsRefused() {
    assertReaches("Arrayed.BORROWED", () -> Arrayed.BORROWED[0]);
    assertReaches("Arrayed.PUBLISHED", () -> Arrayed.PUBLISHED[0]);
    assertReaches("Arrayed.ROW_BORROWED", () -> Arrayed.ROW_BORROWED[0][0]);
  }

  @Test
  void tableOfMutableElementsIsRefused() {
    assertReaches("Arrayed.BUILDERS", () -> Arrayed.BUILDERS[0])
        .hasMessageContaining("java.lang.StringBuilder");
  }

  static final class Collected {
    static final List<String> VISIBLE = new ArrayList<>();
    private static final Map<String, String> MEMO = new HashMap<>();
    private static final Map<String, String> KEYS_REMOVED = new HashMap<>();
    private static final Map<String, String> ENTRY_SET = new HashMap<>();
    private static final Map<String, String> RECENT = new LinkedHashMap<>(4, 1, true);
    private static final Map<String, List<String>> NESTED = new HashMap<>();
    private static final List<String> VIEW = Collections.unmodifiableList(VISIBLE);

    private static final CharBuffer TEXT = StandardCharsets.UTF_8.decode(ByteBuffer.allocate(1));

    static {
      NESTED.put("a", new ArrayList<>());
    }

    static void mutate() {
      MEMO.computeIfAbsent("a", String::strip);
      KEYS_REMOVED.keySet().iterator().remove();
      for (Map.Entry<String, String> entry : ENTRY_SET.entrySet()) {
        entry.setValue("b");
      }
    }
  }

  @Test
  void collectionThatMayChangeIsRefusedEvenToAReader() {
    assertReaches("Collected.MEMO", () -> Collected.MEMO.get("a"));
    assertReaches("Collected.KEYS_REMOVED", () -> Collected.KEYS_REMOVED.get("a"));
    assertReaches("Collected.ENTRY_SET", () -> Collected.ENTRY_SET.get("a"));
    assertReaches("Collected.RECENT", () -> Collected.RECENT.get("a"));
    assertReaches("Collected.NESTED", () -> Collected.NESTED.get("a"));
    assertReaches("Collected.TEXT", () -> Collected.TEXT.get());
    assertReaches("Collected.VIEW", () -> Collected.VIEW.get(0));
  }
}
