package dev.rubato.internal.weave;

import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.CD_long;
import static java.lang.constant.ConstantDescs.CD_void;
import static java.lang.constant.ConstantDescs.INIT_NAME;
import static java.lang.constant.ConstantDescs.MTD_void;

import dev.rubato.internal.weave.Site.Member;
import dev.rubato.internal.weave.Site.Trait;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.lang.classfile.MethodModel;
import java.lang.classfile.Opcode;
import java.lang.classfile.TypeKind;
import java.lang.classfile.instruction.InvokeDynamicInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDesc;
import java.lang.constant.DirectMethodHandleDesc;
import java.lang.constant.DirectMethodHandleDesc.Kind;
import java.lang.constant.DynamicCallSiteDesc;
import java.lang.constant.MethodHandleDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.LambdaMetafactory;
import java.lang.reflect.AccessFlag;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Weaves the calls on one line. A watched call moves into a private bridge method:
 *
 * <pre>{@code
 * Object[] arguments = {a, b};
 * Object result = Hooks.call(receiver, arguments, ...);
 * if (result != PROCEED) return result;
 * try { result = receiver.method(arguments[0], arguments[1]); }
 * catch (Throwable failure) { return Hooks.threw(failure, ...); }
 * return Hooks.returned(result, ...);
 * }</pre>
 *
 * <p>A method reference is pointed at a method that makes the same call, woven in the same way.
 */
final class CallWeaver {
  private static final ClassDesc PROBE = ClassDesc.of(Probe.class.getName());
  private static final ClassDesc THREAD = ClassDesc.of("java.lang.Thread");
  private static final ClassDesc EXECUTOR = ClassDesc.of("java.util.concurrent.Executor");

  private static final Set<String> STAGES =
      Set.of("java.util.concurrent.CompletableFuture", "java.util.concurrent.CompletionStage");

  /** Classes of the JDK's that programs extend, and whose methods threads can meet in. */
  private static final List<String> BASE_CLASSES =
      List.of(
          """
          java.lang.Thread java.util.ArrayList java.util.LinkedList java.util.HashMap
          java.util.HashSet java.util.concurrent.CompletableFuture
          java.util.concurrent.ConcurrentHashMap java.util.concurrent.CountDownLatch
          java.util.concurrent.ForkJoinPool java.util.concurrent.LinkedBlockingQueue
          java.util.concurrent.Semaphore java.util.concurrent.atomic.AtomicBoolean
          java.util.concurrent.atomic.AtomicInteger java.util.concurrent.atomic.AtomicLong
          java.util.concurrent.atomic.AtomicReference java.util.concurrent.atomic.LongAdder
          java.util.concurrent.locks.ReentrantLock
          """
              .strip()
              .split("\\s+"));

  /** Constructors of the JDK's whose object goes on using their first argument. */
  private static final Pattern WRAPPERS =
      Pattern.compile(
          "java[^(]*\\(Ljava/(io/(InputStream|OutputStream|Reader|Writer)|lang/(Appendable|Readable));"
              + "|java\\.io\\.\\w+Array(InputStream|Reader)\\(\\[");

  /** An invocation other than of a constructor. */
  record Call(
      Opcode opcode, ClassDesc owner, String name, MethodTypeDesc type, boolean onInterface) {
    static Call of(InvokeInstruction call) {
      return new Call(
          call.opcode(),
          call.owner().asSymbol(),
          call.name().stringValue(),
          call.typeSymbol(),
          call.isInterface());
    }

    Call on(ClassDesc other) {
      return new Call(opcode, other, name, type, onInterface);
    }

    void emit(CodeBuilder code) {
      code.invoke(opcode, owner, name, type, onInterface);
    }
  }

  private final ClassWeaver owner;
  private final ClassDesc self;
  private final String methodName;
  private final int line;

  CallWeaver(ClassWeaver owner, String methodName, int line) {
    this.owner = owner;
    this.self = owner.self;
    this.methodName = methodName;
    this.line = line;
  }

