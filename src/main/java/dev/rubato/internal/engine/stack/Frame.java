package dev.rubato.internal.engine.stack;

import java.lang.classfile.instruction.InvokeInstruction;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One call that is under way.
 *
 * @param index the bytecode index, which the JVM tells only a thread itself, or else -1
 * @param loader what may find the class's file
 */
record Frame(StackTraceElement element, int index, ClassLoader loader) {
  /** An instruction at which a frame may stand. */
  record Position(MethodCode code, int step) {
    private boolean calls(Predicate<InvokeInstruction> test) {
      return code.instruction(step) instanceof InvokeInstruction call && test.test(call);
    }
  }

  String className() {
    return element.getClassName();
  }

  String methodName() {
    return element.getMethodName();
  }

  boolean isEngine() {
    return className().startsWith("dev.rubato.internal.engine.");
  }

  boolean isEngine(String simpleName) {
    return isEngine() && className().endsWith("." + simpleName);
  }

  boolean isJdk() {
    String module = element.getModuleName();
    return module != null && (module.startsWith("java.") || module.startsWith("jdk."));
  }

  /** Whether it has no class file because it only passes calls on. */
  boolean isGlue() {
    return element.isNativeMethod() || className().contains("$Proxy") || className().contains("$$");
  }

  /**
   * Returns where the frame may stand, or nothing if its class file cannot be found. An agent may
   * have moved the instructions, so the line and the method that is called have to agree too.
   *
   * @param callee the frame above this one
   */
  List<Position> positions(@Nullable Frame callee) {
    List<Position> found =
        ClassFiles.methods(loader, className(), methodName()).stream()
            .flatMap(
                code ->
                    IntStream.range(0, code.steps.size())
                        .filter(step -> code.steps.get(step).line() == element.getLineNumber())
                        .mapToObj(step -> new Position(code, step)))
            .toList();
    if (callee == null) {
      return found;
    }
    String owner = callee.className().replace('.', '/');
    found = prefer(found, at -> at.calls(_ -> true));
    found = prefer(found, at -> at.calls(call -> call.name().equalsString(callee.methodName())));
    found = prefer(found, at -> at.code.steps.get(at.step).index() == index);
    return prefer(found, at -> at.calls(call -> call.owner().asInternalName().equals(owner)));
  }

  private static List<Position> prefer(List<Position> all, Predicate<Position> better) {
    List<Position> some = all.stream().filter(better).toList();
    return some.isEmpty() ? all : some;
  }
}
