package dev.rubato.internal.explore.model;

import static dev.rubato.internal.weave.Probe.PROCEED;

import dev.rubato.internal.weave.Site;
import dev.rubato.internal.weave.Site.Member;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.function.IntToDoubleFunction;
import java.util.function.IntToLongFunction;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/** The parallel methods of {@link Arrays}. */
final class ParallelArrayModel {
  // The JDK works on an array of up to these lengths without starting a task.
  private static final int SORTED_ALONE = 8_192;
  private static final int CUMULATED_ALONE = 16;

  private ParallelArrayModel() {}

  static @Nullable Object apply(Call call, Model general) throws Throwable {
    Object array = call.argument(0, Object.class);
    int length = Array.getLength(array);
    if (call.name().equals("parallelSetAll")) {
      setAll(call, array, call.argument(1, Object.class));
      return null;
    }
    general.apply(call);
    MethodType type = MethodType.fromMethodDescriptorString(call.site.member.descriptor(), null);
    boolean sorts = call.name().equals("parallelSort");
    if (sorts ? array instanceof Object[] && length > SORTED_ALONE : length > CUMULATED_ALONE) {
      call.gap("ran on one thread");
    }
    if (sorts) {
      if (type.parameterType(0) == Comparable[].class) {
        type = type.changeParameterType(0, Object[].class);
      }
      return find("sort", type).invokeWithArguments(call.arguments);
    }
    boolean hasRange = call.arguments.length > 2;
    int from = hasRange ? call.argument(1, Integer.class) : 0;
    int to = hasRange ? call.argument(2, Integer.class) : length;
    if (from < 0 || to > length || to - from <= CUMULATED_ALONE) {
      return PROCEED;
    }
    MethodHandle cumulate =
        find(call.name(), hasRange ? type : type.insertParameterTypes(1, int.class, int.class));
    Object operator = call.arguments[call.arguments.length - 1];
    // Each stretch begins with the last element of the one before, which carries the total.
    for (int start = from; start < to - 1; start += CUMULATED_ALONE - 1) {
      cumulate.invokeWithArguments(array, start, Math.min(to, start + CUMULATED_ALONE), operator);
    }
    return null;
  }

  private static void setAll(Call call, Object array, Object generator) {
    Member element = new Member(call.site.member.owner(), "[]", "");
    Site store = call.site.standingFor(element, Set.of(Site.Trait.WRITE));
    ParallelStreamModel.forEachIndex(
        call,
        Array.getLength(array),
        index -> {
          Object value =
              switch (generator) {
                case IntUnaryOperator ints -> ints.applyAsInt(index);
                case IntToLongFunction longs -> longs.applyAsLong(index);
                case IntToDoubleFunction doubles -> doubles.applyAsDouble(index);
                default -> ((IntFunction<?>) generator).apply(index);
              };
          call.run.code.loader().probe().element(array, index, store);
          Array.set(array, index, value);
        });
  }

  private static MethodHandle find(String name, MethodType type)
      throws ReflectiveOperationException {
    return MethodHandles.publicLookup().findStatic(Arrays.class, name, type);
  }
}
