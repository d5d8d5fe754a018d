package dev.rubato.internal.weave;

import static java.lang.constant.ConstantDescs.CLASS_INIT_NAME;
import static java.lang.constant.ConstantDescs.INIT_NAME;

import dev.rubato.internal.weave.Site.Member;
import dev.rubato.internal.weave.Site.Trait;
import java.lang.classfile.Attribute;
import java.lang.classfile.ClassModel;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.CodeElement;
import java.lang.classfile.FieldModel;
import java.lang.classfile.Instruction;
import java.lang.classfile.Label;
import java.lang.classfile.MethodModel;
import java.lang.classfile.Opcode;
import java.lang.classfile.TypeKind;
import java.lang.classfile.attribute.CodeAttribute;
import java.lang.classfile.instruction.ArrayLoadInstruction;
import java.lang.classfile.instruction.ArrayStoreInstruction;
import java.lang.classfile.instruction.BranchInstruction;
import java.lang.classfile.instruction.ExceptionCatch;
import java.lang.classfile.instruction.FieldInstruction;
import java.lang.classfile.instruction.InvokeDynamicInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.classfile.instruction.LabelTarget;
import java.lang.classfile.instruction.LineNumber;
import java.lang.classfile.instruction.MonitorInstruction;
import java.lang.classfile.instruction.NewObjectInstruction;
import java.lang.classfile.instruction.ReturnInstruction;
import java.lang.constant.ClassDesc;
import java.lang.reflect.AccessFlag;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** Weaves the instructions of one method. Calls are left to {@link CallWeaver}. */
final class CodeWeaver {
  private static final Set<String> CATCH_ERRORS = Set.of("java.lang.Throwable", "java.lang.Error");

  private final ClassWeaver owner;
  private final ClassDesc self;
  private final MethodModel method;
  private final String methodName;
  private final List<CodeElement> elements;
  private final Variables variables;
  private final boolean tooLarge;
  private final boolean isInitializer;

  /** Each new object is duplicated, as javac has it even where nothing uses the object. */
  private final boolean keepsNewObjects;

  private final Set<Label> errorHandlers = new HashSet<>();
  private final Map<TypeKind, Integer> spareSlots = new EnumMap<>(TypeKind.class);

  private int line;

  /** Objects that are allocated and whose constructor call is still to come. */
  private int unconstructed;

  /** False in a constructor until it has called another; {@code this} cannot be passed on yet. */
  private boolean thisIsUsable;

  CodeWeaver(ClassWeaver owner, MethodModel method, boolean tooLarge) {
    this.owner = owner;
    this.self = owner.self;
    this.method = method;
    this.methodName = method.methodName().stringValue();
    this.elements = method.code().orElseThrow().elementList();
    this.variables = new Variables(method, elements);
    this.tooLarge = tooLarge;
    this.keepsNewObjects =
        !tooLarge
            && IntStream.range(1, elements.size())
                .filter(i -> elements.get(i - 1) instanceof NewObjectInstruction)
                .allMatch(
                    i ->
                        elements.get(i) instanceof Instruction next && next.opcode() == Opcode.DUP);
    this.isInitializer = methodName.equals(CLASS_INIT_NAME);
    this.thisIsUsable = !methodName.equals(INIT_NAME);
    this.line =
        elements.stream()
            .filter(LineNumber.class::isInstance)
            .mapToInt(element -> ((LineNumber) element).line())
            .findFirst()
            .orElse(-1);
  }

  void weave(CodeBuilder code) {
    reserveLocals(code);
    boolean isStatic = method.flags().has(AccessFlag.STATIC);
    if (!isInitializer && (isStatic || !thisIsUsable)) {
      owner.initialize(code, owner.name);
    }
    if (tooLarge) {
      Hook.LOOP.emit(code, self, site(methodName, Trait.TOO_LARGE));
    }
    if (!method.flags().has(AccessFlag.SYNCHRONIZED)) {
      weaveBody(code, () -> {});
      return;
    }
    int monitor = code.allocateLocal(TypeKind.REFERENCE);
    (isStatic ? code.ldc(self) : code.aload(0)).dup().astore(monitor);
    Hook.ENTER.emit(code, self, site("enter"));
    Runnable exit = () -> Hook.EXIT.emit(code.aload(monitor), self, site("exit"));
    weaveGuarded(code, exit, exit);
  }

