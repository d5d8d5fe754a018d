package dev.rubato.internal.explore.model;

import dev.rubato.internal.explore.load.ThreadSafety;
import dev.rubato.internal.explore.run.Cell;
import dev.rubato.internal.explore.run.Heap.Shadow;
import dev.rubato.internal.explore.run.Mode;
import dev.rubato.internal.weave.Site.Member;
import java.lang.constant.ClassDesc;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What a method that is not woven does to the arrays and collections that are passed to it. */
final class Arguments {
  private static final Pattern WRITERS =
      Pattern.compile(
          "(parallel)?([sS]ort|fill|[sS]etAll|Prefix)|shuffle|swap|rotate|reverse|replaceAll|drainTo"
              + "|toArray|getChars|nextBytes|read.*|append(Replacement|Tail)");

  private static final Pattern CONTAINERS =
      Pattern.compile(
          "\\[.*|Ljava/(util/(Collection|\\w*List|\\w*Set|\\w*Map|\\w*Queue|Deque|Date|Calendar|stream/\\w*Stream)"
              + "|lang/(Iterable|CharSequence|StringBuilder));");

  /** Parameters that are passed in order to be filled or drained. */
  private static final Pattern SINKS = Pattern.compile("Ljava/(nio/\\w*Buffer|lang/Appendable);");

  private static final Pattern VALUES =
      Pattern.compile("Ljava/lang/(String|Integer|Long|Boolean|Double);|.");

  /** Methods, with their descriptors, that use each element of an array or a known range. */
  private static final Pattern EXACT =
      Pattern.compile(
          ".*\\.(arraycopy|clone)\\(|java\\.util\\.Arrays\\.(copyOf|fill|sort)\\(\\[*(L[^;]*;|.)(L[^;]*;|.)?\\)"
              + "|(java\\.util\\.Arrays\\.(toString|hashCode|stream)|java\\.lang\\.String\\.(<init>|valueOf)"
              + "|.*\\.(write|update|digest|doFinal))\\(\\[+(L[^;]*;|.)(L[^;]*;)?\\)");

  /** A call that uses more elements than this is taken to conflict with everything. */
  private static final int MAX_ELEMENTS = 128;

  private final String name;
  private final List<ClassDesc> parameters;

  /** The method that this one is sure to call on its arguments and their contents, if any. */
  private final @Nullable Query asked;

  /** Whether the elements that it uses are known, so that a race on one is real. */
  private final boolean isExact;

  /** For each parameter, how the method uses what is there; null if it only keeps it. */
  private final @Nullable Mode[] modes;

  Arguments(Member method, boolean looksInside) {
    name = method.name();
    parameters = method.methodType().parameterList();
    String qualified = method.owner() + "." + name;
    asked = Query.madeBy(qualified);
    isExact = EXACT.matcher(qualified + method.descriptor()).lookingAt();
    modes = new Mode[parameters.size()];
    for (int i = 0; looksInside && i < modes.length; i++) {
      modes[i] = modeOf(method.owner(), i);
    }
  }

  boolean areUsed() {
    return Arrays.stream(modes).anyMatch(Objects::nonNull);
  }

  /** Adds the uses to the call's step, and first comes to a switch point if it has not. */
  void use(Call call) {
    if (name.equals("clone") && call.hasReceiver() && call.receiver().getClass().isArray()) {
      useArray(call, call.receiver(), Mode.READ);
    } else if (asked != null && call.hasReceiver() && name.equals(asked.method.name())) {
      useContents(call, call.receiver());
    }
    for (int i = 0; i < modes.length; i++) {
      Object argument = call.arguments[i];
      Mode mode = modes[i];
      if (argument == null || mode == null || isComparedWithItself(call, i)) {
        continue;
      }
      if (!argument.getClass().isArray()) {
        useObject(call, argument, mode);
        useContents(call, argument);
      } else if (asked == null || parameters.get(i).isArray()) {
        useArray(call, argument, mode);
        if (argument instanceof Object[] varargs) {
          useContents(call, Arrays.asList(varargs));
        }
      }
    }
  }

