package dev.rubato.internal.weave.agent;

import dev.rubato.internal.weave.CheckpointWeaver;
import dev.rubato.internal.weave.CheckpointWeaver.Woven;
import dev.rubato.internal.weave.WeavingLoader;
import java.lang.classfile.ClassFile;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;

/** Weaves each class of the application as it is loaded, and reports those that it cannot. */
final class ApplicationTransformer implements ClassFileTransformer {
  private final Options options;
  private final Instrumentation instrumentation;
  private final CheckpointWeaver weaver;

  /** Whether a module's classes can call {@link Checkpoints}. */
  private final Map<Module, Boolean> linked = Collections.synchronizedMap(new WeakHashMap<>());

  ApplicationTransformer(Options options, Instrumentation instrumentation) {
    this.options = options;
    this.instrumentation = instrumentation;
    this.weaver = new CheckpointWeaver(Checkpoints.class, options.stress());
  }

  @Override
  public byte @Nullable [] transform(
      Module module,
      @Nullable ClassLoader loader,
      @Nullable String internalName,
      @Nullable Class<?> redefined,
      @Nullable ProtectionDomain domain,
      byte[] classFile) {
    // The explorer's twins have switch points of their own.
    if (loader == null || loader instanceof WeavingLoader) {
      return null;
    }
    String name = internalName == null ? "a class" : internalName.replace('/', '.');
    try {
      if (internalName == null) {
        name = ClassFile.of().parse(classFile).thisClass().asInternalName().replace('/', '.');
      }
      return options.selects(name) && !name.startsWith("jdk.proxy") && link(module, loader, name)
          ? weave(name, classFile)
          : null;
    } catch (RuntimeException | Error e) { // The JVM would drop it without a word.
      reportUnwoven(name, "weaving failed with " + e + ". Exclude it with exclude=" + name);
      return null;
    }
  }

  private byte[] weave(String name, byte[] classFile) {
    Woven woven = weaver.weave(classFile);
    for (String method : woven.tooLarge()) {
      reportUnwoven(
          name + "." + method,
          "checkpoints would make it too large for the JVM. Split it, or use exclude=" + name);
    }

    return woven.classFile();
  }

  private boolean link(Module module, ClassLoader loader, String name) {
    // Not computeIfAbsent: the loader takes locks of its own.
    Boolean known = linked.get(module);
    if (known != null) {
      return known;
    }
    try {
      Module rubato = Class.forName(Checkpoints.class.getName(), false, loader).getModule();
      redefine(module, Set.of(rubato), Map.of());
      redefine(rubato, Set.of(), Map.of(Checkpoints.class.getPackageName(), Set.of(module)));
      linked.put(module, true);
      return true;
    } catch (ClassNotFoundException e) {
      if (linked.put(module, false) == null) {
        reportUnwoven(
            name + ", like every other class of " + loader + ",",
            "that loader cannot see Rubato. Let it delegate dev.rubato, or use exclude=PACKAGE");
      }
      return false;
    }
  }

  private void redefine(Module module, Set<Module> reads, Map<String, Set<Module>> exports) {
    instrumentation.redefineModule(module, reads, exports, Map.of(), Set.of(), Map.of());
  }

  private static void reportUnwoven(String subject, String reason) {
    Agent.report(subject + " has no checkpoints: " + reason + ".");
  }
}
