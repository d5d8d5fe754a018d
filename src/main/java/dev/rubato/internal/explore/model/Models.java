package dev.rubato.internal.explore.model;

import dev.rubato.internal.explore.load.ThreadSafety;
import dev.rubato.internal.explore.run.Mode;
import dev.rubato.internal.weave.Packages;
import dev.rubato.internal.weave.Probe;
import dev.rubato.internal.weave.Site;
import dev.rubato.internal.weave.Site.Member;
import dev.rubato.internal.weave.Weaver;
import dev.rubato.internal.weave.WeavingLoader;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.time.Clock;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.DelayQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.Flow;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinTask;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.SubmissionPublisher;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.AbstractOwnableSynchronizer;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.concurrent.locks.StampedLock;
import java.util.stream.BaseStream;
import org.jspecify.annotations.Nullable;

/** Finds the model for a call, by its method and the class of its receiver. */
final class Models {
  /** For a call that stays in woven code, or in code that takes its own steps. */
  private static final Model TRANSPARENT = _ -> Probe.PROCEED;

  /** The models of one site, by class name, so that they keep no class loader alive. */
  private static final class Bindings {
    private record Binding(String className, Model model) {}

    /** A concurrent map would yield to a rival that fills it first, and that would be a step. */
    final Map<String, Binding> all = Collections.synchronizedMap(new HashMap<>());

    @Nullable Binding last;
  }

  private Models() {}

  static Model of(Site site, @Nullable Object receiver, Weaver weaver) {
    Class<?> type = receiver == null ? void.class : receiver.getClass();
    if (type.isHidden() && WeavingLoader.defines(type) && !LockModel.isMonitorMethod(site.member)) {
      return TRANSPARENT;
    }
    if (!(site.attachment instanceof Bindings bindings)) {
      site.attachment = new Bindings();
      return of(site, receiver, weaver);
    }
    Bindings.Binding binding = bindings.last;
    if (binding == null || !binding.className.equals(type.getName())) {
      binding =
          bindings.all.computeIfAbsent(
              type.getName(), name -> new Bindings.Binding(name, find(site, receiver, weaver)));
      bindings.last = binding;
    }
    return binding.model;
  }

  private static Model find(Site site, @Nullable Object receiver, Weaver weaver) {
    Member method = site.member;
    if (receiver == null) {
      return method.name().equals("<init>")
          ? new ObjectModel(method, void.class)
          : ofStatic(method);
    }
    if (LockModel.isMonitorMethod(method)) {
      return LockModel::onMonitor;
    }
    Class<?> type = receiver.getClass();
    if (!type.isArray()
        && WeavingLoader.defines(type)
        && !site.is(Site.Trait.SUPER)
        && weaver.weaves(weaver.implementerOf(type.getName(), method))) {
      return TRANSPARENT;
    }
    if (weaver.weaves(method.owner())) {
      String implementer = weaver.implementerOf(type.getName(), method);
      if (!WeavingLoader.defines(type) || implementer.equals("java.lang.Object")) {
        return TRANSPARENT; // A proxy or a mock.
      }
      Member inherited = new Member(implementer, method.name(), method.descriptor());
      Model model = ofReceiver(site, inherited, receiver, weaver);
      return call -> call.run.version() == 1 ? Probe.PROCEED : model.apply(call);
    }
    return ofReceiver(site, method, receiver, weaver);
  }

  private static Model ofReceiver(Site site, Member method, Object receiver, Weaver weaver) {
    Class<?> type = receiver.getClass();
    Model general = new ObjectModel(method, type);
    return switch (receiver) {
      case ForkJoinWorkerThread _ when method.name().equals("getPoolIndex") ->
          ForkJoinWorkers::poolIndex;
      case Thread _ -> ThreadModel::onThread;
      case Thread.Builder _ -> ThreadModel::onBuilder;
      case ReentrantLock _ -> call -> LockModel.onLock(call, general);
      case Condition _ when Packages.isRubato(type.getName()) ->
          sinceVersion2(RubatoModel::onCondition, general);
      case Condition _ -> call -> LockModel.onCondition(call, general);
      case StampedLock _ -> call -> LockModel.onStampedLock(call, general);
      case ReentrantReadWriteLock _, AbstractOwnableSynchronizer _ ->
          call -> LockModel.onRealQueue(call, general);
      case CountDownLatch _ -> LockModel::onLatch;
      case DelayQueue<?> _ -> call -> TimeModel.onDelayQueue(call, general);
      case VarHandle _ -> new HandleModel(method);
      case Throwable _ when Selection.THROWABLE_STATE.contains(method.name()) ->
          Models::onThrowable;
      case MethodHandles.Lookup _ when method.name().matches("find(Static)?VarHandle") ->
          HandleModel::onLookup;
      case Field _, Executable _, MethodHandle _ -> new ReflectionModel(general);
      case Cloneable _
          when method.name().equals("clone") && ThreadSafety.jdkClassOf(type) != type ->
          new CloneModel(site, type, weaver, general);
      case ConcurrentHashMap<?, ?> _
          when method.descriptor().startsWith("(JLjava/util/function/") ->
          call -> ExecutorModel.sequentialBulk(call, general);
      case CompletableFuture<?> _ -> new StageModel(method);
      case SimulatedFuture<?> _ -> TRANSPARENT;
      case ForkJoinPool _ ->
          sinceVersion2(ForkJoinPoolModel::onPool, ExecutorModel::onOutsideExecutor);
      case ForkJoinTask<?> _ ->
          sinceVersion2(ForkJoinTaskModel::onTask, ExecutorModel::onOutsideThreads);
      case ExecutorCompletionService<?> _ -> general;
      case Runtime _ when method.name().equals("availableProcessors") ->
          sinceVersion2(_ -> ForkJoinWorkers.PROCESSORS, general);
      case SimulatedTimer _ ->
          sinceVersion2(SimulatedTimer::onTimer, ExecutorModel::onOutsideThreads);
      case TimerTask _ -> sinceVersion2(SimulatedTimer::onTask, general);
      case SimulatedPublisher<?> _ -> {
        StageModel stages = new StageModel(method);
        yield sinceVersion2(
            call -> SimulatedPublisher.onPublisher(call, stages), ExecutorModel::onOutsideThreads);
      }
      case Timer _, SubmissionPublisher<?> _ -> ExecutorModel::onOutsideThreads;
      case Flow.Subscription _ when type.getClassLoader() == null ->
          sinceVersion2(new StageModel(method), general);
      case BaseStream<?, ?> _ when type.getClassLoader() == null ->
          new ParallelStreamModel(method, general);
      case Workers.Host _ ->
          call -> Workers.of(call.run, (ThreadPoolExecutor) call.receiver()).apply(call);
      case Executor _ when !WeavingLoader.defines(type) && !Packages.isRubato(type.getName()) ->
          ExecutorModel::onOutsideExecutor;
      case TimeUnit _ -> TimeModel::onTimeUnit;
      case Clock _ when type.getSimpleName().equals("SystemClock") -> TimeModel::onClock;
      case ThreadLocalRandom _ -> RandomModel::onThreadLocalRandom;
      case Random _ when type.getName().equals("java.security.SecureRandom") ->
          call -> RandomModel.unrepeatable(call, general);
      default -> ofOther(ThreadSafety.jdkClassOf(type).getName(), method, general);
    };
  }

