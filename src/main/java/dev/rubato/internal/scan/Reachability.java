package dev.rubato.internal.scan;

import dev.rubato.error.IsolationException;
import dev.rubato.internal.code.ClassCode;
import dev.rubato.internal.code.Code;
import dev.rubato.internal.code.Linker;
import dev.rubato.internal.code.Origin;
import dev.rubato.internal.code.Platform;
import dev.rubato.internal.code.Value;
import dev.rubato.internal.copy.ClassSet;
import dev.rubato.internal.copy.Familiar;
import dev.rubato.internal.proof.Role;
import dev.rubato.internal.scan.GlobalState.Fault;
import java.lang.classfile.Instruction;
import java.lang.classfile.Opcode;
import java.lang.classfile.constantpool.ClassEntry;
import java.lang.classfile.instruction.ConstantInstruction;
import java.lang.classfile.instruction.FieldInstruction;
import java.lang.classfile.instruction.InvokeDynamicInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.classfile.instruction.NewObjectInstruction;
import java.lang.classfile.instruction.TypeCheckInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.DirectMethodHandleDesc;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Visits the application code that a body can run, and refuses the first mutable global state in
 * it.
 *
 * <p>This is rapid type analysis. A virtual call runs the declared class's method, and the override
 * in every <em>live</em> class: one that the body captures, is given, finds in a constant, reads
 * from a field, casts to, takes as an argument or instantiates. Code outside the application is not
 * read, so it is assumed to call every method of a live class that it knows of, and every lambda;
 * only {@code toString} waits for a call that may print. The visit is breadth first, so the
 * reported path is short.
 */
final class Reachability implements NamedCode.Sink {
  private static final String GUESS = " a function that may be";
  private static final String GUESS_REMEDY =
      "If it is another lambda of that class, make its interface Serializable: only then can they"
          + " be told apart.";

  private final Sources sources;
  private final Linker linker;
  private String role = "";

  /** The classes that it has been given. */
  private ClassSet given = ClassSet.EMPTY;

  private final Set<Class<?>> initialisers = new HashSet<>();

  /** Whether the code is the function of a box, and so runs on its caller's thread. */
  private final boolean inBox;

  private final Queue<CallPath> pending = new ArrayDeque<>();
  private final Set<Code> reached = new HashSet<>();
  private final Set<Field> judged = new HashSet<>();
  private final Set<Class<?>> live = new LinkedHashSet<>();
  private final OutsideCalls outside;
  private final NamedCode named;

  /** The classes of the objects that the body may get from elsewhere, and so may share. */
  private final Set<Class<?>> shared = new LinkedHashSet<>();

  /** The {@code toString} of each live class, until a call may print. */
  private final List<CallPath> unprinted = new ArrayList<>();

  private boolean readsVariables;

  /**
   * The class whose initialiser this scan follows, if it follows one. Its own fields are its to
   * set.
   */
  private @Nullable Class<?> initialised;

  /** The live classes below each type. */
  private final Map<Class<?>, List<Class<?>>> liveSubtypes = new HashMap<>();

  /** For each type, the signatures called on it, each with the first place that calls it. */
  private final Map<Class<?>, Map<String, @Nullable CallPath>> calls = new HashMap<>();

  Reachability(Sources sources, boolean inBox) {
    this.inBox = inBox;
    this.sources = sources;
    this.linker = sources.linker;

    outside = new OutsideCalls(sources);
    named = new NamedCode(sources, outside, this);
  }

  /**
   * Scans all that some first steps take in.
   *
   * @throws IsolationException if it reaches mutable global state, or can't be read
   */
  void run(String role, Runnable firstSteps) {
    this.role = role;
    try {
      firstSteps.run();
      int known;
      do {
        known = reached.size() + live.size();
        drain();
        named.follow(List.copyOf(live));
        if (outside.printsObjects()) {
          unprinted.forEach(method -> reach(method.code(), method.caller(), method.verb()));
        }
      } while (reached.size() + live.size() > known);
      outside.refuseMutators(shared, role);
      outside.refuseUnsafeStatics(role);
      if (inBox) {
        Locals.refuseInBox(linker, outside, role);
      }
    } catch (Sources.UnreadableClassException e) {
      throw new IsolationException(
          role
              + " can't be checked, because the loader of "
              + e.getMessage()
              + " does not provide its class file as a resource.\nMake the loader provide it. If the"
              + " class is safe as it is, mark it @Shareable or pass it to Sharing.trust.");
    } catch (NoClassDefFoundError e) {
      throw new IsolationException(
          role
              + " can't be checked, because a class that it reaches has a field of a missing type: "
              + e.getMessage()
              + "\nAdd that type to the class path, or mark the class @Shareable if it is safe as it is.");
    }
  }