  void invoke(CodeBuilder code, Call original, @Nullable String variable) {
    boolean isSuper = original.opcode() == Opcode.INVOKESPECIAL;
    Call call = isSuper ? original.on(owner.weaver.substitute(original.owner())) : original;
    Member member = watched(original);
    if (member == null) {
      call.emit(code);
      return;
    }

    MethodTypeDesc type =
        isSuper || call.opcode() == Opcode.INVOKESTATIC
            ? call.type()
            : call.type().insertParameterTypes(0, receiverType(call));
    int site =
        owner.site(member, methodName, line, isSuper ? Set.of(Trait.SUPER) : Set.of(), variable);
    if (!isSuper && call.name().equals("clone") && call.owner().equals(CD_Object)) {
      // Some compilers clone arrays this way, which only the original call can verify.
      Hook.CALL.emit(code.dup().iconst_0().anewarray(CD_Object), self, site);
      Hook.RETURNED.emit(code.pop().dup(), self);
      call.emit(code.pop());
      return;
    }
    String bridge = owner.addMethod(type, !isSuper, body -> bridge(body, call, member, site));
    Opcode opcode = isSuper ? Opcode.INVOKESPECIAL : Opcode.INVOKESTATIC;
    code.invoke(opcode, self, bridge, type, owner.isInterface());
  }

  /**
   * Weaves a constructor call, on {@code this} or on a new object.
   *
   * @param isKept whether the new object is sure to have been duplicated
   */
  void construct(
      CodeBuilder code, ClassDesc type, MethodTypeDesc signature, boolean ofThis, boolean isKept) {
    announce(code, ClassIndex.nameOf(type), INIT_NAME, signature.parameterList());
    boolean isReported = (ofThis || isKept) && !owner.weaver.index.isWoven(ClassIndex.nameOf(type));
    int around = isReported ? keepWrapped(code, type, signature) : -1;
    if (takesDefaultArgument(type, signature)) {
      Member constructor =
          new Member(ClassIndex.nameOf(type), INIT_NAME, signature.descriptorString());
      Hook.DEFAULT_ARGUMENT.emit(code, self, owner.site(constructor, methodName, line, Set.of()));
      code.invokespecial(type, INIT_NAME, MethodTypeDesc.of(CD_void, CD_long));
    } else {
      code.invokespecial(owner.weaver.substitute(type), INIT_NAME, signature);
    }
    if (isReported) {
      CodeBuilder loaded = ofThis ? code.aload(0) : code.dup();
      Hook.CREATED.emit(around < 0 ? loaded.aconst_null() : loaded.aload(around), self, key());
    }
    if (type.equals(THREAD)) {
      Hook.CONSTRUCTED.emit(ofThis ? code.aload(0) : code.dup(), self);
    }
  }

  /**
   * Returns a local variable with what a wrapper is made around, or a negative number for no
   * wrapper.
   */
  private static int keepWrapped(CodeBuilder code, ClassDesc type, MethodTypeDesc signature) {
    if (!WRAPPERS.matcher(ClassIndex.nameOf(type) + signature.descriptorString()).lookingAt()) {
      return -1;
    }
    int[] slots = spill(code, signature);
    restore(code, signature, slots);
    return slots[0];
  }

  private int key() {
    return (31 * owner.name.hashCode() + methodName.hashCode() + owner.created++) >>> 1;
  }

  /** Weaves an {@code invokedynamic}, which may be a lambda or a method reference. */
  void link(CodeBuilder code, InvokeDynamicInstruction dynamic) {
    retarget(code, dynamic);
    if (ClassIndex.nameOf(dynamic.bootstrapMethod().owner())
        .equals(LambdaMetafactory.class.getName())) {
      boolean captures = dynamic.typeSymbol().parameterCount() > 0;
      Hook.CREATED.emit(code.dup().aconst_null(), self, captures ? key() : ~key());
    }
  }

