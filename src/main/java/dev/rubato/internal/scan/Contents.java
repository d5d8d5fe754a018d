package dev.rubato.internal.scan;

import dev.rubato.internal.code.Value;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a field that passed may hold, and so what code a body may run through it.
 *
 * @param types classes of which it may hold instances
 * @param lambdas the instructions that made lambdas that it may hold
 * @param values objects that it does hold
 */
record Contents(List<Class<?>> types, List<Value> lambdas, List<@Nullable Object> values) {
  Contents() {
    this(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
  }
}
