package dev.rubato.internal.scan;

import dev.rubato.function.Shareable;
import dev.rubato.internal.code.ClassCode;
import dev.rubato.internal.code.ClassNames;
import dev.rubato.internal.code.Usages;
import dev.rubato.internal.copy.Fields;
import dev.rubato.internal.copy.JdkTypes;
import dev.rubato.internal.copy.Shareability;
import dev.rubato.internal.copy.TypeRules;
import dev.rubato.internal.proof.FieldProof;
import dev.rubato.internal.proof.Role;
import dev.rubato.internal.proof.Rule;
import dev.rubato.internal.proof.Rule.Verdict;
import dev.rubato.internal.proof.Rules;
import dev.rubato.internal.proof.TableMethods;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Judges a field that every Ractor can reach: a static field, or a field of an enum's constants.
 * Ruby's rules for constants and class variables.
 */
final class GlobalState {
  /**
   * Why a field is refused.
   *
   * @param problem what follows the field's name in the message
   */
  record Fault(String problem, String remedy) {}

  private static final String IF_SAFE =
      "If it is safe to share as it is, mark the field @Shareable, or pass its class to Sharing.trust.";

  private final Sources sources;

  private final Field field;
  private final Class<?> owner;
  private final Contents contents;

  /** Adds what a field that passes may hold to {@code contents}. */
  GlobalState(Sources sources, Field field, Contents contents) {
    this.sources = sources;

    this.field = field;
    this.owner = field.getDeclaringClass();
    this.contents = contents;
  }

  static String name(Field field) {
    return ClassNames.of(field.getDeclaringClass()) + "." + field.getName();
  }

  /** Returns null if the field may be used. */
  @Nullable Fault judge() {
    // Compilers and coverage tools mark their fields synthetic: $VALUES, $SwitchMap, $jacocoData.
    if (field.isSynthetic()
        || field.isAnnotationPresent(Shareable.class)
        || Sources.isTrusted(owner)) {
      return null;
    }
    Rule rule = Rules.of(owner);
    if (rule != null && rule.names("named").contains(field.getName())) {
      return null;
    }
    ClassCode code = sources.code(owner);
    if (code == null) {
      return Modifier.isFinal(field.getModifiers()) || !isStatic() ? null : variableOfLibrary();
    }
    // Kotlin reads even a private constant through accessors that any class of its module may call.
    Usages usages = code.isKotlin() ? wholeModule() : sources.usages;
    var fields = new FieldProof(usages, owner);
    Role role = fields.role(field);
    if (role == Role.VARIABLE || role == Role.CACHE) {
      return role == Role.CACHE && TypeRules.admitsChanges(field, false) ? null : variable();
    }
    if (role != Role.FIXED) {
      contents.types().addAll(NamedCode.classesIn(field.getGenericType()));
    }
    if (role == Role.GUARDED) {
      return TypeRules.admitsChanges(field, false)
          ? null
          : code.declaresVariable(field.getName()) ? variable() : judgeValues(Role.FIXED);
    }
    InitialiserProof proof = new InitialiserProof(sources, contents);
    if (proof.prove(field) && !(proof.restsOnKotlin() && isChanged())) {
      return null;
    }
    boolean proven =
        role.isTable()
            && TypeRules.coversElements(field.getGenericType())
            && new InitialiserProof(sources, contents).proveAll(fields.comparators(), false);
    return proven ? null : judgeValues(role);
  }

  private Usages wholeModule() {
    return new Usages(sources.linker, owner, true);
  }

  /** Java code can change a collection that is read-only to Kotlin. */
  private boolean isChanged() {
    return wholeModule().accesses(field).stream()
        .flatMap(read -> read.uses().stream())
        .anyMatch(use -> use.isReceiver() && TableMethods.changes(use.at().calledName()));
  }

  /** Whether this is a variable of jshell, which can't be final. A body may read its value. */
  boolean isOfShell() {
    return owner.getName().startsWith("REPL.$") && owner.getEnclosingClass() == null;
  }

  private boolean isStatic() {
    return Modifier.isStatic(field.getModifiers());
  }

  /** The last resort, because it initialises the class. */
  @Nullable Fault judgeValues(Role role) {
    if (!field.trySetAccessible()) {
      return closedPackage();
    }
    List<? extends @Nullable Object> values;
    try {
      values = read();
    } catch (LinkageError failedToInitialise) {
      // The class is unusable for good, so nothing is shared through it. The body gets the error.
      return null;
    }
    for (Object value : values) {
      if (value == null && isBeingInitialised()) {
        return notYetAssigned();
      }
      String reason = whyNot(value, role);
      if (reason != null) {
        return unshareable(reason);
      }
    }
    return null;
  }

  private List<? extends @Nullable Object> read() {
    if (isStatic()) {
      return Collections.singletonList(Fields.get(field, null));
    }
    Object[] constants = (owner.isEnum() ? owner : owner.getSuperclass()).getEnumConstants();
    if (constants == null) {
      return Collections.singletonList(null); // this thread is still creating them
    }
    return Arrays.stream(constants)
        .filter(owner::isInstance)
        .map(it -> Fields.get(field, it))
        .toList();
  }

