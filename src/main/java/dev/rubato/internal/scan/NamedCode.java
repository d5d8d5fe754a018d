package dev.rubato.internal.scan;

import dev.rubato.internal.code.Application;
import dev.rubato.internal.code.ClassCode;
import dev.rubato.internal.code.Code;
import dev.rubato.internal.code.Linker;
import dev.rubato.internal.code.Origin;
import dev.rubato.internal.code.Value;
import dev.rubato.internal.copy.Holdings;
import dev.rubato.internal.proof.Rules;
import dev.rubato.internal.scan.OutsideCalls.Call;
import java.lang.classfile.Annotation;
import java.lang.classfile.AnnotationValue;
import java.lang.classfile.Opcode;
import java.lang.classfile.instruction.ConstantInstruction;
import java.lang.constant.ClassDesc;
import java.lang.reflect.AccessFlag;
import java.lang.reflect.Field;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.WildcardType;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The application's code that no instruction calls, but that a library finds at run time: through a
 * service file, an annotation, or the accessors of an object that it binds to data.
 */
final class NamedCode {
  /** The scan, which takes in what is found. */
  interface Sink {
    void enliven(Class<?> type, @Nullable CallPath site);

    void reach(Code method, @Nullable CallPath site, String verb);
  }

  private static final String VERB = "may have a library call";

  private final Sources sources;
  private final OutsideCalls outside;
  private final Sink scan;
  private final Set<Class<?>> literals = new LinkedHashSet<>();

  /** The libraries that the code calls, each by one of its classes, and where. */
  private final Map<Class<?>, Call> libraries = new LinkedHashMap<>();

  private final Set<Class<?>> bound = new HashSet<>();
  private final Set<Class<?>> made = new HashSet<>();
  private final Set<Class<?>> served = new HashSet<>();

  /** For each class, how many of the libraries were known when its annotations were followed. */
  private final Map<Class<?>, Integer> annotated = new HashMap<>();

  private @Nullable Call serviceLoader;
  private @Nullable Call binder;

  /** Whether a binder gets something that may be any object. */
  private boolean bindsAll;

  private int callsSeen;

  NamedCode(Sources sources, OutsideCalls outside, Sink scan) {
    this.sources = sources;
    this.outside = outside;
    this.scan = scan;
  }

  void addLiteral(Class<?> type) {
    literals.add(type);
  }

  /** Gives the scan all that its calls and its live classes so far lead to. */
  void follow(List<Class<?>> live) {
    for (; callsSeen < outside.all().size(); callsSeen++) {
      note(outside.all().get(callsSeen));
    }
    if (serviceLoader != null) {
      for (Class<?> service : literals) {
        provide(service, serviceLoader);
      }
    }
    if (libraries.isEmpty()) {
      return;
    }
    for (Class<?> type : live) {
      if (binder != null
          && (bindsAll || bound.stream().anyMatch(it -> it.isAssignableFrom(type)))) {
        bind(type, binder);
      }
      if (!Objects.equals(annotated.put(type, libraries.size()), libraries.size())) {
        followAnnotations(type, null);
      }
    }
    for (Class<?> home : sources.homes) {
      for (String name : Origin.of(home).services()) {
        Class<?> service = Linker.load(name, home);
        Call user = service == null ? null : callInto(service);
        if (service != null && user != null) {
          provide(service, user);
        }
      }
    }
  }

  private void note(Call call) {
    if (call.owner() == ServiceLoader.class) {
      serviceLoader = call;
    } else if (outside.isOfLibrary(call)) {
      libraries.putIfAbsent(call.owner(), call);
    }
    if (outside.isOfLibrary(call) && Rules.binds(call.owner())) {
      binder = call;
      bindsAll |= call.arguments().isEmpty() && !call.descriptor().startsWith("()");
      call.arguments().forEach(argument -> bind(argument, call));
    }
  }

  private @Nullable Call callInto(Class<?> library) {
    return libraries.values().stream()
        .filter(call -> Application.isSameOrganisation(call.owner().getName(), library.getName()))
        .findFirst()
        .orElse(null);
  }

  private void provide(Class<?> service, Call site) {
    if (!served.add(service)) {
      return;
    }
    NamedCode.class.getModule().addUses(service);
    for (Class<?> home : sources.homes) {
      try {
        ServiceLoader.load(service, home.getClassLoader()).stream()
            .forEach(provider -> make(provider.type(), site));
      } catch (ServiceConfigurationError broken) {
        // The body gets the same error, and no provider beyond it.
      }
    }
  }

  private void bind(Value argument, Call call) {
    Class<?> type = argument.type();
    if (argument.instruction() instanceof ConstantInstruction literal) {
      type =
          literal.constantValue() instanceof ClassDesc name
              ? Linker.load(name, argument.code())
              : String.class;
    }
    if (type == null) {
      bindsAll |= argument.is(Opcode.AALOAD) || argument.is(Opcode.ANEWARRAY);
    } else if (sources.code(type) != null) {
      bind(type, call);
      classesIn(type.getGenericSuperclass()).forEach(named -> bind(named, call)); // a type token
    } else {
      bindsAll |=
          type == Object.class
              || type == Class.class
              || Iterable.class.isAssignableFrom(type)
              || Map.class.isAssignableFrom(type);
    }
  }