  private @Nullable Mode modeOf(String owner, int index) {
    ClassDesc parameter = parameters.get(index);
    String type = parameter.descriptorString();
    if (asked != null) {
      return VALUES.matcher(type).matches() ? null : Mode.READ;
    }
    if (name.equals("arraycopy")) {
      return index == 0 ? Mode.READ : index == 2 ? Mode.WRITE : null;
    }
    if (SINKS.matcher(type).matches() && !name.equals("<init>")) {
      boolean onlyLooks =
          name.matches("compareTo|mismatch|ofBuffer") || (name.equals("put") && index > 0);
      return onlyLooks ? Mode.READ : Mode.WRITE;
    }
    if (CONTAINERS.matcher(type).matches()) {
      boolean fills =
          owner.equals("java.util.Collections") && (name.equals("addAll") || name.equals("copy"));
      boolean writes =
          (fills && index == 0)
              || (WRITERS.matcher(name).matches() && (index == 0 || parameter.isArray()));
      return writes ? Mode.WRITE : Mode.READ;
    }
    // A container only keeps an Object. Elsewhere it may be printed or compared.
    boolean keeps =
        name.equals("<init>")
            || (owner.startsWith("java.util.") && !owner.equals("java.util.Objects"));
    return type.equals("Ljava/lang/Object;") && !keeps ? Mode.PEEK : null;
  }

  /** An object equals itself unread. Without a receiver, one half is compared with the other. */
  private boolean isComparedWithItself(Call call, int index) {
    int count = modes.length;
    return asked == Query.EQUALS
        && call.arguments[index]
            == (call.hasReceiver() ? call.receiver() : call.arguments[(index + count / 2) % count]);
  }

  private void useContents(Call call, Object container) {
    if (asked != null && !call.run.isSolo) {
      asked.reachedFrom(container, call.run).forEach(part -> useObject(call, part, Mode.READ));
    }
  }

  private void useObject(Call call, Object object, Mode use) {
    if (ThreadSafety.of(object) == ThreadSafety.CONSTANT) {
      return;
    }
    Shadow root = call.run.heap.of(object).root;
    ThreadSafety kind = ThreadSafety.of(root.object);
    if (!kind.isShared()) {
      return;
    }
    Mode mode = asked == null || asked.looksInto(object, call.run) ? use : use.excused();
    begin(call, root.object, root.whole(), mode);

    Mode ordered = mode.writes ? Mode.UPDATE : Mode.ACQUIRE;
    call.use(root.whole(), kind.isRacy() ? mode : ordered, root.object);
    if (kind.isRacy()) {
      call.show();
      call.run.trace.noteUser(call.thread, root.object);
    }
  }

  private void useArray(Call call, Object array, Mode mode) {
    begin(call, array, null, mode);
    long from = 0;
    long to = Array.getLength(array);
    if (name.equals("arraycopy")) {
      from = Math.max(0, call.argument(mode.writes ? 3 : 1, Integer.class));
      to = Math.min(to, from + call.argument(4, Integer.class));
    } else if (name.equals("copyOf") && isExact) {
      to = Math.min(to, call.argument(1, Integer.class));
    }
    if (to - from > MAX_ELEMENTS) {
      call.run.memory.useEverything(call.thread);
    } else if (!call.run.isSolo) {
      Shadow shadow = call.run.heap.of(array);
      for (int i = (int) from; i < to; i++) {
        call.use(shadow.element(i), isExact ? mode : mode.excused(), array);
      }
    }
    if (isExact) {
      call.show();
      call.run.trace.noteUser(call.thread, array);
    }
  }

  private static void begin(Call call, Object target, @Nullable Cell cell, Mode mode) {
    if (!call.hasStepped) {
      call.hasStepped = true;
      call.run.scheduler.step(call.thread, call.site, cell);
    }
    if (mode.writes) {
      call.run.code.noteWrite(target);
    }
  }
}
