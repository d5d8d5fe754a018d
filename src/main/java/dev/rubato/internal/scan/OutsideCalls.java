package dev.rubato.internal.scan;

import static java.util.Objects.requireNonNull;

import dev.rubato.error.IsolationException;
import dev.rubato.function.Shareable;
import dev.rubato.internal.code.Application;
import dev.rubato.internal.code.ClassNames;
import dev.rubato.internal.code.Code;
import dev.rubato.internal.code.Flow.Use;
import dev.rubato.internal.code.Linker;
import dev.rubato.internal.code.Platform;
import dev.rubato.internal.code.Value;
import dev.rubato.internal.copy.ClassSet;
import dev.rubato.internal.copy.Holdings;
import dev.rubato.internal.copy.TypeRules;
import dev.rubato.internal.proof.Rule;
import dev.rubato.internal.proof.Rules;
import dev.rubato.internal.proof.StaticMisuse;
import java.lang.classfile.Opcode;
import java.lang.classfile.instruction.InvokeDynamicInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.AccessFlag;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.Timer;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The calls that a body's code makes into the JDK, Rubato and libraries, whose code is not read.
 */
final class OutsideCalls {
  /** A call, or a reference to a method. The site is null if the body itself is that reference. */
  record Call(Class<?> owner, String name, String descriptor, @Nullable CallPath site) {
    boolean isOf(String className, String... names) {
      return owner.getName().endsWith(className) && List.of(names).contains(name);
    }

    /** What it gets, the receiver first; nothing for a reference. */
    List<Value> arguments() {
      List<Value> all = new ArrayList<>();
      for (int slot = 0; site != null && !site.value().operand(slot).values().isEmpty(); slot++) {
        all.addAll(site.value().operand(slot).values());
      }
      return all;
    }

    String path() {
      return site == null ? "" : site.path() + "\n";
    }
  }

  private static final Set<String> OWN_RESULTS =
      Set.of("copy", "copyWith", "clone", "build", "newBuilder", "rebuild", "toBuilder");

  private final Sources sources;
  private final List<Call> calls = new ArrayList<>();
  private final Map<Class<?>, Optional<Rule>> rules = new HashMap<>();
  private boolean printsObjects;
  private boolean readsTrustedCode;

  /** The ways into each static method of the application. Null stands for a library's. */
  private final Map<Code, List<@Nullable CallPath>> entrances = new HashMap<>();

  OutsideCalls(Sources sources) {
    this.sources = sources;
  }

  List<Call> all() {
    return calls;
  }

  void add(Call call) {
    calls.add(call);
    printsObjects = printsObjects || mayPrint(call);
  }

  void addEntrance(Code method, @Nullable CallPath site) {
    if (method.is(AccessFlag.STATIC)) {
      entrances.computeIfAbsent(method, _ -> new ArrayList<>()).add(site);
    }
  }

  /** Where a parameter gets its values in this body; null if that is not known. */
  private @Nullable List<Use> arguments(Value parameter) {
    List<Use> arguments = new ArrayList<>();
    for (CallPath site : entrances.getOrDefault(parameter.code(), List.of())) {
      if (site == null || !site.value().calledName().equals(parameter.code().name())) {
        return null;
      }
      arguments.add(site.value().operand(parameter.parameterSlot()));
    }
    return arguments.isEmpty() ? sources.usages.arguments(parameter) : arguments;
  }

  /** Notes the joining of strings. */
  void add(InvokeDynamicInstruction concatenation) {
    for (ClassDesc part : concatenation.typeSymbol().parameterList()) {
      printsObjects |= !part.isPrimitive() && !part.equals(ConstantDescs.CD_String);
    }
  }

  /** Whether any of the calls may run the {@code toString} of an object of the application. */
  boolean printsObjects() {
    return printsObjects;
  }

  private boolean mayPrint(Call call) {
    if (isOfLibrary(call) || call.name.equals("toString")) {
      return true;
    }
    String area = call.owner.getPackageName();
    boolean onlyStores =
        Platform.isRubato(call.owner)
            || area.equals("java.util.function")
            || area.startsWith("java.util.concurrent")
            || area.equals("java.util.stream")
            || (area.equals("java.util")
                && !call.name.endsWith("String")
                && !call.name.equals("format"))
            || call.name.equals("equals");
    String parameters = call.descriptor.substring(0, call.descriptor.indexOf(')'));
    return !onlyStores
        && (parameters.contains("/Object;")
            || parameters.contains("/CharSequence;")
            || parameters.contains("/Iterable;")
            || parameters.equals("(Ljava/lang/Throwable;"));
  }

