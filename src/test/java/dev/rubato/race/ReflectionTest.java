package dev.rubato.race;

import static dev.rubato.race.RaceReport.Kind.DATA_RACE;
import static dev.rubato.race.Threads.assertFails;
import static dev.rubato.race.Threads.assertLosesUpdate;
import static dev.rubato.race.Threads.assertOutcomes;
import static dev.rubato.race.Threads.assertProven;
import static dev.rubato.race.Threads.start;
import static dev.rubato.race.Threads.together;
import static java.lang.invoke.MethodHandles.lookup;
import static java.lang.invoke.MethodType.methodType;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rubato.function.Action;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.junit.jupiter.api.Test;

/** What reflection, method handles and {@code clone} do counts as if the program had done it. */
class ReflectionTest {
  private static int total;

  @SuppressWarnings("unused") // Reflection uses them.
  private static final class Point implements Cloneable {
    final int origin = 0;
    int x;
    volatile int y;
    @BenignRace int cached;

    void move() {
      x++;
    }

    @Override
    public Point clone() throws CloneNotSupportedException {
      return (Point) super.clone();
    }
  }

  private interface Invocation {
    void run() throws Throwable;
  }

  private static void twice(Invocation invocation) throws InterruptedException {
    Action<?> action =
        () -> {
          try {
            invocation.run();
          } catch (Throwable failure) {
            throw new IllegalStateException(failure);
          }
        };
    together(action, action);
  }

  private static int incrementByField(String name) throws Exception {
    Point point = new Point();
    Field field = Point.class.getDeclaredField(name);
    twice(() -> field.setInt(point, (int) field.get(point) + 1));
    return field.getInt(point);
  }

  @Test
  void fieldRacesAsItsDeclarationSays() {
    assertLosesUpdate(() -> incrementByField("x"));
    assertThat(assertFails(DATA_RACE, () -> incrementByField("x")).toString())
        .contains("Data race on Point.x", "write Point.x = ");
    assertOutcomes(() -> incrementByField("y"), 1, 2);
    assertOutcomes(() -> incrementByField("cached"), 1, 2);
  }

  @Test
  void handlesOfAFieldLoseAnUpdate() {
    assertLosesUpdate(
        () -> {
          Point point = new Point();
          MethodHandle get = lookup().findGetter(Point.class, "x", int.class);
          MethodHandle set = lookup().findSetter(Point.class, "x", int.class).bindTo(point);
          twice(() -> set.invokeWithArguments((int) get.invokeExact(point) + 1));
          return point.x;
        });
    assertLosesUpdate(
        () -> {
          MethodHandle set =
              lookup()
                  .findStaticSetter(ReflectionTest.class, "total", int.class)
                  .asType(methodType(void.class, Object.class));
          twice(() -> set.invoke(total + 1));
          return total;
        });
  }

  @Test
  void elementsAreSeenThroughArray() {
    assertLosesUpdate(
        () -> {
          int[] array = new int[2];
          together(() -> array[1]++, () -> Array.setInt(array, 1, Array.getInt(array, 1) + 1));
          return array[1];
        });
  }

  @Test
  void methodOfTheProgramSwitchesWithin() {
    assertLosesUpdate(
        () -> {
          Point point = new Point();
          Method move = Point.class.getDeclaredMethod("move");
          twice(() -> move.invoke(point));
          return point.x;
        });
  }

  private static void addByProxy(Collection<Integer> target) throws InterruptedException {
    @SuppressWarnings("unchecked")
    var proxy =
        (Collection<Integer>)
            Proxy.newProxyInstance(
                ReflectionTest.class.getClassLoader(),
                new Class<?>[] {Collection.class},
                (_, method, arguments) -> method.invoke(target, arguments));
    twice(() -> proxy.add(1));
    assertThat(proxy.size()).isEqualTo(2);
  }

  @Test
  void proxyIsAsSafeAsItsTarget() {
    assertThat(assertFails(DATA_RACE, () -> addByProxy(new ArrayList<>())).toString())
        .contains("calls add()");
    assertProven(() -> addByProxy(new ConcurrentLinkedQueue<>()));
  }

