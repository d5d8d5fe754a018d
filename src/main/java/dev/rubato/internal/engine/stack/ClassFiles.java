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
  private record Method(String className, String name) {}

  /** The values hold only bytes and names, so they keep no loader alive. */
  private static final Map<ClassLoader, Map<Method, List<MethodCode>>> READ =
      Collections.synchronizedMap(new WeakHashMap<>());

  private ClassFiles() {}

  /** Returns the methods of one name that have code, or none if there is no such class file. */
  static List<MethodCode> methods(ClassLoader loader, String className, String name) {
    Map<Method, List<MethodCode>> known =
        READ.computeIfAbsent(loader, _ -> new ConcurrentHashMap<>());
    Method method = new Method(className, name);
    List<MethodCode> found = known.get(method);
    if (found == null) { // Not computeIfAbsent: the loader takes locks of its own.
      found = read(loader, method);
      known.put(method, found);
    }
    return found;
  }

  private static List<MethodCode> read(ClassLoader loader, Method method) {
    return methodsOf(loader, method.className).stream()
        .filter(model -> model.methodName().equalsString(method.name) && model.code().isPresent())
        .map(MethodCode::new)
        .toList();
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
