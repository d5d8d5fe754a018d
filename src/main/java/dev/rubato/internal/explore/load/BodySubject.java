package dev.rubato.internal.explore.load;

import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.Function;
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
  public Instance load(ClassLoader woven) {
    Transplant first = new Transplant(woven);
    Callable<? extends @Nullable Object> stateless = copy(first);
    return new Instance() {
      @Override
      public Callable<? extends @Nullable Object> fresh() {
        return first.hasCopiedState() ? copy(new Transplant(woven)) : stateless;
      }

      @Override
      public boolean mayShare(Object object) {
        return first.mayShare(object);
      }
    };
  }

  private Callable<? extends @Nullable Object> copy(Transplant transplant) {
    return asCallable.apply(Objects.requireNonNull(transplant.copy(body)));
  }
}