  /** Weaves the initialiser of an enum or interface, which only the JVM can run. */
  void weaveLastingInitializer(CodeBuilder code) {
    reserveLocals(code);
    Hook.INITIALIZING.emit(code, self);
    weaveGuarded(
        code,
        () -> Hook.INITIALIZED.emit(code.iconst_1(), self),
        () -> Hook.INITIALIZED.emit(code.iconst_0(), self));
  }

  /** Keeps new local variables clear of the method's own. */
  private void reserveLocals(CodeBuilder code) {
    int used = ((CodeAttribute) method.code().orElseThrow()).maxLocals();
    int slot = code.allocateLocal(TypeKind.INT);
    while (slot < used) {
      slot = code.allocateLocal(TypeKind.INT);
    }
  }

  private void weaveGuarded(CodeBuilder code, Runnable onReturn, Runnable onThrow) {
    Label start = code.newBoundLabel();
    weaveBody(code, onReturn);
    Label handler = code.newBoundLabel();
    onThrow.run();
    code.athrow().exceptionCatchAll(start, handler, handler);
  }

  private void weaveBody(CodeBuilder code, Runnable onReturn) {
    Loops loops = new Loops(elements);
    int turn = code.allocateLocal(TypeKind.INT);
    if (IntStream.range(0, elements.size()).anyMatch(loops::isBackEdge)) {
      code.iconst_0().istore(turn);
    }
    for (int i = 0; i < elements.size(); i++) {
      CodeElement element = elements.get(i);
      if (element instanceof ReturnInstruction) {
        onReturn.run();
      }
      if (!loops.isBackEdge(i)) {
        weave(code, element);
      } else if (element instanceof BranchInstruction jump && loops.isStateless(i)) {
        weaveStatelessLoop(code, jump, turn);
      } else {
        Hook.LOOP.emit(code, self, site("loop"));
        code.with(element);
      }
      variables.follow(element);
    }
  }

  /** The hook may hold the thread, so it must not come before a jump that is not taken. */
  private void weaveStatelessLoop(CodeBuilder code, BranchInstruction jump, int turn) {
    Label exit = code.newLabel();
    if (jump.opcode() != Opcode.GOTO && jump.opcode() != Opcode.GOTO_W) {
      Label again = code.newLabel();
      code.branch(jump.opcode(), again).goto_(exit).labelBinding(again);
    }
    Hook.STATELESS_LOOP.emit(code.iload(turn), self, site("loop"));
    code.istore(turn).goto_(jump.target()).labelBinding(exit);
  }

  private void weave(CodeBuilder code, CodeElement element) {
    switch (element) {
      case Attribute<?> _ -> {} // Stack maps and type annotations name offsets that have moved.
      case LineNumber number -> {
        line = number.line();
        code.with(number);
      }
      case ExceptionCatch handler -> {
        if (CATCH_ERRORS.contains(handler.catchType().map(ClassIndex::nameOf).orElse(""))) {
          errorHandlers.add(handler.handler());
        }
        code.with(handler);
      }
      case LabelTarget target when errorHandlers.contains(target.label()) ->
          Hook.CAUGHT.emit(code.with(target), self);
      case FieldInstruction access -> weaveField(code, access);
      case ArrayLoadInstruction load when watchesData() -> {
        Hook.ELEMENT.emit(code.dup2(), self, site("[]"));
        code.with(load);
      }
      case ArrayStoreInstruction store when watchesData() -> {
        TypeKind kind = store.typeKind().asLoadable();
        int value = spareSlots.computeIfAbsent(kind, code::allocateLocal);
        Hook.ELEMENT.emit(code.storeLocal(kind, value).dup2(), self, site("[]", Trait.WRITE));
        code.loadLocal(kind, value).with(store);
      }
      case MonitorInstruction monitor when monitor.opcode() == Opcode.MONITORENTER -> {
        Member enter = new Member(owner.name, "enter", "");
        Hook.ENTER.emit(
            code, self, owner.site(enter, methodName, line, Set.of(), variables.last()));
      }
      case MonitorInstruction _ -> Hook.EXIT.emit(code, self, site("exit"));
      case NewObjectInstruction allocation -> {
        unconstructed++;
        owner.initialize(code, ClassIndex.nameOf(allocation.className()));
        code.new_(owner.weaver.substitute(allocation.className().asSymbol()));
      }
      case InvokeInstruction call when call.name().equalsString(INIT_NAME) -> {
        boolean ofThis = unconstructed == 0;
        calls()
            .construct(code, call.owner().asSymbol(), call.typeSymbol(), ofThis, keepsNewObjects);
        thisIsUsable |= ofThis;
        unconstructed -= ofThis ? 0 : 1;
      }
      case InvokeInstruction call ->
          calls().invoke(code, CallWeaver.Call.of(call), variables.ofType(call.owner().asSymbol()));
      case InvokeDynamicInstruction dynamic ->
          calls().link(code, LambdaFactories.repair(code, methodName, dynamic));
      default -> code.with(element);
    }
  }

