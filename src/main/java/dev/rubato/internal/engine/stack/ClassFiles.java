package dev.rubato.internal.engine.stack;

import java.io.IOException;
import java.io.InputStream;
import java.lang.classfile.ClassFile;
import java.lang.classfile.MethodModel;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;

/** The methods of the classes that a loader can find, read once from their files. */
final class ClassFiles {
  /** Each method keeps its whole class file alive, so all share one. */
  private record Parsed(List<MethodModel> models, Map<String, List<MethodCode>> byName) {}

  /** The values hold only bytes and names, so they keep no loader alive. */
  private static final Map<ClassLoader, Map<String, Parsed>> READ =
      Collections.synchronizedMap(new WeakHashMap<>());

  private ClassFiles() {}

  /** Returns the methods of one name that have code, or none if there is no such class file. */
  static List<MethodCode> methods(ClassLoader loader, String className, String name) {
    Map<String, Parsed> known = READ.computeIfAbsent(loader, _ -> new ConcurrentHashMap<>());
    Parsed file = known.get(className);
    if (file == null) { // Not computeIfAbsent: loading a class takes locks of its own.
      file = new Parsed(methodsOf(loader, className), new ConcurrentHashMap<>());
      known.put(className, file);
    }
    List<MethodCode> found = file.byName.get(name);
    if (found == null) {
      found =
          file.models.stream()
              .filter(model -> model.methodName().equalsString(name) && model.code().isPresent())
              .map(MethodCode::new)
              .toList();
      file.byName.put(name, found);
    }
    return found;
  }

  /** Returns all methods of a class, or none if its file cannot be read. */
  static List<MethodModel> methodsOf(ClassLoader loader, String className) {
    try (InputStream in = loader.getResourceAsStream(className.replace('.', '/') + ".class")) {
      return in == null ? List.of() : ClassFile.of().parse(in.readAllBytes()).methods();
    } catch (IOException | IllegalArgumentException unreadable) {
      return List.of();
    }
  }
}
