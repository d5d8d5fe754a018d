package dev.rubato.internal.explore.run;

import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What one execution knows about the program's objects. */
public final class Heap {
  /** What is known about one object. */
  public static final class Shadow {
    public final Object object;

    /** The object of which this is a view, such as an iterator's collection; otherwise this. */
    public Shadow root = this;

    /** What this wraps, if it is a synchronized wrapper. */
    public @Nullable Shadow guarded;

    /** The explored thread for which a {@link Thread} or a Ruby thread's end stands. */
    public @Nullable ExploredThread thread;

    /** A model's state for this object. */
    public @Nullable Object state;

    public @Nullable LockState monitor;
    public int threadId;

    private int hash;
    private @Nullable Cell whole;
    private @Nullable Cell fields;
    private @Nullable Map<Integer, Cell> elements;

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
      return elements.computeIfAbsent(index, key -> new Cell(key, null));
    }
  }

  /** Stands for every place that is reached in ways that cannot be followed. */
  public final Cell anywhere = new Cell("anywhere", null);

  private final List<ExploredThread> threads;
  private final IdentityHashMap<Object, Shadow> shadows = new IdentityHashMap<>();

  Heap(List<ExploredThread> threads) {
    this.threads = threads;
  }

  public Shadow of(Object object) {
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
