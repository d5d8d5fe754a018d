package dev.rubato.internal.explore.model;

import dev.rubato.internal.explore.load.ThreadSafety;
import dev.rubato.internal.weave.NameSet;
import java.util.AbstractMap;
import java.util.AbstractSet;
import java.util.Collection;
import java.util.Iterator;
import java.util.Map;
import java.util.Set;

/**
 * The bulk operations of concurrent collections, in the middle of which other threads can look.
 * Those that add take a step for each element. The others run as one, and the report names them.
 */
final class BulkCalls {
  private static final NameSet METHODS =
      NameSet.of("putAll addAll removeAll retainAll containsAll containsValue clear toArray");

  private BulkCalls() {}

  /** Tells whether a method goes through a concurrent collection without locking all of it. */
  static boolean includes(String method, Class<?> receiver) {
    Class<?> type = ThreadSafety.jdkClassOf(receiver);
    String name = type.getSimpleName();
    if (!METHODS.contains(method)
        || !type.getPackageName().equals("java.util.concurrent")
        || type.getName().contains("CopyOnWrite")) {
      return false;
    }
    return method.equals("addAll")
        ? !name.startsWith("ConcurrentLinked") && !name.equals("LinkedBlockingDeque")
        : !name.contains("Blocking") && !name.equals("DelayQueue");
  }

  /**
   * Makes the call come to a switch point between the elements that it adds, and tells if it will.
   */
  static boolean split(Call call) {
    if (call.run.isSolo || call.run.version() == 1) {
      return false;
    }
    Object source = call.arguments.length == 1 ? call.arguments[0] : null;
    if (call.name().equals("putAll") && source instanceof Map<?, ?> map) {
      call.arguments[0] = stepwise(call, map);
    } else if (call.name().equals("addAll")
        && source instanceof Collection<?> all
        && all != call.receiver) {
      call.arguments[0] = stepwise(call, all);
    } else {
      call.gap("runs as one step, though other threads could come between its parts");
      return false;
    }
    return true;
  }

  private static <K, V> Map<K, V> stepwise(Call call, Map<K, V> source) {
    return new AbstractMap<>() {
      @Override
      public Set<Entry<K, V>> entrySet() {
        return stepwise(call, source.entrySet());
      }
    };
  }

  private static <T> Set<T> stepwise(Call call, Collection<T> source) {
    return new AbstractSet<>() {
      @Override
      public int size() {
        return source.size();
      }

      @Override
      public Iterator<T> iterator() {
        Iterator<T> elements = source.iterator();
        return new Iterator<>() {
          private boolean hasBegun;

          @Override
          public boolean hasNext() {
            return elements.hasNext();
          }

          @Override
          public T next() {
            if (hasBegun) {
              call.step(null);
            }
            hasBegun = true;
            return elements.next();
          }
        };
      }
    };
  }
}