  private void retarget(CodeBuilder code, InvokeDynamicInstruction dynamic) {
    switch (ClassIndex.nameOf(dynamic.bootstrapMethod().owner())) {
      case "java.lang.invoke.StringConcatFactory" ->
          announce(
              code, "java.lang.String", "concat", asObjects(dynamic.typeSymbol().parameterList()));
      case "java.lang.runtime.ObjectMethods" -> announceComponents(code, dynamic);
      default -> {}
    }
    List<ConstantDesc> arguments = dynamic.bootstrapArgs();
    if (mayRetarget(dynamic) && arguments.get(1) instanceof DirectMethodHandleDesc target) {
      DirectMethodHandleDesc forwarder = forwarder(target, dynamic.typeSymbol());
      if (forwarder != null) {
        ConstantDesc[] changed = arguments.toArray(ConstantDesc[]::new);
        changed[1] = forwarder;
        String name = dynamic.name().stringValue();
        code.invokedynamic(
            DynamicCallSiteDesc.of(dynamic.bootstrapMethod(), name, dynamic.typeSymbol(), changed));
        return;
      }
    }
    code.with(dynamic);
  }

  /** Reports a record's generated method as a call that takes the components of its operands. */
  private void announceComponents(CodeBuilder code, InvokeDynamicInstruction dynamic) {
    int operands = dynamic.typeSymbol().parameterCount();
    List<ClassDesc> types = new ArrayList<>();
    for (int slot = 0; slot < operands; slot++) {
      // The operands are the method's own. One that is no such record is never looked into.
      int record = code.allocateLocal(TypeKind.REFERENCE);
      int operand = slot;
      code.aload(0).astore(record).aload(operand).instanceOf(self);
      code.ifThen(then -> then.aload(operand).checkcast(self).astore(record));
      for (ConstantDesc argument : dynamic.bootstrapArgs()) {
        if (argument instanceof DirectMethodHandleDesc getter
            && !getter.invocationType().returnType().isPrimitive()) {
          types.add(getter.invocationType().returnType());
          code.aload(record).getfield(self, getter.methodName(), types.getLast());
        }
      }
    }
    announce(code, "java.lang.Record", dynamic.name().stringValue(), asObjects(types));
    types.forEach(_ -> code.pop());
  }

  /** Generated code treats an array as any other object, and does not look at its elements. */
  private static List<ClassDesc> asObjects(List<ClassDesc> types) {
    return types.stream().map(type -> type.isArray() ? CD_Object : type).toList();
  }

  /**
   * Rubato finds the code of its own serializable bodies by their target's name, which must stay.
   */
  private static boolean mayRetarget(InvokeDynamicInstruction dynamic) {
    DirectMethodHandleDesc bootstrap = dynamic.bootstrapMethod();
    String type = dynamic.typeSymbol().returnType().descriptorString();
    return ClassIndex.nameOf(bootstrap.owner()).equals(LambdaMetafactory.class.getName())
        && !type.startsWith("Ldev/rubato/ractor/")
        && !type.startsWith("Ldev/rubato/sharing/");
  }

