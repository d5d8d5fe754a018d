package dev.rubato.internal.explore;

import dev.rubato.internal.explore.Heap.Shadow;
import dev.rubato.internal.weave.Probe;
import dev.rubato.internal.weave.Site.Member;
import java.nio.Buffer;
import java.time.Instant;
import java.util.Collections;
import java.util.Date;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.BaseStream;
import org.jspecify.annotations.Nullable;

/**
 * The model for any method without one of its own: the real method runs as one step, on a cell for
 * the whole of its receiver, and reads the arrays and collections that are passed to it. Whether it
 * writes is judged from its name. If it blocks, the actor waits until the JDK wakes it.
 */
final class ObjectModel implements Model {
  private static final Pattern WRITERS =
      Pattern.compile(
          "(add|remove|put|set|clear|retain|replace|sort|compute|merge|offer|poll|pop|push|append|insert"
              + "|delete|ensure|trim|flip|repeat).*|reverse|and|andNot|or|xor");

  private static final Pattern READERS =
      Pattern.compile(
          "(get(?!And|Then)|is|has|contains|peek|to|forEach|first|last|available|remaining|lower|floor|ceiling|higher)([A-Z].*)?"
              + "|.*(Value|IndexOf)|size|sum|length|element|indexOf|equals|hashCode|clone|next|previous|charAt|mappingCount"
              + "|validate|tryOptimisticRead");

  private static final Pattern VIEWS =
      Pattern.compile(
          ".*([iI]terator|[sS]tream|[kK]eySet|[eE]ntrySet|[vV]alues|[rR]eadLock|[wW]riteLock)|(sub|head|tail|descending)(List|Set|Map)"
              + "|reversed|keys|elements|newCondition");

  private static final Pattern WRAPPERS =
      Pattern.compile(
          "(unmodifiable|checked|newSetFrom|newSequencedSetFrom|asLifo|synchronized).*");

  /** Methods that have changed nothing if they return false or null. */
  private static final Pattern ATTEMPTS =
      Pattern.compile("(compareAndSet|weakCompareAndSet|tryLock|tryAcquire|offer|poll).*");

  /** A buffer's methods, with their descriptors, that take an index and ignore the position. */
  private static final Pattern INDEXED = Pattern.compile("get\\w*\\(I|put\\w*\\(I[^)]");

  /** The others that change its position, limit or mark, though they are not named as writers. */
  private static final Pattern BUFFER_MOVERS =
      Pattern.compile("get|read|mark|reset|rewind|compact|(position|limit)\\(I");

  private static final long DECADE = TimeUnit.DAYS.toNanos(3650);

  private final String name;
  private final boolean isWriter;
  private final boolean isReader;
  private final boolean givesView;
  private final boolean isWrapper;
  private final boolean isAttempt;
  private final boolean isTimed;
  private final boolean takesFunction;
  private final boolean isIndexed;
  private final boolean movesBuffer;
  private final Arguments arguments;

  ObjectModel(Member method) {
    name = method.name();
    isWriter = WRITERS.matcher(name).matches();
    givesView = VIEWS.matcher(name).matches();
    isReader = givesView || READERS.matcher(name).matches();
    isWrapper = method.owner().equals("java.util.Collections") && WRAPPERS.matcher(name).matches();
    isAttempt = ATTEMPTS.matcher(name).matches() && !method.descriptor().endsWith("V");
    isTimed =
        method.owner().startsWith("java.util.concurrent.")
            && (method.descriptor().contains("JLjava/util/concurrent/TimeUnit;)")
                || name.equals("awaitNanos")
                || name.equals("awaitUntil"));
    takesFunction = method.descriptor().contains("Ljava/util/function/");
    isIndexed = INDEXED.matcher(name + method.descriptor()).lookingAt();
    movesBuffer = BUFFER_MOVERS.matcher(name + method.descriptor()).lookingAt();
    arguments = new Arguments(method, !isWrapper);
  }

  /** Tells whether the real method is given another time limit than the caller's. */
  boolean isTimed() {
    return isTimed;
  }

  @Override
  public @Nullable Object apply(Call call) {
    Object receiver = call.hasReceiver() ? call.receiver() : null;
    Shadow own =
        receiver == null || receiver instanceof String || receiver instanceof Integer
            ? null
            : call.run.heap.of(receiver);
    Shadow root = own == null ? null : own.root;
    Kind kind = root == null ? Kind.CONSTANT : Kind.of(root.object);
    boolean movesCursor = receiver instanceof Iterator<?> && !name.startsWith("has");
    if (kind == Kind.PRIVATE || kind == Kind.LOG || movesCursor) {
      call.actor.spin.hadEffect();
    }
    boolean hasStepped = root != null && kind.isShared();
    if (root != null && kind.isShared()) {
      useReceiver(call, root, kind);
    }
    if (own != null && movesCursor && hasStepped && own != root) {
      call.run.memory.use(call.actor, own.whole(), Mode.POKE);
    }
    arguments.use(call, hasStepped);
    if (kind == Kind.LOG || (kind == Kind.LOCKING && !name.startsWith("forEach"))) {
      call.runAtomically(kind == Kind.LOCKING && takesFunction);
    }
    if (isTimed && receiver != null) {
      return proceedInVirtualTime(call);
    }
    if (name.equals("getAndSet") && leavesAsItIs(receiver, call.arguments[0])) {
      call.changedNothing();
    }
    if (receiver instanceof LinkedHashMap<?, ?> map && name.equals("get")) {
      return watchOrder(call, map);
    }
    return call.proceed(result -> after(call, root, result));
  }

