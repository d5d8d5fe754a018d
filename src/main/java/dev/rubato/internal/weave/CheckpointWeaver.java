package dev.rubato.internal.weave;

import static java.lang.classfile.ClassTransform.transformingMethods;
import static java.lang.constant.ConstantDescs.CLASS_INIT_NAME;
import static java.lang.constant.ConstantDescs.MTD_void;

import java.lang.classfile.Attributes;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.CodeElement;
import java.lang.classfile.CodeModel;
import java.lang.classfile.MethodModel;
import java.lang.classfile.MethodTransform;
import java.lang.classfile.attribute.StackMapTableAttribute;
import java.lang.classfile.instruction.ArrayLoadInstruction;
import java.lang.classfile.instruction.ArrayStoreInstruction;
import java.lang.classfile.instruction.BranchInstruction;
import java.lang.classfile.instruction.FieldInstruction;
import java.lang.classfile.instruction.LineNumber;
import java.lang.constant.ClassDesc;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Weaves a class in place, for the agent. It calls {@code checkpoint()} on entry to each method and
 * before each jump back, except where {@link BriefCalls} and {@link CountedLoops} show no need. If
 * asked, it calls {@code access()} before each use of a field or an element.
 *
 * <p>Unlike the explorer's twins, these classes are the real ones. So no member is added or
 * changed, which keeps serial forms, reflection and other agents as they were. And since the calls
 * leave the stack alone, the compiler's stack maps stay right, and no other class has to be read.
 */
public final class CheckpointWeaver {
  private static final ClassFile KEEPING_STACK_MAPS =
      ClassFile.of(
          ClassFile.StackMapsOption.DROP_STACK_MAPS,
          ClassFile.ShortJumpsOption.FAIL_ON_SHORT_JUMPS,
          ClassFile.DeadCodeOption.KEEP_DEAD_CODE);

  /** The turns of a brief loop between two checkpoints. A power of two. */
  private static final int TURNS = 1024;

  /**
   * A woven class.
   *
   * @param tooLarge the methods that are unchanged, because they would have outgrown a JVM limit
   */
  @SuppressWarnings("ArrayRecordComponent") // It is handed over, and never compared.
  public record Woven(byte[] classFile, List<String> tooLarge) {}

  private final ClassDesc hooks;
  private final boolean accesses;

  /** Makes a weaver whose code calls the static methods of {@code hooks}. */
  public CheckpointWeaver(Class<?> hooks, boolean accesses) {
    this.hooks = ClassDesc.of(hooks.getName());
    this.accesses = accesses;
  }

  /** Weaves one class. Any number of threads may call this. */
  public Woven weave(byte[] classFile) {
    ClassModel model = KEEPING_STACK_MAPS.parse(classFile);
    return ClassWeaver.fit(model, tooLarge -> weave(model, tooLarge));
  }

  private Woven weave(ClassModel model, Set<MethodModel> tooLarge) {

    BriefCalls calls = new BriefCalls(model);
    // A class initialiser is never switched or cut short.
    Predicate<MethodModel> isWoven =
        method -> !method.methodName().equalsString(CLASS_INIT_NAME) && !tooLarge.contains(method);
    MethodTransform weaving =
        (copy, element) -> {
          if (element instanceof CodeModel body) {
            copy.withCode(code -> weave(body, code, calls));
          } else {
            copy.with(element);
          }
        };
    byte[] woven = KEEPING_STACK_MAPS.transformClass(model, transformingMethods(isWoven, weaving));
    List<String> spared =
        tooLarge.stream().map(method -> method.methodName().stringValue()).sorted().toList();
    return new Woven(woven, spared);
  }

  private void weave(CodeModel body, CodeBuilder code, BriefCalls calls) {
    List<CodeElement> elements = body.elementList();
    Loops loops = new Loops(elements);
    CountedLoops counted = new CountedLoops(elements, loops, calls);

    if (!calls.isNegligible(body.parent().orElseThrow())) {
      elements.stream().filter(LineNumber.class::isInstance).findFirst().ifPresent(code::with);
      checkpoint(code);
    }
    for (int i = 0; i < elements.size(); i++) {
      CodeElement element = elements.get(i);
      if (loops.isBackEdge(i)) {
        switch (counted.needOf(i)) {
          case NEVER -> {}
          case NOW_AND_THEN -> {
            // With two jumps back, the JIT makes an inner loop that is free of the checkpoint.
            code.iload(counted.counterOf(i)).loadConstant(TURNS - 1).iand();
            checkpoint(code.ifne(((BranchInstruction) element).target()));
          }
          case EVERY_TURN -> checkpoint(code);
        }
      } else if (accesses && isAccess(element)) {
        code.invokestatic(hooks, "access", MTD_void);
      }
      code.with(element);
    }
    body.findAttribute(Attributes.stackMapTable())
        .ifPresent(frames -> code.with(StackMapTableAttribute.of(frames.entries())));
  }

  private void checkpoint(CodeBuilder code) {
    code.invokestatic(hooks, "checkpoint", MTD_void);
  }

  private static boolean isAccess(CodeElement element) {
    return element instanceof FieldInstruction
        || element instanceof ArrayLoadInstruction
        || element instanceof ArrayStoreInstruction;
  }
}
