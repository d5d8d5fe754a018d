package dev.rubato.internal.explore.model;

import dev.rubato.internal.explore.run.Caller;
import dev.rubato.internal.weave.Probe;
import dev.rubato.internal.weave.Site;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A call without arguments that the explorer makes for the program. It takes the steps that it
 * would take from woven code, without which a simulated pool would not hear of its shutdown.
 */
public final class ModelledCall {
  private final String name;
  private final Site place;

  /** Takes the method's name, and the field for which it is called. */
  public ModelledCall(String name, Field field) {
    this.name = name;
    this.place = Site.at(field);
  }

  /** Makes the call, unless the receiver is null. An explored thread must call this. */
  public void makeOn(@Nullable Object receiver) throws Throwable {
    if (receiver == null) {
      return;
    }
    Method method = find(receiver.getClass());
    if (method == null) {
      throw new NoSuchMethodException(receiver.getClass().getName() + "." + name + "()");
    }
    String descriptor = MethodType.methodType(method.getReturnType()).descriptorString();
    Site.Member member = new Site.Member(method.getDeclaringClass().getName(), name, descriptor);
    Probe probe = Objects.requireNonNull(Caller.current()).run().code.loader().probe();
    if (probe.call(receiver, new Object[0], place.standingFor(member, Set.of())) == Probe.PROCEED) {
      try {
        probe.returned(method.invoke(receiver));
      } catch (InvocationTargetException e) {
        probe.threw(e.getTargetException());
      }
    }
  }

  /** The JDK's hidden classes can be called only through their supertypes. */
  private @Nullable Method find(Class<?> type) {
    return Stream.concat(
            Arrays.stream(type.getDeclaredMethods())
                .filter(each -> each.getName().equals(name) && each.getParameterCount() == 0)
                .filter(Method::trySetAccessible),
            Stream.concat(Stream.ofNullable(type.getSuperclass()), Stream.of(type.getInterfaces()))
                .<@Nullable Method>map(this::find)
                .filter(Objects::nonNull))
        .findFirst()
        .orElse(null);
  }
}
