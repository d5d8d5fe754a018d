package dev.rubato.internal.engine.stack;

import static java.lang.constant.ConstantDescs.CLASS_INIT_NAME;
import static java.util.Objects.requireNonNullElse;

import dev.rubato.internal.engine.stack.Frame.Position;
import java.lang.StackWalker.Option;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The frames of one thread at one moment, innermost first. Taking them is quick. The questions that
 * say so read class files, and must not be asked under an internal lock.
 */
public final class CallStack {
  /** The answer to a question that the class files may not settle. In rising order. */
  public enum Answer {
    NO,
    MAYBE,
    YES
  }

  /** Stands for a stack that there was no room to take. */
  private static final CallStack UNKNOWN = new CallStack(List.of());

  private static final StackWalker WALKER = StackWalker.getInstance(Option.RETAIN_CLASS_REFERENCE);
  private static final StackWalker CLASSES =
      StackWalker.getInstance(Set.of(Option.RETAIN_CLASS_REFERENCE, Option.DROP_METHOD_INFO));

  /** Their handlers and their {@code close}, like the engine's, are how interrupts work. */
  private static final Set<String> MACHINERY =
      Set.of(
          "dev.rubato.GlobalLock",
          "dev.rubato.fiber.Coroutine",
          "dev.rubato.fiber.Loop",
          "dev.rubato.fiber.Push",
          "dev.rubato.ractor.Batch",
          "dev.rubato.ractor.Crew",
          "dev.rubato.ractor.RactorPool",
          "java.lang.VirtualThread");

  /** The waits of {@code java.util.concurrent} that clear the flag, go on, and set it again. */
  private static final Set<String> DEAF_WAITS =
      Set.of("lock", "join", "readLock", "writeLock", "awaitAdvance", "arriveAndAwaitAdvance");

  /** Their native methods initialise classes. */
  private static final Set<String> LINKERS =
      Set.of("java.lang.Class", "java.lang.invoke.MethodHandleNatives", "jdk.internal.misc.Unsafe");

  private final List<Frame> frames;

  private CallStack(List<Frame> frames) {
    this.frames = frames;
  }

  /** Returns a thread's stack. The caller's own is whole and exact; another's has only lines. */
  public static CallStack of(Thread thread) {
    try {
      if (thread == Thread.currentThread()) {
        return new CallStack(WALKER.walk(all -> all.map(CallStack::frameOf).toList()));
      }
      ClassLoader loader = orOurs(thread.getContextClassLoader());
      return new CallStack(
          Arrays.stream(thread.getStackTrace()).map(line -> new Frame(line, -1, loader)).toList());
    } catch (OutOfMemoryError | StackOverflowError noRoom) {
      return UNKNOWN;
    }
  }

  private static Frame frameOf(StackWalker.StackFrame frame) {
    return new Frame(
        frame.toStackTraceElement(),
        frame.getByteCodeIndex(),
        orOurs(frame.getDeclaringClass().getClassLoader()));
  }

  static ClassLoader orOurs(@Nullable ClassLoader loader) {
    return requireNonNullElse(
        loader,
        requireNonNullElse(CallStack.class.getClassLoader(), ClassLoader.getSystemClassLoader()));
  }

  /** Returns the frames inside a time limit: the innermost for 1, the next for 2, none for 0. */
  public CallStack insideTimeLimit(int nth) {
    int left = nth;
    for (int i = 0; i < frames.size(); i++) {
      Frame frame = frames.get(i);
      boolean edge = frame.isEngine("Timeout") && frame.methodName().equals("call");
      if (edge && --left == 0) {
        return new CallStack(frames.subList(0, i + 1));
      }
    }
    return this;
  }

  /** Returns the frames as a stack trace has them. */
  public List<StackTraceElement> lines() {
    return frames.stream().map(Frame::element).toList();
  }

  /** Whether a class loader is on the caller's stack. It is quicker than taking that. */
  public static boolean isCallerInALoader() {
    return CLASSES.walk(
        all -> all.anyMatch(at -> ClassLoader.class.isAssignableFrom(at.getDeclaringClass())));
  }

  /** Whether the thread is initialising or loading a class. */
  public boolean isPreparingAClass() {
    return frames.stream()
        .map(Frame::methodName)
        .anyMatch(name -> name.equals(CLASS_INIT_NAME) || name.equals("loadClass"));
  }

  /** For a thread that is blocked though runnable: whether that is in the JVM, not the system. */
  public boolean mayAwaitAClass() {
    return frames.stream()
        .limit(1)
        .anyMatch(top -> !top.element().isNativeMethod() || LINKERS.contains(top.className()));
  }

  /**
   * Whether it is in an operation of Rubato's that either succeeds or throws an interrupt itself.
   */
  public boolean isInOwnWait() {
    return frames.stream()
        .anyMatch(
            at ->
                at.isEngine("Channel")
                    || at.isEngine("ExclusiveLock")
                    || (at.isEngine("WaitLoop") && at.methodName().equals("await")));
  }

  /** Whether it is in {@code Object.wait}, where a notification can win against the flag. */
  public boolean isInObjectWait() {
    return !frames.isEmpty() && frames.getFirst().className().equals(Object.class.getName());
  }

  /** Whether it is parked, or in the operating system. */
  public boolean isWaiting() {
    return !frames.isEmpty()
        && (frames.getFirst().element().isNativeMethod()
            || frames.getFirst().methodName().startsWith("park"));
  }