  /**
   * Runs, here and now, each class initialiser that the body may set off and that uses the mutable
   * state of other classes. Nothing tells whether it has run, so a refusal might be undeserved.
   */
  void runUnsafeInitialisers() {
    Set<Class<?>> used = new LinkedHashSet<>();
    reached.forEach(code -> used.add(code.owner().type()));
    judged.forEach(field -> used.add(field.getDeclaringClass()));
    for (Class<?> type : used) {
      ClassCode code = sources.code(type);
      Code initialiser = code == null ? null : code.method("<clinit>()V");
      if (initialiser != null && initialisers.add(type) && !isIsolated(initialiser)) {
        try {
          Class.forName(type.getName(), true, type.getClassLoader());
        } catch (ClassNotFoundException | LinkageError failed) {
          // The class is unusable for good, and the body gets the error.
        }
      }
    }
  }

  private boolean isIsolated(Code initialiser) {
    var scan = new Reachability(sources, false);
    scan.initialised = initialiser.owner().type();
    scan.reached.addAll(reached); // That much has passed.
    scan.judged.addAll(judged);
    try {
      scan.run(role, () -> scan.reach(initialiser, null, "runs"));
      return true;
    } catch (IsolationException unsafe) {
      return false;
    }
  }

  /** The verdict of a scan that has passed. */
  Clearance clearance(Familiar familiar) {
    given = familiar.classes();
    ClassSet all = ClassSet.of(live).union(familiar.classes());
    return new Clearance(
        familiar,
        all,
        outside.useThreadState(),
        outside.knowTheirThread(all),
        outside.handingOn(true) != null,
        !readsVariables);
  }

  /** Whether a scan with these homes and classes would do all that this one has done. */
  boolean leadsTo(Set<Class<?>> homes, ClassSet classes) {
    return sources.homes.equals(homes) && classes.containsAll(given);
  }

  /** Takes in a body, and the kinds of object that it captures or is given, at any depth. */
  void admitBody(ScannedClass body, Collection<ScannedClass> kinds) {
    ScannedClass.Target target = body.target();
    if (target != null) {
      admitTarget(target, body.type());
    } else {
      for (Class<?> type : body.isLambda() ? Set.<Class<?>>of() : linker.supertypes(body.type())) {
        for (String signature : type.isInterface() ? overridables(type) : List.<String>of()) {
          reach(linker.method(body.type(), signature), null, "runs");
        }
      }
      admit(body, null, "runs");
    }
    for (ScannedClass kind : kinds) {
      if (!given.contains(kind.type())) {
        admit(kind, null, "captures");
      }
    }
  }

  /** Takes in the method behind a lambda, and what it is called with. */
  void admitTarget(ScannedClass.Target target, Class<?> from) {
    invoke(target.method(), from, null, "runs");
    for (ClassDesc argument : target.arguments()) {
      enlivenAll(Linker.load(argument, from), null);
    }
  }

  private void drain() {
    for (CallPath method = pending.poll(); method != null; method = pending.poll()) {
      for (int index = 0; index < method.code().size(); index++) {
        visit(method.code().instruction(index), method.at(index));
      }
    }
  }

  private void visit(Instruction instruction, CallPath site) {
    if (instruction instanceof InvokeInstruction call) {
      boolean virtual =
          call.opcode() == Opcode.INVOKEVIRTUAL || call.opcode() == Opcode.INVOKEINTERFACE;
      call(load(call.owner().asSymbol(), site), Linker.signature(call), virtual, site, "calls");
    } else if (instruction instanceof FieldInstruction access) {
      access(access, site);
    } else if (instruction instanceof NewObjectInstruction object) {
      enliven(load(object.className().asSymbol(), site), site);
    } else if (instruction instanceof TypeCheckInstruction cast
        && cast.opcode() == Opcode.CHECKCAST) {
      enlivenAll(load(cast.type().asSymbol(), site), site); // perhaps a message
    } else if (instruction instanceof InvokeDynamicInstruction call) {
      link(site.value(), site, "uses");
      if (call.name().equalsString("makeConcatWithConstants")
          || call.name().equalsString("toString")) {
        outside.add(call);
      }
    } else if (instruction instanceof ConstantInstruction.LoadConstantInstruction literal
        && literal.constantEntry() instanceof ClassEntry name) {
      named.addLiteral(Objects.requireNonNullElse(load(name.asSymbol(), site), Object.class));
    }
  }

