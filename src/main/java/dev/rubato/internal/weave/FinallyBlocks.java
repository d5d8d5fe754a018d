package dev.rubato.internal.weave;

import java.lang.classfile.CodeElement;
import java.lang.classfile.instruction.ExceptionCatch;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.classfile.instruction.LineNumber;
import java.lang.classfile.instruction.LoadInstruction;
import java.lang.classfile.instruction.StoreInstruction;
import java.lang.classfile.instruction.ThrowInstruction;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * Finds the source lines of {@code finally} blocks. A compiler copies such a block to every way out
 * of its {@code try}. Only the handler's copy can be recognised, but all have the same lines.
 *
 * <pre>
 * handler: astore e; (block); aload e; athrow
 * </pre>
 */
final class FinallyBlocks {
  private FinallyBlocks() {}

  /** Adds the lines on which such a block can meet a checkpoint: its calls and its loops. */
  static void findLines(List<CodeElement> code, Loops loops, Set<Integer> lines) {
    code.stream()
        .<Integer>mapMulti(
            (element, handlers) -> {
              if (element instanceof ExceptionCatch entry && entry.catchType().isEmpty()) {
                handlers.accept(loops.position(entry.handler()));
              }
            })
        .distinct()
        .forEach(handler -> lines.addAll(linesFrom(handler, code, loops)));
  }

  private static List<Integer> linesFrom(int handler, List<CodeElement> code, Loops loops) {
    List<Integer> lines = new ArrayList<>();
    int line = -1;
    int exception = -1;
    int loaded = -1;
    for (int i = handler; i < code.size(); i++) {
      CodeElement element = code.get(i);
      if (element instanceof LineNumber number) {
        line = number.line();
      } else if (element instanceof StoreInstruction store && exception < 0) {
        exception = store.slot();
      } else if (element instanceof LoadInstruction load) {
        loaded = load.slot();
      } else if (element instanceof ThrowInstruction && loaded == exception) {
        return lines;
      } else if (line >= 0 && (element instanceof InvokeInstruction || loops.isBackEdge(i))) {
        lines.add(line);
      }
    }
    return List.of(); // The block never completes, so its end is not known.
  }
}