  /** Whether it is in an operation of a channel, which the flag closes, or of a selector. */
  public boolean isInChannel() {
    return frames.stream()
        .takeWhile(Frame::isJdk)
        .map(Frame::className)
        .anyMatch(
            name ->
                name.startsWith("sun.nio.ch.")
                    && (name.endsWith("ChannelImpl") || name.endsWith("SelectorImpl")));
  }

  /** Whether it is in a wait of the JDK's that no interrupt ends. */
  public boolean isInDeafWait() {
    for (Frame frame : frames) {
      String name = frame.methodName();
      if (name.endsWith("Uninterruptibly")
          || (frame.className().startsWith("java.util.concurrent.") && DEAF_WAITS.contains(name))) {
        return true;
      }
      if (!frame.isJdk()) {
        break;
      }
    }
    return false;
  }

  /**
   * Whether it is in a {@code finally} block, a method named {@code close}, or a handler that ends
   * by throwing. Reads class files.
   */
  public Answer isCleaningUp() {
    Answer most = frames.isEmpty() ? Answer.MAYBE : Answer.NO;
    for (int i : programFrames().toArray()) {
      Answer answer = isCleaningUp(i);
      if (answer == Answer.YES) {
        return answer;
      }
      most = answer == Answer.MAYBE ? answer : most;
    }
    return most;
  }

  private Answer isCleaningUp(int i) {
    Frame frame = frames.get(i);
    if (frame.methodName().equals("close")) {
      return Answer.YES;
    }
    if (frame.isJdk() || frame.isGlue()) {
      return Answer.NO;
    }
    List<Position> all = positions(i).toList();
    long cleaning = all.stream().filter(at -> at.code().isCleanUp(at.step())).count();
    if (all.isEmpty() || (cleaning > 0 && cleaning < all.size())) {
      return Answer.MAYBE;
    }
    return cleaning > 0 ? Answer.YES : Answer.NO;
  }

  /** Whether it is cleaning up for an exception that it will throw on. Reads class files. */
  public boolean isUnwinding() {
    return programFrames()
        .filter(i -> !frames.get(i).isJdk() && !frames.get(i).isGlue())
        .anyMatch(i -> positions(i).anyMatch(at -> at.code().isUnwinding(at.step())));
  }

  /** Whether an exception from the top may be caught, and not thrown on. Reads class files. */
  public boolean mayCatchAnything() {
    return programFrames()
        .filter(i -> !frames.get(i).isGlue())
        .anyMatch(i -> positions(i).findAny().isEmpty() || mayCatch(i, _ -> true));
  }

  /**
   * Whether an exception from the top would only be attached to another, which is unwinding through
   * try-with-resources. Reads class files if a resource is being closed.
   */
  public boolean wouldSuppress(Throwable thrown) {
    if (frames.stream().noneMatch(frame -> frame.methodName().equals("close"))) {
      return false;
    }
    for (int i : programFrames().toArray()) {
      if (positions(i).anyMatch(at -> at.code().suppresses(at.step()))) {
        return true;
      }
      if (mayCatch(i, typesOf(thrown))) {
        break;
      }
    }
    return false;
  }

  /** Whether what was thrown at an earlier moment is unwinding this stack. Reads class files. */
  public boolean isUnwoundBy(Throwable thrown, CallStack then) {
    int now = frames.size() - 1;
    int before = then.frames.size() - 1;
    while (now > 0 && before > 0 && frames.get(now).equals(then.frames.get(before))) {
      now--;
      before--;
    }
    int last = before;
    return now >= 0
        && positions(now).anyMatch(at -> at.code().isUnwinding(at.step()))
        && then.programFrames().noneMatch(i -> i <= last && then.mayCatch(i, typesOf(thrown)));
  }

  /**
   * Whether the code that is left to run may give up on an interrupt and return, leaving the flag
   * set. Reads class files.
   */
  public boolean mayGiveUp() {
    boolean isCalledBack =
        frames.stream()
            .dropWhile(Frame::isJdk)
            .anyMatch(at -> at.className().matches("java\\.util\\.(stream\\.)?[^.]+"));
    return isCalledBack
        || programFrames()
            .filter(i -> !frames.get(i).isJdk() || frames.get(i).methodName().equals("close"))
            .filter(i -> !frames.get(i).methodName().endsWith("Uninterruptibly"))
            .filter(i -> !frames.get(i).className().startsWith("dev.rubato.internal.explore."))
            .anyMatch(
                i -> positions(i).anyMatch(new FlagReaders(frames.get(i).loader())::anyAfter));
  }

  /** Whether it may be inside {@code synchronized}. Reads class files. */
  public boolean mayHoldAMonitor() {
    return IntStream.range(0, frames.size())
        .filter(i -> !frames.get(i).isGlue())
        .anyMatch(
            i ->
                positions(i).findAny().isEmpty()
                    || positions(i).anyMatch(at -> at.code().holdsMonitor(at.step())));
  }

  private IntStream programFrames() {
    return IntStream.range(0, frames.size())
        .filter(i -> !frames.get(i).isEngine() && !MACHINERY.contains(frames.get(i).className()));
  }

  private Stream<Position> positions(int i) {
    return frames.get(i).positions(i == 0 ? null : frames.get(i - 1)).stream();
  }

  private boolean mayCatch(int i, Predicate<String> type) {
    return positions(i).anyMatch(at -> at.code().mayCatch(at.step(), type));
  }

  private static Predicate<String> typesOf(Throwable thrown) {
    return name ->
        Stream.<Class<?>>iterate(
                thrown.getClass(), type -> type != Object.class, Class::getSuperclass)
            .anyMatch(type -> type.getName().equals(name));
  }
}
