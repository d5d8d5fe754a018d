package dev.rubato.internal.engine.stack;

import java.lang.classfile.Attributes;
import java.lang.classfile.CodeElement;
import java.lang.classfile.Instruction;
import java.lang.classfile.Label;
import java.lang.classfile.MethodModel;
import java.lang.classfile.instruction.BranchInstruction;
import java.lang.classfile.instruction.ExceptionCatch;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.classfile.instruction.LabelTarget;
import java.lang.classfile.instruction.LineNumber;
import java.lang.classfile.instruction.LookupSwitchInstruction;
import java.lang.classfile.instruction.MonitorInstruction;
import java.lang.classfile.instruction.ReturnInstruction;
import java.lang.classfile.instruction.SwitchCase;
import java.lang.classfile.instruction.TableSwitchInstruction;
import java.lang.classfile.instruction.ThrowInstruction;
import java.lang.reflect.AccessFlag;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The paths through one method. Its instructions go by their numbers, from zero. */
final class MethodCode {
  /** One instruction, its bytecode index and its source line. */
  record Step(Instruction instruction, int index, int line) {}

  /** A row of the exception table. The type is null for a {@code finally} block. */
  private record Handler(int from, int to, int entry, @Nullable String type) {
    boolean covers(int step) {
      return from <= step && step < to;
    }
  }

  final MethodModel model;
  final List<Step> steps = new ArrayList<>();

  private final List<Handler> handlers;
  private final Map<Label, Integer> labels = new HashMap<>();

  /** The steps from which a return can be reached without an exception. */
  private final BitSet returning;

  /** The steps from which the method can go on as if nothing had been thrown. */
  private final BitSet goingOn;

  /** The steps that run only while an exception is held, which they throw or replace. */
  private final BitSet unwinding;

  /** The steps of the copies of {@code finally} blocks that run when nothing was thrown. */
  private final BitSet finishing = new BitSet();

  MethodCode(MethodModel model) {
    this.model = model;
    List<ExceptionCatch> table = new ArrayList<>();
    int index = 0;
    int line = -1;
    for (CodeElement element : model.code().orElseThrow()) {
      if (element instanceof Instruction instruction) {
        steps.add(new Step(instruction, index, line));
        index += instruction.sizeInBytes();
      } else if (element instanceof LineNumber number) {
        line = number.line();
      } else if (element instanceof LabelTarget target) {
        labels.put(target.label(), steps.size());
      } else if (element instanceof ExceptionCatch row) {
        table.add(row);
      }
    }
    handlers = table.stream().map(this::handlerOf).toList();

    BitSet usual = reach(IntStream.of(0), this::next);
    returning = leadingTo(step -> instruction(step) instanceof ReturnInstruction);
    goingOn = leadingTo(step -> usual.get(step) || returning.get(step));
    unwinding = leadingTo(step -> instruction(step) instanceof ThrowInstruction);
    unwinding.andNot(goingOn);
    handlers.stream()
        .filter(handler -> handler.type == null)
        .mapToInt(Handler::entry)
        .distinct()
        .forEach(entry -> markFinally(entry, usual));
  }

  private Handler handlerOf(ExceptionCatch row) {
    return new Handler(
        at(row.tryStart()),
        at(row.tryEnd()),
        at(row.handler()),
        row.catchType().map(type -> type.asInternalName().replace('/', '.')).orElse(null));
  }

  /**
   * A compiler copies the block to each way out of the try, and leaves a gap in the table there.
   */
  private void markFinally(int entry, BitSet usual) {
    List<Handler> rows = handlers.stream().filter(handler -> handler.entry == entry).toList();
    IntStream.range(rows.stream().mapToInt(Handler::from).min().orElseThrow(), entry)
        .filter(step -> rows.stream().noneMatch(row -> row.covers(step)))
        .forEach(finishing::set);
    BitSet block = reach(IntStream.of(entry), this::next);
    block.andNot(usual);
    unwinding.or(block);
  }

  boolean isUnwinding(int step) {
    return unwinding.get(step);
  }

  boolean isCleanUp(int step) {
    return unwinding.get(step) || finishing.get(step);
  }

  /** Whether a handler may catch an exception of such a type at this step, and keep it. */
  boolean mayCatch(int step, Predicate<String> type) {
    return handlersAt(step)
        .anyMatch(row -> (row.type == null || type.test(row.type)) && goingOn.get(row.entry));
  }

