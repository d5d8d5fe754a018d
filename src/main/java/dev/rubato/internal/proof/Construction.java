package dev.rubato.internal.proof;

import dev.rubato.internal.code.ClassCode;
import dev.rubato.internal.code.Code;
import dev.rubato.internal.code.Flow.Use;
import dev.rubato.internal.code.Linker;
import dev.rubato.internal.code.Usages;
import dev.rubato.internal.code.Value;
import java.lang.classfile.Annotation;
import java.lang.classfile.Opcode;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Tells the accesses to a field that happen before anybody else can have its object. */
final class Construction {
  private static final Set<String> INJECTORS =
      Set.of(
          "Autowired",
          "Inject",
          "Resource",
          "Value",
          "PostConstruct",
          "PersistenceContext",
          "PersistenceUnit",
          "ConfigProperty");

  private static final Set<String> COMPONENTS =
      Set.of(
          "Component",
          "Service",
          "Repository",
          "Controller",
          "RestController",
          "Named",
          "Singleton",
          "ApplicationScoped");

  private final Usages usages;
  private final Class<?> subject;
  private final Set<Value> assumed = new HashSet<>();

  /** For the instances of exactly one class, or for its static fields. */
  Construction(Usages usages, Class<?> subject) {
    this.usages = usages;
    this.subject = subject;
  }

  /** Whether a container sets this field or calls this method before it hands out the object. */
  static boolean isInjected(List<Annotation> annotations) {
    return annotations.stream().map(Construction::simpleName).anyMatch(INJECTORS::contains);
  }

  /** Whether a container makes the instances of this class. */
  static boolean isComponent(ClassCode code) {
    return code.annotations().stream().map(Construction::simpleName).anyMatch(COMPONENTS::contains);
  }

  static String simpleName(Annotation annotation) {
    String name = annotation.classSymbol().displayName();
    return name.substring(name.lastIndexOf('$') + 1);
  }

  boolean covers(Value access, Field field) {
    boolean global = Modifier.isStatic(field.getModifiers()) || Linker.isEnum(subject);
    if (global
        && access.code().owner().type() == field.getDeclaringClass()
        && usages.onlyInitialises(access.code())) {
      return true;
    }
    assumed.clear();
    return !Modifier.isStatic(field.getModifiers()) && isUnderWay(access.operand(0));
  }

  private boolean isUnderWay(Use use) {
    return usages.deeper(() -> use.values().stream().allMatch(this::isUnderWay), false);
  }

  private boolean isUnderWay(Value object) {
    Code code = object.code();
    if (!assumed.add(object) || object.is(Opcode.NEW) || object.calledName().equals("clone")) {
      return true;
    }
    if (object.isThis()) {
      Class<?> owner = code.owner().type();
      boolean unrelated = !owner.isAssignableFrom(subject) && !Linker.isEnum(owner);
      if (unrelated
          || code.isConstructor()
          || code.name().matches("readObject(NoData)?|afterPropertiesSet")
          || isInjected(code.annotations())) {
        return true;
      }
    }
    Code factory = usages.linker().onlyTarget(object);
    List<Use> sources = factory != null ? factory.returns() : usages.arguments(object);
    // A method that nothing calls is there for reflection.
    return sources != null && !sources.isEmpty() && sources.stream().allMatch(this::isUnderWay);
  }
}
