package dev.rubato.internal.scan;

import dev.rubato.internal.code.Code;
import dev.rubato.internal.code.Value;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * An instruction that a body can reach, and the way there.
 *
 * @param caller the instruction that leads to this method; null if the body or a capture does
 * @param verb what the caller does with this method, such as "calls"
 */
record CallPath(@Nullable CallPath caller, String verb, Code code, int index) {
  CallPath at(int instruction) {
    return new CallPath(caller, verb, code, instruction);
  }

  Value value() {
    return new Value(code, index);
  }

  /** One indented line for each method on the way, the body's first. */
  String path() {
    Deque<String> lines = new ArrayDeque<>();
    for (CallPath site = this; site != null; site = site.caller) {
      String subject = site.caller == null ? "  the body " : "  which ";
      lines.addFirst(subject + site.verb + " " + site.code.describe(site.index));
    }
    return String.join("\n", lines);
  }
}
