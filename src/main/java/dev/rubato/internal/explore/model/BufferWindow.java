package dev.rubato.internal.explore.model;

import dev.rubato.internal.explore.run.Execution;
import dev.rubato.internal.explore.run.Heap.Span;
import dev.rubato.internal.explore.run.Mode;
import dev.rubato.internal.weave.NameSet;
import java.lang.reflect.Array;
import java.nio.Buffer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Where the elements of a buffer lie, which its slices, duplicates and views share.
 *
 * @param store an array, or the first buffer of a family that has none
 * @param scale how many of the store's elements make one of the buffer's
 */
record BufferWindow(Object store, int offset, int scale) {
  private static final Pattern TYPED = Pattern.compile("(Char|Short)|(Int|Float)|(Long|Double)");
  private static final NameSet READS_REST =
      NameSet.of("equals hashCode compareTo mismatch compact");

  static BufferWindow of(Execution run, Buffer buffer) {
    if (run.heap.of(buffer).window instanceof BufferWindow window) {
      return window;
    }
    return buffer.hasArray()
        ? new BufferWindow(buffer.array(), buffer.arrayOffset(), 1)
        : new BufferWindow(buffer, 0, 1);
  }

  /** Adds the uses that a call on a buffer makes of its elements. */
  static void use(Call call, Buffer buffer, boolean isIndexed) {
    String name = call.name();
    BufferWindow window = of(call.run, buffer);
    boolean writes = name.startsWith("put") || name.equals("append");
    if (isIndexed) {
      long from = call.argument(0, Integer.class);
      long to = from + countOf(call);
      if (from >= 0 && from <= to && to <= buffer.limit()) {
        Elements.use(call, window.store, window.span(from, to), writes ? Mode.WRITE : Mode.READ);
      }
    } else if (writes || name.startsWith("get") || name.equals("read")) {
      pass(call, buffer, writes);
    } else if (READS_REST.contains(name)
        || (name.equals("toString") && buffer instanceof CharSequence)) {
      Mode mode = name.equals("compact") ? Mode.WRITE : Mode.READ;
      int from = mode.writes ? 0 : buffer.position();
      Elements.mayUse(call, window.store, window.span(from, buffer.limit()), mode);
    }
  }

  /** Adds a use of the elements over which the call moves a buffer's position. */
  static void pass(Call call, Buffer buffer, boolean writes) {
    BufferWindow window = of(call.run, buffer);
    int from = buffer.position();
    call.afterwards(
        () -> {
          Span span = window.span(from, Math.max(from, buffer.position()));
          Elements.use(call, window.store, span, writes ? Mode.WRITE : Mode.READ);
        });
  }

  /** Notes that a call on one buffer has returned another, which shares its elements. */
  static void noteView(Call call, Buffer buffer, Buffer view) {
    BufferWindow window = of(call.run, buffer);
    boolean isWhole = call.name().equals("duplicate") || call.name().equals("asReadOnlyBuffer");
    int start = isWhole ? 0 : buffer.position();
    if (call.name().equals("slice") && call.arguments.length > 0) {
      start = call.argument(0, Integer.class);
    }
    call.run.heap.of(view).window =
        new BufferWindow(
            window.store, window.span(start, start).from(), window.scale * widthIn(call.name()));
  }

  /** Returns how many elements an access by index uses. */
  private static int countOf(Call call) {
    @Nullable Object[] arguments = call.arguments;
    if (arguments.length == 4) {
      return call.argument(3, Integer.class);
    }
    boolean isBulk =
        arguments.length == 2 && arguments[1] != null && arguments[1].getClass().isArray();
    return isBulk ? Array.getLength(arguments[1]) : widthIn(call.name());
  }

  /** Returns the size in bytes of the type in a name such as {@code getInt}, or else one. */
  static int widthIn(String method) {
    Matcher type = TYPED.matcher(method);
    return !type.find() ? 1 : type.group(1) != null ? 2 : type.group(2) != null ? 4 : 8;
  }

  private Span span(long from, long to) {
    return new Span((int) (offset + from * scale), (int) (offset + to * scale));
  }
}
