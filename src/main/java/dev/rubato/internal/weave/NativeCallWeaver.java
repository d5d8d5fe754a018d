package dev.rubato.internal.weave;

import static java.lang.constant.ConstantDescs.BSM_INVOKE;
import static java.lang.constant.ConstantDescs.CD_Class;
import static java.lang.constant.ConstantDescs.CD_Enum;
import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.CD_String;
import static java.lang.constant.ConstantDescs.CLASS_INIT_NAME;
import static java.lang.constant.ConstantDescs.DEFAULT_NAME;
import static java.lang.constant.ConstantDescs.MTD_void;
import static java.lang.constant.DirectMethodHandleDesc.Kind.STATIC;
import static java.lang.constant.DirectMethodHandleDesc.Kind.VIRTUAL;

import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.CodeElement;
import java.lang.classfile.CodeTransform;
import java.lang.classfile.Label;
import java.lang.classfile.MethodModel;
import java.lang.classfile.TypeKind;
import java.lang.classfile.instruction.ExceptionCatch;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDesc;
import java.lang.constant.DirectMethodHandleDesc;
import java.lang.constant.DynamicConstantDesc;
import java.lang.constant.MethodHandleDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.reflect.AccessFlag;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Brackets the calls by which a class of the JDK enters the operating system:
 *
 * <pre>{@code
 * Runnable end = HOOK.get();
 * try { read0(...); } finally { end.run(); }
 * }</pre>
 *
 * <p>The JDK cannot name Rubato's classes, and adding to the boot class path makes the JVM warn. So
 * the hook is an enum constant, which a dynamic constant fetches from the system class loader.
 */
public final class NativeCallWeaver {
  private static final ClassDesc LOADER = ClassDesc.of(ClassLoader.class.getName());
  private static final ClassDesc RUNNABLE = ClassDesc.of(Runnable.class.getName());
  private static final ClassDesc SUPPLIER = ClassDesc.of(Supplier.class.getName());

  /** The interface through which the JDK calls its native name service. */
  private static final String NAME_SERVICE = "java.net.InetAddressImpl";

  private final ClassIndex index = new ClassIndex(ClassLoader.getPlatformClassLoader(), _ -> false);
  private final Set<String> owners;
  private final ConstantDesc hook;

  /**
   * Makes a weaver of the calls to the name service and to the native methods of some classes.
   *
   * @param hook a constant that the system class loader can find
   */
  public <H extends Enum<H> & Supplier<Runnable>> NativeCallWeaver(Set<String> owners, H hook) {
    this.owners = owners;
    ConstantDesc loader = invoking(method(STATIC, LOADER, "getSystemClassLoader", LOADER));
    ConstantDesc type =
        invoking(
            method(VIRTUAL, LOADER, "loadClass", CD_Class, CD_String),
            loader,
            hook.getDeclaringClass().getName());
    this.hook =
        invoking(
            method(STATIC, CD_Enum, "valueOf", CD_Enum, CD_Class, CD_String), type, hook.name());
  }

  private static DirectMethodHandleDesc method(
      DirectMethodHandleDesc.Kind kind,
      ClassDesc owner,
      String name,
      ClassDesc result,
      ClassDesc... parameters) {
    return MethodHandleDesc.ofMethod(kind, owner, name, MethodTypeDesc.of(result, parameters));
  }

  private static ConstantDesc invoking(ConstantDesc... methodAndArguments) {
    return DynamicConstantDesc.ofNamed(BSM_INVOKE, DEFAULT_NAME, CD_Object, methodAndArguments);
  }

  /** Weaves one class. */
  public synchronized byte[] weave(byte[] classFile) {
    return index.format.transformClass(
        index.format.parse(classFile),
        ClassTransform.transformingMethodBodies(
            this::entersTheSystem, CodeTransform.ofStateful(Brackets::new)));
  }

  private boolean entersTheSystem(MethodModel method) {
    return !method.methodName().equalsString(CLASS_INIT_NAME)
        && method.code().stream()
            .flatMap(code -> code.elementStream())
            .anyMatch(element -> element instanceof InvokeInstruction call && mayBlock(call));
  }

  private boolean mayBlock(InvokeInstruction call) {
    String owner = ClassIndex.nameOf(call.owner());
    if (owner.equals(NAME_SERVICE)) {
      return true;
    }
    MethodModel method =
        owners.contains(owner)
            ? index.method(owner, call.name().stringValue(), call.type().stringValue())
            : null;
    return method != null
        && method.flags().has(AccessFlag.NATIVE)
        && owners.contains(ClassIndex.ownerOf(method));
  }

  private final class Brackets implements CodeTransform {
    /** The first handler that matches wins, so the method's own must follow the new ones. */
    private final List<ExceptionCatch> ownHandlers = new ArrayList<>();

    @Override
    public void accept(CodeBuilder code, CodeElement element) {
      switch (element) {
        case ExceptionCatch handler -> ownHandlers.add(handler);
        case InvokeInstruction call when mayBlock(call) -> bracket(code, call);
        default -> code.with(element);
      }
    }

    @Override
    public void atEnd(CodeBuilder code) {
      ownHandlers.forEach(code::with);
    }

    private void bracket(CodeBuilder code, InvokeInstruction call) {
      int end = code.allocateLocal(TypeKind.REFERENCE);
      code.ldc(hook).invokeinterface(SUPPLIER, "get", MethodTypeDesc.of(CD_Object)).astore(end);
      Label start = code.newBoundLabel();
      Label returned = code.newLabel();
      code.with(call).goto_(returned);
      Label threw = code.newBoundLabel();
      code.aload(end).invokeinterface(RUNNABLE, "run", MTD_void).athrow();
      code.labelBinding(returned).aload(end).invokeinterface(RUNNABLE, "run", MTD_void);
      code.exceptionCatchAll(start, threw, threw);
    }
  }
}
