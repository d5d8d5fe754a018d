package dev.rubato.race;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.TestInstances;
import org.junit.platform.commons.support.ReflectionSupport;

/**
 * What an extension sees of JUnit within one schedule: the woven classes, their instances and a new
 * store. JUnit's own context answers the rest. It is a proxy because the interfaces gain methods
 * with most releases.
 */
final class ScheduleContext {
  private static final String CLOSEABLE_RESOURCE =
      "org.junit.jupiter.api.extension.ExtensionContext$Store$CloseableResource";

  private record Key(Object namespace, Object key) {}

  private record Instances(List<Object> all) implements TestInstances {
    @Override
    public Object getInnermostInstance() {
      return all.getLast();
    }

    @Override
    public List<Object> getEnclosingInstances() {
      return all.subList(0, all.size() - 1);
    }

    @Override
    public List<Object> getAllInstances() {
      return all;
    }

    @Override
    public <T> Optional<T> findInstance(Class<T> type) {
      return all.reversed().stream().filter(type::isInstance).map(type::cast).findFirst();
    }
  }

  final ExtensionContext view = proxy(ExtensionContext.class, this::answer);

  /** How the schedule failed, for those who clean up after it. */
  @Nullable Throwable failure;

  private final ExtensionContext real;
  private final @Nullable ScheduleContext parent;
  private final List<Class<?>> classes;
  private final @Nullable Method test;
  private final List<Object> instances;
  private final SequencedMap<Key, @Nullable Object> store = new LinkedHashMap<>();

  /**
   * Makes the root context.
   *
   * @param instances will hold the test's instances, outermost first
   */
  ScheduleContext(ExtensionContext root, List<Object> instances) {
    this(root, null, List.of(), null, instances);
  }

  private ScheduleContext(
      ExtensionContext real,
      @Nullable ScheduleContext parent,
      List<Class<?>> classes,
      @Nullable Method test,
      List<Object> instances) {
    this.real = real;
    this.parent = parent;
    this.classes = classes;
    this.test = test;
    this.instances = instances;
  }

  ScheduleContext forClass(ExtensionContext original, Class<?> twin) {
    List<Class<?>> all = new ArrayList<>(classes);
    all.add(twin);
    return new ScheduleContext(original, this, all, null, instances);
  }

  ScheduleContext forTest(ExtensionContext original, Method twin) {
    return new ScheduleContext(original, this, classes, twin, instances);
  }

  /** Closes what extensions have stored, last first. */
  void close() throws Exception {
    while (!store.isEmpty()) {
      Object value = store.pollLastEntry().getValue();
      if (value instanceof AutoCloseable resource) {
        resource.close();
      } else if (value != null) {
        Class<?> older =
            ReflectionSupport.tryToLoadClass(
                    CLOSEABLE_RESOURCE, ExtensionContext.class.getClassLoader())
                .toOptional()
                .orElse(Void.class);
        if (older.isInstance(value)) {
          ReflectionSupport.invokeMethod(older.getMethod("close"), value);
        }
      }
    }
  }

  private @Nullable Object answer(Object proxy, Method method, Object[] arguments)
      throws Throwable {
    Optional<Class<?>> type = classes.isEmpty() ? Optional.empty() : Optional.of(classes.getLast());
    return switch (method.getName()) {
      case "getParent" -> Optional.ofNullable(parent).map(outer -> outer.view);
      case "getRoot" -> root().view;
      case "getTestClass" -> type;
      case "getEnclosingTestClasses" -> classes.subList(0, Math.max(0, classes.size() - 1));
      case "getTestMethod" -> Optional.ofNullable(test);
      case "getElement" -> test == null ? type : Optional.of(test);
      case "getTestInstances" -> instances();
      case "getTestInstance" -> instances().map(Instances::getInnermostInstance);
      case "getExecutionException" -> Optional.ofNullable(root().failure);
      case "getStore" -> {
        boolean isWider =
            arguments.length > 1 && !arguments[0].toString().equals("EXTENSION_CONTEXT");
        yield (isWider ? root() : this).store(arguments[arguments.length - 1]);
      }
      case "equals" -> proxy == arguments[0];
      default ->
          method.isDefault()
              ? InvocationHandler.invokeDefault(proxy, method, arguments)
              : ReflectionSupport.invokeMethod(
                  method, real, arguments == null ? new Object[0] : arguments);
    };
  }

  private ScheduleContext root() {
    return parent == null ? this : parent.root();
  }

  private Optional<Instances> instances() {
    return real.getTestInstances().isEmpty() || instances.size() < classes.size()
        ? Optional.empty()
        : Optional.of(new Instances(List.copyOf(instances.subList(0, classes.size()))));
  }

  @SuppressWarnings("unchecked") // The function takes the key that comes with it.
  private ExtensionContext.Store store(Object namespace) {
    return proxy(
        ExtensionContext.Store.class,
        (proxy, method, arguments) -> {
          if (method.isDefault()) {
            return InvocationHandler.invokeDefault(proxy, method, arguments);
          } else if (method.getDeclaringClass() == Object.class) {
            return method.getName().equals("equals")
                ? proxy == arguments[0]
                : method.invoke(namespace);
          }
          Key key = new Key(namespace, arguments[0]);
          Object value = find(key);
          return switch (method.getName()) {
            case "get" -> value;
            case "put" -> store.put(key, arguments[1]);
            case "remove" -> store.remove(key);
            case "computeIfAbsent", "getOrComputeIfAbsent" -> {
              if (value == null) {
                value = ((Function<Object, ?>) arguments[1]).apply(arguments[0]);
                store.put(key, value);
              }
              yield value;
            }
            default -> throw new UnsupportedOperationException(method + " in a @RaceTest");
          };
        });
  }

  private @Nullable Object find(Key key) {
    return parent == null || store.containsKey(key) ? store.get(key) : parent.find(key);
  }

  private static <T> T proxy(Class<T> type, InvocationHandler handler) {
    return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
  }
}
