package dev.rubato.internal.explore.model;

import static dev.rubato.internal.weave.Probe.PROCEED;

import dev.rubato.internal.weave.Site.Member;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** Random numbers, which come from the execution's seed so that a schedule can be repeated. */
final class RandomModel {
  private RandomModel() {}

  static boolean isRandom(Member method) {
    return switch (method.owner()) {
      case "java.lang.Math", "java.lang.StrictMath" -> method.name().equals("random");
      case "java.util.UUID" -> method.name().equals("randomUUID");
      case "java.util.Collections" ->
          method.name().equals("shuffle") && method.methodType().parameterCount() == 1;
      case "java.util.random.RandomGenerator" -> method.name().equals("getDefault");
      default -> false;
    };
  }

  static @Nullable Object onStatic(Call call, Model general) throws Throwable {
    call.thread.spin.hadEffect();
    RandomGenerator random = call.caller.random();
    return switch (call.name()) {
      case "random" -> random.nextDouble();
      case "getDefault" -> call.caller.random().split();
      case "randomUUID" ->
          new UUID(
              (random.nextLong() & ~0xf000L) | 0x4000L, (random.nextLong() >>> 2) | Long.MIN_VALUE);
      default -> {
        general.apply(call);
        Collections.shuffle(call.argument(0, List.class), random);
        yield null;
      }
    };
  }

  static @Nullable Object onThreadLocalRandom(Call call) throws Throwable {
    if (call.site.member.owner().equals("java.lang.Object") || call.name().equals("setSeed")) {
      return PROCEED;
    }
    call.thread.spin.hadEffect();
    MethodType type = MethodType.fromMethodDescriptorString(call.site.member.descriptor(), null);
    return MethodHandles.publicLookup()
        .findVirtual(RandomGenerator.class, call.name(), type)
        .bindTo(call.caller.random())
        .invokeWithArguments(call.arguments);
  }

  /** A secure generator is left as it is. If its numbers steer the test, replays will differ. */
  static @Nullable Object unrepeatable(Call call, Model general) throws Throwable {
    call.run.isInexact = true;
    return general.apply(call);
  }
}
