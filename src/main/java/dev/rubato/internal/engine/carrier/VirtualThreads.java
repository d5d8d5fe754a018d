package dev.rubato.internal.engine.carrier;

import dev.rubato.internal.engine.support.Failures;
import dev.rubato.internal.engine.support.PlatformThreads;
import dev.rubato.internal.engine.support.SerialReflection;
import java.lang.reflect.Constructor;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinWorkerThread;
import org.jspecify.annotations.Nullable;

/** Everything that the engine needs from the JDK beyond its public API. */
final class VirtualThreads {
  private static final String BUILDER = "java.lang.ThreadBuilders$VirtualThreadBuilder";
  private static final String JDK_CARRIER = "jdk.internal.misc.CarrierThread";
  private static final String FACTORY_PROPERTY = "dev.rubato.reflectionFactory";

  private static volatile @Nullable Constructor<?> builderConstructor;
  private static volatile @Nullable ForkJoinPool defaultScheduler;

  private VirtualThreads() {}

  /**
   * Returns a builder of virtual threads that {@code scheduler} runs.
   *
   * @throws UnsupportedOperationException if this JVM gives no access to such a builder
   */
  static Thread.Builder.OfVirtual scheduledBy(Executor scheduler) {
    try {
      Constructor<?> constructor = builderConstructor;
      if (constructor == null) {
        constructor = findConstructor();
        builderConstructor = constructor;
      }
      return (Thread.Builder.OfVirtual) constructor.newInstance(scheduler);
    } catch (ReflectiveOperationException e) {
      Module module = VirtualThreads.class.getModule();
      throw new UnsupportedOperationException(
          """
          Rubato cannot schedule virtual threads on JDK %s: %s
          Run on JDK 25 with --add-opens java.base/java.lang=%s.\
          """
              .formatted(Runtime.version(), e, module.isNamed() ? module.getName() : "ALL-UNNAMED"),
          e);
    }
  }

  private static Constructor<?> findConstructor() throws ReflectiveOperationException {
    Class<?> builder = Class.forName(BUILDER);
    Constructor<?> constructor = builder.getDeclaredConstructor(Executor.class);
    if (constructor.trySetAccessible()) {
      return constructor;
    }
    if (!Boolean.parseBoolean(System.getProperty(FACTORY_PROPERTY, "true"))) {
      throw new IllegalAccessException("java.lang is not open and " + FACTORY_PROPERTY + " is off");
    }
    return SerialReflection.newConstructor(builder, constructor);
  }

  /**
   * Starts the JVM's socket pollers from the calling platform thread. They are virtual threads, and
   * would inherit our scheduler for good if a strand were the first to wait on a socket.
   */
  static void startPollers() {
    try {
      Class.forName("sun.nio.ch.Poller");
    } catch (ClassNotFoundException | LinkageError e) {
      Failures.report(e); // Strands still run: pollers that start later go to runOutside.
    }
  }

  /**
   * Runs a virtual thread that user code started inside a strand, where it would have run without
   * Rubato. The JDK adds a thread to that pool, and to no other, while one of its own is blocked.
   */
  static void runOutside(Runnable continuation) {
    defaultScheduler().execute(continuation);
  }

  /** Returns the pool that runs the virtual threads that are not Rubato's. */
  static ForkJoinPool defaultScheduler() {
    ForkJoinPool pool = defaultScheduler;
    if (pool == null) {
      Executor plainThread = PlatformThreads.daemon("rubato-lookup")::start;
      pool = CompletableFuture.supplyAsync(VirtualThreads::findScheduler, plainThread).join();
      defaultScheduler = pool;
    }
    return pool;
  }

  /** For a platform thread, whose virtual threads go to the default scheduler. */
  private static ForkJoinPool findScheduler() {
    while (true) {
      Thread.startVirtualThread(() -> {}); // So that it has a worker.
      for (Thread thread : PlatformThreads.all()) {
        if (thread instanceof ForkJoinWorkerThread worker
            && thread.getClass().getName().equals(JDK_CARRIER)) {
          return worker.getPool();
        }
      }
    }
  }
}
