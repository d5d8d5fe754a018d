package dev.rubato.jmh;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Differently shaped messages. Each has something mutable in it, so each has to be copied. */
public enum CopyGraph {
  /** One object with a short list and a small array. */
  SMALL_OBJECT("one small object") {
    @Override
    Object build(int scale) {
      return new Item(1, scale);
    }
  },

  /** A record with three records in a list. */
  SMALL_RECORD("one small record") {
    @Override
    Object build(int scale) {
      return order(1, scale);
    }
  },

  /** A hundred objects, each with a short list and a small array. */
  OBJECTS_100("100 objects") {
    @Override
    Object build(int scale) {
      return listOf(100 * scale, id -> new Item(id, 1));
    }
  },

  /** A thousand records, each with three records in a list. */
  RECORDS_1K("1,000 records") {
    @Override
    Object build(int scale) {
      return listOf(1000 * scale, id -> order(id, 1));
    }
  },

  /** Maps and lists of strings and numbers, as a JSON parser makes them: 200 rows of 6 keys. */
  JSON_200("200 rows of JSON-like maps") {
    @Override
    Object build(int scale) {
      return listOf(200 * scale, CopyGraph::row);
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
  },

  /** Three hundred objects, each with a list of four others, chosen at random. */
  CYCLIC_300("300 objects in cycles") {
    @Override
    Object build(int scale) {
      List<Vertex> vertices = listOf(300 * scale, Vertex::new);
      var random = new Random(1);
      for (Vertex vertex : vertices) {
        vertex.edges.addAll(listOf(4, _ -> vertices.get(random.nextInt(vertices.size()))));
      }
      return vertices;
    }
  },

  /** A binary tree of 131,071 objects, each of which also points at its parent. */
  TREE_131K("a tree of 131,071 nodes") {
    @Override
    Object build(int scale) {
      return new Branch(null, 131_071 * scale);
    }
  },

  /** A {@code double[]} of 8,192 elements, which every copier hands to the same JVM intrinsic. */
  DOUBLES_8K("8,192 doubles") {
    @Override
    Object build(int scale) {
      return new Random(1).doubles(8192L * scale).toArray();
    }
  };

  /** What the peers are told beforehand, since they are fastest that way. */
  static final List<Class<?>> CLASSES =
      List.of(
          Item.class,
          Order.class,
          Line.class,
          Vertex.class,
          Branch.class,
          ArrayList.class,
          HashMap.class,
          int[].class,
          double[].class);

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

    Item(int id, int scale) {
      this.id = id;
      name = "item" + id;
      price = id / 4.0;
      tags = listOf(3 * scale, i -> "tag" + i);
      stock = IntStream.range(id, id + 4 * scale).toArray();
    }
  }

  public record Line(String product, int quantity, long cents) {}

  public record Order(long id, String customer, List<Line> lines) {}

  public static final class Vertex {
    public int id;
    public List<Vertex> edges;

    public Vertex() {}

    Vertex(int id) {
      this.id = id;
      edges = new ArrayList<>();
    }
  }

  public static final class Branch {
    public int nodes;
    public Branch parent;
    public Branch left;
    public Branch right;

    public Branch() {}

    Branch(Branch parent, int nodes) {
      this.parent = parent;
      this.nodes = nodes;
      left = nodes > 1 ? new Branch(this, nodes / 2) : null;
      right = nodes > 2 ? new Branch(this, (nodes - 1) / 2) : null;
    }
  }

  private static Order order(int id, int scale) {
    return new Order(
        id, "customer" + id, listOf(3 * scale, i -> new Line("product" + i, i, 100L * id)));
  }

  private static Map<String, Object> row(int id) {
    Map<String, Object> row = new HashMap<>();
    row.put("id", id);
    row.put("name", "user" + id);
    row.put("score", id / 3.0);
    row.put("active", id % 2 == 0);
    row.put("roles", listOf(2, i -> "role" + i));
    row.put("address", new HashMap<>(Map.of("city", "city" + id, "zip", id)));
    return row;
  }

  private static <T> List<T> listOf(int size, IntFunction<T> element) {
    List<T> list = new ArrayList<>();
    for (int i = 0; i < size; i++) {
      list.add(element.apply(i));
    }
    return list;
  }
}
