package dev.rubato.internal.copy;

import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A serializable class with closed fields and no factory method that would rebuild it. Its parts
 * are the fields that we can reach, and then the serial form of each class whose fields we can't.
 */
class SerialShape extends FieldShape {
  private record Layer(SerialForm form, List<String> names) {}

  private final List<Layer> layers = new ArrayList<>();
  private final List<String> serialNames = new ArrayList<>();
  private final Constructor<?> allocator;

  SerialShape(Kind kind, Class<?> type) {
    this(kind, type, false, List.of());
  }

  SerialShape(Kind kind, Class<?> type, boolean inspectsParts, List<String> without) {
    super(kind, 0, inspectsParts, type, new Fields(reachable(type), Map.of(), without));
    mayShare = true; // A frozen set or map is one of the JDK's views.

    Class<?> lastClosed = null;
    for (Field field : TypeRules.fields(type)) {
      Class<?> owner = field.getDeclaringClass();
      if (!fields.all.contains(field) && owner != lastClosed) {
        lastClosed = owner;
        var form = new SerialForm(owner);
        layers.add(new Layer(form, form.names()));
        serialNames.addAll(form.names());
      }
    }

    this.allocator = Fields.allocator(type, Object.class);
  }

  private static List<Field> reachable(Class<?> type) {
    return TypeRules.fields(type).stream()
        .filter(it -> !JdkTypes.isJdk(it.getDeclaringClass()) && it.trySetAccessible())
        .toList();
  }

  /** The index of the part that a serial field holds. Of two namesakes, it is the superclass's. */
  final int indexOf(String serialName) {
    return fields.open.size() + serialNames.indexOf(serialName);
  }

  @Override
  @Nullable Object[] parts(Object original) {
    List<@Nullable Object> parts = new ArrayList<>();
    Collections.addAll(parts, fields.parts(original));
    for (Layer layer : layers) {
      Map<String, @Nullable Object> values = layer.form.read(original);
      for (String name : layer.names) {
        parts.add(values.get(name));
      }
    }
    return parts.toArray();
  }

  @Override
  final Object create(Object original, @Nullable Object[] parts) {
    return fields.allocate(original, allocator);
  }

  @Override
  void fill(Object copy, @Nullable Object[] parts) {
    fields.fill(copy, parts);
    int next = fields.open.size();
    for (Layer layer : layers) {
      Map<String, @Nullable Object> values = new HashMap<>();
      for (String name : layer.names) {
        values.put(name, parts[next++]);
      }
      layer.form.write(copy, values);
    }
  }

  @Override
  final boolean toleratesGaps() {
    return true;
  }

  @Override
  final String step(Object original, int part) {
    int open = fields.open.size();
    return part < open ? fields.step(part) : "." + serialNames.get(part - open);
  }
}
