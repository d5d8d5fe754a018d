package dev.rubato.internal.explore.load;

import dev.rubato.internal.copy.Captures;
import dev.rubato.internal.copy.Shareability;
import dev.rubato.internal.engine.support.SerialReflection;
import dev.rubato.internal.weave.Weaver;
import dev.rubato.sharing.Trusted;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.NotSerializableException;
import java.io.ObjectInputFilter;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;
import java.io.Serializable;
import java.lang.invoke.SerializedLambda;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InaccessibleObjectException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.RecordComponent;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Copies an object graph into another class loader, so that each application object becomes an
 * instance of its class's twin there. Unlike a message between Ractors, the copy must share nothing
 * that can change, not even an atomic, or one schedule would see what the last one did.
 *
 * <p>Application objects are copied field by field, and the JDK's through their serial form. What
 * is neither, such as a running executor, is passed as it is.
 */
public final class Transplant {
  private static final Object UNFINISHED = new Object();

  private static final ClassValue<Constructor<?>> ALLOCATORS =
      new ClassValue<>() {
        @Override
        protected Constructor<?> computeValue(Class<?> type) {
          try {
            return SerialReflection.newConstructor(type, Object.class.getConstructor());
          } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
          }
        }
      };

  /** Stands in a serial form for a part that is copied separately. */
  private record Part(int index) implements Serializable {}

  /** A field whose value was still being built, because the graph has a cycle. */
  private record Gap(Field field, Object owner, Object original) {}

  private final ClassLoader target;
  private final IdentityHashMap<Object, Object> copies = new IdentityHashMap<>();
  private final List<Gap> gaps = new ArrayList<>();
  private boolean hasCopiedState;
  private final Set<Object> shared = Collections.newSetFromMap(new IdentityHashMap<>(0));

  /** Prepares to copy values that may alias each other. */
  public Transplant(ClassLoader target) {
    this.target = target;
  }

  /** Returns a class's twin, which is the class itself unless it is the application's. */
  public Class<?> twin(Class<?> type) throws ClassNotFoundException {
    return type.isPrimitive() || type.getClassLoader() == null
        ? type
        : Class.forName(type.getName(), false, target);
  }

  /**
   * Returns the copy.
   *
   * @throws IllegalArgumentException if something in the graph cannot be given a twin
   */
  public @Nullable Object copy(@Nullable Object value) {
    try {
      Object copy = copyOf(value);
      for (Gap gap : gaps) {
        gap.field.set(gap.owner, copies.get(gap.original));
      }
      return copy;
    } catch (ReflectiveOperationException | IOException | InaccessibleObjectException e) {
      throw refusal(value, e.toString(), e);
    } catch (StackOverflowError e) {
      throw refusal(value, "its objects are nested too deeply", null);
    }
  }

  /** Tells whether the copies hold anything that can change, so that each run needs its own. */
  public boolean hasCopiedState() {
    return hasCopiedState;
  }

  boolean shares(Object object) {
    return !shared.isEmpty() && shared.contains(object);
  }

  /** Tells whether an object was passed on without a copy, or may have been inside one that was. */
  boolean mayShare(Object object) {
    return shared.contains(object) || shared.stream().anyMatch(Trusted.class::isInstance);
  }

  private @Nullable Object copyOf(@Nullable Object value)
      throws ReflectiveOperationException, IOException {
    if (value == null || value instanceof String || value instanceof Integer) {
      return value;
    }
    Object copy = copies.putIfAbsent(value, UNFINISHED);
    if (copy == UNFINISHED) {
      throw refusal(value, "it contains itself", null);
    }
    if (copy == null) {
      copy = create(value);
      copies.put(value, copy);
    }
    return copy;
  }

  private Object create(Object value) throws ReflectiveOperationException, IOException {
    Class<?> type = value.getClass();
    return switch (value) {
      case Class<?> literal -> twin(literal);
      case Enum<?> constant -> twinOf(constant);
      case Optional<?> optional -> Optional.ofNullable(copyOf(optional.orElse(null)));
      case Map.Entry<?, ?> entry
          when type.getClassLoader() == null && !(entry instanceof Serializable) ->
          new AbstractMap.SimpleImmutableEntry<>(copyOf(entry.getKey()), copyOf(entry.getValue()));
      case Object _ when type.isHidden() -> copyLambda(value);
      case Object _ when type.isArray() -> copyArray(value);
      case Record _ when twin(type) != type -> copyRecord(value);
      case Object _ when twin(type) != type || type == Object.class -> copyFields(value);
      default -> copyOther(value);
    };
  }

  private Object twinOf(Enum<?> constant) throws ClassNotFoundException {
    return Arrays.stream(twin(constant.getDeclaringClass()).getEnumConstants())
        .filter(twin -> ((Enum<?>) twin).name().equals(constant.name()))
        .findFirst()
        .orElseThrow();
  }

  private Object copyLambda(Object value) throws ReflectiveOperationException, IOException {
    SerializedLambda form =
        value instanceof Serializable lambda ? Captures.serializedLambda(lambda) : null;
    Class<?> host = value.getClass().getNestHost();
    if (twin(host) == host && (form == null || host.getClassLoader() == null)) {
      return form == null ? share(value) : copyOther(value);
    }
    if (form == null) {
      throw refusal(value, "the code of a lambda that is not Serializable cannot be found", null);
    }
    @Nullable Object[] captured = Captures.values(form);
    for (int i = 0; i < captured.length; i++) {
      captured[i] = copyOf(captured[i]);
    }
    Class<?> capturing = Class.forName(form.getCapturingClass().replace('/', '.'), false, target);
    Method factory = capturing.getDeclaredMethod("$deserializeLambda$", SerializedLambda.class);
    factory.setAccessible(true);
    return factory.invoke(
        null,
        new SerializedLambda(
            capturing,
            form.getFunctionalInterfaceClass(),
            form.getFunctionalInterfaceMethodName(),
            form.getFunctionalInterfaceMethodSignature(),
            form.getImplMethodKind(),
            form.getImplClass(),
            form.getImplMethodName(),
            form.getImplMethodSignature(),
            form.getInstantiatedMethodType(),
            captured));
  }

  private Object copyArray(Object array) throws ReflectiveOperationException, IOException {
    int length = Array.getLength(array);
    Object copy = Array.newInstance(twin(array.getClass().getComponentType()), length);
    copies.put(array, copy);
    hasCopiedState = true;
    if (array instanceof Object[] elements) {
      for (int i = 0; i < length; i++) {
        Array.set(copy, i, copyOf(elements[i]));
      }
    } else {
      System.arraycopy(array, 0, copy, 0, length);
    }
    return copy;
  }

  private Object copyRecord(Object record) throws ReflectiveOperationException, IOException {
    Class<?> twin = twin(record.getClass());
    RecordComponent[] components = twin.getRecordComponents();
    @Nullable Object[] values = new Object[components.length];
    for (int i = 0; i < values.length; i++) {
      values[i] = copyOf(field(record.getClass(), components[i].getName()).get(record));
    }
    Constructor<?> canonical =
        twin.getDeclaredConstructor(
            Arrays.stream(components).map(RecordComponent::getType).toArray(Class<?>[]::new));
    canonical.setAccessible(true);
    return canonical.newInstance(values);
  }

  private Object copyFields(Object object) throws ReflectiveOperationException, IOException {
    Object copy = ALLOCATORS.get(twin(object.getClass())).newInstance();
    copies.put(object, copy);
    hasCopiedState = true;
    for (Class<?> level = object.getClass(); level != null; level = level.getSuperclass()) {
      for (Field field : level.getDeclaredFields()) {
        if (Modifier.isStatic(field.getModifiers()) || field.getName().startsWith(Weaver.PREFIX)) {
          continue;
        }
        if (!field.trySetAccessible()) {
          return copyClosed(object, field);
        }
        Object part = field.get(object);
        Field twinField = field(twin(level), field.getName());
        if (part != null && copies.get(part) == UNFINISHED) {
          gaps.add(new Gap(twinField, copy, part));
        } else {
          twinField.set(copy, copyOf(part));
        }
      }
    }
    return copy;
  }

  /** Copies an application object that inherits state from the JDK, or lies in a closed module. */
  private Object copyClosed(Object object, Field closed)
      throws IOException, ClassNotFoundException {
    if (object instanceof Serializable && closed.getDeclaringClass().getClassLoader() == null) {
      return serialCopy(object);
    }
    Class<?> owner = closed.getDeclaringClass();
    String advice =
        "the fields of %s are closed. If that is yours, add `opens %s to dev.rubato;` to its module"
            .formatted(owner.getName(), owner.getPackageName());
    throw refusal(object, advice, null);
  }

  private Object copyOther(Object value) throws IOException, ClassNotFoundException {
    Class<?> type = value.getClass();
    boolean isJdk = type.getClassLoader() == null;
    if (isJdk
        && Shareability.isShareableByClass(value)
        && !type.getName().startsWith("java.util.concurrent.")) {
      return value;
    }
    try {
      return isJdk && value instanceof Serializable ? serialCopy(value) : share(value);
    } catch (NotSerializableException e) {
      return share(value);
    }
  }

  private Object share(Object value) {
    shared.add(value);
    return value;
  }

  private Object serialCopy(Object root) throws IOException, ClassNotFoundException {
    hasCopiedState = true;
    List<Object> parts = new ArrayList<>();
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out =
        new ObjectOutputStream(bytes) {
          {
            enableReplaceObject(true);
          }

          @Override
          protected Object replaceObject(Object object) {
            if (object == root || isInternal(object)) {
              return object;
            }
            parts.add(object);
            return new Part(parts.size() - 1);
          }
        }) {
      out.writeObject(root);
    }
    try (ObjectInputStream in =
        new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())) {
          {
            enableResolveObject(true);
            setObjectInputFilter(_ -> ObjectInputFilter.Status.ALLOWED);
          }

          @Override
          protected @Nullable Object resolveObject(Object object) throws IOException {
            try {
              return object instanceof Part(int index) ? copyOf(parts.get(index)) : object;
            } catch (ReflectiveOperationException e) {
              throw new IOException(e);
            }
          }

          // Weaving changes a class's default serial version, but none of its serial fields.
          @Override
          protected ObjectStreamClass readClassDescriptor()
              throws IOException, ClassNotFoundException {
            ObjectStreamClass written = super.readClassDescriptor();
            Class<?> twin = resolveClass(written);
            return twin.getClassLoader() == null ? written : ObjectStreamClass.lookupAny(twin);
          }

          @Override
          protected Class<?> resolveClass(ObjectStreamClass type) throws ClassNotFoundException {
            return type.getName().equals(Part.class.getName())
                ? Part.class
                : Class.forName(type.getName(), false, target);
          }
        }) {
      return in.readObject();
    }
  }

  /**
   * Tells whether only its owner can hold an object, which then belongs in the same serial form.
   */
  private static boolean isInternal(Object object) {
    Class<?> type = object.getClass();
    return type.isArray()
        || object instanceof String
        || object instanceof SerializedLambda
        || (type.getClassLoader() == null
            && !Modifier.isPublic(type.getModifiers())
            && object instanceof Serializable);
  }

  private static Field field(Class<?> type, String name) throws NoSuchFieldException {
    Field field = type.getDeclaredField(name);
    field.setAccessible(true);
    return field;
  }

  private static IllegalArgumentException refusal(
      @Nullable Object value, String reason, @Nullable Throwable cause) {
    Class<?> type = value == null ? Object.class : value.getClass();
    String what =
        type.isHidden() ? "a lambda of " + type.getNestHost().getName() : "a " + type.getTypeName();
    return new IllegalArgumentException(
        "What the body of a race test captures or returns is copied, and "
            + what
            + " cannot be: "
            + reason
            + ". Create it inside the body, and return only plain data.",
        cause);
  }
}
