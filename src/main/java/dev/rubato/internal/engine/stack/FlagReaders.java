package dev.rubato.internal.engine.stack;

import java.lang.classfile.instruction.InvokeInstruction;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * One search for code that gives up on an interrupt and returns, with the flag still set. Such code
 * has to ask for the flag, or to set it again after a wait has cleared it. Code that cannot be
 * found is taken to do so.
 */
final class FlagReaders {
  /** How many calls deep the search goes. */
  private static final int DEPTH = 3;

  /** The JDK's methods that run code which cannot be found, or return early if the flag is set. */
  private static final List<String> OPEN_ENDED =
      List.of(
          "java/lang/Runnable.",
          "java/nio/channels/Selector.select",
          "java/util/concurrent/Callable.",
          "java/util/concurrent/locks/LockSupport.park",
          "java/util/function/",
          "java/util/stream/");

  private final ClassLoader loader;
  private final Set<MethodCode> seen = new HashSet<>();

  FlagReaders(ClassLoader loader) {
    this.loader = loader;
  }

  boolean anyAfter(Frame.Position position) {
    return position
        .code()
        .callsAfter(position.step(), this::mayFail)
        .anyMatch(call -> reads(call, DEPTH));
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
    if (owner.startsWith("java/")) {
      return OPEN_ENDED.stream().anyMatch((owner + "." + name)::startsWith);
    }
    if (owner.startsWith("dev/rubato/internal/") || name.endsWith("Uninterruptibly")) {
      return false;
    }
    List<MethodCode> targets = targetsOf(call).toList();
    return (call.isInterface() && targets.isEmpty())
        || (depth > 0
            && targets.stream()
                .filter(seen::add)
                .flatMap(target -> target.calls(this::mayFail))
                .anyMatch(inner -> reads(inner, depth - 1)));
  }

  private Stream<MethodCode> targetsOf(InvokeInstruction call) {
    String owner = call.owner().asInternalName().replace('/', '.');
    return ClassFiles.methods(loader, owner, call.name().stringValue()).stream()
        .filter(code -> code.model.methodType().equalsString(call.type().stringValue()));
  }
}
