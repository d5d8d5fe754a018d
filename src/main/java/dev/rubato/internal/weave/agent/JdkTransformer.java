package dev.rubato.internal.weave.agent;

import dev.rubato.internal.weave.NativeCallWeaver;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.security.ProtectionDomain;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Makes the JDK's file and DNS classes report to {@link BlockingCalls}.
 *
 * <p>It weaves the system calls, and not the application's calls of streams, because only there is
 * it known whether a call blocks. So any wrapper around a file is covered, a read from a buffer or
 * from memory is not, and no callback ever runs without the lock.
 */
final class JdkTransformer implements ClassFileTransformer {
  /** Each operating system has some of these. */
  private static final Set<String> CLASSES =
      Set.of(
          "java.io.FileDescriptor",
          "java.io.FileInputStream",
          "java.io.FileOutputStream",
          "java.io.RandomAccessFile",
          "java.io.UnixFileSystem",
          "java.io.WinNTFileSystem",
          "java.net.InetAddress",
          "java.net.InetAddress$PlatformResolver",
          "java.nio.MappedMemoryUtils",
          "sun.nio.ch.FileDispatcherImpl",
          "sun.nio.ch.UnixDispatcher",
          "sun.nio.ch.UnixFileDispatcherImpl",
          "sun.nio.fs.BsdNativeDispatcher",
          "sun.nio.fs.LinuxFileSystem",
          "sun.nio.fs.LinuxNativeDispatcher",
          "sun.nio.fs.UnixFileSystem",
          "sun.nio.fs.UnixNativeDispatcher",
          "sun.nio.fs.WindowsNativeDispatcher");

  private final NativeCallWeaver weaver = new NativeCallWeaver(CLASSES, BlockingCalls.INSTANCE);

  private JdkTransformer() {}

  static void install(Instrumentation instrumentation) {
    // Loaded first and woven afterwards, since weaving may itself need them.
    Module base = Object.class.getModule();
    Class<?>[] present =
        CLASSES.stream()
            .map(name -> Class.forName(base, name))
            .filter(Objects::nonNull)
            .toArray(Class<?>[]::new);
    instrumentation.addTransformer(new JdkTransformer(), true);
    try {
      instrumentation.retransformClasses(present);
    } catch (UnmodifiableClassException | UnsupportedOperationException | LinkageError e) {
      reportUnwoven("the JDK", e);
    }
  }

  @Override
  public byte @Nullable [] transform(
      @Nullable ClassLoader loader,
      @Nullable String internalName,
      @Nullable Class<?> redefined,
      @Nullable ProtectionDomain domain,
      byte[] classFile) {
    if (redefined == null || !CLASSES.contains(redefined.getName())) {
      return null;
    }
    try {
      return weaver.weave(classFile);
    } catch (RuntimeException | Error e) { // The JVM would drop it without a word.
      reportUnwoven(redefined.getName(), e);
      return null;
    }
  }

  private static void reportUnwoven(String subject, Throwable cause) {
    Agent.report(
        "file and DNS calls in %s keep the lock: weaving failed with %s. Use GlobalLock.without."
            .formatted(subject, cause));
  }
}