  /**
   * An initialiser's own accesses go unseen: no thread runs beside it, and its tables are large.
   */
  private boolean watchesData() {
    return !tooLarge && !isInitializer;
  }

  private void weaveField(CodeBuilder code, FieldInstruction access) {
    ClassIndex index = owner.weaver.index;
    FieldModel field = index.field(ClassIndex.nameOf(access.owner()), access.name().stringValue());
    if (field != null) {
      String declarer = ClassIndex.ownerOf(field);
      boolean isStatic = field.flags().has(AccessFlag.STATIC);
      boolean isInitialized = declarer.equals(owner.name) && method.flags().has(AccessFlag.STATIC);
      if (isStatic && !isInitialized && !tooLarge) {
        owner.initialize(code, declarer);
      }
      boolean isForeignState = isStatic && !declarer.equals(owner.name);
      if (!field.flags().has(AccessFlag.FINAL)
          && (watchesData() || (isForeignState && !tooLarge))) {
        reportField(code, access, field);
      }
    }
    code.with(access);
  }

  private void reportField(CodeBuilder code, FieldInstruction access, FieldModel field) {
    Opcode opcode = access.opcode();
    if (opcode == Opcode.PUTFIELD && !thisIsUsable && access.owner().asSymbol().equals(self)) {
      return;
    }
    boolean writes = opcode == Opcode.PUTFIELD || opcode == Opcode.PUTSTATIC;
    int site = owner.site(owner.weaver.member(field), methodName, line, traitsOf(field, writes));
    switch (opcode) {
      case GETFIELD -> Hook.FIELD.emit(code.dup(), self, site);
      case PUTFIELD -> {
        TypeKind kind = TypeKind.from(access.typeSymbol()).asLoadable();
        int value = spareSlots.computeIfAbsent(kind, code::allocateLocal);
        Hook.FIELD.emit(code.storeLocal(kind, value).dup(), self, site);
        code.loadLocal(kind, value);
      }
      default -> Hook.STATIC_FIELD.emit(code, self, site);
    }
  }

  static Set<Trait> traitsOf(FieldModel field, boolean writes) {
    Set<Trait> traits = EnumSet.noneOf(Trait.class);
    if (writes) {
      traits.add(Trait.WRITE);
    }
    if (field.flags().has(AccessFlag.VOLATILE)) {
      traits.add(Trait.VOLATILE);
    }
    // Guava and other users of Error Prone mark their deliberate races with LazyInit.
    if (ClassIndex.isAnnotated(field, "BenignRace") || ClassIndex.isAnnotated(field, "LazyInit")) {
      traits.add(Trait.BENIGN);
    }
    ClassModel declarer = field.parent().orElseThrow();
    if (field.flags().has(AccessFlag.STATIC) && !Statics.isResettable(declarer)) {
      traits.add(Trait.LASTING);
    }
    return traits;
  }

  private CallWeaver calls() {
    return new CallWeaver(owner, methodName, line);
  }

  private int site(String operation, Trait... traits) {
    return owner.site(new Member(owner.name, operation, ""), methodName, line, Set.of(traits));
  }
}