  @Override
  public void reach(@Nullable Code code, @Nullable CallPath from, String verb) {
    if (code == null || code.size() == 0 || sources.code(code.owner().type()) == null) {
      return;
    }
    outside.addEntrance(code, from);
    if (reached.add(code)) {
      pending.add(new CallPath(from, verb, code, 0));
      if (Linker.isEnum(code.owner().type())) {
        enliven(code.owner().type(), from); // values() and valueOf() hand out its constants
      }
    }
  }

  private void call(
      @Nullable Class<?> owner,
      String signature,
      boolean virtual,
      @Nullable CallPath site,
      String verb) {
    if (owner == null) {
      return;
    }
    Code declared = sources.code(owner) == null ? null : linker.method(owner, signature);
    if (declared == null || sources.code(declared.owner().type()) == null) {
      int end = signature.indexOf('(');
      Class<?> declarer = declared != null ? declared.owner().type() : inheritedFrom(owner);
      outside.add(
          new OutsideCalls.Call(
              declarer, signature.substring(0, end), signature.substring(end), site));
    }
    // A call through a type of the JDK is one of the callbacks that every live class gets anyway.
    if (Platform.contains(owner)) {
      return;
    }
    reach(declared, site, verb);
    if (!virtual || (declared != null && !declared.isOverridable())) {
      return;
    }
    Map<String, @Nullable CallPath> known =
        calls.computeIfAbsent(owner, _ -> new LinkedHashMap<>());
    if (!known.containsKey(signature)) {
      known.put(signature, site);
      List<Class<?>> receivers = new ArrayList<>(liveSubtypes.getOrDefault(owner, List.of()));
      addPermitted(owner, receivers); // a message may be any of them
      for (Class<?> receiver : receivers) {
        reach(linker.method(receiver, signature), site, verb);
      }
    }
  }

  /** The nearest class, from a given one up, whose code is not read. */
  private Class<?> inheritedFrom(@Nullable Class<?> type) {
    return type == null
        ? Object.class
        : sources.code(type) == null ? type : inheritedFrom(type.getSuperclass());
  }

  private static void addPermitted(Class<?> type, List<Class<?>> all) {
    Class<?>[] permitted = type.getPermittedSubclasses();
    for (Class<?> subclass : permitted == null ? new Class<?>[0] : permitted) {
      all.add(subclass);
      addPermitted(subclass, all);
    }
  }

  @Override
  public void enliven(@Nullable Class<?> type, @Nullable CallPath site) {
    if (type == null || sources.code(type) == null || !live.add(type)) {
      return;
    }
    String verb = "holds an object whose callbacks include";
    for (Class<?> supertype : linker.supertypes(type)) {
      liveSubtypes.computeIfAbsent(supertype, _ -> new ArrayList<>()).add(type);
      for (var call : List.copyOf(calls.getOrDefault(supertype, Map.of()).entrySet())) {
        CallPath caller = call.getValue();
        reach(linker.method(type, call.getKey()), caller, caller == null ? "runs" : "calls");
      }
      if (sources.code(supertype) == null) {
        for (String signature : overridables(supertype)) {
          Code callback = linker.method(type, signature);
          if (callback != null && callback.name().equals("toString")) {
            unprinted.add(new CallPath(site, verb, callback, 0));
          } else {
            reach(callback, site, verb);
          }
        }
      }
    }
    if (type.isEnum()) {
      enlivenAll(type, site);
    }
  }

  /** Makes live the classes that a variable's type names: itself, and those that it permits. */
  void enlivenAll(@Nullable Class<?> type, @Nullable CallPath site) {
    if (type == null || Platform.contains(type)) {
      return;
    }
    List<Class<?>> all = new ArrayList<>(List.of(type));
    addPermitted(type, all);
    for (Class<?> each : all) {
      enliven(each, site);
    }
  }

