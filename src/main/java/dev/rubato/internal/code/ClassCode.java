package dev.rubato.internal.code;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.classfile.Annotation;
import java.lang.classfile.AttributedElement;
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
 * The class file of a class, as compiled: what an agent adds at load time is not in it. A method is
 * named by its signature, which is its name followed by its descriptor.
 */
public final class ClassCode {
  /**
   * Only the bytes outlive a scan: they are small, and parsing is lazy. Empty if there are none.
   */
  private static final ClassValue<byte[]> CLASS_FILES =
      new ClassValue<>() {
        @Override
        protected byte[] computeValue(Class<?> type) {
          return bytes(type, Origin.resource(type));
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
  public static @Nullable ClassCode read(Class<?> type) {
    byte[] bytes = CLASS_FILES.get(type);
    return bytes.length == 0 ? null : new ClassCode(type, ClassFile.of().parse(bytes));
  }

  /** Reads a file that lies beside a class. Empty if there is none. */
  static byte[] bytes(Class<?> neighbour, String resource) {
    try (InputStream in = neighbour.getResourceAsStream(resource)) {
      return in == null ? new byte[0] : in.readAllBytes();
    } catch (IOException e) {
      throw new UncheckedIOException("can't read " + resource, e);
    }
  }

  public Class<?> type() {
    return type;
  }

  /** The signatures that a subclass can override. */
  public Set<String> overridables() {
    Set<String> signatures = new LinkedHashSet<>(methods.keySet());
    signatures.removeIf(signature -> !Code.isOverridable(requireNonNull(methods.get(signature))));
    return signatures;
  }

  public @Nullable Code method(String signature) {
    MethodModel method = methods.get(signature);
    return method == null ? null : decoded.computeIfAbsent(signature, _ -> new Code(this, method));
  }

  public List<Code> methods() {
    return methods.keySet().stream().map(signature -> requireNonNull(method(signature))).toList();
  }

  /** Every instruction of every method. */
  public List<Value> instructions() {
    List<Value> all = new ArrayList<>();
    for (Code code : methods()) {
      all.addAll(code.instructions());
    }
    return all;
  }

  /** The class's own annotations, also those that reflection does not show. */
  public List<Annotation> annotations() {
    return annotations(model);
  }

  /** The annotations on a field, or on all fields if the name is null. */
  public List<Annotation> annotationsOfField(@Nullable String name) {
    return model.fields().stream()
        .filter(field -> name == null || field.fieldName().equalsString(name))
        .flatMap(field -> annotations(field).stream())
        .toList();
  }

  static List<Annotation> annotations(AttributedElement element) {
    List<Annotation> all = new ArrayList<>();
    element
        .findAttribute(Attributes.runtimeVisibleAnnotations())
        .ifPresent(visible -> all.addAll(visible.annotations()));
    element
        .findAttribute(Attributes.runtimeInvisibleAnnotations())
        .ifPresent(invisible -> all.addAll(invisible.annotations()));
    return all;
  }

  public boolean hasNativeMethods() {
    return methods.values().stream().anyMatch(method -> method.flags().has(AccessFlag.NATIVE));
  }

  public boolean isKotlin() {
    return annotations().stream().anyMatch(it -> it.className().equalsString("Lkotlin/Metadata;"));
  }

  /** Whether the source declares a field that is not final, whatever the loaded class says. */
  public boolean declaresVariable(String name) {
    return model.fields().stream()
        .anyMatch(it -> it.fieldName().equalsString(name) && !it.flags().has(AccessFlag.FINAL));
  }

  public @Nullable String sourceFile() {
    SourceFileAttribute source = model.findAttribute(Attributes.sourceFile()).orElse(null);
    return source == null ? null : source.sourceFile().stringValue();
  }
}
