package dev.rubato.internal.code;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import java.lang.classfile.instruction.FieldInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.ref.SoftReference;
import java.lang.reflect.AccessFlag;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Finds all the code that uses a field or a method, where only a known part of the program can. */
public final class Usages {
  /** Who can name a member. */
  private enum Scope {
    NEST,
    PACKAGE,
    MODULE,
    ANYONE
  }

  /** The class files of a package or module as text, by their names, to search for a name in. */
  private static final Map<String, SoftReference<Map<String, String>>> TEXTS =
      new ConcurrentHashMap<>();

  private static final int MAX_DEPTH = 64;

  private final Linker linker;
  private final Class<?> subject;
  private final boolean wholeModule;
  private final Map<List<?>, List<Value>> mentions = new HashMap<>();
  private final Map<Class<?>, Map<String, List<Value>>> indexes = new HashMap<>();
  private final Map<Code, Boolean> initialising = new HashMap<>();
  private int depth;

  /**
   * Prepares a search. Of an application only the private members have known users, since its tests
   * and other modules may lie anywhere. A library's packages are taken to be complete.
   *
   * @param subject the class in question, whose superclasses may use each other's protected members
   * @param wholeModule whether public members are searched for too, in their own directory or jar
   */
  public Usages(Linker linker, Class<?> subject, boolean wholeModule) {
    this.linker = linker;
    this.subject = subject;
    this.wholeModule = wholeModule;
  }

  /** Takes one step of a recursive proof, or gives up before that would overflow a small stack. */
  public <T> T deeper(Supplier<T> step, T tooDeep) {
    try {
      return ++depth > MAX_DEPTH ? tooDeep : step.get();
    } finally {
      depth--;
    }
  }

  public Linker linker() {
    return linker;
  }

  /** Whether {@link #accesses} finds every access that there is. */
  public boolean isClosed(Field field) {
    return scope(field) != Scope.ANYONE;
  }

  private Scope scope(Field field) {
    Class<?> owner = field.getDeclaringClass();
    boolean hidden =
        Modifier.isPrivate(owner.getModifiers())
            || owner.isLocalClass()
            || owner.isAnonymousClass();
    return hidden ? Scope.NEST : scope(owner, field.getModifiers());
  }

  private Scope scope(Class<?> owner, int modifiers) {
    if (Modifier.isPrivate(modifiers)) {
      return Scope.NEST;
    }
    if (wholeModule) {
      return Scope.MODULE;
    }
    return Modifier.isPublic(modifiers) || !Application.isLibrary(owner)
        ? Scope.ANYONE
        : Scope.PACKAGE;
  }

  /** The instructions that read or write a field. If it is not closed, only those of its nest. */
  public List<Value> accesses(Field field) {
    return accesses(field, scope(field));
  }

  private List<Value> accesses(Field field, Scope scope) {
    return mentions(field.getDeclaringClass(), scope, field.getName()).stream()
        .filter(each -> field.equals(linker.field(each)))
        .toList();
  }

  /** What those instructions store in it. */
  public List<Flow.Use> stores(Field field) {
    Scope scope = Modifier.isFinal(field.getModifiers()) ? Scope.NEST : scope(field);
    return accesses(field, scope).stream().map(Value::stored).filter(Objects::nonNull).toList();
  }

  /** The instructions that may call a method; null if code that is not known may call it too. */
  public @Nullable List<Value> callers(Code method) {
    List<Value> users = users(method);
    return users == null || users.stream().anyMatch(user -> user.calledName().isEmpty())
        ? null
        : users;
  }

  /** Its callers, and the instructions that make a lambda of it; null if some are not known. */
  public @Nullable List<Value> users(Code method) {
    Class<?> owner = method.owner().type();
    boolean ofEnum = method.isConstructor() && Linker.isEnum(owner);
    Scope scope = ofEnum ? Scope.NEST : scope(owner, method.modifiers());
    if (scope == Scope.ANYONE) {
      return null;
    }
    return mentions(owner, scope, method.name()).stream()
        .filter(each -> mayCall(each, method) || linker.handled(each) == method)
        .toList();
  }