  private void useReceiver(Call call, Shadow root, Kind kind) {
    Cell cell = root.whole();
    boolean isTraversal =
        call.receiver() instanceof BaseStream || call.receiver() instanceof Iterator;
    boolean writes = writes(call.receiver(), kind);
    Mode mode = writes ? Mode.UPDATE : Mode.ACQUIRE;
    if (kind == Kind.UNSAFE || kind == Kind.SCRATCH) {
      call.run.scheduler.step(call.actor, call.site, cell);
      checkForRace(call, root, writes);
      call.show();
      mode =
          writes || (root.object instanceof LinkedHashMap && name.startsWith("get"))
              ? Mode.POKE
              : Mode.PEEK;
    } else if (kind == Kind.SYNCHRONIZED && !isTraversal) {
      call.synchronizeOn(call.run.heap.monitorOf(root.object));
    } else if (kind == Kind.REFLECTIVE) {
      call.stepAlone();
      cell = call.run.heap.cellFor(Kind.REFLECTIVE);
    } else {
      call.step(cell);
    }
    if (kind == Kind.SYNCHRONIZED && root.object.getClass().getNestHost() == Collections.class) {
      // Such a wrapper leaves it to the caller to lock a traversal.
      Mode use = writes && isWriter ? Mode.WRITE : Mode.READ;
      call.run.memory.check(call.actor, cell, use, call.site, root.object);
    }
    if (mode.writes) {
      call.run.program.noteWrite(root.object);
    }
    call.worksOn(cell, mode);
  }

  private boolean writes(Object receiver, Kind kind) {
    return switch (receiver) {
      case BaseStream<?, ?> _ -> false;
      case Buffer _ -> isWriter || (!isIndexed && movesBuffer);
      case Iterator<?> _ when kind == Kind.SCRATCH -> true;
      default -> kind == Kind.UNSAFE ? isWriter : !isReader;
    };
  }

  /** Threads may set different elements of a list or a buffer at once, as those of an array. */
  private void checkForRace(Call call, Shadow root, boolean writes) {
    if (isIndexed && call.receiver() instanceof Buffer) {
      return;
    }
    Cell cell = root.whole();
    Memory memory = call.run.memory;
    if (call.receiver() instanceof List && (name.equals("get") || name.equals("set"))) {
      memory.check(call.actor, cell, Mode.READ, call.site, root.object);
      cell = call.run.heap.of(call.receiver()).element(call.argument(0, Integer.class));
    }
    memory.check(call.actor, cell, writes ? Mode.WRITE : Mode.READ, call.site, root.object);
  }

  /** In a map that is ordered by access, a lookup moves its entry to the end, and so writes. */
  private static Object watchOrder(Call call, SequencedMap<?, ?> map) {
    Supplier<@Nullable Object> newest =
        () -> map.isEmpty() ? null : map.sequencedKeySet().getLast();
    Object before = call.actor.atomically(newest);
    return call.proceed(
        result -> {
          if (call.actor.atomically(newest) == before) {
            call.changedNothing();
          } else {
            call.run.memory.check(
                call.actor, call.run.heap.cellFor(map), Mode.WRITE, call.site, map);
          }
          return result;
        });
  }

  private @Nullable Object after(Call call, @Nullable Shadow root, @Nullable Object result) {
    if (isAttempt && (result == null || result.equals(false))) {
      call.changedNothing();
    }
    if (result == null) {
      return null;
    }
    Heap heap = call.run.heap;
    if (isWrapper && !name.startsWith("synchronized")) {
      heap.of(result).root = heap.of(call.argument(0, Object.class)).root;
    } else if (root != null && isViewOf(call.receiver(), result) && result != root.object) {
      heap.of(result).root = root;
    }
    return result;
  }

  private boolean isViewOf(Object receiver, Object result) {
    if (result.getClass().getClassLoader() != null) {
      return false;
    }
    return givesView
        || (result instanceof BaseStream && receiver instanceof BaseStream)
        || (result instanceof Map.Entry
            && receiver instanceof Iterator
            && result.getClass().getName().contains("Map$"));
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
    long nanos = TimeModel.limitOf(call);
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
