package dev.rubato.internal.explore.model;

import dev.rubato.internal.explore.load.ThreadSafety;
import dev.rubato.internal.explore.run.Caller;
import dev.rubato.internal.explore.run.Cell;
import dev.rubato.internal.explore.run.Execution;
import dev.rubato.internal.explore.run.ExploredThread;
import dev.rubato.internal.explore.run.Heap.Shadow;
import dev.rubato.internal.explore.run.Heap.Span;
import dev.rubato.internal.explore.run.Mode;
import dev.rubato.internal.weave.NameSet;
import dev.rubato.internal.weave.Site.Member;
import java.lang.constant.ClassDesc;
import java.lang.reflect.Array;
import java.nio.Buffer;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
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
              + "|.*\\.(write|update|digest|doFinal|put))\\(\\[+(L[^;]*;|.)(L[^;]*;)?\\)");

  /** Methods that take an array with an offset and a length, or in {@code Arrays} with an end. */
  private static final Pattern RANGED =
      Pattern.compile(
          ".*\\.(<init>|valueOf|append|write|update|put|fill|sort|stream|copyOfRange)\\(\\[+(L[^;]*;|.)II");

  /** These return a view of an array, and look at none of its elements. */
  private static final Pattern WRAPS =
      Pattern.compile("asList|wrap|(.*ArrayInputStream|.*ArrayReader)\\.<init>");

  private static final NameSet COPIERS = NameSet.of("<init> addAll copyOf join");

  private final String name;
  private final List<ClassDesc> parameters;

  /** The method that this one is sure to call on its arguments and their contents, if any. */
  private final @Nullable Query asked;

  /** Whether the elements that it uses are known, so that a race on one is real. */
  private final boolean isExact;

  private final boolean isRanged;
  private final boolean onlyWraps;

  /** For each parameter, how the method uses what is there; null if it only keeps it. */
  private final @Nullable Mode[] modes;

  Arguments(Member method, boolean looksInside) {
    name = method.name();
    parameters = method.methodType().parameterList();
    String qualified = method.owner() + "." + name;
    asked = Query.madeBy(qualified);
    isExact = EXACT.matcher(qualified + method.descriptor()).lookingAt();
    boolean takesArray = method.descriptor().startsWith("([");
    onlyWraps = takesArray && (WRAPS.matcher(name).matches() || WRAPS.matcher(qualified).matches());
    isRanged = takesArray && RANGED.matcher(qualified + method.descriptor()).lookingAt();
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
      if (!copiesConstants(call)) {
        useArray(call, call.receiver(), Mode.READ);
      }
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

  /**
   * Nothing writes the array that an enum's {@code values} copies. The JDK asks for it only once,
   * so a step there would come in the first execution alone.
   */
  private static boolean copiesConstants(Call call) {
    return call.receiver() instanceof Enum<?>[]
        && call.site.location.getMethodName().equals("values")
        && call.run.version() > 1;
  }

  /** Makes each step of a call, from now on, use something that the JDK has got hold of. */
  static void keepUsing(Call call, Object object, boolean writes) {
    if (object.getClass().isArray()) {
      Elements.mayUse(call, object, new Span(0, Array.getLength(object)), Mode.READ);
      return;
    }
    Shadow root = call.run.heap.of(object).root;
    ThreadSafety kind = ThreadSafety.of(root.object);
    if (kind.isShared()) {
      Mode mode = kind.isRacy() ? Mode.WRITE : Mode.UPDATE;
      Runnable use = () -> call.use(root.whole(), writes ? mode : mode.reading(), root.object);
      call.show();
      use.run();
      call.meanwhile(use);
      call.run.code.noteWrite(root.object);
      call.run.trace.noteUser(call.thread, root.object);
      if (root.behind != null) {
        keepUsing(call, root.behind.object, writes);
      }
    }
  }

  /** The factories of {@code Collectors}: what a supplier gives is filled by whoever collects. */
  static @Nullable Object onCollector(Call call, Model general) throws Throwable {
    List<ClassDesc> types = call.site.member.methodType().parameterList();
    int index = types.indexOf(ClassDesc.of(Supplier.class.getName()));
    if (index >= 0
        && call.arguments[index] instanceof Supplier<?> supplier
        && call.run.version() > 1) {
      call.arguments[index] = (Supplier<?>) () -> noteContainer(supplier.get());
    }
    return general.apply(call);
  }

  private static @Nullable Object noteContainer(@Nullable Object container) {
    if (container != null
        && Caller.current() instanceof Caller(Execution run, ExploredThread thread)
        && thread.call instanceof Call collecting
        && !run.isSolo) {
      collecting.step(run.heap.of(container).root.whole());
      keepUsing(collecting, container, true);
    }
    return container;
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
    if (call.run.version() == 1 || (mode != Mode.READ && mode != Mode.WRITE)) {
      return;
    }
    if (object instanceof Buffer buffer) {
      BufferWindow.pass(call, buffer, isOutput(call, buffer));
    } else if (kind.isRacy() && root.object instanceof List) {
      boolean readsEach = asked == null ? COPIERS.contains(name) : asked != Query.EQUALS;
      ListWindow.of(call.run.heap.of(object)).useAll(call, readsEach, mode.writes);
    }
  }

  /** A coder takes its input first and then its output, and a reader takes only its output. */
  private boolean isOutput(Call call, Buffer buffer) {
    return name.matches("read|receive|flush|inflate|deflate") || call.arguments[0] != buffer;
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
    boolean hasRange =
        isRanged && !onlyWraps && array == call.arguments[0] && call.run.version() > 1;
    if (hasRange) {
      from = Math.max(0, call.argument(1, Integer.class));
      boolean takesEnd = call.site.member.owner().equals("java.util.Arrays");
      to = Math.min(to, call.argument(2, Integer.class) + (takesEnd ? 0 : from));
    }
    Span span = new Span((int) from, (int) Math.max(from, to));
    if (onlyWraps) {
      Elements.conflict(call, array, span, mode);
    } else if (isExact || hasRange) {
      Elements.use(call, array, span, mode);
      call.show();
    } else if (mode == Mode.PEEK) {
      Elements.conflict(call, array, span, mode);
    } else {
      Elements.mayUse(call, array, span, mode);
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
