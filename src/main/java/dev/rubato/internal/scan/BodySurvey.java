package dev.rubato.internal.scan;

import static java.util.Objects.requireNonNull;

import dev.rubato.error.IsolationException;
import dev.rubato.internal.code.Application;
import dev.rubato.internal.code.ClassCode;
import dev.rubato.internal.code.ClassNames;
import dev.rubato.internal.code.Flow;
import dev.rubato.internal.code.Flow.Use;
import dev.rubato.internal.code.Linker;
import dev.rubato.internal.code.Origin;
import dev.rubato.internal.code.Platform;
import dev.rubato.internal.code.Usages;
import dev.rubato.internal.code.Value;
import dev.rubato.internal.copy.Holdings;
import dev.rubato.internal.copy.Shareability;
import dev.rubato.internal.proof.ClassProof;
import dev.rubato.internal.proof.Role;
import java.io.Serializable;
import java.lang.classfile.Opcode;
import java.lang.classfile.instruction.InvokeDynamicInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Checks every body in a directory or jar without running one, as far as its code alone tells. */
public final class BodySurvey {
  private final List<String> faults = new ArrayList<>();

  private BodySurvey() {}

  /** One message for each body that would be refused. */
  public static List<String> faults(Class<?> member) {
    List<String> files = Platform.contains(member) ? List.of() : Origin.of(member).files("");
    if (files.isEmpty()) {
      throw new IllegalArgumentException(
          member.getName()
              + " does not lie in a directory or jar of an application. Name a class of yours that does.");
    }
    Application.include(member);
    Shareability.loadRules(member.getClassLoader());
    var survey = new BodySurvey();
    Application application = Application.around(Set.of(member));
    for (String file : files.stream().filter(name -> name.endsWith(".class")).sorted().toList()) {
      Class<?> type = Linker.load(file.substring(0, file.lastIndexOf('.')), member);
      if (type != null && application.contains(type)) {
        survey.checkClass(type);
      }
    }
    return List.copyOf(survey.faults);
  }

  /** The interface by which Rubato takes this type as a body, a job or the function of a box. */
  private static @Nullable Class<?> roleOf(Linker linker, @Nullable Class<?> type) {
    return linker.supertypes(type).stream()
        .filter(
            it ->
                it.isInterface()
                    && Platform.isRubato(it)
                    && Serializable.class.isAssignableFrom(it))
        .filter(it -> it.getNestHost().getSimpleName().matches("Ractor|RactorPool|Owned|Sender"))
        .findFirst()
        .orElse(null);
  }

  private void checkClass(Class<?> type) {
    var usages = new Usages(new Linker(), type, false);
    Class<?> role = roleOf(usages.linker(), type);
    if (role != null && !Modifier.isAbstract(type.getModifiers())) {
      String name = "the body " + ClassNames.of(type);
      check(
          type,
          role,
          name,
          obstacle(usages, type, new HashSet<>()),
          scan -> scan.admitBody(ScannedClass.ofClass(type), List.of()));
    }
    ClassCode code = usages.linker().code(type);
    for (Value site : code == null ? List.<Value>of() : code.instructions()) {
      if (site.instruction() instanceof InvokeDynamicInstruction lambda
          && !site.handles().isEmpty()
          && !site.code().name().equals("$deserializeLambda$")) {
        checkLambda(usages, site, lambda);
      }
    }
  }

  private void checkLambda(Usages usages, Value site, InvokeDynamicInstruction lambda) {
    Class<?> role = roleOf(usages.linker(), site.type());
    if (role == null) {
      return;
    }
    Class<?> home = site.code().owner().type();
    List<ClassDesc> given = new ArrayList<>(lambda.typeSymbol().parameterList());
    String obstacle = null;
    int slot = 0;
    for (ClassDesc capture : given) {
      if (obstacle == null) {
        obstacle =
            obstacle(
                usages,
                capture.isArray() ? Object[].class : Linker.load(capture, home),
                List.of(site.operand(slot)),
                new HashSet<>());
      }
      slot += Flow.slots(capture);
    }
    given.addAll(((MethodTypeDesc) lambda.bootstrapArgs().get(2)).parameterList());
    var target = new ScannedClass.Target(site.handles().getFirst(), given);
    String name = "the body in " + site.code().describe(site.index());
    check(home, role, name, obstacle, scan -> scan.admitTarget(target, home));
  }

  private void check(
      Class<?> home,
      Class<?> role,
      String name,
      @Nullable String obstacle,
      Consumer<Reachability> firstSteps) {
    if (obstacle != null) {
      faults.add(
          name
              + " captures what is not shareable:\n  "
              + obstacle
              + "\nCapture only immutable values, and pass the rest as the argument.");
      return;
    }
    boolean inBox = role.getNestHost().getSimpleName().matches("Owned|Sender");
    var scan = new Reachability(new Sources(Set.of(home)), inBox);
    try {
      scan.run(name, () -> firstSteps.accept(scan));
    } catch (IsolationException refusal) {
      faults.add(requireNonNull(refusal.getMessage()));
    }
  }

  /** Why a variable of some type, filled at some places, is sure to hold what is not shareable. */
  private static @Nullable String obstacle(
      Usages usages, @Nullable Class<?> declared, List<Use> stores, Set<Class<?>> seen) {
    List<@Nullable Class<?>> classes = new ArrayList<>();
    stores.forEach(
        store ->
            store.values().stream()
                .filter(it -> it.is(Opcode.NEW))
                .forEach(it -> classes.add(it.type())));
    if (classes.isEmpty()) {
      classes.add(declared);
    }
    return classes.stream()
        .map(type -> obstacle(usages, type, seen))
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(null);
  }

  private static @Nullable String obstacle(
      Usages usages, @Nullable Class<?> type, Set<Class<?>> seen) {
    if (type == null
        || (Modifier.isAbstract(type.getModifiers()) && !type.isArray())
        || !seen.add(type)) {
      return null;
    }
    if (Shareability.excludes(type)) {
      return type.isArray() ? "an array" : "a " + type.getTypeName();
    }
    for (Field field : Application.isLibrary(type) ? List.<Field>of() : Holdings.references(type)) {
      String reason =
          ClassProof.of(type).role(field) == Role.FIXED
              ? obstacle(usages, field.getType(), usages.stores(field), seen)
              : null;
      if (reason != null) {
        return ClassNames.of(type)
            + "."
            + field.getName()
            + (reason.matches("an? .*") ? " is " : " holds ")
            + reason;
      }
    }
    return null;
  }
}
