package dev.rubato.internal.explore.model;

import dev.rubato.internal.explore.run.Heap;
import dev.rubato.internal.explore.run.Heap.Span;
import dev.rubato.internal.explore.run.Mode;
import dev.rubato.internal.weave.Probe;
import dev.rubato.internal.weave.Site.Member;
import dev.rubato.internal.weave.WeavingLoader;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** {@code Unsafe}, whose accesses use the same cells as the plain ones beside them. */
final class UnsafeModel implements Model {
  private static final Pattern ACCESS =
      Pattern.compile("(get|put|compareAnd|weakCompareAnd)\\w*\\(Ljava/lang/Object;J");

  private final Model general;
  private final @Nullable AtomicAccess access;
  private final int width;

  UnsafeModel(Member method, Model general) {
    this.general = general;
    boolean accesses = ACCESS.matcher(method.name() + method.descriptor()).lookingAt();
    this.access = accesses ? new AtomicAccess(method, AccessOrder.PLAIN) : null;
    this.width = BufferWindow.widthIn(method.name());
  }

  @Override
  public @Nullable Object apply(Call call) throws Throwable {
    if (call.run.version() == 1) {
      return general.apply(call);
    }
    if (access != null) {
      return access(call, access, call.arguments[0], call.argument(1, Long.class));
    }
    return switch (call.name()) {
      case String name when name.endsWith("Fence") -> AccessOrder.onFence(call);
      case "objectFieldOffset" -> call.observe(offset -> noteField(call, (Long) offset));
      case "arrayBaseOffset", "arrayIndexScale" ->
          call.observe(
              value -> {
                String type = call.argument(0, Class.class).getName();
                call.run.code.layouts.put(type + call.name(), ((Number) value).longValue());
              });
      case "park", "unpark" -> general.apply(call);
      default -> {
        call.stepAlone();
        call.use(call.run.heap.anywhere, call.name().startsWith("get") ? Mode.PEEK : Mode.POKE);
        yield Probe.PROCEED;
      }
    };
  }

  private static void noteField(Call call, long offset) {
    Field reflected = call.arguments[0] instanceof Field field ? field : null;
    Class<?> owner =
        reflected == null ? call.argument(0, Class.class) : reflected.getDeclaringClass();
    String name = reflected == null ? call.argument(1, String.class) : reflected.getName();
    Member field = call.run.code.weaver.field(owner.getName(), name);
    if (field != null && WeavingLoader.defines(owner)) {
      call.run.code.offsets.put(Map.entry(owner.getName(), offset), field);
    }
  }

  private Object access(Call call, AtomicAccess made, @Nullable Object holder, long offset) {
    Heap.Shadow shadow = call.run.heap.of(holder == null ? UnsafeModel.class : holder);
    Member field = holder == null ? null : fieldAt(call, holder.getClass(), offset);
    Span span = holder == null ? null : elementsAt(call, holder, offset);
    if (made.writes()) {
      call.run.code.noteWrite(shadow.object);
    }
    if (field != null) {
      call.step(shadow.field(field));
      return made.make(call, shadow.field(field), field, holder);
    }
    if (span != null) {
      call.step(shadow.element(span.from()));
      Span rest = new Span(span.from() + 1, span.to());
      Elements.conflict(call, shadow.object, rest, made.writes() ? Mode.POKE : Mode.PEEK);
      return made.make(call, shadow.element(span.from()), Member.ELEMENT, holder);
    }
    // Other code may reach the place under another name, but accesses at one address order threads.
    call.stepAlone();
    call.use(call.run.heap.anywhere, made.writes() ? Mode.POKE : Mode.PEEK);
    return made.make(call, shadow.field(Long.toString(offset).intern()), null, null);
  }

  private static @Nullable Member fieldAt(Call call, @Nullable Class<?> type, long offset) {
    if (type == null) {
      return null;
    }
    Member field = call.run.code.offsets.get(Map.entry(type.getName(), offset));
    return field != null ? field : fieldAt(call, type.getSuperclass(), offset);
  }

  private @Nullable Span elementsAt(Call call, Object holder, long offset) {
    String type = (holder instanceof Object[] ? Object[].class : holder.getClass()).getName();
    Long base = call.run.code.layouts.get(type + "arrayBaseOffset");
    Long scale =
        holder instanceof byte[] ? (Long) 1L : call.run.code.layouts.get(type + "arrayIndexScale");
    if (base == null || scale == null || offset < base) {
      return null;
    }
    long last = (offset - base + width - 1) / scale;
    return last < Array.getLength(holder)
        ? new Span((int) ((offset - base) / scale), (int) last + 1)
        : null;
  }
}
