package dev.rubato.internal.copy;

import dev.rubato.internal.code.Platform;
import dev.rubato.internal.proof.Role;
import dev.rubato.internal.proof.Rule;
import dev.rubato.internal.proof.Rule.Verdict;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Proxy;
import java.lang.reflect.Type;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A class whose fields look mutable, but which its bytecode or a rule shows to be safe if certain
 * things that it holds are. Those are its parts. It never makes a copy.
 */
final class ProofShape extends Shape {
  /** A part, the path to it, and the type that its holder declares for it. */
  private record Part(@Nullable Object value, String step, Type declared) {}

  private final @Nullable Rule rule;

  /** The fields whose contents decide. */
  private final Map<Field, Role> open;

  /** Whether it takes in values of its type arguments, which only a declaration shows. */
  private final boolean container;

  private ProofShape(Class<?> type, @Nullable Rule rule, Map<Field, Role> open, boolean container) {
    super(Kind.FROZEN);
    this.rule = rule;
    this.open = open;
    this.container = container;
    classNumber = ClassSet.numberOf(type);
    mayShare = true;
  }

  /**
   * Returns null if a rule's application subclass, or the bytecode, shows no more than the fields.
   */
  static @Nullable ProofShape of(Class<?> type, @Nullable Rule rule) {
    Map<Field, Role> open = new LinkedHashMap<>();
    boolean container = rule != null && rule.verdict() == Verdict.CONTAINER;
    boolean telling = rule != null || Proxy.isProxyClass(type);
    for (Field field : fieldsToProve(type, rule)) {
      if (!TypeRules.isVariable(field) && TypeRules.isSettled(field)) {
        continue;
      }
      if (Platform.contains(field.getDeclaringClass()) || !field.trySetAccessible()) {
        return null;
      }
      Role role = TypeRules.roleOf(type, field);
      boolean changes = role == Role.CACHE || role == Role.GUARDED;
      if (role == Role.VARIABLE || (changes && !TypeRules.admitsChanges(field, true))) {
        return null;
      }
      container |=
          changes
              ? !TypeRules.admitsChanges(field, false)
              : role == Role.CONTAINER && mentionsVariables(field.getGenericType());
      telling |= TypeRules.isVariable(field) || (role != Role.FIXED && role != Role.IMMUTABLE);
      if (!changes) {
        open.put(field, role);
      }
    }
    return telling ? new ProofShape(type, rule, open, container) : null;
  }

  /**
   * A rule covers a library's fields. What a subclass in the application adds is its own affair.
   */
  private static List<Field> fieldsToProve(Class<?> type, @Nullable Rule rule) {
    if (rule == null) {
      return Proxy.isProxyClass(type) ? List.of() : TypeRules.fields(type);
    }
    List<Field> fields = new ArrayList<>();
    for (Class<?> each = type;
        !rule.isUnconditional()
            && Holdings.isApplications(each)
            && !each.getName().equals(rule.type());
        each = each.getSuperclass()) {
      Arrays.stream(each.getDeclaredFields())
          .filter(it -> !Modifier.isStatic(it.getModifiers()))
          .forEach(fields::add);
    }
    return fields;
  }

  private static boolean mentionsVariables(Type container) {
    return !TypeRules.admitsElements(container, false) && TypeRules.admitsElements(container, true);
  }

  /** Whether its instances change, so that a copy would part from the original. */
  boolean isLive() {
    return rule != null ? rule.verdict() != Verdict.SHAREABLE : open.containsValue(Role.CONTAINER);
  }

  private List<Part> list(Object original) {
    List<Part> parts = new ArrayList<>();
    if (rule == null && Proxy.isProxyClass(original.getClass())) {
      parts.add(new Part(Proxy.getInvocationHandler(original), ".<handler>", Object.class));
    }
    open.forEach(
        (field, role) -> {
          Object value = Fields.get(field, original);
          String step = "." + field.getName().replace("val$", "");
          if (role.isTable()) {
            forEachElement(
                value, field.getType(), it -> parts.add(new Part(it, step + "[…]", Object.class)));
          } else {
            parts.add(new Part(value, step, field.getGenericType()));
          }
        });
    if (rule != null) {
      for (String test : rule.names("if")) {
        if (!Boolean.TRUE.equals(rule.call(original, test))) {
          throw new Refusal(", whose " + test + "() is false", "");
        }
      }
      for (String method : rule.names("holds")) {
        Object held = rule.call(original, method);
        String step = "." + method + "()";
        if (held != null && rule.givesSeveral(original, method)) {
          forEachElement(
              held, held.getClass(), it -> parts.add(new Part(it, step + "[…]", Object.class)));
        } else {
          parts.add(new Part(held, step, Object.class));
        }
      }
      if (rule.verdict() != Verdict.SHAREABLE) {
        Holdings.callbacks(original)
            .forEach(it -> parts.add(new Part(it, ".<callback>", Object.class)));
      }
    }
    return parts;
  }

