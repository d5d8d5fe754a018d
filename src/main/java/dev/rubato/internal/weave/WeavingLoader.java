package dev.rubato.internal.weave;

/**
 * Defines its own woven twin of each class that the weaver selects, and shares the rest with its
 * parent. The twins have no code source, so coverage agents leave them alone.
 */
public final class WeavingLoader extends ClassLoader {
  final Weaver weaver;
  private final Probe probe;
  final Statics statics = new Statics(this);

  /** Makes a loader whose classes report to the probe, and can name the policy's substitutes. */
  public WeavingLoader(Weaver weaver, Probe probe) {
    super(weaver.source);
    this.weaver = weaver;
    this.probe = probe;
    // Test runners enable assertions for their own loader alone, and a disabled one passes
    // silently.
    setDefaultAssertionStatus(true);
    export(Hooks.class);
    weaver.policy.substitutes().values().forEach(this::export);
  }

  /** Tells whether a class is a woven twin, or an array or a lambda of one. */
  public static boolean defines(Class<?> type) {
    return type.getClassLoader() instanceof WeavingLoader;
  }

  /** Makes each class run its initialiser again at its next use. No woven code may be running. */
  public void resetStatics() {
    statics.reset();
  }

  public Probe probe() {
    return probe;
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    if (!weaver.weaves(name)) {
      return super.loadClass(name, resolve);
    }
    synchronized (getClassLoadingLock(name)) {
      Class<?> loaded = findLoadedClass(name);
      if (loaded != null) {
        return loaded;
      }
      byte[] bytes = weaver.classFile(name);
      Class<?> twin = defineClass(name, bytes, 0, bytes.length);
      probe.created(twin, null, name.hashCode() | Integer.MIN_VALUE);
      return twin;
    }
  }

  private void export(Class<?> needed) {
    needed.getModule().addExports(needed.getPackageName(), getUnnamedModule());
  }
}
