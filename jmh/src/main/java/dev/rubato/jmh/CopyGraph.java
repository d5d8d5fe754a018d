package dev.rubato.jmh;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Differently shaped messages. Each has something mutable in it, so each has to be copied. */
public enum CopyGraph {
  /** A hundred objects, each with a short list and a small array. */
  OBJECTS_100("100 objects") {
    @Override
    Object build(int scale) {
      return listOf(100 * scale, Item::new);
    }
  },

  /** A thousand records, each with three records in a list. */
  RECORDS_1K("1,000 records") {
    @Override
    Object build(int scale) {
      return listOf(1000 * scale, CopyGraph::order);
    }
  },

  /** A map from ten thousand words to their counts. */
  WORD_COUNTS_10K("a map of 10,000 counts") {
    @Override
    Object build(int scale) {
      Map<String, Integer> counts = new HashMap<>();
      for (int i = 0; i < 10_000 * scale; i++) {
        counts.put("word" + i, i);
      }
      return counts;
    }
  };

  /** What the peers are told beforehand, since they are fastest that way. */
  static final List<Class<?>> CLASSES =
      List.of(Item.class, Order.class, Line.class, ArrayList.class, HashMap.class, int[].class);

  /** Its name in the published table. */
  public final String label;

  CopyGraph(String label) {
    this.label = label;
  }

  /** Returns the message with so many times its usual number of elements. */
  abstract Object build(int scale);

  // Public, with public constructors that take nothing: again what suits the peers best.

  public static final class Item {
    public long id;
    public String name;
    public double price;
    public List<String> tags;
    public int[] stock;

    public Item() {}

    Item(int id) {
      this.id = id;
      name = "item" + id;
      price = id / 4.0;
      tags = listOf(3, i -> "tag" + i);
      stock = IntStream.range(id, id + 4).toArray();
    }
  }

  public record Line(String product, int quantity, long cents) {}

  public record Order(long id, String customer, List<Line> lines) {}

  private static Order order(int id) {
    return new Order(id, "customer" + id, listOf(3, i -> new Line("product" + i, i, 100L * id)));
  }

  private static <T> List<T> listOf(int size, IntFunction<T> element) {
    List<T> list = new ArrayList<>();
    for (int i = 0; i < size; i++) {
      list.add(element.apply(i));
    }
    return list;
  }
}
