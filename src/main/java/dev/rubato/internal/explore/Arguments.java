package dev.rubato.internal.explore;

import dev.rubato.internal.explore.Heap.Shadow;
import dev.rubato.internal.weave.Site.Member;
import java.lang.constant.ClassDesc;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What a method that is not woven does to the arrays and collections that are passed to it. */
final class Arguments {
  private static final Pattern WRITERS =
      Pattern.compile(
          "(parallel)?([sS]ort|fill|[sS]etAll|Prefix)|shuffle|swap|rotate|reverse|replaceAll|drainTo"
              + "|toArray|getChars|nextBytes|read.*");

  private static final Pattern CONTAINERS =
      Pattern.compile(
          "\\[.*|Ljava/(util/(Collection|\\w*List|\\w*Set|\\w*Map|\\w*Queue|Deque)"
              + "|lang/(Iterable|CharSequence|StringBuilder));");

  private static final Pattern PRINTERS =
      Pattern.compile(
          "java\\.lang\\.(String\\.(valueOf|concat|format|formatted)|StringBu\\w+\\.append|IO\\.print\\w*|Record\\.toString)"
              + "|java\\.io\\.Print\\w+\\.(print\\w*|format)|java\\.util\\.(Objects|Arrays)\\.toString");

  private static final Pattern VALUES =
      Pattern.compile("Ljava/lang/(String|Integer|Long|Boolean|Double);|.");

  private static final Member TO_STRING =
      new Member("java.lang.Object", "toString", "()Ljava/lang/String;");
  private static final Member HASH_CODE = new Member("java.lang.Object", "hashCode", "()I");
  private static final Member EQUALS =
      new Member("java.lang.Object", "equals", "(Ljava/lang/Object;)Z");

  /** A call that uses more elements than this is taken to conflict with everything. */
  private static final int MAX_ELEMENTS = 128;

  private final String name;

  /** The method that this one is sure to call on its arguments, if there is one. */
  private final @Nullable Member asked;

  /** Whether the elements that it uses are known, so that a race on one is real. */
  private final boolean isExact;

  /** For each parameter, how the method uses what is there; null if it only keeps it. */
  private final @Nullable Mode[] modes;

  Arguments(Member method, boolean looksInside) {
    List<ClassDesc> parameters = method.methodType().parameterList();
    name = method.name();
    asked = askedBy(method.owner() + "." + name);
    isExact =
        name.equals("arraycopy")
            || name.equals("clone")
            || (method.owner().equals("java.util.Arrays")
                && parameters.size() <= 2
                && name.matches("copyOf|fill|sort|toString"));
    modes = new Mode[parameters.size()];
    for (int i = 0; looksInside && i < modes.length; i++) {
      modes[i] = modeOf(method, parameters.get(i), i);
    }
  }

  private static @Nullable Member askedBy(String method) {
    if (PRINTERS.matcher(method).matches()) {
      return TO_STRING;
    }
    return switch (method) {
      case "java.lang.Record.hashCode",
          "java.util.Objects.hashCode",
          "java.util.Objects.hash",
          "java.util.Arrays.hashCode" ->
          HASH_CODE;
      case "java.lang.Record.equals", "java.util.Objects.equals" -> EQUALS;
      default -> null;
    };
  }

  boolean areUsed() {
    return Arrays.stream(modes).anyMatch(Objects::nonNull);
  }

  /** Adds the uses to the call's step, and first comes to a switch point if it has not. */
  void use(Call call, boolean hasStepped) {
    if (name.equals("clone") && call.hasReceiver() && call.receiver().getClass().isArray()) {
      useArray(call, call.receiver(), Mode.READ, hasStepped);
    }
    boolean stepped = hasStepped;
    for (int i = 0; i < modes.length; i++) {
      Object argument = call.arguments[i];
      Mode mode = modes[i];
      if (argument == null || mode == null || isComparedWithItself(call.arguments, i)) {
        continue;
      }
      if (argument.getClass().isArray()) {
        useArray(call, argument, mode, stepped);
        stepped = true;
      } else {
        stepped |= useObject(call, argument, mode, stepped);
      }
      if (asked != null && argument instanceof Object[] varargs) {
        for (Object element : varargs) {
          stepped |= element != null && useObject(call, element, mode, stepped);
        }
      }
    }
  }

  /**
   * An object is equal to itself without being read. The second half is compared with the first.
   */
  private boolean isComparedWithItself(@Nullable Object[] arguments, int index) {
    return EQUALS.equals(asked)
        && arguments[index] == arguments[(index + arguments.length / 2) % arguments.length];
  }

  private @Nullable Mode modeOf(Member method, ClassDesc parameter, int index) {
    String owner = method.owner();
    if (asked != null) {
      return VALUES.matcher(parameter.descriptorString()).matches() ? null : Mode.READ;
    }
    if (name.equals("arraycopy")) {
      return index == 0 ? Mode.READ : index == 2 ? Mode.WRITE : null;
    }
    if (CONTAINERS.matcher(parameter.descriptorString()).matches()) {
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
            || (owner.startsWith("java.util.")
                && !owner.equals("java.util.Objects")
                && !name.equals("equals"));
    return parameter.descriptorString().equals("Ljava/lang/Object;") && !keeps ? Mode.PEEK : null;
  }

  /** Returns whether the object is one that threads can share. */
  private boolean useObject(Call call, Object object, Mode use, boolean hasStepped) {
    if (Kind.of(object) == Kind.CONSTANT) {
      return false;
    }
    Shadow root = call.run.heap.of(object).root;
    Kind kind = Kind.of(root.object);
    if (!kind.isShared()) {
      return false;
    }
    Mode mode = asked != null && answersItself(call, object, asked) ? use.excused() : use;
    begin(call, root.object, root.whole(), mode, hasStepped);
    boolean isSafe = kind != Kind.UNSAFE && kind != Kind.SCRATCH;
    Mode ordered = mode.writes ? Mode.UPDATE : Mode.ACQUIRE;
    call.run.memory.use(call.actor, root.whole(), isSafe ? ordered : mode, call.site, root.object);
    if (!isSafe) {
      call.show();
    }
    return true;
  }

  /** Tells whether the object may answer without a look at what it holds, or under its own lock. */
  private static boolean answersItself(Call call, Object object, Member method) {
    return object instanceof Iterator
        || call.run.program.loader().weaver().implementsItself(object.getClass().getName(), method);
  }

  private void useArray(Call call, Object array, Mode mode, boolean hasStepped) {
    begin(call, array, null, mode, hasStepped);
    long from = 0;
    long to = Array.getLength(array);
    if (name.equals("arraycopy")) {
      from = Math.max(0, call.argument(mode.writes ? 3 : 1, Integer.class));
      to = Math.min(to, from + call.argument(4, Integer.class));
    } else if (name.equals("copyOf") && isExact) {
      to = Math.min(to, call.argument(1, Integer.class));
    }
    if (to - from > MAX_ELEMENTS) {
      call.run.memory.useEverything(call.actor);
    } else if (!call.run.isSolo) {
      Shadow shadow = call.run.heap.of(array);
      for (int i = (int) from; i < to; i++) {
        call.run.memory.use(
            call.actor, shadow.element(i), isExact ? mode : mode.excused(), call.site, array);
      }
    }
    if (isExact) {
      call.show();
    }
  }

  private static void begin(
      Call call, Object target, @Nullable Cell cell, Mode mode, boolean hasStepped) {
    if (!hasStepped) {
      call.run.scheduler.step(call.actor, call.site, cell);
    }
    if (mode.writes) {
      call.run.program.noteWrite(target);
    }
  }
}