  /** Kotlin's compiler fills all code with calls to its library, which keeps nothing. */
  boolean isOfLibrary(Call call) {
    return !Platform.contains(call.owner) && !call.owner.getName().startsWith("kotlin.jvm.");
  }

  /** Whether the code may leave something on its thread, for the next to find. */
  boolean useThreadState() {
    for (Call call : calls) {
      if ((isOfLibrary(call) && !call.owner.getName().startsWith("kotlin."))
          || Locals.leavesValue(sources.linker, call)
          || (call.owner == Thread.class && call.name.startsWith("set"))
          || call.isOf("java.lang.reflect.Method", "invoke")) {
        return true;
      }
    }
    return false;
  }

  /** Whether the code, with objects of these classes, may tell its thread from another. */
  boolean knowTheirThread(ClassSet live) {
    return useThreadState()
        || readsTrustedCode
        || bringUnreadCode(live)
        || calls.stream().anyMatch(OutsideCalls::mayAskForItsThread);
  }

  /** Notes a static field that the code uses. */
  void noteField(Field field) {
    readsTrustedCode |= mayHoldUnreadCode(field);
  }

  /** Whether a call through an interface may end up in a library, or in what is taken on trust. */
  static boolean bringUnreadCode(ClassSet classes) {
    return classes.members().stream()
        .filter(type -> !type.isArray() && !Platform.contains(type))
        .anyMatch(
            type ->
                Application.isLibrary(type)
                    ? !type.getName().startsWith("kotlin.")
                    : TypeRules.isVouchedFor(type)
                        || Stream.of(type.getDeclaredFields())
                            .anyMatch(OutsideCalls::mayHoldUnreadCode));
  }

  private static boolean mayHoldUnreadCode(Field field) {
    return field.isAnnotationPresent(Shareable.class)
        && !NamedCode.classesIn(field.getGenericType()).stream().allMatch(OutsideCalls::isOnlyData);
  }

  private static boolean isOnlyData(Class<?> type) {
    return Platform.contains(type)
        && (Modifier.isFinal(type.getModifiers())
            || (type.getPackageName().startsWith("java.util")
                && !type.isAnnotationPresent(FunctionalInterface.class)));
  }

  /** The JDK's other modules, such as JDBC and logging, are mostly ways into libraries. */
  private static boolean mayAskForItsThread(Call call) {
    Class<?> owner = call.owner;
    String area = owner.getPackageName();
    return ThreadLocal.class.isAssignableFrom(owner)
        || (call.name.equals("currentThread") && !onlyUsesTheFlag(call))
        || owner == System.Logger.class
        || owner.getName().startsWith("java.io.Piped")
        || area.equals("java.util.concurrent.locks")
        || area.equals("java.lang.foreign")
        || owner == MethodHandle.class
        || owner == ServiceLoader.class
        || call.name.equals("newInstance")
        || (Platform.isJdk(owner) && owner.getModule() != Object.class.getModule());
  }

  /** The interrupt flag is cleared after each message. */
  private static boolean onlyUsesTheFlag(Call call) {
    Value thread = call.site == null ? null : call.site.value();
    return thread != null
        && new Value(thread.code(), thread.index() + 1).instruction()
            instanceof InvokeInstruction use
        && (use.name().equalsString("interrupt") || use.name().equalsString("isInterrupted"));
  }

  /**
   * A call that hands a function to a plain thread; with {@code perhaps}, any that a library gets.
   */
  @Nullable Call handingOn(boolean perhaps) {
    for (Call call : calls) {
      if (startsThread(call)
          || (perhaps
              && isOfLibrary(call)
              && call.arguments().stream().anyMatch(this::isClosure))) {
        return call;
      }
    }
    return null;
  }

  private static boolean startsThread(Call call) {
    Class<?> owner = call.owner;
    String name = call.name;
    if (Thread.class.isAssignableFrom(owner) || Thread.Builder.class.isAssignableFrom(owner)) {
      return name.startsWith("start");
    }
    if (Executor.class.isAssignableFrom(owner)
        || owner.getName().endsWith("CompletionService")
        || owner == Timer.class) {
      return name.matches("execute|submit.*|schedule.*|invokeA.*");
    }
    return Platform.isJdk(owner)
        && (name.endsWith("Async")
            || name.equals("fork")
            || name.equals("subscribe")
            || name.equals("consume")
            || (CompletionStage.class.isAssignableFrom(owner)
                && call.descriptor.matches(".*(/function/|/Runnable;).*")));
  }

