package dev.rubato.internal.explore.model;

import dev.rubato.internal.explore.load.ThreadSafety;
import dev.rubato.internal.explore.run.Cell;
import dev.rubato.internal.explore.run.Heap;
import dev.rubato.internal.explore.run.Heap.Shadow;
import dev.rubato.internal.explore.run.Memory;
import dev.rubato.internal.explore.run.Mode;
import dev.rubato.internal.explore.run.VirtualClock;
import dev.rubato.internal.weave.Probe;
import dev.rubato.internal.weave.Site.Member;
import java.lang.ref.Reference;
import java.nio.Buffer;
import java.time.Instant;
import java.util.Date;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SequencedMap;
import java.util.Spliterator;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.BaseStream;
import org.jspecify.annotations.Nullable;

/**
 * The model for any method without one of its own: the real method runs as one step, on a cell for
 * the whole of its receiver, and reads the arrays and collections that are passed to it. {@link
 * MethodEffects} says whether it writes. If it blocks, the thread waits until the JDK wakes it.
 */
final class ObjectModel implements Model {
  private static final long DECADE = TimeUnit.DAYS.toNanos(3650);

  private final String name;
  private final MethodEffects effects;
  private final Arguments arguments;
  private final @Nullable Escapes escape;

  ObjectModel(Member method, Class<?> receiver) {
    name = method.name();
    effects = new MethodEffects(method, receiver);
    arguments = new Arguments(method, !effects.isWrapper);
    escape = Escapes.of(method);
  }

  @Override
  public @Nullable Object apply(Call call) {
    if (escape != null) {
      call.escape(escape.description, escape.goesOnOutside);
    }
    Object receiver = call.receiver;
    Shadow own =
        receiver == null || receiver instanceof String || receiver instanceof Integer
            ? null
            : call.run.heap.of(receiver);
    Shadow root = own == null ? null : own.root;
    ThreadSafety kind = root == null ? ThreadSafety.CONSTANT : ThreadSafety.of(root.object);
    boolean movesCursor =
        (receiver instanceof Iterator<?> || receiver instanceof Spliterator<?>)
            && !name.startsWith("has");
    boolean awaitsCollector = receiver instanceof Reference<?> || name.equals("gc");
    boolean isUnseen = kind == ThreadSafety.PRIVATE || kind == ThreadSafety.LOG;
    if (isUnseen || movesCursor || awaitsCollector) {
      call.thread.spin.hadEffect();
    }
    if (root != null && kind.isShared()) {
      call.hasStepped = true;
      useReceiver(call, root, kind);
    }
    if (own != null
        && receiver instanceof Iterator
        && receiver.getClass().getClassLoader() == null) {
      useCursor(call, own, movesCursor);
    }
    arguments.use(call);
    if (kind == ThreadSafety.LOG || (kind == ThreadSafety.LOCKING && !name.startsWith("forEach"))) {
      call.runAtomically(kind == ThreadSafety.LOCKING && effects.takesFunction);
    }
    if (effects.isTimed && receiver != null) {
      return proceedInVirtualTime(call);
    }
    if (name.equals("getAndSet") && leavesAsItIs(receiver, call.arguments[0])) {
      call.changedNothing();
    }
    if (receiver instanceof LinkedHashMap<?, ?> map
        && (name.equals("get") || name.equals("getOrDefault"))) {
      return watchOrder(call, map);
    }
    boolean mayFail = effects.isAttempt && !mayGiveNullItem(call, receiver);
    return call.proceed(
        result -> {
          if (mayFail && Objects.equals(result, effects.refusal)) {
            call.changedNothing();
          }
          if (result != null) {
            noteView(call, root, result);
          }
          return result;
        });
  }

  private void useReceiver(Call call, Shadow root, ThreadSafety kind) {
    Cell cell = root.whole();
    boolean isTraversal =
        call.receiver() instanceof BaseStream || call.receiver() instanceof Iterator;
    boolean writes = writes(call.receiver(), kind);
    Mode mode = writes ? Mode.UPDATE : Mode.ACQUIRE;
    if (kind.isRacy()) {
      call.run.scheduler.step(call.thread, call.site, cell);
      checkForRace(call, root, writes);
      call.show();
      boolean mayReorder = root.object instanceof LinkedHashMap && name.startsWith("get");
      mode = writes || mayReorder ? Mode.POKE : Mode.PEEK;
    } else if (kind == ThreadSafety.SYNCHRONIZED && !isTraversal) {
      call.synchronizeOn(ModelledLock.of(call.run, root.object));
    } else if (kind == ThreadSafety.REFLECTIVE) {
      call.stepAlone();
      cell = call.run.heap.anywhere;
    } else {
      call.step(cell);
    }
    if (root.guarded != null && ThreadSafety.of(root.guarded.object) == ThreadSafety.UNSAFE) {
      // A traversal takes no lock, and nor does a use of the collection behind the wrapper's back.
      Mode use = effects.surelyWrites ? Mode.WRITE : Mode.READ;
      call.use(root.guarded.whole(), use, root.guarded.object);
      call.run.trace.noteUser(call.thread, root.guarded.object);
    }
    if (mode.writes) {
      call.run.code.noteWrite(root.object);
    }
    call.worksOn(cell, mode);
  }

