package dev.rubato.jmh;

import dev.rubato.Timeouts;
import dev.rubato.error.TimeoutExpiredException;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;

/** Ordinary CPU-bound code, and quick reads of a file, without the agent and with it. */
@OutputTimeUnit(TimeUnit.MICROSECONDS)
public abstract class AgentBenchmark extends Defaults {
  /** Without the agent. */
  public static class Plain extends AgentBenchmark {}

  /** With the jar that {@code mvn install} leaves in the repository's root project. */
  @Fork(value = 1, jvmArgsPrepend = "-javaagent:../target/rubato-0.1.0-SNAPSHOT.jar")
  public static class Woven extends AgentBenchmark {
    /** Until some checkpoint has had work to do, the JIT leaves that path out, which flatters. */
    @Setup
    public void useTheCheckpoints() {
      for (int i = 0; i < 10; i++) {
        try {
          Timeouts.run(
              Duration.ofMillis(5),
              () -> {
                while (true) {}
              });
        } catch (TimeoutExpiredException expected) {
          // It is the only way out of the loop.
        }
      }
    }
  }

  private record Tree(Tree left, Tree right) {
    static Tree ofDepth(int depth) {
      return depth == 0 ? new Tree(null, null) : new Tree(ofDepth(depth - 1), ofDepth(depth - 1));
    }

    int size() {
      return left == null ? 1 : 1 + left.size() + right.size();
    }
  }

  private record Vector(double x, double y, double z) {
    Vector plus(Vector other, double factor) {
      return new Vector(x + factor * other.x, y + factor * other.y, z + factor * other.z);
    }

    double length() {
      return Math.sqrt(x * x + y * y + z * z);
    }
  }

  private record Order(int customer, int cents) {}

  private final Random random = new Random(1);
  private final int[] numbers = random.ints(10_000, 0, 1_000_000).toArray();
  private final double[][] matrix = new double[96][];
  private final List<String> words = new ArrayList<>();
  private final List<Order> orders = new ArrayList<>();
  private final List<Vector> bodies = new ArrayList<>();
  private int depth;
  private String text;
  private Path file;

  @Setup
  public void prepare() throws IOException {
    depth = 24;
    for (int row = 0; row < matrix.length; row++) {
      matrix[row] = random.doubles(matrix.length).toArray();
      bodies.add(new Vector(random.nextDouble(), random.nextDouble(), random.nextDouble()));
    }
    for (int number : numbers) {
      words.add(Integer.toString(number % 2_000 * 7_919, Character.MAX_RADIX));
      orders.add(new Order(number % 100, number));
    }
    text = String.join(" ", words);
    file = Files.write(Files.createTempFile("agent", ".bin"), new byte[8 << 20]);
  }

  @TearDown
  public void deleteFile() throws IOException {
    Files.delete(file);
  }

  @Benchmark
  public double[][] matrixProduct() {
    int size = matrix.length;
    double[][] product = new double[size][size];
    for (int i = 0; i < size; i++) {
      for (int k = 0; k < size; k++) {
        double factor = matrix[i][k];
        for (int j = 0; j < size; j++) {
          product[i][j] += factor * matrix[k][j];
        }
      }
    }
    return product;
  }

  @Benchmark
  public int sieve() {
    boolean[] composite = new boolean[10 * numbers.length];
    int primes = 0;
    for (int i = 2; i < composite.length; i++) {
      if (!composite[i]) {
        primes++;
        for (int multiple = 2 * i; multiple < composite.length; multiple += i) {
          composite[multiple] = true;
        }
      }
    }
    return primes;
  }

  @Benchmark
  public int recursiveFibonacci() {
    return fibonacci(depth);
  }

  private static int fibonacci(int n) {
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
  }

  @Benchmark
  public int[] quicksort() {
    int[] copy = numbers.clone();
    sort(copy, 0, copy.length - 1);
    return copy;
  }

  private static void sort(int[] values, int low, int high) {
    if (low >= high) {
      return;
    }
    int pivot = values[(low + high) >>> 1];
    int left = low;
    int right = high;
    while (left <= right) {
      while (values[left] < pivot) {
        left++;
      }
      while (values[right] > pivot) {
        right--;
      }
      if (left <= right) {
        int swapped = values[left];
        values[left++] = values[right];
        values[right--] = swapped;
      }
    }
    sort(values, low, right);
    sort(values, left, high);
  }

  @Benchmark
  public int binaryTrees() {
    return Tree.ofDepth(depth / 2).size();
  }

  @Benchmark
  public int mandelbrot() {
    int steps = 0;
    for (int row = 0; row < 64; row++) {
      for (int column = 0; column < 64; column++) {
        double x = 0;
        double y = 0;
        int left = 4 * depth;
        while (x * x + y * y < 4 && left-- > 0) {
          double next = x * x - y * y + column / 24.0 - 2;
          y = 2 * x * y + row / 32.0 - 1;
          x = next;
          steps++;
        }
      }
    }
    return steps;
  }

  @Benchmark
  public double gravity() {
    double total = 0;
    for (Vector body : bodies) {
      Vector pull = new Vector(0, 0, 0);
      for (Vector other : bodies) {
        Vector between = other.plus(body, -1);
        double distance = between.length() + 0.01;
        pull = pull.plus(between, 1 / (distance * distance * distance));
      }
      total += pull.length();
    }
    return total;
  }

  @Benchmark
  public int editDistance() {
    char[] from = text.substring(0, 300).toCharArray();
    char[] to = text.substring(300, 600).toCharArray();
    int[][] cost = new int[from.length + 1][to.length + 1];
    for (int i = 0; i <= from.length; i++) {
      for (int j = 0; j <= to.length; j++) {
        if (i == 0 || j == 0) {
          cost[i][j] = i + j;
        } else {
          int replace = cost[i - 1][j - 1] + (from[i - 1] == to[j - 1] ? 0 : 1);
          cost[i][j] = Math.min(replace, 1 + Math.min(cost[i - 1][j], cost[i][j - 1]));
        }
      }
    }
    return cost[from.length][to.length];
  }

  @Benchmark
  public int tokenize() {
    int tokens = 0;
    boolean inNumber = false;
    for (int i = 0; i < text.length(); i++) {
      boolean digit = Character.isDigit(text.charAt(i));
      if (digit != inNumber) {
        tokens++;
      }
      inNumber = digit;
    }
    return tokens;
  }

  @Benchmark
  public Map<String, Integer> wordCount() {
    Map<String, Integer> counts = new HashMap<>();
    for (String word : words) {
      counts.merge(word, 1, Integer::sum);
    }
    return counts;
  }

  @Benchmark
  public Map<Integer, Long> streamGrouping() {
    return orders.stream()
        .filter(order -> order.cents() > 100_000)
        .collect(Collectors.groupingBy(Order::customer, Collectors.summingLong(Order::cents)));
  }

  /** No CPU kernel: 1,024 reads of 8 KB from the page cache, under a lock. */
  @Benchmark
  public void cachedFileReads() throws Exception {
    Caller.RUBY.run(
        () -> {
          byte[] buffer = new byte[8 << 10];
          try (InputStream in = new FileInputStream(file.toFile())) {
            while (in.read(buffer) >= 0) {}
          }
        });
  }
}
