package dev.rubato.internal.scan;

import static dev.rubato.internal.scan.Checks.assertPasses;
import static dev.rubato.internal.scan.Checks.assertRefused;

import dev.rubato.internal.scan.Checks.Body;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class ClassLoadersTest {
  /** Defines its own copy of {@link Plugin}. */
  private static final class PluginLoader extends ClassLoader {
    private final boolean providesClassFiles;

    PluginLoader(boolean providesClassFiles) {
      super(Plugin.class.getClassLoader());
      this.providesClassFiles = providesClassFiles;
    }

    Supplier<?> plugin() throws IOException, ReflectiveOperationException {
      try (InputStream in = Plugin.class.getResourceAsStream("Plugin.class")) {
        byte[] bytes = in.readAllBytes();
        Class<?> copy = defineClass(Plugin.class.getName(), bytes, 0, bytes.length);
        return (Supplier<?>) copy.getConstructor().newInstance();
      }
    }

    @Override
    public URL getResource(String name) {
      return providesClassFiles ? super.getResource(name) : null;
    }
  }

  @Test
  void checkedBodiesAndCapturesDoNotKeepTheirLoaderAlive() throws Exception {
    WeakReference<ClassLoader> loader = checkPlugin();
    while (!loader.refersTo(null)) {
      System.gc();
      Thread.sleep(10); // ends the wait once the test's deadline interrupts it
    }
  }

  private static WeakReference<ClassLoader> checkPlugin() throws Exception {
    PluginLoader loader = new PluginLoader(true);
    Supplier<?> plugin = loader.plugin();
    Bodies.check((Serializable) plugin.get(), "the body", "");
    List<Supplier<?>> many = List.copyOf(Collections.nCopies(200, plugin));
    assertPasses(() -> many.getFirst().get());
    return new WeakReference<>(loader);
  }

  @Test
  void classWithoutAClassFileIsRefusedRatherThanPassedUnseen() throws Exception {
    Supplier<?> plugin = new PluginLoader(false).plugin();
    Body body = plugin::get;
    assertRefused(body).hasMessageContaining("Plugin does not provide its class file");
  }
}
