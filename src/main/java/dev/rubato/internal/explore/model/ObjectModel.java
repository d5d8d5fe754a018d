package dev.rubato.internal.explore.model;

import dev.rubato.internal.explore.load.JvmInternals;
import dev.rubato.internal.explore.load.ThreadSafety;
import dev.rubato.internal.explore.run.Cell;
import dev.rubato.internal.explore.run.Heap;
import dev.rubato.internal.explore.run.Heap.Shadow;
import dev.rubato.internal.explore.run.Mode;
import dev.rubato.internal.explore.run.OpenCall;
import dev.rubato.internal.explore.run.VirtualClock;
import dev.rubato.internal.weave.Probe;
import dev.rubato.internal.weave.Site.Member;
import dev.rubato.internal.weave.WeavingLoader;
import java.lang.ref.Reference;
import java.nio.Buffer;
import java.time.Instant;
import java.util.AbstractMap;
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
import java.util.function.BooleanSupplier;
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
    // A library that reads its settings from a file as it loads is done with that before it is
    // used.
    if (escape != null
        && !isChannelOverStream(call.receiver)
        && (escape.goesOnOutside
            || call.thread.initializerDepth == 0
            || !call.run.code.isInLibrary(call.site))) {
      call.escape(escape.description, escape.goesOnOutside);
    }
    Object receiver = call.receiver;
    Shadow own =
        receiver == null || receiver instanceof String || receiver instanceof Integer
            ? null
            : call.run.heap.of(receiver);
    if (own != null && own.root == own && receiver instanceof Map.Entry) {
      adoptEntry(call, own);
    }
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
    boolean isOutput = kind == ThreadSafety.LOG || (kind == ThreadSafety.PRIVATE && effects.logs);
    if (effects.setsGlobal) {
      call.gap("changes the JVM for every thread and every later schedule");
    }
    if (own != null && kind.isShared()) {
      call.hasStepped = true;
      useReceiver(call, own, kind);
    } else if (isOutput) {
      OutputModel.use(call, effects);
    }
    if (own != null
        && receiver instanceof Iterator
        && receiver.getClass().getClassLoader() == null) {
      useCursor(call, own, movesCursor);
    }
    arguments.use(call);
    boolean isSplit = effects.isBulk && BulkCalls.split(call);
    if (call.run.version() == 1 ? kind == ThreadSafety.LOG : isOutput) {
      Callbacks.follow(call, false);
    } else if (kind == ThreadSafety.LOCKING && !name.startsWith("forEach") && !isSplit) {
      if (effects.takesFunction) {
        Callbacks.follow(call, true);
      } else {
        call.runAtomically(false);
      }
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
            noteView(call, own, result);
          }
          return result;
        });
  }

  /** If the stream is a file's or a socket's, its opening has been reported. */
  private static boolean isChannelOverStream(@Nullable Object receiver) {
    return receiver != null
        && receiver.getClass().getName().startsWith("java.nio.channels.Channels$");
  }

  private void useReceiver(Call call, Shadow own, ThreadSafety kind) {
    Shadow root = own.root;
    Cell cell = root.whole();
    boolean isTraversal =
        call.receiver() instanceof BaseStream || call.receiver() instanceof Iterator;
    boolean writes = writes(call.receiver(), kind);
    Mode mode = writes ? Mode.UPDATE : Mode.ACQUIRE;
    if (kind.isRacy()) {
      call.run.scheduler.step(call.thread, call.site, cell);
      checkForRace(call, own, writes);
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
    if (call.run.isSolo || call.run.version() == 1) {
      return;
    }
    if (effects.isPresumedRead && own == root) {
      watchFields(call, root, kind);
    }
    if (root.behind != null) {
      Arguments.keepUsing(call, root.behind.object, writes || effects.isPresumedRead);
    }
  }

  /** A method that is only named like a query counts as a write if a field changes under it. */
  private static void watchFields(Call call, Shadow root, ThreadSafety kind) {
    if (!JvmInternals.ARE_OPEN) {
      call.gap("is taken for a read because of its name");
      return;
    }
    BooleanSupplier isUnchanged = JvmInternals.fieldsOf(root.object);
    int choices = call.run.history.choices.size();
    call.afterwards(
        () -> {
          if (call.run.history.choices.size() == choices && !isUnchanged.getAsBoolean()) {
            call.use(root.whole(), kind.isRacy() ? Mode.WRITE : Mode.UPDATE, root.object);
            call.run.code.noteWrite(root.object);
          }
        });
  }

  /**
   * An entry that a map has handed to a callback is part of that map, as one from an iterator is.
   */
  private void adoptEntry(Call call, Shadow entry) {
    Class<?> type = entry.object.getClass();
    Class<?> host = type.getNestHost();
    if (call.run.version() == 1 || host == AbstractMap.class || !type.getName().contains("Map$")) {
      return;
    }
    for (OpenCall open = call.outer; open != null; open = open.outer) {
      Shadow root = open.receiver == null ? null : call.run.heap.of(open.receiver).root;
      if (root != null && host.isInstance(root.object)) {
        entry.root = root;
        return;
      }
    }
    if (name.equals("setValue") && !call.run.isSolo && !WeavingLoader.defines(type)) {
      call.gap("changes a map that is not known");
    }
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
  private void checkForRace(Call call, Shadow own, boolean writes) {
    Shadow root = own.root;
    boolean isOnElement =
        own.object instanceof Buffer
            ? effects.isIndexed
            : own.object instanceof List && (name.equals("get") || name.equals("set"));
    if (!(isOnElement && own.object instanceof Buffer)) {
      Mode mode = writes && !isOnElement ? Mode.WRITE : Mode.READ;
      call.run.memory.check(call.thread, root.whole(), mode, call.site, root.object);
    }
    if (call.run.version() == 1 && (root.window != null || own.object instanceof Buffer)) {
      return;
    }
    if (own.object instanceof Buffer buffer) {
      BufferWindow.use(call, buffer, effects.isIndexed);
    } else if (root.object instanceof List) {
      ListWindow.use(call, own, writes);
    }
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

  private void noteView(Call call, @Nullable Shadow own, Object result) {
    Heap heap = call.run.heap;
    if (effects.wrapsStream && call.arguments[0] != result && call.arguments[0] != null) {
      heap.of(result).behind = heap.of(call.argument(0, Object.class));
    } else if (effects.isWrapper) {
      Shadow wrapped = heap.of(call.argument(0, Object.class));
      if (name.startsWith("synchronized")) {
        heap.of(result).guarded = wrapped.root;
      } else if (result != wrapped.object) {
        heap.of(result).root = wrapped.root;
        heap.of(result).window = wrapped.object instanceof List ? ListWindow.of(wrapped) : null;
      }
    } else if (own == null) {
      if (name.equals("asList")
          && result instanceof List
          && call.arguments[0] instanceof Object[] array) {
        heap.of(result).window = ListWindow.over(array);
      }
    } else if (own.object instanceof Buffer buffer) {
      if (result instanceof Buffer view && view != buffer) {
        BufferWindow.noteView(call, buffer, view);
      }
    } else if (isViewOf(own.object, result) && result != own.root.object) {
      heap.of(result).root = own.root;
      if (own.root.object instanceof List) {
        heap.of(result).window = ListWindow.of(own).viewBy(call);
      }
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
      case "tryAcquireNanos", "tryAcquireSharedNanos" -> call.arguments[last] = DECADE;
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