  /** Takes in what a table holds, and its comparator. Anything else stands for itself. */
  static void forEachElement(
      @Nullable Object table, Class<?> declared, Consumer<@Nullable Object> action) {
    if (table == null || table instanceof BitSet) {
      return;
    }
    action.accept(JdkTypes.comparatorOf(table));
    switch (table) {
      case Object[] array when declared.isArray() && declared.getComponentType().isArray() ->
          Arrays.asList(array)
              .forEach(row -> forEachElement(row, declared.getComponentType(), action));
      case Object[] array -> Arrays.asList(array).forEach(action);
      case Iterable<?> all when !(all instanceof Path) -> all.forEach(action);
      case Iterator<?> rest -> rest.forEachRemaining(action);
      case Map<?, ?> map -> {
        map.keySet().forEach(action);
        map.values().forEach(action);
      }
      default -> action.accept(table.getClass().isArray() ? null : table);
    }
  }

  @Override
  @Nullable Object[] parts(Object original) {
    return list(original).stream().map(Part::value).toArray();
  }

  @Override
  String step(Object original, int part) {
    List<Part> parts = list(original);
    return part < parts.size() ? parts.get(part).step : ".<callback>";
  }

  @Override
  Object create(Object original, @Nullable Object[] parts) {
    throw new AssertionError("a proof copies nothing");
  }

  /** The search for callbacks is long, and so always worth remembering. */
  @Override
  int cost(int partCount) {
    return rule != null && isLive() ? KnownShareable.WORTHWHILE : partCount;
  }

  @Override
  void prove(Object value) {
    if (!container) {
      super.prove(value);
    }
  }

  @Override
  boolean holdsFor(Object value, Pass within) {
    var walk = new Walk(Object.class, within.familiar);
    boolean holds = walk.obstacle(value) == null;
    walk.strangers.forEach(within::note);
    return holds;
  }

  @Override
  @Nullable Refusal obstacle(Object value) {
    return new Walk(Object.class, Familiar.NOTHING).obstacle(value);
  }

  /** A walk that copies nothing, and stops at the first object that is not shareable. */
  static final class Walk extends GraphWalk {
    private final Type rootType;
    private @Nullable Object root;

    Walk(Type rootType, Familiar familiar) {
      super(familiar);
      this.rootType = rootType;
    }

    /** Null if the value is shareable. */
    @Nullable Refusal obstacle(Object value) {
      root = value;
      try {
        walk(value);
        return null;
      } catch (Refusal refusal) {
        return refusal;
      }
    }

    @Override
    Shape shapeOf(Object value) {
      Shape shape = Shapes.of(value);
      boolean empty = value != root && value.getClass().isArray() && Array.getLength(value) == 0;
      return empty ? Shape.shared() : shape.proof != null ? shape.proof : shape;
    }

    @Override
    void admit(WalkNode node) {
      if (node.shape.kind != Kind.FROZEN) {
        throw new Refusal(node.shape.whyMutable(), "");
      }
      if (node.shape instanceof ProofShape shape && shape.container) {
        admitContainer(node, shape.rule != null);
      }
    }

    private void admitContainer(WalkNode node, boolean ruled) {
      WalkNode holder = node.parent;
      Type declared = holder == null ? rootType : Object.class;
      boolean trustsVariables = false;
      if (holder != null && holder.shape instanceof ProofShape shape && !shape.open.isEmpty()) {
        declared = shape.list(holder.original).get(node.place).declared;
        trustsVariables = shape.container;
      }
      if (declared == Object.class) {
        throw new Refusal(
            ", which is shareable only in a final field whose type says what it may hold", "");
      }
      boolean holdsNothing =
          declared instanceof Class<?> type
              && type.getTypeParameters().length == 0
              && node.original.getClass().getTypeParameters().length == 0;
      Class<?> actual = node.original.getClass();
      for (Class<?> each = actual; !Platform.contains(each); each = each.getSuperclass()) {
        // A subclass may fix type arguments that the declaration does not show.
        if (each.getGenericSuperclass() instanceof ParameterizedType base
            && !TypeRules.admitsElements(base, true)) {
          throw mayHoldAnything(base);
        }
      }
      boolean showsAll =
          ruled
              || !(declared instanceof ParameterizedType generic)
              || generic.getActualTypeArguments().length >= actual.getTypeParameters().length;
      if (!holdsNothing && !(showsAll && TypeRules.admitsElements(declared, trustsVariables))) {
        throw mayHoldAnything(declared);
      }
    }

    private static Refusal mayHoldAnything(Type declared) {
      return new Refusal(
          ", which as a " + declared.getTypeName() + " may hold what is not shareable", "");
    }
  }
}
