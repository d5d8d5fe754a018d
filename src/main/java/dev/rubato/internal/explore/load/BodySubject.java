package dev.rubato.internal.explore.load;

import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A lambda or object to explore. Each execution gets its own copy of what it holds.
 *
 * @param asCallable says how to run the body, or its twin
 */
public record BodySubject(
    Object body, Function<Object, Callable<? extends @Nullable Object>> asCallable)
    implements Subject {
  @Override
  public Class<?> origin() {
    return body.getClass().isHidden() ? body.getClass().getNestHost() : body.getClass();
  }

  @Override
  public Supplier<Body> load(ClassLoader woven) {
    Body first = copy(woven);
    return () -> first.transplant().hasCopiedState() ? copy(woven) : first;
  }

  private Body copy(ClassLoader woven) {
    Transplant transplant = new Transplant(woven);
    return new Body(asCallable.apply(Objects.requireNonNull(transplant.copy(body))), transplant);
  }
}
