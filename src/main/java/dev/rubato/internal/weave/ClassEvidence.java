package dev.rubato.internal.weave;

import dev.rubato.internal.weave.Site.Member;
import java.lang.classfile.ClassModel;
import java.lang.classfile.FieldModel;
import java.lang.classfile.Instruction;
import java.lang.classfile.MethodModel;
import java.lang.classfile.Opcode;
import java.lang.classfile.instruction.FieldInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.constant.ClassDesc;
import java.lang.reflect.AccessFlag;
import java.net.URL;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What class files tell of how their code deals with threads. Any thread may ask. */
public final class ClassEvidence {
  private static final NameSet SYNCHRONIZERS =
      NameSet.of(
          """
          java.util.concurrent.atomic.* java.util.concurrent.locks.* java.util.concurrent.Concurrent*
          java.lang.invoke.VarHandle sun.misc.Unsafe jdk.internal.misc.Unsafe
          """);

  /** Where Maven and Gradle leave the jars of a project's own modules. */
  private static final Pattern BUILT_HERE = Pattern.compile(".*/(target|build/libs)/[^/]*");

  private static final Set<Opcode> EMPTINESS_TESTS =
      Set.of(Opcode.IFNULL, Opcode.IFNONNULL, Opcode.IFEQ, Opcode.IFNE);

  private static final Set<Opcode> EMPTY_VALUES =
      Set.of(Opcode.ACONST_NULL, Opcode.ICONST_0, Opcode.LCONST_0);

  /** A test comes this soon after its load, with a local variable and a constant in between. */
  private static final int TEST_DISTANCE = 5;

  private static final int ACCESSOR_LENGTH = 5;

  private final Weaver weaver;
  private final Map<List<Object>, Boolean> answers = new HashMap<>();
  private final Map<String, Optional<String>> jars = new HashMap<>();

  ClassEvidence(Weaver weaver) {
    this.weaver = weaver;
  }

  /** Tells whether a class is on the class path, woven or not. */
  public boolean exists(String className) {
    synchronized (weaver) {
      return weaver.index.find(className) != null;
    }
  }

  /** Returns the jar of a class, or null if it is in none or in one of the project's own. */
  public @Nullable String jarOf(String className) {
    synchronized (weaver) {
      return jars.computeIfAbsent(className, this::findJar).orElse(null);
    }
  }

  /** Tells whether a class or a woven superclass has a lock, a volatile field or an atomic. */
  public boolean synchronizes(String className) {
    return answer(
        List.of("synchronizes", className),
        () -> lineage(className).anyMatch(ClassEvidence::synchronizes));
  }

  /** Tells whether a field's type is a woven class, and no enum, whose fields are all final. */
  public boolean holdsSnapshots(Member field) {
    String type = ClassIndex.nameOf(ClassDesc.ofDescriptor(field.descriptor()));
    return answer(
        List.of("snapshots", type),
        () ->
            weaver.index.isWoven(type)
                && lineage(type)
                    .map(ClassModel::flags)
                    .noneMatch(
                        flags -> flags.has(AccessFlag.INTERFACE) || flags.has(AccessFlag.ENUM))
                && lineage(type)
                    .flatMap(level -> level.fields().stream())
                    .map(FieldModel::flags)
                    .allMatch(
                        flags -> flags.has(AccessFlag.FINAL) || flags.has(AccessFlag.STATIC)));
  }

  /**
   * Tells whether a write fills a cache: its class and the field's store a value there only after
   * finding none. For an array element, only the writing method can be asked.
   */
  public boolean fillsCache(Site write) {
    Member field = write.member;
    String writer = write.location.getClassName();
    String method = write.location.getMethodName();
    if (field.name().equals("[]")) {
      return answer(
          List.of("fills", writer, method),
          () -> methods(writer, method).anyMatch(m -> tests(m, i -> i.opcode() == Opcode.AALOAD)));
    }
    return !field.descriptor().equals("Z")
        && answer(
            List.of("isNoSetter", writer, method),
            () -> methods(writer, method).noneMatch(ClassEvidence::isSetter))
        && answer(
            List.of("fills", writer, field),
            () -> onlyFills(writer, field) && onlyFills(field.owner(), field));
  }

  /** Tells whether the method around a site takes a lock, under which it can look a second time. */
  public boolean takesLock(Site site) {
    String className = site.location.getClassName();
    String name = site.location.getMethodName();
    return unlocks(className, name)
        || answer(
            List.of("enters", className, name),
            () ->
                methods(className, name)
                    .flatMap(method -> codeOf(method).stream())
                    .anyMatch(instruction -> instruction.opcode() == Opcode.MONITORENTER));
  }

  /** Tells whether a method lets go of a lock of {@code java.util.concurrent}. */
  public boolean unlocks(String className, String method) {
    return answer(
        List.of("unlocks", className, method),
        () ->
            methods(className, method)
                .flatMap(found -> codeOf(found).stream())
                .anyMatch(
                    each ->
                        each instanceof InvokeInstruction call
                            && call.name().equalsString("unlock")
                            && ClassIndex.nameOf(call.owner())
                                .startsWith("java.util.concurrent.")));
  }

