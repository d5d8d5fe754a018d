package dev.rubato.internal.weave.agent;

import static java.lang.constant.ConstantDescs.CLASS_INIT_NAME;

import dev.rubato.internal.weave.Packages;
import java.lang.StackWalker.StackFrame;
import java.util.List;

/**
 * Tells from a thread's stack whether this is a bad moment to switch or to throw. It is asked only
 * when one of the two is about to happen, so that woven code keeps no record of where it is.
 */
final class Frames {
  /**
   * Code that holds a lock which loading or initialising a class may need. A thread that does
   * either is pinned, so it would wait for that lock without giving up the GlobalLock, for good.
   */
  private static final List<String> SHARED_WITH_CLASS_LOADING =
      List.of(
          "dev.rubato.internal.engine.stack.",
          "java.lang.ClassLoader",
          "java.lang.System$Out",
          "java.lang.invoke.MethodHandleNatives",
          "java.net.URLClassLoader",
          "java.util.logging.",
          "java.util.zip.ZipFile",
          "jdk.internal.loader.");

  private Frames() {}

  /** Returns the caller's whole stack. A stack trace would stop at 1,024 frames. */
  static List<StackTraceElement> ofCaller() {
    return StackWalker.getInstance()
        .walk(frames -> frames.map(StackFrame::toStackTraceElement).toList());
  }

  /**
   * Whether the thread must be left alone. Besides the risk of a deadlock, an exception would make
   * a class that is being initialised unusable for as long as the JVM lives.
   */
  static boolean areDelicate(List<StackTraceElement> stack) {
    return stack.stream().anyMatch(Frames::isDelicate);
  }

  private static boolean isDelicate(StackTraceElement frame) {
    String className = frame.getClassName();
    return frame.getMethodName().equals(CLASS_INIT_NAME)
        || frame.getMethodName().equals("loadClass")
        || SHARED_WITH_CLASS_LOADING.stream().anyMatch(className::startsWith)
        || Packages.isLogging(className);
  }
}
