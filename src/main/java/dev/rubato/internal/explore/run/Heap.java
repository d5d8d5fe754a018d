package dev.rubato.internal.explore.run;

import dev.rubato.internal.explore.load.JvmInternals;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What one execution knows about the program's objects. */
public final class Heap {
  /** The elements from one index up to another. */
  public record Span(int from, int to) {
    /** A use of more elements than this has one cell for them all. */
    private static final int MOST_CELLS = 128;

    public boolean isLong() {
      return to - from > MOST_CELLS;
    }

    boolean covers(int index) {
      return from <= index && index < to;
    }
  }

  /** What is known about one object. */
  public static final class Shadow {
    private static final int MOST_SPANS = 64;

    public final Object object;

    /** The object of which this is a view, such as an iterator's collection; otherwise this. */
    public Shadow root = this;

    /** What this wraps, if it is a synchronized wrapper. */
    public @Nullable Shadow guarded;

    /** The explored thread for which a {@link Thread} or a Ruby thread's end stands. */
    public @Nullable ExploredThread thread;

    /** A model's state for this object. */
    public @Nullable Object state;

    /** Where the elements of a list, a cursor or a buffer really are, as their model knows it. */
    public @Nullable Object window;

    /** What the object was made around and passes its work on to, as a buffered writer does. */
    public @Nullable Shadow behind;

    public @Nullable LockState monitor;
    public int threadId;

    private int hash;
    private @Nullable Cell whole;
    private @Nullable Cell fields;
    private @Nullable Map<Integer, Cell> elements;

    /** The cells of long spans, for the race detector, with the last to be used at the end. */
    private @Nullable SequencedMap<Span, Cell> spans;

    private Shadow(Object object) {
      this.object = object;
    }

    /** Stands in for {@link System#identityHashCode}, which differs from run to run. */
    public int hash(ExploredThread asking) {
      if (hash == 0) {
        hash = asking.nextHash();
      }
      return hash;
    }

    /** Returns a model's state for this object, which it makes at the first call. */
    public <T> T state(Class<T> type, Supplier<T> first) {
      if (!type.isInstance(state)) {
        state = first.get();
      }
      return type.cast(state);
    }

    /** Returns the cell for all the state of an object whose code is not woven. */
    public Cell whole() {
      if (whole == null) {
        whole = new Cell("whole", null);
      }
      return whole;
    }

    /** Returns the cell of a field, whose key is compared by identity. */
    public Cell field(Object key) {
      for (Cell cell = fields; cell != null; cell = cell.next) {
        if (cell.key == key) {
          return cell;
        }
      }
      fields = new Cell(key, fields);
      return fields;
    }

    public Cell element(int index) {
      if (elements == null) {
        elements = new HashMap<>();
      }
      Cell cell = elements.get(index);
      if (cell == null) {
        cell = new Cell(index, null);
        elements.put(index, cell);
        if (spans != null) {
          for (Cell span : spansOver(new Span(index, index + 1))) {
            Detector.inherit(cell, span);
          }
        }
      }
      return cell;
    }

    List<Cell> spansOver(Span span) {
      return spans == null
          ? List.of()
          : spans.entrySet().stream()
              .filter(other -> other.getKey().from < span.to && span.from < other.getKey().to)
              .map(Map.Entry::getValue)
              .toList();
    }

    /** Returns the cells on which a use of a span leaves its mark. */
    List<Cell> cellsIn(Span span) {
      List<Cell> cells = new ArrayList<>();
      if (!span.isLong()) {
        for (int i = span.from; i < span.to; i++) {
          cells.add(element(i));
        }
        return cells;
      }
      if (elements != null) {
        elements.keySet().stream().filter(span::covers).map(elements::get).forEach(cells::add);
      }
      spans = spans == null ? new LinkedHashMap<>(4, 0.75f, true) : spans;
      cells.add(spans.computeIfAbsent(span, _ -> new Cell(span, null)));
      if (spans.size() > MOST_SPANS) {
        spans.pollFirstEntry();
      }
      return cells;
    }
  }

  /** Stands for every place that is reached in ways that cannot be followed. */
  public final Cell anywhere = new Cell("anywhere", null);

  private final List<ExploredThread> threads;
  private final IdentityHashMap<Object, Shadow> shadows = new IdentityHashMap<>();

  private int hashedThreads;

  Heap(List<ExploredThread> threads) {
    this.threads = threads;
  }

  public Shadow of(Object object) {
    if (object instanceof Thread && JvmInternals.offerHash(object, ~hashedThreads)) {
      hashedThreads++; // The JDK has made this one, so it did not get its hash when it was new.
    }
    Shadow shadow = shadows.get(object);
    if (shadow == null) {
      shadow = new Shadow(object);
      shadows.put(object, shadow);
    }
    return shadow;
  }

  /** Returns the one cell for something without an object of its own, such as a static field. */
  public Cell cellFor(Object key) {
    return of(key).whole();
  }

  /** Returns the thread that the program knows by this face, if it has been started. */
  public @Nullable ExploredThread threadFor(Thread face) {
    ExploredThread started = of(face).thread;
    if (started != null) {
      return started;
    }
    for (ExploredThread thread : threads) {
      if (thread.face == face) {
        return thread;
      }
    }
    return null;
  }
}
