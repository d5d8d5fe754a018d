package dev.rubato.race;

import static dev.rubato.race.RaceReport.Kind.DATA_RACE;
import static dev.rubato.race.Threads.assertFails;
import static dev.rubato.race.Threads.assertLosesUpdate;
import static dev.rubato.race.Threads.assertProven;
import static dev.rubato.race.Threads.together;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rubato.function.Action;
import dev.rubato.race.Threads.Counter;
import java.io.ByteArrayOutputStream;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.sql.Timestamp;
import java.util.ArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;
import org.junit.jupiter.api.Test;

/** Methods of the JDK's that a program reaches under a type of its own, and less common objects. */
class InheritedMethodsTest {
  interface Cell {
    int get();

    void set(int value);
  }

  interface Bag {
    boolean add(Object item);
  }

  interface Guard {
    void lock();

    void unlock();
  }

  static final class AtomicCell extends AtomicInteger implements Cell {}

  static final class ListBag extends ArrayList<Object> implements Bag {}

  static final class LockGuard extends ReentrantLock implements Guard {}

  @Test
  void anInheritedMethodIsAStepBehindTheProgramsOwnInterface() {
    assertLosesUpdate(
        () -> {
          Cell cell = new AtomicCell();
          together(() -> cell.set(cell.get() + 1), () -> cell.set(cell.get() + 1));
          return cell.get();
        });
    assertFails(
        DATA_RACE,
        () -> {
          Bag bag = new ListBag();
          together(() -> bag.add(1), () -> bag.add(2));
        });
  }

  @Test
  void anInheritedLockExcludes() {
    assertProven(
        () -> {
          Guard guard = new LockGuard();
          Counter counter = new Counter();
          Action<?> add =
              () -> {
                guard.lock();
                try {
                  counter.value++;
                } finally {
                  guard.unlock();
                }
              };
          together(add, add);
        });
  }

  @Test
  void objectStreamsAndTimestampsAreNotThreadSafe() {
    assertFails(
        DATA_RACE,
        () -> {
          var out = new ObjectOutputStream(OutputStream.nullOutputStream());
          together(() -> out.writeObject("a"), () -> out.writeObject("b"));
        });
    assertFails(
        DATA_RACE,
        () -> {
          var moment = new Timestamp(0);
          together(() -> moment.setNanos(1), () -> moment.setNanos(2));
        });
  }

  private static String caller() {
    return StackWalker.getInstance()
        .walk(frames -> frames.skip(1).findFirst())
        .orElseThrow()
        .getMethodName();
  }

  private static void askForTheCaller() {
    assertThat(caller()).isEqualTo("askForTheCaller");
  }

  @Test
  void aWalkOfTheStackAndAChannelIntoMemoryBehaveAsOutsideATest() {
    assertProven(InheritedMethodsTest::askForTheCaller);
    assertProven(
        () -> Channels.newChannel(new ByteArrayOutputStream()).write(ByteBuffer.allocate(1)));
  }
}
