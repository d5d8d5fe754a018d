package dev.rubato.internal.copy;

import static java.util.Objects.requireNonNull;

import dev.rubato.internal.engine.support.SerialReflection;
import java.io.IOException;
import java.io.ObjectInputFilter;
import java.io.ObjectInputStream;
import java.io.ObjectOutput;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;
import java.io.ObjectStreamField;
import java.lang.invoke.MethodHandle;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/**
 * The fields that one class publishes as its serial form, read and written in place: no bytes are
 * produced, and no {@code readObject} of the user's runs. It is the supported way to state that has
 * no getter, such as the list behind an unmodifiable view.
 */
final class SerialForm {
  private final Class<?> owner;
  // Null if the JDK withholds them, so that the class is refused when it is copied.
  private final @Nullable MethodHandle getAll;
  private final @Nullable MethodHandle setAll;

  /** Found on first use, since few classes need it. */
  private volatile @Nullable MethodHandle readObject;

  SerialForm(Class<?> owner) {
    this.owner = owner;
    this.getAll = SerialReflection.step("defaultWriteObject", owner);
    this.setAll = SerialReflection.step("defaultReadObject", owner);
  }

  /**
   * Runs the {@code readObject} of a JDK class on an instance whose fields are set. For a {@code
   * HashMap}, that stores the contents without a call of any method that a subclass can override.
   */
  void finish(Object instance, @Nullable Object[] contents) {
    MethodHandle step = readObject;
    if (step == null) {
      step = SerialReflection.step("readObject", owner);
      readObject = step;
    }
    run(step, instance, () -> new Contents(contents));
  }

  List<String> names() {
    return Arrays.stream(ObjectStreamClass.lookup(owner).getFields())
        .map(ObjectStreamField::getName)
        .toList();
  }

  /** The values by field name. */
  Map<String, @Nullable Object> read(Object instance) {
    return run(getAll, instance, Sink::new).values;
  }

  void write(Object instance, Map<String, @Nullable Object> values) {
    run(setAll, instance, () -> new Source(values));
  }

  /** Runs a step of serialization against a new stream, and returns the stream. */
  private static <S> S run(@Nullable MethodHandle step, Object instance, Callable<S> opener) {
    try {
      S stream = opener.call();
      requireNonNull(step).invoke(instance, stream);
      return stream;
    } catch (Error e) {
      throw e;
    } catch (Throwable e) {
      throw Refusal.of(e);
    }
  }

  /** It and {@link Source} have a method for each kind of field because the JDK's types do. */
  private static final class Sink extends ObjectOutputStream {
    final Map<String, @Nullable Object> values = new HashMap<>();

    Sink() throws IOException {}

    @Override
    public void writeFields() {}

    @Override
    public PutField putFields() {
      return new PutField() {
        @Override
        public void put(String name, boolean value) {
          values.put(name, value);
        }

        @Override
        public void put(String name, byte value) {
          values.put(name, value);
        }

        @Override
        public void put(String name, char value) {
          values.put(name, value);
        }

        @Override
        public void put(String name, short value) {
          values.put(name, value);
        }

        @Override
        public void put(String name, int value) {
          values.put(name, value);
        }

        @Override
        public void put(String name, long value) {
          values.put(name, value);
        }

        @Override
        public void put(String name, float value) {
          values.put(name, value);
        }

        @Override
        public void put(String name, double value) {
          values.put(name, value);
        }

        @Override
        public void put(String name, @Nullable Object value) {
          values.put(name, value);
        }

        @Override
        @Deprecated(forRemoval = true)
        @SuppressWarnings("removal") // It is abstract.
        public void write(ObjectOutput out) {
          throw new UnsupportedOperationException();
        }
      };
    }
  }

  /** No fields, then the capacity and size of a map, then its keys and values in turn. */
  private final class Contents extends Source {
    private final @Nullable Object[] contents;
    private int next;

    Contents(@Nullable Object[] contents) throws IOException {
      super(Map.of());
      this.contents = contents;
      // Nothing is deserialised, so the JVM's limits on streams are not about this table.
      setObjectInputFilter(_ -> ObjectInputFilter.Status.ALLOWED);
    }

    @Override
    public void defaultReadObject() {}

    @Override
    public int readInt() {
      return contents.length / 2;
    }

    @Override
    protected @Nullable Object readObjectOverride() {
      return contents[next++];
    }
  }

  private class Source extends ObjectInputStream {
    private final Map<String, @Nullable Object> values;

    Source(Map<String, @Nullable Object> values) throws IOException {
      this.values = values;
    }

    @Override
    public GetField readFields() {
      return new GetField() {
        @Override
        public ObjectStreamClass getObjectStreamClass() {
          return ObjectStreamClass.lookup(owner);
        }

        @Override
        public boolean defaulted(String name) {
          return !values.containsKey(name);
        }

        @Override
        public boolean get(String name, boolean absent) {
          return values.get(name) instanceof Boolean value ? value : absent;
        }

        @Override
        public byte get(String name, byte absent) {
          return values.get(name) instanceof Byte value ? value : absent;
        }

        @Override
        public char get(String name, char absent) {
          return values.get(name) instanceof Character value ? value : absent;
        }

        @Override
        public short get(String name, short absent) {
          return values.get(name) instanceof Short value ? value : absent;
        }

        @Override
        public int get(String name, int absent) {
          return values.get(name) instanceof Integer value ? value : absent;
        }

        @Override
        public long get(String name, long absent) {
          return values.get(name) instanceof Long value ? value : absent;
        }

        @Override
        public float get(String name, float absent) {
          return values.get(name) instanceof Float value ? value : absent;
        }

        @Override
        public double get(String name, double absent) {
          return values.get(name) instanceof Double value ? value : absent;
        }

        @Override
        public @Nullable Object get(String name, @Nullable Object absent) {
          return values.getOrDefault(name, absent);
        }
      };
    }
  }
}