  private boolean mayCall(Value at, Code method) {
    if (!(at.instruction() instanceof InvokeInstruction call)
        || !Linker.signature(call).equals(method.signature())) {
      return false;
    }
    Class<?> named = Linker.load(call.owner().asSymbol(), at.code());
    return linker.method(named, method.signature()) == method
        || (method.isOverridable()
            && named != null
            && named.isAssignableFrom(method.owner().type()));
  }

  /** Where a parameter gets its values; null if that is not known. */
  public @Nullable List<Flow.Use> arguments(Value parameter) {
    List<Value> callers = parameter.isParameter() ? callers(parameter.code()) : null;
    return callers == null
        ? null
        : callers.stream().map(each -> each.operand(parameter.parameterSlot())).toList();
  }

  /**
   * Whether a method runs only while its class is initialised: it is the class initialiser, or a
   * private static method or a lambda that only such code runs.
   */
  public boolean onlyInitialises(Code code) {
    if (code.isClassInitialiser()) {
      return true;
    }
    if (!code.is(AccessFlag.PRIVATE) || !code.is(AccessFlag.STATIC)) {
      return false;
    }
    Boolean known = initialising.putIfAbsent(code, false); // A cycle of calls is given up on.
    if (known != null) {
      return known;
    }
    boolean called = false; // One that nothing calls is there for reflection, or a framework.
    for (Value each : requireNonNull(users(code))) {
      Code caller = each.code();
      if (caller == code) {
        continue;
      }
      if (caller.owner() != code.owner()
          || (each.calledName().isEmpty() && linker.runAtOnce(each) == null)
          || !deeper(() -> onlyInitialises(caller), false)) {
        return false;
      }
      called = true;
    }
    initialising.put(code, called);
    return called;
  }

  /**
   * The instructions in a scope that use a field or method of some name, or make a lambda of one.
   */
  private List<Value> mentions(Class<?> owner, Scope scope, String name) {
    return mentions.computeIfAbsent(List.of(owner, scope, name), _ -> search(owner, scope, name));
  }

  private List<Value> search(Class<?> owner, Scope scope, String name) {
    Set<Class<?>> readers = new LinkedHashSet<>(List.of(owner.getNestMembers()));
    if (scope == Scope.PACKAGE) {
      readers.addAll(linker.supertypes(subject));
    }

    if (scope == Scope.PACKAGE || scope == Scope.MODULE) {
      texts(owner, scope == Scope.MODULE)
          .forEach(
              (className, text) -> {
                Class<?> reader = text.contains(name) ? Linker.load(className, owner) : null;
                if (reader != null) {
                  readers.add(reader);
                }
              });
    }
    List<Value> all = new ArrayList<>();
    for (Class<?> reader : readers) {
      all.addAll(indexes.computeIfAbsent(reader, this::index).getOrDefault(name, List.of()));
    }
    return all;
  }

  private static Map<String, String> texts(Class<?> member, boolean wholeModule) {
    Origin origin = Origin.of(member);
    String folder = wholeModule ? "" : member.getPackageName().replace('.', '/') + "/";
    SoftReference<Map<String, String>> kept = TEXTS.get(origin.root() + folder);
    Map<String, String> texts = kept == null ? null : kept.get();
    if (texts == null) {
      texts = new TreeMap<>();
      for (String file : origin.files(folder)) {
        if (file.endsWith(".class") && (wholeModule || file.indexOf('/', folder.length()) < 0)) {
          String text = new String(ClassCode.bytes(member, "/" + file), ISO_8859_1);
          texts.put(file.substring(0, file.lastIndexOf('.')), text);
        }
      }
      TEXTS.put(origin.root() + folder, new SoftReference<>(texts));
    }
    return texts;
  }

  private Map<String, List<Value>> index(Class<?> reader) {
    Map<String, List<Value>> byName = new HashMap<>();
    ClassCode code = linker.code(reader);
    for (Value each : code == null ? List.<Value>of() : code.instructions()) {
      String name =
          switch (each.instruction()) {
            case FieldInstruction access -> access.name().stringValue();
            case InvokeInstruction call -> call.name().stringValue();
            case null, default ->
                each.handles().isEmpty() ? null : each.handles().getFirst().methodName();
          };
      if (name != null) {
        byName.computeIfAbsent(name, _ -> new ArrayList<>()).add(each);
      }
    }
    return byName;
  }
}