  private boolean answer(List<Object> question, Supplier<Boolean> finder) {
    synchronized (weaver) {
      return answers.computeIfAbsent(question, _ -> finder.get());
    }
  }

  private Optional<String> findJar(String className) {
    URL url = weaver.source.getResource(className.replace('.', '/') + ".class");
    return Optional.ofNullable(url)
        .map(URL::toString)
        .filter(path -> path.contains("!/"))
        .map(path -> path.substring(0, path.lastIndexOf("!/")))
        .filter(jar -> !BUILT_HERE.matcher(jar).matches());
  }

  private static boolean synchronizes(ClassModel type) {
    return type.fields().stream().anyMatch(field -> field.flags().has(AccessFlag.VOLATILE))
        || type.methods().stream().anyMatch(method -> method.flags().has(AccessFlag.SYNCHRONIZED))
        || type.methods().stream()
            .flatMap(method -> codeOf(method).stream())
            .anyMatch(
                instruction ->
                    instruction instanceof InvokeInstruction call
                        ? SYNCHRONIZERS.contains(ClassIndex.nameOf(call.owner()))
                        : instruction.opcode() == Opcode.MONITORENTER);
  }

  private boolean onlyFills(String className, Member field) {
    List<MethodModel> methods =
        lineage(className).limit(1).flatMap(type -> type.methods().stream()).toList();
    List<MethodModel> testers =
        methods.stream().filter(method -> tests(method, i -> uses(i, field, false))).toList();
    return methods.stream()
        .filter(method -> !method.methodName().stringValue().startsWith("<") && !isAccessor(method))
        .filter(method -> stores(method, field) && !testers.contains(method) && !isSetter(method))
        .allMatch(
            helper ->
                !helper.flags().has(AccessFlag.PUBLIC)
                    && testers.stream().anyMatch(m -> calls(m, helper.methodName().stringValue())));
  }

  private static boolean isSetter(MethodModel method) {
    List<Instruction> code = codeOf(method);
    return code.size() == 4
        && code.get(1).opcode().kind() == Opcode.Kind.LOAD
        && code.get(2).opcode() == Opcode.PUTFIELD
        && !isAccessor(method);
  }

  /** To empty the field again does not count. */
  private boolean stores(MethodModel method, Member field) {
    List<Instruction> code = codeOf(method);
    return IntStream.range(1, code.size())
        .anyMatch(
            i ->
                uses(code.get(i), field, true) && !EMPTY_VALUES.contains(code.get(i - 1).opcode()));
  }

  private static boolean tests(MethodModel method, Predicate<Instruction> load) {
    List<Instruction> code = codeOf(method);
    return IntStream.range(0, code.size())
        .filter(i -> load.test(code.get(i)))
        .anyMatch(
            i ->
                code.subList(i + 1, Math.min(code.size(), i + 1 + TEST_DISTANCE)).stream()
                    .map(Instruction::opcode)
                    .dropWhile(ClassEvidence::passesValueOn)
                    .limit(1)
                    .anyMatch(EMPTINESS_TESTS::contains));
  }

  private static boolean passesValueOn(Opcode opcode) {
    return switch (opcode.kind()) {
      case LOAD, STORE, STACK, CONSTANT -> true;
      default -> opcode == Opcode.LCMP;
    };
  }

  private boolean uses(Instruction instruction, Member field, boolean writes) {
    if (instruction instanceof InvokeInstruction call && call.name().stringValue().contains("$")) {
      return methods(field.owner(), call.name().stringValue())
          .filter(ClassEvidence::isAccessor)
          .flatMap(method -> codeOf(method).stream())
          .anyMatch(inner -> inner instanceof FieldInstruction && uses(inner, field, writes));
    }
    return instruction instanceof FieldInstruction access
        && access.name().equalsString(field.name())
        && writes == (access.opcode() == Opcode.PUTFIELD || access.opcode() == Opcode.PUTSTATIC);
  }

  /** Tells whether a compiler has made the method, to stand for a use of a field. */
  private static boolean isAccessor(MethodModel method) {
    return method.methodName().stringValue().matches("(access|[gs]et\\w+)\\$.*")
        && codeOf(method).size() <= ACCESSOR_LENGTH;
  }

  private static boolean calls(MethodModel method, String name) {
    return codeOf(method).stream()
        .anyMatch(each -> each instanceof InvokeInstruction call && call.name().equalsString(name));
  }

  private static List<Instruction> codeOf(MethodModel method) {
    return method.code().stream()
        .flatMap(code -> code.elementStream())
        .filter(Instruction.class::isInstance)
        .map(Instruction.class::cast)
        .toList();
  }

  private Stream<MethodModel> methods(String className, String name) {
    ClassModel type = weaver.index.find(className);
    return type == null
        ? Stream.empty()
        : type.methods().stream().filter(method -> method.methodName().equalsString(name));
  }

  /** Lists a class and its superclasses, as far as they are woven. */
  private Stream<ClassModel> lineage(String className) {
    ClassModel type = weaver.index.isWoven(className) ? weaver.index.find(className) : null;
    if (type == null) {
      return Stream.empty();
    }
    Stream<String> parent = type.superclass().stream().map(ClassIndex::nameOf);
    return Stream.concat(Stream.of(type), parent.flatMap(this::lineage));
  }
}
