package dev.rubato.internal.weave;

import static java.util.Objects.requireNonNull;

import java.lang.classfile.CodeElement;
import java.lang.classfile.Label;
import java.lang.classfile.Opcode;
import java.lang.classfile.instruction.BranchInstruction;
import java.lang.classfile.instruction.IncrementInstruction;
import java.lang.classfile.instruction.LabelTarget;
import java.lang.classfile.instruction.LoadInstruction;
import java.lang.classfile.instruction.LookupSwitchInstruction;
import java.lang.classfile.instruction.StoreInstruction;
import java.lang.classfile.instruction.SwitchCase;
import java.lang.classfile.instruction.TableSwitchInstruction;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Finds the loops of a method, and which of them carry nothing from one turn to the next. */
final class Loops {
  private final List<CodeElement> code;
  private final Map<Label, Integer> positions = new HashMap<>();

  Loops(List<CodeElement> code) {
    this.code = code;
    for (int i = 0; i < code.size(); i++) {
      if (code.get(i) instanceof LabelTarget target) {
        positions.put(target.label(), i);
      }
    }
  }

  /** Tells whether the element at this position jumps backwards. */
  boolean isBackEdge(int position) {
    return head(position) < position;
  }

  /**
   * Tells whether the loop that ends here never reads what an earlier turn stored in a local
   * variable. Such a loop repeats itself exactly for as long as the heap stays the same.
   */
  boolean isStateless(int backEdge) {
    BitSet stored = new BitSet();
    BitSet inherited = new BitSet();
    // The variables that this turn has surely set: here, and on the jumps to each later label.
    BitSet fresh = new BitSet();
    Map<Label, BitSet> freshAt = new HashMap<>();
    boolean fallsThrough = true;
    for (CodeElement element : code.subList(head(backEdge), backEdge)) {
      switch (element) {
        case LoadInstruction load when !fresh.get(load.slot()) -> inherited.set(load.slot());
        case IncrementInstruction increment when !fresh.get(increment.slot()) -> {
          return false;
        }
        case StoreInstruction store -> {
          stored.set(store.slot());
          fresh.set(store.slot());
        }
        case LabelTarget target -> {
          if (fallsThrough) {
            meet(freshAt, target.label(), fresh);
          }
          fresh.clear();
          fresh.or(freshAt.getOrDefault(target.label(), new BitSet()));
          fallsThrough = true;
        }
        case BranchInstruction branch -> {
          meet(freshAt, branch.target(), fresh);
          fallsThrough = branch.opcode() != Opcode.GOTO;
        }
        case TableSwitchInstruction _, LookupSwitchInstruction _ -> {
          return false;
        }
        default -> {}
      }
    }
    return !stored.intersects(inherited);
  }

  private static void meet(Map<Label, BitSet> freshAt, Label label, BitSet fresh) {
    freshAt.computeIfAbsent(label, _ -> (BitSet) fresh.clone()).and(fresh);
  }

  /** Returns the earliest position to which this element jumps, or its own if it is no jump. */
  int head(int position) {
    return switch (code.get(position)) {
      case BranchInstruction branch -> position(branch.target());
      case TableSwitchInstruction table -> earliest(table.defaultTarget(), table.cases());
      case LookupSwitchInstruction lookup -> earliest(lookup.defaultTarget(), lookup.cases());
      default -> position;
    };
  }

  private int earliest(Label otherwise, List<SwitchCase> cases) {
    return cases.stream()
        .mapToInt(c -> position(c.target()))
        .reduce(position(otherwise), Math::min);
  }

  int position(Label label) {
    return requireNonNull(positions.get(label));
  }
}
