package dev.rubato.internal.engine.support;

import static java.lang.classfile.ClassFile.ACC_PUBLIC;
import static java.lang.classfile.ClassFile.ACC_STATIC;
import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.CD_boolean;
import static java.lang.constant.ConstantDescs.INIT_NAME;
import static java.lang.constant.ConstantDescs.MTD_void;

import java.lang.classfile.ClassBuilder;
import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.lang.constant.ClassDesc;
import java.lang.invoke.MethodHandles;
import java.util.function.Consumer;

/**
 * Makes a stack overflow strike before an operation begins. In the middle of one it would leave a
 * spin lock taken, or a thread that the JDK has marked as woken and that nobody will ever run.
 */
public final class Headroom {
  /*
   * Each check calls a method whose frame has thousands of local variables, and does nothing. The
   * interpreter needs room for that frame. Compiled code has no such frame, but must be able to fall
   * back to the interpreter, so HotSpot makes its prologue touch each page that the frame would
   * take. That store a page is the whole cost. Java source cannot ask for such a frame.
   */

  /** Twice what an operation needs to load the classes and link the lambdas of its first use. */
  private static final int TO_FINISH_BYTES = 8 * 1024;

  /** More, so that the steps of an operation, and the unlock that follows a lock, never fail. */
  private static final int TO_BEGIN_BYTES = 16 * 1024;

  interface Frames {
    void toBegin();

    void toFinish();
  }

  private static final ClassDesc PROBE = ClassDesc.of(Headroom.class.getName() + "$Probe");
  private static final Frames FRAMES = load();

  private Headroom() {}

  /** Throws {@link StackOverflowError} unless there is room for an operation and its cleanup. */
  public static void ensureToBegin() {
    FRAMES.toBegin();
  }

  /** Throws {@link StackOverflowError} unless there is room for one step, such as an unlock. */
  public static void ensureToFinish() {
    FRAMES.toFinish();
  }

  private static Frames load() {
    byte[] bytes = ClassFile.of().build(PROBE, Headroom::describe);
    try {
      Class<?> probe = MethodHandles.lookup().defineHiddenClass(bytes, true).lookupClass();
      return (Frames) probe.getConstructor().newInstance();
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(PROBE.displayName(), e);
    }
  }

  private static void describe(ClassBuilder probe) {
    probe
        .withInterfaceSymbols(ClassDesc.of(Frames.class.getName()))
        .withField("never", CD_boolean, ACC_STATIC)
        .withMethodBody(
            INIT_NAME,
            MTD_void,
            ACC_PUBLIC,
            code -> code.aload(0).invokespecial(CD_Object, INIT_NAME, MTD_void).return_())
        .withMethodBody("toBegin", MTD_void, ACC_PUBLIC, frameOf(TO_BEGIN_BYTES))
        .withMethodBody("toFinish", MTD_void, ACC_PUBLIC, frameOf(TO_FINISH_BYTES));
  }

  /** The branch that is never taken is where compiled code would need the interpreter. */
  private static Consumer<CodeBuilder> frameOf(int bytes) {
    int lastSlot = bytes / Long.BYTES;
    return code -> {
      Label end = code.newLabel();
      code.getstatic(PROBE, "never", CD_boolean).ifeq(end);
      code.aconst_null().astore(lastSlot).aload(lastSlot).athrow();
      code.labelBinding(end).return_();
    };
  }
}
