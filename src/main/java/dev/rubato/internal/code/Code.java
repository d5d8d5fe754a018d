package dev.rubato.internal.code;

import java.lang.classfile.Annotation;
import java.lang.classfile.Attributes;
import java.lang.classfile.CodeElement;
import java.lang.classfile.Instruction;
import java.lang.classfile.Label;
import java.lang.classfile.MethodModel;
import java.lang.classfile.attribute.CodeAttribute;
import java.lang.classfile.instruction.ExceptionCatch;
import java.lang.classfile.instruction.LabelTarget;
import java.lang.classfile.instruction.LineNumber;
import java.lang.classfile.instruction.LocalVariable;
import java.lang.classfile.instruction.ReturnInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.reflect.AccessFlag;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One method of a class, with its instructions numbered from zero. */
public final class Code {
  public static final int NOT_OVERRIDABLE = Modifier.STATIC | Modifier.PRIVATE | Modifier.FINAL;

  private final ClassCode owner;
  private final MethodModel method;
  private final List<Instruction> instructions = new ArrayList<>();
  private final List<ExceptionCatch> handlers = new ArrayList<>();
  private final Map<Integer, String> variableNames = new HashMap<>();
  private final Map<Label, Integer> labels = new HashMap<>();
  private final NavigableMap<Integer, Integer> lines = new TreeMap<>();
  private int maxLocals;
  private @Nullable Flow flow;

  Code(ClassCode owner, MethodModel method) {
    this.owner = owner;
    this.method = method;
    if (method.code().orElse(null) instanceof CodeAttribute code) {
      maxLocals = code.maxLocals();
      for (CodeElement element : code) {
        add(element);
      }
    }
  }

  private void add(CodeElement element) {
    switch (element) {
      case Instruction instruction -> instructions.add(instruction);
      case LabelTarget target -> labels.put(target.label(), size());
      case LineNumber line -> lines.put(size(), line.line());
      case ExceptionCatch handler -> handlers.add(handler);
      case LocalVariable local ->
          variableNames.putIfAbsent(local.slot(), local.name().stringValue());
      default -> {}
    }
  }

  public ClassCode owner() {
    return owner;
  }

  public String name() {
    return method.methodName().stringValue();
  }

  public String signature() {
    return name() + method.methodType().stringValue();
  }

  public MethodTypeDesc type() {
    return method.methodTypeSymbol();
  }

  @Nullable ClassDesc parameterType(int slot) {
    int next = is(AccessFlag.STATIC) ? 0 : 1;
    for (ClassDesc parameter : type().parameterList()) {
      if (next == slot) {
        return parameter;
      }
      next += Flow.slots(parameter);
    }
    return null;
  }

  /** The annotations on the method and on its parameters. */
  public List<Annotation> annotations() {
    List<Annotation> all = ClassCode.annotations(method);
    method
        .findAttribute(Attributes.runtimeVisibleParameterAnnotations())
        .ifPresent(parameters -> parameters.parameterAnnotations().forEach(all::addAll));
    return all;
  }

  int modifiers() {
    return method.flags().flagsMask();
  }

  public boolean is(AccessFlag flag) {
    return method.flags().has(flag);
  }

  public boolean isOverridable() {
    return isOverridable(method);
  }

  public static boolean isOverridable(MethodModel method) {
    return (method.flags().flagsMask() & NOT_OVERRIDABLE) == 0
        && !method.methodName().equalsString("<init>");
  }

  public boolean isConstructor() {
    return name().equals("<init>");
  }

  public boolean isClassInitialiser() {
    return name().equals("<clinit>");
  }

  /** The number of instructions: zero if the method is abstract or native. */
  public int size() {
    return instructions.size();
  }

  public Instruction instruction(int index) {
    return instructions.get(index);
  }

  public List<Value> instructions() {
    return IntStream.range(0, size()).mapToObj(index -> new Value(this, index)).toList();
  }

  public int indexOf(Label label) {
    return Objects.requireNonNull(labels.get(label));
  }

  public List<ExceptionCatch> handlers() {
    return handlers;
  }

  int maxLocals() {
    return maxLocals;
  }

  Flow flow() {
    if (flow == null) {
      flow = new Flow(this);
    }
    return flow;
  }

  /** Where the method hands over its result. */
  public List<Flow.Use> returns() {
    return IntStream.range(0, size())
        .filter(index -> instruction(index) instanceof ReturnInstruction)
        .mapToObj(index -> new Value(this, index).operand(0))
        .toList();
  }

  /** A parameter's name in the source, or null if the class was compiled without {@code -g}. */
  public @Nullable String parameterName(int slot) {
    return variableNames.get(slot);
  }

  /** Such as {@code Prices.quote (Prices.java:40)}. */
  public String describe(int index) {
    String type = ClassNames.of(owner.type());
    String what;
    if (name().contains("lambda$")) {
      what = "a lambda in " + type;
    } else {
      what = isConstructor() ? "new " + type : type + "." + name();
    }
    String file = owner.sourceFile();
    Map.Entry<Integer, Integer> line = lines.floorEntry(index);
    return file == null || line == null ? what : what + " (" + file + ":" + line.getValue() + ")";
  }
}