  private @Nullable DirectMethodHandleDesc forwarder(
      DirectMethodHandleDesc target, MethodTypeDesc captured) {
    ClassDesc type = target.owner();
    MethodTypeDesc signature = MethodTypeDesc.ofDescriptor(target.lookupDescriptor());
    Opcode opcode =
        switch (target.kind()) {
          case STATIC, INTERFACE_STATIC -> Opcode.INVOKESTATIC;
          case VIRTUAL -> Opcode.INVOKEVIRTUAL;
          case INTERFACE_VIRTUAL -> Opcode.INVOKEINTERFACE;
          default -> Opcode.INVOKESPECIAL;
        };
    Call call = new Call(opcode, type, target.methodName(), signature, target.isOwnerInterface());
    boolean constructs = target.kind() == Kind.CONSTRUCTOR;
    if (constructs
        ? !changesConstructor(type, signature)
        : opcode == Opcode.INVOKESPECIAL || watched(call) == null) {
      return null;
    }
    // A captured receiver must have exactly the type of the parameter that takes it.
    MethodTypeDesc forwarding =
        !constructs && opcode != Opcode.INVOKESTATIC && captured.parameterCount() > 0
            ? target.invocationType().changeParameterType(0, captured.parameterType(0))
            : target.invocationType();
    String name =
        owner.addMethod(
            forwarding,
            true,
            code -> {
              markLine(code);
              if (constructs) {
                code.new_(owner.weaver.substitute(type)).dup();
              }
              for (int i = 0; i < forwarding.parameterCount(); i++) {
                code.loadLocal(TypeKind.from(forwarding.parameterType(i)), code.parameterSlot(i));
              }
              if (constructs) {
                construct(code, type, signature, false, true);
              } else {
                invoke(code, call, null);
              }
              code.return_(TypeKind.from(forwarding.returnType()));
            });
    Kind kind = owner.isInterface() ? Kind.INTERFACE_STATIC : Kind.STATIC;
    return MethodHandleDesc.ofMethod(kind, self, name, forwarding);
  }

  private boolean changesConstructor(ClassDesc type, MethodTypeDesc signature) {
    return type.equals(THREAD)
        || takesDefaultArgument(type, signature)
        || !owner.weaver.substitute(type).equals(type)
        || watched(ClassIndex.nameOf(type), INIT_NAME, signature) != null;
  }

  private boolean takesDefaultArgument(ClassDesc type, MethodTypeDesc signature) {
    return signature.equals(MTD_void)
        && owner.weaver.policy.takesDefaultArgument(ClassIndex.nameOf(type));
  }

  private @Nullable MethodModel resolve(Call call) {
    String name = ClassIndex.nameOf(call.owner());
    String descriptor = call.type().descriptorString();
    return call.owner().isArray() ? null : owner.weaver.index.method(name, call.name(), descriptor);
  }

  /** Returns the method that the call names, if it lies outside woven code and is watched. */
  private @Nullable Member watched(Call call) {
    MethodModel method = resolve(call);
    String declarer = method == null ? ClassIndex.nameOf(call.owner()) : ClassIndex.ownerOf(method);
    return mayBeInherited(call, declarer)
        ? new Member(declarer, call.name(), call.type().descriptorString())
        : watched(declarer, call.name(), call.type());
  }

  /** A class may implement a woven interface with a method that it inherits from the JDK. */
  private boolean mayBeInherited(Call call, String declarer) {
    ClassIndex index = owner.weaver.index;
    String descriptor = call.type().descriptorString();
    return call.opcode() == Opcode.INVOKEINTERFACE
        && owner.acceptsMethods()
        && index.isWoven(declarer)
        && BASE_CLASSES.stream()
            .map(base -> index.method(base, call.name(), descriptor))
            .anyMatch(
                found ->
                    found != null
                        && found.flags().has(AccessFlag.PUBLIC)
                        && !ClassIndex.ownerOf(found).equals("java.lang.Object"));
  }

  private @Nullable Member watched(String className, String name, MethodTypeDesc type) {
    Member member = new Member(className, name, type.descriptorString());
    return owner.acceptsMethods() && owner.weaver.watches(member) ? member : null;
  }

  /** The verifier lets a class call a protected method only on its own kind. */
  private ClassDesc receiverType(Call call) {
    MethodModel method = resolve(call);
    return method != null && method.flags().has(AccessFlag.PROTECTED) ? self : call.owner();
  }

  /** Reports an instruction that cannot move into a bridge, as a call that ends at once. */
  private void announce(CodeBuilder code, String className, String name, List<ClassDesc> operands) {
    MethodTypeDesc signature = MethodTypeDesc.of(CD_void, operands);
    Member member = watched(className, name, signature);
    if (member == null) {
      return;
    }
    int site = owner.site(member, methodName, line, Set.of());
    int[] slots = spill(code, signature);
    pack(code.aconst_null(), signature.parameterList(), slots);
    Hook.CALL.emit(code, self, site);
    Hook.RETURNED.emit(code.pop().aconst_null(), self);
    restore(code.pop(), signature, slots);
  }

