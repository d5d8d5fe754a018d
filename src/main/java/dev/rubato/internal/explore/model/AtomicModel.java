package dev.rubato.internal.explore.model;

import dev.rubato.internal.explore.run.Cell;
import dev.rubato.internal.weave.NameSet;
import dev.rubato.internal.weave.Site.Member;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The accesses of the JDK's atomic variables and arrays, each in its own order. */
final class AtomicModel implements Model {
  private static final Pattern CLASSES =
      Pattern.compile(
          "java\\.util\\.concurrent\\.atomic\\.Atomic(Boolean|Integer|Long|Reference)(Array)?");

  private static final NameSet ACCESSES =
      NameSet.of("get* set* lazySet compareAnd* weakCompareAnd*");

  private final AtomicAccess access;

  private final Model general;

  private AtomicModel(Member method, Model general) {
    this.access = new AtomicAccess(method, AccessOrder.VOLATILE);

    this.general = general;
  }

  /** Returns the model for a method. An update in volatile order needs only the general one. */
  static Model of(Member method, Model general) {
    String name = method.name();
    return CLASSES.matcher(method.owner()).matches()
            && ACCESSES.contains(name)
            && !name.startsWith("getAnd")
        ? new AtomicModel(method, general)
        : general;
  }

  @Override
  public @Nullable Object apply(Call call) throws Throwable {
    if (call.run.version() == 1) {
      return general.apply(call);
    }
    Cell cell = call.run.heap.cellFor(call.receiver());
    call.step(cell);
    if (access.writes()) {
      call.run.code.noteWrite(call.receiver());
    }
    return access.make(call, cell, null, null);
  }
}