  private @Nullable String whyNot(@Nullable Object value, Role role) {
    if (value == null || !role.isTable()) {
      return whyNot(value, field.getGenericType(), name(field));
    }
    List<@Nullable Object> elements = new ArrayList<>();
    Shareability.forEachElement(value, elements::add);
    Object order = JdkTypes.comparatorOf(value);
    for (Object element : elements) {
      String reason =
          whyNot(element, Object.class, name(field) + (element == order ? ".comparator()" : "[…]"));
      if (reason != null) {
        return reason;
      }
    }
    return null;
  }

  private @Nullable String whyNot(@Nullable Object value, Type declared, String name) {
    if (value == null || isEmptyArray(value)) {
      return null;
    }
    if (InitialiserProof.isPerThread(value.getClass())) {
      contents.types().add(value.getClass());
      return whyNotPerThread(value, name);
    }
    Rule rule = Rules.of(value.getClass());
    if (rule != null && rule.verdict() == Verdict.CONSTANT) {
      contents.types().add(value.getClass());
      return null;
    }
    if (rule != null && rule.verdict() == Verdict.LAZY) {
      return whyNotLazy(value, declared, name, rule);
    }
    return whyNotShared(value, declared, name);
  }

  /** Its function runs once, here if its type leaves the result open, as an initialiser would. */
  private @Nullable String whyNotLazy(Object lazy, Type declared, String name, Rule rule) {
    if (TypeRules.admitsElements(declared, false)) {
      contents.types().addAll(NamedCode.classesIn(declared));
      contents.values().add(lazy);
      return null;
    }
    String getter = rule.names("by").getFirst();
    return whyNot(rule.call(lazy, getter), Object.class, name + "." + getter + "()");
  }

  private @Nullable String whyNotShared(@Nullable Object value, Type declared, String name) {
    contents.values().add(value);
    return Shareability.whyNot(value, declared, name);
  }

  /** Each thread has a value of its own, but the fields of a subclass are common to all. */
  private @Nullable String whyNotPerThread(Object variable, String name) {
    for (Class<?> type = variable.getClass();
        sources.code(type) != null;
        type = type.getSuperclass()) {
      for (Field own : type.getDeclaredFields()) {
        if (Modifier.isStatic(own.getModifiers()) || own.isAnnotationPresent(Shareable.class)) {
          continue;
        }
        String path = name + "." + own.getName().replace("val$", "");
        if (!Modifier.isFinal(own.getModifiers())) {
          return path + " is not final, and all threads share it";
        }
        String reason =
            whyNotShared(
                own.trySetAccessible() ? Fields.get(own, variable) : null,
                own.getGenericType(),
                path);
        if (reason != null) {
          return reason;
        }
      }
    }
    return null;
  }

  private static boolean isEmptyArray(Object value) {
    return value.getClass().isArray() && Array.getLength(value) == 0;
  }

  private boolean isBeingInitialised() {
    return StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE)
        .walk(frames -> frames.anyMatch(this::initialisesOwner));
  }

  private boolean initialisesOwner(StackWalker.StackFrame frame) {
    return frame.getDeclaringClass() == owner && frame.getMethodName().equals("<clinit>");
  }

  private Fault variable() {
    return new Fault(
        isStatic() ? "a static field that is not final:" : "a field of an enum that is not final:",
        "Make a constant final, and a counter a final AtomicLong. Keep other state in one Ractor"
            + " and send it messages. "
            + IF_SAFE);
  }

  private Fault variableOfLibrary() {
    return new Fault(
        "a static field that is not final:",
        "Read it into a local variable outside the body. If it is safe to share as it is, call"
            + " Sharing.trust(%s.class).".formatted(ClassNames.of(owner)));
  }

  private Fault unshareable(String reason) {
    String remedy =
        field.getType().isArray()
            ? "Make it private and only index it, or replace it with List.of(...) or a frozen array"
                + " from Sharing.makeShareable. "
            : "Make a constant immutable (List.copyOf, Map.copyOf, Sharing.makeShareable). Create"
                + " other state inside the body, or keep it in a RactorLocal or ThreadLocal. ";
    return new Fault("which is not shareable:\n  " + reason, remedy + IF_SAFE);
  }

  private Fault notYetAssigned() {
    return new Fault(
        "which can't be checked, because " + ClassNames.of(owner) + " has not assigned it yet:",
        "Declare the field above the static initialiser that starts the body. " + IF_SAFE);
  }

  private Fault closedPackage() {
    return new Fault(
        "a %s that is not known to be shareable and can't be read:"
            .formatted(field.getType().getTypeName()),
        "Add `%s` to module %s, so that its value can be checked. %s"
            .formatted(Fields.opensDirective(owner), owner.getModule().getName(), IF_SAFE));
  }
}
