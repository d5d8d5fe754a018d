package dev.rubato.internal.engine.stack;

import java.lang.classfile.instruction.InvokeInstruction;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Stream;

/**
 * One search for code that gives up on an interrupt and returns, with the flag still set. Such code
 * has to ask for the flag, or to set it again after a wait has cleared it.
 */
final class FlagReaders {
  /** How many calls deep the search goes. */
  private static final int DEPTH = 3;

  private final ClassLoader loader;
  private final Set<MethodCode> seen = new HashSet<>();

  FlagReaders(ClassLoader loader) {
    this.loader = loader;
  }

  boolean anyAfter(Frame.Position position) {
    return anyAfter(position.code(), position.step(), DEPTH);
  }

  private boolean anyAfter(MethodCode code, int step, int depth) {
    return code.callsOnTheWayOut(step, this::mayFail).anyMatch(call -> reads(call, depth));
  }

  private boolean mayFail(InvokeInstruction call) {
    return targetsOf(call).allMatch(MethodCode::declaresExceptions);
  }

  private boolean reads(InvokeInstruction call, int depth) {
    String owner = call.owner().asInternalName();
    String name = call.name().stringValue();
    if (call.type().stringValue().startsWith("()")
        && (name.equals("isInterrupted")
            || name.equals("interrupt")
            || (name.equals("close") && owner.startsWith("java/util/concurrent/")))) {
      return true;
    }
    return depth > 0
        && !owner.startsWith("java/")
        && !owner.startsWith("dev/rubato/internal/")
        && !name.endsWith("Uninterruptibly")
        && targetsOf(call).anyMatch(target -> seen.add(target) && anyAfter(target, 0, depth - 1));
  }

  private Stream<MethodCode> targetsOf(InvokeInstruction call) {
    String owner = call.owner().asInternalName().replace('/', '.');
    return ClassFiles.methods(loader, owner, call.name().stringValue()).stream()
        .filter(code -> code.model.methodType().equalsString(call.type().stringValue()));
  }
}
