package dev.rubato.internal.weave;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.classfile.Annotation;
import java.lang.classfile.AttributedElement;
import java.lang.classfile.Attributes;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassHierarchyResolver;
import java.lang.classfile.ClassHierarchyResolver.ClassHierarchyInfo;
import java.lang.classfile.ClassModel;
import java.lang.classfile.FieldModel;
import java.lang.classfile.MethodModel;
import java.lang.classfile.constantpool.ClassEntry;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Answers questions about classes from their class files, without loading them. Names are binary
 * names. The weaver's lock guards it.
 */
final class ClassIndex {
  /** Works out stack maps from the same class files. */
  final ClassFile format;

  private final ClassLoader source;
  private final Predicate<String> selected;
  private final Map<String, Optional<ClassModel>> models = new HashMap<>();
  private final Map<String, Boolean> woven = new HashMap<>();

  ClassIndex(ClassLoader source, Predicate<String> selected) {
    this.source = source;
    this.selected = selected;
    // An optional dependency that is absent: the code that names it will never run.
    ClassHierarchyResolver absent = _ -> ClassHierarchyInfo.ofClass(ConstantDescs.CD_Object);
    ClassHierarchyResolver all = ClassHierarchyResolver.ofResourceParsing(source).orElse(absent);
    format = ClassFile.of(ClassFile.ClassHierarchyResolverOption.of(all.cached()));
  }

  static String nameOf(ClassEntry entry) {
    return entry.asInternalName().replace('/', '.');
  }

  static String nameOf(ClassDesc type) {
    String descriptor = type.descriptorString().replace('/', '.');
    return type.isClassOrInterface()
        ? descriptor.substring(1, descriptor.length() - 1)
        : descriptor;
  }

  static String ownerOf(FieldModel field) {
    return nameOf(field.parent().orElseThrow().thisClass());
  }

  static String ownerOf(MethodModel method) {
    return nameOf(method.parent().orElseThrow().thisClass());
  }

  /** Tells whether an annotation with this simple name, from any package, is on the element. */
  static boolean isAnnotated(AttributedElement element, String simpleName) {
    List<Annotation> annotations = new ArrayList<>();
    element
        .findAttribute(Attributes.runtimeVisibleAnnotations())
        .ifPresent(found -> annotations.addAll(found.annotations()));
    element
        .findAttribute(Attributes.runtimeInvisibleAnnotations())
        .ifPresent(found -> annotations.addAll(found.annotations()));
    return annotations.stream().anyMatch(a -> a.classSymbol().displayName().equals(simpleName));
  }

  @Nullable ClassModel find(String name) {
    return models.computeIfAbsent(name, this::read).orElse(null);
  }

  boolean isWoven(String name) {
    return woven.computeIfAbsent(name, _ -> selected.test(name) && find(name) != null);
  }

  /** Resolves a field as the JVM would. */
  @Nullable FieldModel field(String owner, String name) {
    return lineage(owner).stream()
        .flatMap(type -> type.fields().stream())
        .filter(field -> field.fieldName().equalsString(name))
        .findFirst()
        .orElse(null);
  }

  /** Resolves a method, looking at superclasses before interfaces. */
  @Nullable MethodModel method(String owner, String name, String descriptor) {
    return lineage(owner).stream()
        .flatMap(type -> type.methods().stream())
        .filter(method -> method.methodName().equalsString(name))
        .filter(method -> method.methodType().equalsString(descriptor))
        .findFirst()
        .orElse(null);
  }

  /** Lists a class, its superclasses, and then all their interfaces. */
  private List<ClassModel> lineage(String name) {
    List<ClassModel> lineage = new ArrayList<>();
    ClassModel type = find(name);
    while (type != null) {
      lineage.add(type);
      type = type.superclass().map(parent -> find(nameOf(parent))).orElse(null);
    }
    for (int i = 0; i < lineage.size(); i++) {
      for (ClassEntry entry : lineage.get(i).interfaces()) {
        ClassModel implemented = find(nameOf(entry));
        if (implemented != null && !lineage.contains(implemented)) {
          lineage.add(implemented);
        }
      }
    }
    return lineage;
  }

  private Optional<ClassModel> read(String name) {
    try (InputStream in = source.getResourceAsStream(name.replace('.', '/') + ".class")) {
      return in == null ? Optional.empty() : Optional.of(ClassFile.of().parse(in.readAllBytes()));
    } catch (IOException e) {
      throw new UncheckedIOException("cannot read the class file of " + name, e);
    }
  }
}