  /**
   * Takes in what a library calls to read or build an instance, and does the same for its fields.
   */
  private void bind(Class<?> type, Call call) {
    if (sources.code(type) == null || !bound.add(type)) {
      return;
    }
    make(type, call);
    followAnnotations(type, call);
    for (Class<?> each : sources.linker.supertypes(type)) {
      ClassCode code = sources.code(each);
      for (Code method : code == null ? List.<Code>of() : code.methods()) {
        if (isAccessor(method)
            || method.annotations().stream().anyMatch(it -> isOfLibrary(it, each))) {
          scan.reach(method, call.site(), VERB);
        }
      }
    }
    for (Field field : Holdings.references(type)) {
      classesIn(field.getGenericType()).forEach(named -> bind(named, call));
    }
  }

  private boolean isOfLibrary(Annotation annotation, Class<?> from) {
    Class<?> type = Linker.load(annotation.classSymbol(), from);
    return type != null && (callInto(type) != null || type.getSimpleName().matches("(Json|Xml).*"));
  }

  private static boolean isAccessor(Code method) {
    int parameters = method.type().parameterCount();
    Class<?> owner = method.owner().type();
    return method.is(AccessFlag.PUBLIC)
        && !method.is(AccessFlag.STATIC)
        && (method.name().matches(parameters == 0 ? "(get|is)\\p{Lu}.*" : "set\\p{Lu}.*")
            || (parameters == 0
                && owner.isRecord()
                && Arrays.stream(owner.getRecordComponents())
                    .anyMatch(it -> it.getName().equals(method.name()))));
  }

  /**
   * Takes in the classes that annotations name: all of them for a binder, else those of its own.
   */
  private void followAnnotations(Class<?> type, @Nullable Call binding) {
    for (Class<?> each : sources.linker.supertypes(type)) {
      ClassCode code = sources.code(each);
      if (code != null) {
        List<Annotation> all = new ArrayList<>(code.annotations());
        all.addAll(code.annotationsOfField(null));
        for (Code method : code.methods()) {
          all.addAll(method.annotations());
          method.annotations().forEach(annotation -> reachIfCalled(method, annotation));
        }
        all.forEach(annotation -> follow(annotation, each, binding, new HashSet<>()));
      }
    }
  }

  /** An event bus, say, calls the methods that bear an annotation of its own package. */
  private void reachIfCalled(Code method, Annotation annotation) {
    for (Call call : libraries.values()) {
      if (call.owner().getPackageName().equals(annotation.classSymbol().packageName())) {
        scan.reach(method, call.site(), VERB);
      }
    }
  }

  private void follow(
      Annotation annotation, Class<?> from, @Nullable Call binding, Set<Class<?>> seen) {
    Class<?> type = Linker.load(annotation.classSymbol(), from);
    ClassCode own = type == null || sources.isLibrary(type) ? null : sources.linker.code(type);
    if (own != null && seen.add(own.type())) { // as a constraint names its validator
      own.annotations().forEach(meta -> follow(meta, own.type(), binding, seen));
    }
    Call user = binding != null || type == null ? binding : callInto(type);
    Deque<AnnotationValue> values = new ArrayDeque<>();
    annotation.elements().forEach(element -> values.add(element.value()));
    while (user != null && !values.isEmpty()) {
      switch (values.remove()) {
        case AnnotationValue.OfArray array -> values.addAll(array.values());
        case AnnotationValue.OfAnnotation inner -> follow(inner.annotation(), from, user, seen);
        case AnnotationValue.OfClass named -> make(Linker.load(named.classSymbol(), from), user);
        default -> {}
      }
    }
  }

  /** Takes in a class that a library instantiates. */
  private void make(@Nullable Class<?> type, Call call) {
    ClassCode code = type == null ? null : sources.code(type);
    if (code != null && made.add(code.type())) {
      scan.enliven(code.type(), call.site());
      for (Code method : code.methods()) {
        if ((method.isConstructor() && !Linker.isEnum(code.type()))
            || method.name().equals("provider")) {
          scan.reach(method, call.site(), VERB);
        }
      }
    }
  }

  /** The classes that a type names: itself, its arguments and its elements. */
  static List<Class<?>> classesIn(@Nullable Type type) {
    List<Class<?>> named = new ArrayList<>();
    if (type instanceof Class<?> raw) {
      named.addAll(raw.isArray() ? classesIn(raw.getComponentType()) : List.of(raw));
    } else if (type instanceof ParameterizedType generic) {
      named.addAll(classesIn(generic.getRawType()));
      Arrays.stream(generic.getActualTypeArguments()).forEach(it -> named.addAll(classesIn(it)));
    } else if (type instanceof WildcardType wildcard) {
      named.addAll(classesIn(wildcard.getUpperBounds()[0]));
    }
    return named;
  }
}
