package dev.rubato.internal.scan;

import java.io.Serializable;
import java.util.List;
import java.util.function.Supplier;

/** A class for {@link ClassLoadersTest} to load more than once. It supplies a body. */
public final class Plugin implements Supplier<Object> {
  private static final Object INSTANCES = List.of(List.of(new Plugin())).getFirst();

  @Override
  public Object get() {
    return (Supplier<Object> & Serializable) () -> List.of(this, INSTANCES);
  }
}