  /** Keeps the steps that tokens of version 1 were recorded with. */
  private static Model sinceVersion2(Model model, Model earlier) {
    return call -> (call.run.version() == 1 ? earlier : model).apply(call);
  }

  private static Model ofOther(String className, Member method, Model general) {
    if (className.contains("FieldUpdater")) {
      return new HandleModel(method);
    }
    if (className.endsWith(".misc.Unsafe")) {
      return new UnsafeModel(method, general);
    }
    if (className.startsWith("java.util.concurrent.atomic.")) {
      return AtomicModel.of(method, general);
    }
    if (method.name().equals("parallelStream")) {
      return sinceVersion2(general, call -> ExecutorModel.sequential(call, general));
    }
    return Packages.isRubato(className) ? RubatoModel::apply : general;
  }

  private static Model ofStatic(Member method) {
    Model general = new ObjectModel(method, void.class);
    String name = method.name();
    return switch (method.owner()) {
      case "java.lang.Thread" -> ThreadModel::onStatic;
      case "java.util.concurrent.locks.LockSupport" -> ThreadModel::onLockSupport;
      case "java.util.concurrent.Executors" -> ExecutorModel::onExecutors;
      case "java.util.concurrent.CompletableFuture" -> new StageModel(method);
      case "java.lang.invoke.VarHandle" -> AccessOrder::onFence;
      case "java.util.stream.Collectors" -> call -> Arguments.onCollector(call, general);
      case "org.mockito.Mockito" -> call -> MockModel.onStatic(call, general);
      case "java.lang.reflect.Array" ->
          name.matches("[gs]et(?!Length).*") ? ReflectionModel::onArray : general;
      case "org.junit.jupiter.api.Assertions" ->
          name.startsWith("assertTimeout") ? TimeoutAssertions::apply : general;
      case "java.util.Calendar" -> TimeModel::onCalendar;
      case "java.lang.System" ->
          name.matches("set(Out|Err)")
              ? OutputModel::onRedirect
              : call -> TimeModel.onSystem(watchProperty(call), general);
      case "java.util.stream.StreamSupport" ->
          sinceVersion2(general, call -> ExecutorModel.sequential(call, general));
      case "java.util.concurrent.ForkJoinPool" ->
          sinceVersion2(ForkJoinPoolModel::onStatic, general);
      case "java.util.concurrent.ForkJoinTask" ->
          sinceVersion2(ForkJoinTaskModel::onStatic, ExecutorModel::onOutsideThreads);
      case String owner when owner.equals("java.util.Arrays") && name.startsWith("parallel") ->
          sinceVersion2(
              call -> ParallelArrayModel.apply(call, general), ExecutorModel::onOutsideThreads);
      case String owner when owner.endsWith("FieldUpdater") -> HandleModel::onNewUpdater;
      case String owner when owner.startsWith("java.time.") && name.equals("now") ->
          TimeModel::onNow;
      case String owner when Packages.isRubato(owner) -> RubatoModel::apply;
      case String _ when RandomModel.isRandom(method) ->
          call -> RandomModel.onStatic(call, general);
      default -> general;
    };
  }

  /** An exception guards its cause, its stack trace and what it suppresses with its monitor. */
  private static Object onThrowable(Call call) {
    if (call.run.version() > 1) {
      boolean reads = call.name().startsWith("get");
      call.step(call.run.heap.cellFor(call.receiver()), reads ? Mode.ACQUIRE : Mode.UPDATE);
    }
    return Probe.PROCEED;
  }

  /** Names a system property that the body leaves changed, since later schedules start with it. */
  private static Call watchProperty(Call call) {
    if ((call.name().equals("setProperty") || call.name().equals("clearProperty"))
        && call.arguments[0] instanceof String key
        && !key.isEmpty()
        && call.run.changedProperties.add(key)) {
      String before = System.getProperty(key);
      call.run.undo.add(
          () -> {
            if (!Objects.equals(before, System.getProperty(key))) {
              call.gap("leaves " + key + " changed for later schedules");
            }
          });
    }
    return call;
  }
}