  @Test
  void handleWhoseResultIsDroppedStillWrites() {
    assertOutcomes(
        () -> {
          Queue<Integer> queue = new ConcurrentLinkedQueue<>();
          MethodHandle offer =
              lookup().findVirtual(Queue.class, "offer", methodType(boolean.class, Object.class));
          twice(
              () -> {
                offer.invoke(queue, queue.size());
              });
          return List.copyOf(queue);
        },
        List.of(0, 0),
        List.of(0, 1));
  }

  @Test
  void badCallsFailAsTheyAlwaysDo() {
    Races.configure()
        .maxSchedules(20)
        .check(
            () -> {
              List<Integer> list = new ArrayList<>();
              Method get = List.class.getMethod("get", int.class);
              Field x = Point.class.getDeclaredField("x");
              twice(
                  () -> {
                    assertThatThrownBy(() -> get.invoke(list, 0))
                        .isInstanceOf(InvocationTargetException.class);
                    assertThatThrownBy(() -> get.invoke(list))
                        .isInstanceOf(IllegalArgumentException.class);
                    assertThatThrownBy(() -> get.invoke(list, "0"))
                        .isInstanceOf(IllegalArgumentException.class);
                    assertThatThrownBy(() -> get.invoke(null, 0))
                        .isInstanceOf(NullPointerException.class);
                    assertThatThrownBy(() -> x.get(list))
                        .isInstanceOf(IllegalArgumentException.class);
                  });
            });
  }

  @Test
  void locksAndThreadsAreControlledThroughReflection() {
    assertProven(
        () -> {
          Lock lock = new ReentrantLock();
          Method unlock = Lock.class.getMethod("unlock");
          MethodHandle sleep =
              lookup().findStatic(Thread.class, "sleep", methodType(void.class, long.class));
          twice(
              () -> {
                Lock.class.getMethod("lock").invoke(lock);
                sleep.invokeExact(3_600_000L);
                total++;
                unlock.invoke(lock);
              });
          assertThat(total).isEqualTo(2);
          assertThatThrownBy(() -> unlock.invoke(lock))
              .isInstanceOf(InvocationTargetException.class)
              .hasCauseInstanceOf(IllegalMonitorStateException.class);
        });
  }

  @Test
  void whatCannotBeFollowedIsNamed() {
    RaceReport timed =
        Races.explore(
            () ->
                Semaphore.class
                    .getMethod("tryAcquire", long.class, TimeUnit.class)
                    .invoke(new Semaphore(0), 1L, TimeUnit.MILLISECONDS));
    assertThat(timed.failed()).as("%s", timed).isFalse();
    assertThat(timed.uncontrolled())
        .anyMatch(line -> line.contains("reflection: Semaphore.tryAcquire()"));

    RaceReport combined =
        Races.explore(
            () -> {
              MethodHandle set = lookup().findSetter(Point.class, "x", int.class);
              MethodHandle setOne = MethodHandles.insertArguments(set, 0, new Point(), 1);
              twice(() -> setOne.invoke());
            });
    assertThat(combined.uncontrolled()).singleElement().asString().contains("method handle");
  }

  private static int cloneWhile(String name) throws Exception {
    Point point = new Point();
    Field field = Point.class.getDeclaredField(name);
    Thread writer = start(() -> field.setInt(point, 1));
    Point copy = point.clone();
    writer.join();
    return copy.origin + field.getInt(copy);
  }

  @Test
  void inheritedCloneReadsTheSubclassToo() {
    class Plain implements Cloneable {
      int count;

      Object copy() throws CloneNotSupportedException {
        return clone();
      }
    }
    class Counted extends ArrayList<Integer> {
      private static final long serialVersionUID = 1;
      int count;
    }
    assertFails(
        DATA_RACE,
        () -> {
          Plain plain = new Plain();
          together(() -> plain.count++, plain::copy);
        });
    assertFails(
        DATA_RACE,
        () -> {
          Counted list = new Counted();
          together(() -> list.count++, () -> assertThat(list.clone()).isInstanceOf(Counted.class));
        });
  }

  @Test
  void cloneReadsEveryField() {
    assertFails(DATA_RACE, () -> cloneWhile("x"));
    assertOutcomes(() -> cloneWhile("y"), 0, 1);
    assertOutcomes(() -> cloneWhile("cached"), 0, 1);
  }
}