  /** Whether an exception at this step is only attached to another, as try-with-resources does. */
  boolean suppresses(int step) {
    return handlersAt(step)
        .map(row -> firstCallFrom(row.entry))
        .anyMatch(call -> call != null && call.name().equalsString("addSuppressed"));
  }

  private @Nullable InvokeInstruction firstCallFrom(int step) {
    int end = step;
    while (end < steps.size() - 1 && !(instruction(end) instanceof InvokeInstruction)) {
      end++;
    }
    return instruction(end) instanceof InvokeInstruction call ? call : null;
  }

  boolean holdsMonitor(int step) {
    return model.flags().has(AccessFlag.SYNCHRONIZED)
        || handlersAt(step)
            .mapToInt(row -> Math.min(row.entry + 2, steps.size() - 1)) // Past a store and a load.
            .anyMatch(third -> instruction(third) instanceof MonitorInstruction);
  }

  boolean declaresExceptions() {
    return model.findAttribute(Attributes.exceptions()).isPresent();
  }

  /**
   * Returns the calls that can follow a step, and be followed by a return.
   *
   * @param mayFail the calls whose handlers count
   */
  Stream<InvokeInstruction> callsAfter(int from, Predicate<InvokeInstruction> mayFail) {
    IntFunction<IntStream> paths = paths(mayFail);
    return callsAmong(reach(paths.apply(from), paths));
  }

  /** As {@link #callsAfter}, from the start of the method. */
  Stream<InvokeInstruction> calls(Predicate<InvokeInstruction> mayFail) {
    return callsAmong(reach(IntStream.of(0), paths(mayFail)));
  }

  private IntFunction<IntStream> paths(Predicate<InvokeInstruction> mayFail) {
    return step ->
        handlersAt(step).findAny().isPresent()
                && instruction(step) instanceof InvokeInstruction call
                && mayFail.test(call)
            ? IntStream.concat(next(step), handlersAt(step).mapToInt(Handler::entry))
            : next(step);
  }

  private Stream<InvokeInstruction> callsAmong(BitSet reached) {
    return reached.stream()
        .filter(returning::get)
        .mapToObj(this::instruction)
        .filter(InvokeInstruction.class::isInstance)
        .map(InvokeInstruction.class::cast);
  }

  Instruction instruction(int step) {
    return steps.get(step).instruction;
  }

  private Stream<Handler> handlersAt(int step) {
    return handlers.stream().filter(row -> row.covers(step));
  }

  private int at(Label label) {
    return labels.getOrDefault(label, steps.size());
  }

  /** Returns the steps that can follow one, unless it throws. */
  private IntStream next(int step) {
    Instruction instruction = instruction(step);
    IntStream onward = IntStream.of(step + 1).filter(after -> after < steps.size());
    if (instruction instanceof BranchInstruction branch) {
      IntStream target = IntStream.of(at(branch.target()));
      return branch.opcode().name().startsWith("GOTO") ? target : IntStream.concat(target, onward);
    }
    if (instruction instanceof TableSwitchInstruction table) {
      return targets(table.cases(), table.defaultTarget());
    }
    if (instruction instanceof LookupSwitchInstruction lookup) {
      return targets(lookup.cases(), lookup.defaultTarget());
    }
    boolean leaves =
        instruction instanceof ReturnInstruction || instruction instanceof ThrowInstruction;
    return leaves ? IntStream.empty() : onward;
  }

  private IntStream targets(List<SwitchCase> cases, Label otherwise) {
    return Stream.concat(cases.stream().map(SwitchCase::target), Stream.of(otherwise))
        .mapToInt(this::at);
  }

  private BitSet leadingTo(IntPredicate goal) {
    List<IntStream.Builder> before =
        Stream.generate(IntStream::builder).limit(steps.size()).toList();
    for (int step = 0; step < steps.size(); step++) {
      int from = step;
      next(step).forEach(to -> before.get(to).add(from));
    }
    return reach(IntStream.range(0, steps.size()).filter(goal), step -> before.get(step).build());
  }

  /** Asks for the neighbours of each step once. */
  private static BitSet reach(IntStream firsts, IntFunction<IntStream> neighbours) {
    BitSet seen = new BitSet();
    Deque<Integer> open = new ArrayDeque<>(firsts.boxed().toList());
    while (!open.isEmpty()) {
      int step = open.pop();
      if (!seen.get(step)) {
        seen.set(step);
        neighbours.apply(step).forEach(open::push);
      }
    }
    return seen;
  }
}
