package dev.rubato.internal.explore.model;

import static dev.rubato.internal.weave.Probe.PROCEED;

import dev.rubato.internal.explore.run.VirtualClock;
import dev.rubato.internal.weave.NameSet;
import dev.rubato.internal.weave.Site;
import dev.rubato.internal.weave.Site.Member;
import dev.rubato.internal.weave.Site.Trait;
import dev.rubato.internal.weave.Weaver;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Reflection and method handles, which take the steps of the access or call that they stand for.
 */
final class ReflectionModel implements Model {
  private static final NameSet ACCESSORS =
      NameSet.of(
          "get getBoolean getByte getChar getShort getInt getLong getFloat getDouble"
              + " set setBoolean setByte setChar setShort setInt setLong setFloat setDouble");

  /** A handle that does what another does, given these arguments first. */
  private record Bound(MethodHandle origin, List<@Nullable Object> leading) {}

  private final Model general;

  ReflectionModel(Model general) {
    this.general = general;
  }

  /** The accessors of {@link java.lang.reflect.Array}. */
  static Object onArray(Call call) {
    Object array = call.argument(0, Object.class);
    if (array.getClass().isArray()) {
      Set<Trait> traits = call.name().startsWith("set") ? Set.of(Trait.WRITE) : Set.of();
      Site site = call.site.standingFor(new Member(call.site.member.owner(), "[]", ""), traits);
      call.run.code.loader().probe().element(array, call.argument(1, Integer.class), site);
    }
    return PROCEED;
  }

  @Override
  public @Nullable Object apply(Call call) throws Throwable {
    String name = call.name();
    return switch (call.receiver()) {
      case Field field when ACCESSORS.contains(name) ->
          access(call, field, call.arguments[0], name.startsWith("set"));
      case Method method when name.equals("invoke") ->
          invoke(call, method, call.arguments[0], spread(call.arguments[1]));
      case Executable constructor when name.equals("newInstance") ->
          invoke(call, constructor, null, spread(call.arguments[0]));
      case MethodHandle handle when name.startsWith("invoke") -> invoke(call, handle);
      case MethodHandle handle when name.equals("bindTo") -> adapt(call, handle, call.arguments);
      case MethodHandle handle when name.equals("asType") || name.equals("asFixedArity") ->
          adapt(call, handle);
      default -> general.apply(call);
    };
  }

  private static Object access(Call call, Field field, @Nullable Object target, boolean writes) {
    Site site = call.run.code.weaver.access(call.site, field, writes);
    if (site != null && Modifier.isStatic(field.getModifiers())) {
      call.run.code.loader().probe().staticField(site);
    } else if (site != null && target != null && field.getDeclaringClass().isInstance(target)) {
      call.run.code.loader().probe().field(target, site);
    }
    return PROCEED;
  }

  private static @Nullable Object invoke(
      Call call, Executable callee, @Nullable Object target, List<@Nullable Object> arguments)
      throws Throwable {
    Weaver weaver = call.run.code.weaver;
    Member member = memberOf(call, callee);
    Object receiver = takesReceiver(callee) ? target : null;
    if (!weaver.watches(member)
        || (takesReceiver(callee) && !callee.getDeclaringClass().isInstance(receiver))) {
      return PROCEED;
    }
    if (!accepts(callee, arguments)) {
      call.stepAlone(); // It is either refused, or converted in a way that is not followed.
      return PROCEED;
    }
    Site site = call.site.standingFor(member, Set.of());
    Call made = call.become(receiver, arguments.toArray(), site);
    try {
      return make(made, Models.of(site, receiver, weaver));
    } catch (Exception failure) {
      made.close();
      throw call.receiver() instanceof MethodHandle
          ? failure
          : new InvocationTargetException(failure);
    }
  }

  /** The real call keeps its own arguments, so a model that needs others has lost control. */
  private static @Nullable Object make(Call made, Model model) throws Throwable {
    boolean needsOthers = made.name().endsWith("Async");
    @Nullable Object[] given = made.arguments.clone();
    Object result = needsOthers ? PROCEED : model.apply(made);
    if (result != PROCEED) {
      return made.returned(result);
    }
    if (needsOthers
        || IntStream.range(0, given.length).anyMatch(i -> given[i] != made.arguments[i])) {
      made.limitTo(VirtualClock.NEVER);
      made.escape("a call by reflection", true);
    }
    return PROCEED;
  }

  private static @Nullable Object invoke(Call call, MethodHandle handle) throws Throwable {
    Bound bound = boundOf(call, handle);
    List<@Nullable Object> all = new ArrayList<>(bound.leading);
    all.addAll(
        spread(call.name().equals("invokeWithArguments") ? call.arguments[0] : call.arguments));
    Object first = all.isEmpty() ? null : all.getFirst();
    return switch (targetOf(bound.origin)) {
      case Field field ->
          access(call, field, first, bound.origin.type().returnType() == void.class);
      case Executable callee when takesReceiver(callee) && first != null ->
          invoke(call, callee, first, all.subList(1, all.size()));
      case Executable callee -> invoke(call, callee, first, all);
      case null, default -> {
        if (!call.run.isSolo) {
          call.escape("a method handle made by combining others", false);
        }
        call.stepAlone();
        yield PROCEED;
      }
    };
  }

  private static Object adapt(Call call, MethodHandle handle, @Nullable Object... more) {
    Bound bound = boundOf(call, handle);
    List<@Nullable Object> leading = new ArrayList<>(bound.leading);
    leading.addAll(spread(more));
    Bound adapted = new Bound(bound.origin, leading);
    return call.observe(result -> call.run.heap.of(result).state = adapted);
  }

  private static Bound boundOf(Call call, MethodHandle handle) {
    return call.run.heap.of(handle).state instanceof Bound bound
        ? bound
        : new Bound(handle, List.of());
  }

  private static java.lang.reflect.@Nullable Member targetOf(MethodHandle handle) {
    try {
      return MethodHandles.reflectAs(java.lang.reflect.Member.class, handle);
    } catch (IllegalArgumentException notDirect) {
      return null;
    }
  }

  /** A handle's caller may drop the result, from which a model can then learn nothing. */
  private static Member memberOf(Call call, Executable callee) {
    boolean hasResult = !call.site.member.descriptor().endsWith(")V");
    Class<?> result =
        hasResult && callee instanceof Method method ? method.getReturnType() : void.class;
    return new Member(
        callee.getDeclaringClass().getName(),
        callee instanceof Method ? callee.getName() : "<init>",
        MethodType.methodType(result, callee.getParameterTypes()).descriptorString());
  }

  private static boolean takesReceiver(Executable callee) {
    return callee instanceof Method && !Modifier.isStatic(callee.getModifiers());
  }

  private static boolean accepts(Executable callee, List<@Nullable Object> arguments) {
    MethodType boxed = MethodType.methodType(void.class, callee.getParameterTypes()).wrap();
    boolean accepts = boxed.parameterCount() == arguments.size();
    for (int i = 0; accepts && i < arguments.size(); i++) {
      accepts = arguments.get(i) == null || boxed.parameterType(i).isInstance(arguments.get(i));
    }
    return accepts;
  }

  /** Returns arguments that were given as an array, a list or null. */
  private static List<@Nullable Object> spread(@Nullable Object arguments) {
    return switch (arguments) {
      case Object[] array -> Arrays.asList(array);
      case List<?> list -> new ArrayList<>(list);
      case null, default -> List.of();
    };
  }
}