  /** Whether this is a function or an object of the application that may hold some of its data. */
  private boolean isClosure(Value argument) {
    if (argument.instruction() instanceof InvokeDynamicInstruction lambda) {
      return !argument.handles().isEmpty() && lambda.typeSymbol().parameterCount() > 0;
    }
    Class<?> type = argument.type();
    return type != null
        && (type.isAnonymousClass() || type.isLocalClass())
        && !Holdings.references(type).isEmpty();
  }

  /** Refuses a call of a library's static method that plainly is not thread-safe. */
  void refuseUnsafeStatics(String role) {
    var misuse = new StaticMisuse(sources.usages);
    for (Call call : calls) {
      boolean unvouched = sources.isLibrary(call.owner) && !TypeRules.isVouchedFor(call.owner);
      Code method =
          unvouched ? sources.linker.method(call.owner, call.name + call.descriptor) : null;
      Value access = method != null && method.is(AccessFlag.STATIC) ? misuse.find(method) : null;
      Field field = access == null ? null : sources.linker.field(access);
      if (access != null && field != null && !TypeRules.isVouchedFor(field.getDeclaringClass())) {
        throw new IsolationException(
            "%s reaches %s, which its library changes without a lock:\n%s  which calls %s\nMake that call in the main Ractor. If it is safe as it is, call Sharing.trust(%s.class)."
                .formatted(
                    role,
                    GlobalState.name(field),
                    call.path(),
                    access.code().describe(access.index()),
                    ClassNames.of(call.owner)));
      }
    }
  }

  /** Refuses a call that a rule excepts, on what may be one of some shared classes. */
  void refuseMutators(Set<Class<?>> shared, String role) {
    Set<Value> own = new HashSet<>();
    for (Class<?> type : shared) {
      Rule rule =
          rules
              .computeIfAbsent(
                  type,
                  _ -> Optional.ofNullable(TypeRules.isPromised(type) ? null : Rules.of(type)))
              .orElse(null);
      for (Call call : rule == null || rule.names("except").isEmpty() ? List.<Call>of() : calls) {
        if (rule != null
            && (call.owner.isAssignableFrom(type) || type.isAssignableFrom(call.owner))
            && (Platform.isJdk(type) || !call.owner.getPackageName().matches("java\\.(lang|util)"))
            && rule.excepts(call.name)
            && (call.site == null || !isOwn(call.site.value(), own))) {
          throw new IsolationException(
              "%s calls %s.%s, which changes or exposes what other Ractors may be using:\n%sMake that call before the body starts, or on an object that the body makes itself."
                  .formatted(role, ClassNames.of(call.owner), call.name, call.path()));
        }
      }
    }
  }

  /** Whether a call is made on no object, or on one that the body has made itself. */
  private boolean isOwn(Value call, Set<Value> seen) {
    Set<Value> receivers = call.operand(0).values();
    return call.is(Opcode.INVOKESTATIC) || (!receivers.isEmpty() && areOwn(receivers, seen));
  }

  private boolean areOwn(Collection<Value> objects, Set<Value> seen) {
    for (Value object : objects) {
      if (!seen.add(object)
          || object.is(Opcode.NEW)
          || (object.isThis() && object.code().isConstructor())) {
        continue;
      }
      Code callee = sources.linker.onlyTarget(object);
      boolean read = callee != null && sources.code(callee.owner().type()) != null;
      List<Use> origins =
          read ? requireNonNull(callee).returns() : object.isParameter() ? arguments(object) : null;
      boolean own =
          origins != null
              ? origins.stream().allMatch(use -> areOwn(use.values(), seen))
              : !object.calledName().isEmpty()
                  && (OWN_RESULTS.contains(object.calledName())
                      || (!isOfPlatform(object) && isOwn(object, seen)));
      if (!own) {
        return false;
      }
    }
    return true;
  }

  /**
   * Such as {@code list.get}, {@code inbox.receive} or {@code requireNonNull}, which only pass on.
   */
  private static boolean isOfPlatform(Value call) {
    Class<?> owner = Linker.load(call.calledClass(), call.code().owner().type());
    return owner == null || (Platform.contains(owner) && Rules.of(owner) == null);
  }
}