  /** No iterator of the JDK's is thread-safe, whatever its collection is. */
  private void useCursor(Call call, Shadow iterator, boolean moves) {
    Mode mode = effects.advances ? Mode.WRITE : moves ? Mode.POKE : Mode.READ;
    call.use(iterator.field(Iterator.class), mode, iterator.object);
  }

  private boolean writes(Object receiver, ThreadSafety kind) {
    // An iterator's steps leave its collection alone, but a scanner or a parser is its own cursor.
    boolean isCursor = kind == ThreadSafety.SCRATCH || !(receiver instanceof Iterator);
    return kind == ThreadSafety.UNSAFE
        ? effects.surelyWrites
        : effects.mayWrite || (isCursor && effects.advances);
  }

  /** Threads may set different elements of a list or a buffer at once, as those of an array. */
  private void checkForRace(Call call, Shadow root, boolean writes) {
    if (effects.isIndexed && call.receiver() instanceof Buffer) {
      return;
    }
    Cell cell = root.whole();
    Memory memory = call.run.memory;
    if (call.receiver() instanceof List && (name.equals("get") || name.equals("set"))) {
      memory.check(call.thread, cell, Mode.READ, call.site, root.object);
      cell = call.run.heap.of(call.receiver()).element(call.argument(0, Integer.class));
    }
    memory.check(call.thread, cell, writes ? Mode.WRITE : Mode.READ, call.site, root.object);
  }

  /** In a map that is ordered by access, a lookup moves its entry to the end, and so writes. */
  private static Object watchOrder(Call call, SequencedMap<?, ?> map) {
    Supplier<@Nullable Object> newest =
        () -> map.isEmpty() ? null : map.sequencedKeySet().getLast();
    Object before = call.thread.atomically(newest);
    return call.proceed(
        result -> {
          if (call.thread.atomically(newest) == before) {
            call.changedNothing();
          } else {
            call.run.memory.check(
                call.thread, call.run.heap.cellFor(map), Mode.WRITE, call.site, map);
          }
          return result;
        });
  }

  private void noteView(Call call, @Nullable Shadow root, Object result) {
    Heap heap = call.run.heap;
    if (effects.isWrapper && name.startsWith("synchronized")) {
      heap.of(result).guarded = heap.of(call.argument(0, Object.class)).root;
    } else if (effects.isWrapper) {
      heap.of(result).root = heap.of(call.argument(0, Object.class)).root;
    } else if (root != null && isViewOf(call.receiver(), result) && result != root.object) {
      heap.of(result).root = root;
    }
  }

  private boolean isViewOf(Object receiver, Object result) {
    if (result.getClass().getClassLoader() != null) {
      return false;
    }
    return effects.givesView
        || (result instanceof BaseStream && receiver instanceof BaseStream)
        || (result instanceof Map.Entry
            && receiver instanceof Iterator
            && result.getClass().getName().contains("Map$"));
  }

  @SuppressWarnings("JdkObsolete") // It is the one queue that can hold null.
  private static boolean mayGiveNullItem(Call call, @Nullable Object receiver) {
    return receiver instanceof LinkedList<?> list && !call.thread.atomically(list::isEmpty);
  }

  /** A spin lock's failed {@code getAndSet(true)} is no progress. */
  private static boolean leavesAsItIs(@Nullable Object receiver, @Nullable Object value) {
    return switch (receiver) {
      case AtomicBoolean flag -> Boolean.valueOf(flag.get()).equals(value);
      case AtomicInteger number -> Integer.valueOf(number.get()).equals(value);
      case null, default -> false;
    };
  }

  /** Gives the real method all the time that it wants, and ends its wait by the virtual clock. */
  static Object proceedInVirtualTime(Call call) {
    int last = call.arguments.length - 1;
    long nanos = call.nanos();
    if (nanos <= 0) {
      return Probe.PROCEED;
    }
    call.limitTo(Math.min(nanos, VirtualClock.NEVER - 1 - call.run.clock.now()));
    long deadline = call.run.clock.after(nanos);
    switch (call.name()) {
      case "awaitUntil" -> call.arguments[0] = Date.from(Instant.now().plusNanos(DECADE));
      case "awaitNanos" -> {
        call.arguments[0] = DECADE;
        return call.proceed(_ -> deadline - call.run.clock.now());
      }
      default -> {
        call.arguments[last - 1] = DECADE;
        call.arguments[last] = TimeUnit.NANOSECONDS;
      }
    }
    return Probe.PROCEED;
  }
}
