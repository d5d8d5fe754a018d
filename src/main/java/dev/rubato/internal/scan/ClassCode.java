package dev.rubato.internal.scan;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.classfile.Attributes;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.classfile.MethodModel;
import java.lang.classfile.attribute.SourceFileAttribute;
import java.lang.reflect.AccessFlag;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The class file of an application class, as compiled: what an agent adds at load time is not in
 * it. A method is named by its signature, which is its name followed by its descriptor.
 */
final class ClassCode {
  /**
   * Only the bytes outlive a scan: they are small, and parsing is lazy. Empty if there are none.
   */
  private static final ClassValue<byte[]> CLASS_FILES =
      new ClassValue<>() {
        @Override
        protected byte[] computeValue(Class<?> type) {
          try (InputStream in = type.getResourceAsStream(Origin.resource(type))) {
            return in == null ? new byte[0] : in.readAllBytes();
          } catch (IOException e) {
            throw new UncheckedIOException("can't read the class file of " + type.getName(), e);
          }
        }
      };

  private final Class<?> type;
  private final ClassModel model;
  private final Map<String, MethodModel> methods = new LinkedHashMap<>();
  private final Map<String, Code> decoded = new HashMap<>();

  private ClassCode(Class<?> type, ClassModel model) {
    this.type = type;
    this.model = model;
    for (MethodModel method : model.methods()) {
      methods.put(method.methodName().stringValue() + method.methodType().stringValue(), method);
    }
  }

  /** Returns null if the class's loader does not hand out its class file. */
  static @Nullable ClassCode read(Class<?> type) {
    byte[] bytes = CLASS_FILES.get(type);
    return bytes.length == 0 ? null : new ClassCode(type, ClassFile.of().parse(bytes));
  }

  Class<?> type() {
    return type;
  }

  /** The signatures that a subclass can override. */
  Set<String> overridables() {
    Set<String> signatures = new LinkedHashSet<>(methods.keySet());
    signatures.removeIf(signature -> !Code.isOverridable(requireNonNull(methods.get(signature))));
    return signatures;
  }

  @Nullable Code method(String signature) {
    MethodModel method = methods.get(signature);
    return method == null ? null : decoded.computeIfAbsent(signature, _ -> new Code(this, method));
  }

  /** Every instruction of every method. */
  List<Value> instructions() {
    List<Value> all = new ArrayList<>();
    for (String signature : methods.keySet()) {
      Code code = method(signature);
      for (int index = 0; code != null && index < code.size(); index++) {
        all.add(new Value(code, index));
      }
    }
    return all;
  }

  /** Whether the source declares a field that is not final, whatever the loaded class says. */
  boolean declaresVariable(String name) {
    return model.fields().stream()
        .anyMatch(it -> it.fieldName().equalsString(name) && !it.flags().has(AccessFlag.FINAL));
  }

  @Nullable String sourceFile() {
    SourceFileAttribute source = model.findAttribute(Attributes.sourceFile()).orElse(null);
    return source == null ? null : source.sourceFile().stringValue();
  }
}
