package dev.rubato.internal.scan;

import dev.rubato.error.IsolationException;
import dev.rubato.internal.code.ClassCode;
import dev.rubato.internal.code.ClassNames;
import dev.rubato.internal.code.Code;
import dev.rubato.internal.code.Linker;
import dev.rubato.internal.code.Platform;
import dev.rubato.internal.code.Value;
import dev.rubato.internal.scan.GlobalState.Fault;
import java.lang.classfile.Instruction;
import java.lang.classfile.Opcode;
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
import java.util.Queue;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Visits the application code that a body can run, and refuses the first mutable global state in
 * it.
 *
 * <p>This is rapid type analysis. A virtual call runs the declared class's method, and the override
 * in every <em>live</em> class: one that the body captures, finds in a constant, reads from a
 * field, casts to, takes as an argument or instantiates. Code outside the application is not read,
 * so it is assumed to call every method of a live class that it knows of, and every lambda. The
 * visit is breadth first, so the reported path is short.
 */
final class Reachability {
  private static final String GUESS = " a function that may be";
  private static final String GUESS_REMEDY =
      "If it is another lambda of that class, make its interface Serializable: only then can they"
          + " be told apart.";

  private final Sources sources;
  private final Linker linker;
  private final String role;

  /** Whether the code is the function of a box, and so runs on its caller's thread. */
  private final boolean inBox;

  private final Queue<CallPath> pending = new ArrayDeque<>();
  private final Set<Code> reached = new HashSet<>();
  private final Set<Field> judged = new HashSet<>();
  private final Set<Class<?>> live = new HashSet<>();

  /** The live classes below each type. */
  private final Map<Class<?>, List<Class<?>>> liveSubtypes = new HashMap<>();

  /** For each type, the signatures called on it, each with the first place that calls it. */
  private final Map<Class<?>, Map<String, @Nullable CallPath>> calls = new HashMap<>();

  Reachability(Sources sources, String role, boolean inBox) {
    this.inBox = inBox;
    this.sources = sources;
    this.linker = sources.linker;
    this.role = role;
  }

  /**
   * Scans a body.
   *
   * @param captured the kinds of object that it captures, at any depth
   * @throws IsolationException if it reaches mutable global state
   */
  void scan(ScannedClass body, Collection<ScannedClass> captured) {
    if (!body.isLambda()) {
      for (Class<?> type : linker.supertypes(body.type())) {
        for (String signature : type.isInterface() ? overridables(type) : List.<String>of()) {
          reach(linker.method(body.type(), signature), null, "runs");
        }
      }
    }
    admit(body, null, "runs");
    ScannedClass.Target target = body.target();
    for (ClassDesc argument : target == null ? List.<ClassDesc>of() : target.arguments()) {
      enlivenAll(Linker.load(argument, body.type()), null);
    }
    for (ScannedClass kind : captured) {
      admit(kind, null, "captures");
    }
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
    } else if (instruction instanceof InvokeDynamicInstruction) {
      link(site.value(), site, "uses");
    }
  }

  private void reach(@Nullable Code code, @Nullable CallPath from, String verb) {
    if (code != null
        && code.size() > 0
        && sources.code(code.owner().type()) != null
        && reached.add(code)) {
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
    if (inBox
        && owner != null
        && Locals.isAccessor(owner, signature)
        && (site == null || !Locals.isHarmless(linker, site.value()))) {
      throw new IsolationException(
          "%s uses the value of a %s, which its caller can still reach once the box has moved:\n%s%s"
              .formatted(
                  role,
                  ClassNames.of(owner),
                  site == null ? "" : site.path() + "\n",
                  Locals.REMEDY));
    }
    // A call through a type of the JDK is one of the callbacks that every live class gets anyway.
    if (owner == null || Platform.contains(owner)) {
      return;
    }
    Code declared = linker.method(owner, signature);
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

  private static void addPermitted(Class<?> type, List<Class<?>> all) {
    Class<?>[] permitted = type.getPermittedSubclasses();
    for (Class<?> subclass : permitted == null ? new Class<?>[0] : permitted) {
      all.add(subclass);
      addPermitted(subclass, all);
    }
  }

  private void enliven(@Nullable Class<?> type, @Nullable CallPath site) {
    if (type == null || Platform.contains(type) || !live.add(type)) {
      return;
    }
    ClassCode code = sources.code(type);
    if (code == null) {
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
          reach(linker.method(type, signature), site, verb);
        }
      }
    }
    if (type.isEnum()) {
      enlivenAll(type, site);
    }
  }

  /** Makes live the classes that a variable's type names: itself, and those that it permits. */
  private void enlivenAll(@Nullable Class<?> type, @Nullable CallPath site) {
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
      enliven(kind.type(), site);
    } else if (target != null) {
      invoke(target.method(), kind.type(), site, verb);
    } else {
      ClassCode host = sources.code(kind.home());
      List<Value> creations = host == null ? List.of() : kind.possibleCreations(host);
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
    if (field == null || !judged.add(field)) {
      return;
    }
    Contents contents = new Contents();
    Fault fault = new GlobalState(sources, field, contents).judge();
    if (fault != null) {
      throw refusal(fault, field, site);
    }
    for (Class<?> type : contents.types()) {
      enlivenAll(type, site);
    }
    for (Value creation : contents.lambdas()) {
      link(creation, site, "uses");
    }
    for (ScannedClass kind : Census.of(contents.values().toArray(), null).kinds()) {
      admit(kind, site, "uses");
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