  private static Set<String> overridables(Class<?> type) {
    // Reflection would load every type in the signatures, and a library's may be optional.
    ClassCode code = Platform.isJdk(type) ? null : ClassCode.read(type);
    if (code != null) {
      return code.overridables();
    }
    Set<String> signatures = new LinkedHashSet<>();
    for (Method method : type.getDeclaredMethods()) {
      if ((method.getModifiers() & Code.NOT_OVERRIDABLE) == 0) {
        MethodType shape =
            MethodType.methodType(method.getReturnType(), method.getParameterTypes());
        signatures.add(method.getName() + shape.descriptorString());
      }
    }
    return signatures;
  }

  /** Follows the method handles of an {@code invokedynamic}, which is how lambdas are made. */
  private void link(Value creation, @Nullable CallPath site, String verb) {
    for (DirectMethodHandleDesc handle : creation.handles()) {
      invoke(handle, creation.code().owner().type(), site, verb);
    }
  }

  private void invoke(
      DirectMethodHandleDesc handle, Class<?> from, @Nullable CallPath site, String verb) {
    Class<?> owner = Linker.load(handle.owner(), from);
    switch (handle.kind()) {
      // A record's toString, equals and hashCode call those of its components.
      case GETTER -> enlivenAll(Linker.load(handle.invocationType().returnType(), from), site);
      case VIRTUAL, INTERFACE_VIRTUAL -> call(owner, Linker.signature(handle), true, site, verb);
      default -> call(owner, Linker.signature(handle), false, site, verb);
    }
    if (handle.kind() == DirectMethodHandleDesc.Kind.CONSTRUCTOR) {
      enliven(owner, site);
    }
  }

  /** Takes in a kind of object that the body can get hold of. */
  private void admit(ScannedClass kind, @Nullable CallPath site, String verb) {
    ScannedClass.Target target = kind.target();
    if (!kind.isLambda()) {
      shared.add(kind.type());
      // A generated subclass has no class file, and inherits most of its code.
      boolean generated = Origin.of(kind.type()).isGenerated() && sources.code(kind.type()) == null;
      enliven(generated ? kind.type().getSuperclass() : kind.type(), site);
    } else if (target != null) {
      invoke(target.method(), kind.type(), site, verb);
    } else {
      ClassCode host = sources.code(kind.home());
      List<Value> creations = host == null ? List.of() : LambdaSites.candidates(kind, host);
      for (Value creation : creations) {
        link(creation, site, creations.size() == 1 ? verb : verb + GUESS);
      }
    }
  }

  private void access(FieldInstruction access, CallPath site) {
    boolean isStatic = access.opcode() == Opcode.GETSTATIC || access.opcode() == Opcode.PUTSTATIC;
    if (access.opcode() == Opcode.GETFIELD) {
      enlivenAll(load(access.typeSymbol(), site), site); // perhaps a part of a message
    }
    Class<?> owner = load(access.owner().asSymbol(), site);
    if (owner == null || !(isStatic || Linker.isEnum(owner))) {
      return;
    }
    Field field = linker.field(site.value());
    if (field == null
        || field.getDeclaringClass() == initialised
        || (!judged.add(field) && access.opcode() != Opcode.PUTSTATIC)) {
      return;
    }
    outside.noteField(field);
    Contents contents = new Contents();
    var state = new GlobalState(sources, field, contents);
    boolean asConstant = state.isOfShell() && access.opcode() == Opcode.GETSTATIC;
    readsVariables |= asConstant;
    Fault fault = asConstant ? state.judgeValues(Role.FIXED) : state.judge();
    if (fault != null) {
      throw refusal(fault, field, site);
    }
    for (Class<?> type : contents.types()) {
      shared.add(type);
      enlivenAll(type, site);
    }
    for (Value creation : contents.lambdas()) {
      link(creation, site, "uses");
    }
    for (Class<?> type : Census.of(contents.values(), false)) {
      admit(ScannedClass.ofClass(type), site, "uses");
    }
  }

  private IsolationException refusal(Fault fault, Field field, CallPath site) {
    String path = site.path();
    String guessed = path.contains(GUESS) ? "\n" + GUESS_REMEDY : "";
    return new IsolationException(
        "%s reaches %s, %s\n%s\n%s%s"
            .formatted(
                role, GlobalState.name(field), fault.problem(), path, fault.remedy(), guessed));
  }

  private static @Nullable Class<?> load(ClassDesc type, CallPath site) {
    return Linker.load(type, site.code());
  }
}
