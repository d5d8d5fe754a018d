package dev.rubato.internal.weave.agent;

import static java.lang.constant.ConstantDescs.CLASS_INIT_NAME;

import dev.rubato.internal.weave.Packages;
import java.lang.StackWalker.StackFrame;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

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
          "java.lang.ClassLoader",
          "java.lang.System$Out",
          "java.lang.invoke.MethodHandleNatives",
          "java.net.URLClassLoader",
          "java.util.logging.",
          "java.util.zip.ZipFile",
          "jdk.internal.loader.");

  private record Line(String className, int number) {}

  private static final Set<Line> CLEANUP_LINES = ConcurrentHashMap.newKeySet();

  private Frames() {}

  static void addCleanupLines(String className, Set<Integer> lines) {
    lines.forEach(line -> CLEANUP_LINES.add(new Line(className, line)));
  }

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

  /** Whether the thread is in a {@code finally} block, or is closing a resource. */
  static boolean areCleaningUp(List<StackTraceElement> stack) {
    return stack.stream()
        .anyMatch(
            frame ->
                frame.getMethodName().equals("close")
                    || CLEANUP_LINES.contains(
                        new Line(frame.getClassName(), frame.getLineNumber())));
  }
}