  /** Moves the arguments from the stack into new local variables, and returns those. */
  private static int[] spill(CodeBuilder code, MethodTypeDesc signature) {
    int[] slots = new int[signature.parameterCount()];
    for (int i = slots.length - 1; i >= 0; i--) {
      TypeKind kind = TypeKind.from(signature.parameterType(i));
      slots[i] = code.allocateLocal(kind);
      code.storeLocal(kind, slots[i]);
    }
    return slots;
  }

  private static void restore(CodeBuilder code, MethodTypeDesc signature, int[] slots) {
    for (int i = 0; i < slots.length; i++) {
      code.loadLocal(TypeKind.from(signature.parameterType(i)), slots[i]);
    }
  }

  private void bridge(CodeBuilder code, Call original, Member member, int site) {
    markLine(code);
    boolean hasReceiver = original.opcode() != Opcode.INVOKESTATIC;
    int[] slots = new int[original.type().parameterCount()];
    int first = hasReceiver && original.opcode() != Opcode.INVOKESPECIAL ? 1 : 0;
    for (int i = 0; i < slots.length; i++) {
      slots[i] = code.parameterSlot(first + i);
    }
    Call call = withExecutor(original, member);
    List<ClassDesc> parameters = call.type().parameterList();
    ClassDesc result = call.type().returnType();
    int arguments = code.allocateLocal(TypeKind.REFERENCE);
    Label done = code.newLabel();
    Label real = code.newLabel();

    pack(code, parameters, slots);
    code.astore(arguments);
    (hasReceiver ? code.aload(0) : code.aconst_null()).aload(arguments);
    Hook.CALL.emit(code, self, site);
    code.dup().getstatic(PROBE, "PROCEED", CD_Object).if_acmpne(done).pop();

    code.labelBinding(real);
    if (hasReceiver) {
      code.aload(0);
    }
    for (int i = 0; i < parameters.size(); i++) {
      // A cast to an application's type could name a class that this one may not access.
      if (parameters.get(i).isPrimitive() || parameters.get(i).packageName().startsWith("java.")) {
        Boxing.unbox(code.aload(arguments).loadConstant(i).aaload(), parameters.get(i));
      } else {
        code.aload(slots[i]);
      }
    }
    call.emit(code);
    Label returned = code.newBoundLabel();
    Boxing.box(code, result);
    Hook.RETURNED.emit(code, self);
    code.labelBinding(done);
    Boxing.unbox(code, result);
    code.return_(TypeKind.from(result));

    Label handler = code.newBoundLabel();
    Hook.THREW.emit(code, self);
    code.goto_(done).exceptionCatchAll(real, returned, handler);
  }

  /**
   * Turns {@code thenRunAsync(action)} and its kin into the overload with an executor, whose
   * argument is null until the probe supplies it.
   */
  private static Call withExecutor(Call call, Member member) {
    List<ClassDesc> parameters = call.type().parameterList();
    if (!STAGES.contains(member.owner())
        || !call.name().endsWith("Async")
        || parameters.contains(EXECUTOR)) {
      return call;
    }
    MethodTypeDesc type = call.type().insertParameterTypes(parameters.size(), EXECUTOR);
    return new Call(call.opcode(), call.owner(), call.name(), type, call.onInterface());
  }

  private static void pack(CodeBuilder code, List<ClassDesc> types, int[] slots) {
    code.loadConstant(types.size()).anewarray(CD_Object);
    for (int i = 0; i < slots.length; i++) {
      code.dup().loadConstant(i).loadLocal(TypeKind.from(types.get(i)), slots[i]);
      Boxing.box(code, types.get(i));
      code.aastore();
    }
  }

  private void markLine(CodeBuilder code) {
    if (line >= 0) {
      code.lineNumber(line);
    }
  }
}
