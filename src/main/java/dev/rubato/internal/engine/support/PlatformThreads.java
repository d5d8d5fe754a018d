package dev.rubato.internal.engine.support;

import java.util.Arrays;
import java.util.List;

/** The platform threads of the whole JVM. */
public final class PlatformThreads {
  private PlatformThreads() {}

  /** Tools interrupt and wait for the threads in an application's own group. */
  public static ThreadGroup rootGroup() {
    ThreadGroup group = Thread.currentThread().getThreadGroup();
    while (group.getParent() != null) {
      group = group.getParent();
    }
    return group;
  }

  /** Returns those that are alive. */
  public static List<Thread> all() {
    ThreadGroup root = rootGroup();
    for (int room = root.activeCount() + 1; ; room *= 2) {
      Thread[] all = new Thread[room];
      int count = root.enumerate(all);
      if (count < room) {
        return Arrays.asList(all).subList(0, count);
      }
    }
  }

  /** Prepares a daemon that inherits no thread-local and no group from the caller. */
  public static Thread.Builder daemon(String name) {
    return Thread.ofPlatform()
        .group(rootGroup())
        .daemon()
        .inheritInheritableThreadLocals(false)
        .name(name);
  }
}
