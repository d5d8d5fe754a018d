package dev.rubato.ractor;

import static dev.rubato.testing.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rubato.testing.ChildJvm;
import dev.rubato.testing.Waits;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ScaleTest {
  /** Prints the bytes of heap that each of many Ractors takes while it waits for a message. */
  static final class IdleRactors {
    private static final int COUNT = 100_000;

    private IdleRactors() {}

    public static void main(String[] args) throws InterruptedException {
      List<Ractor<Integer, Integer>> ractors = new ArrayList<>(COUNT);
      Ractor.start(_ -> 0).join();
      long before = usedHeap();
      for (int i = 0; i < COUNT; i++) {
        ractors.add(Ractor.start(inbox -> inbox.receive() + 1));
      }
      ractors.forEach(ractor -> until(() -> ractor.life.first().isSleeping()));
      long each = (usedHeap() - before) / COUNT;
      for (int i = 0; i < COUNT; i++) {
        ractors.get(i).send(i);
      }
      for (int i = 0; i < COUNT; i++) {
        assertThat(ractors.get(i).value()).isEqualTo(i + 1);
      }
      System.out.println(each);
    }

    private static long usedHeap() {
      System.gc();
      return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    }
  }

  /**
   * A parked stack keeps the frames that it had, and optimised ones are smaller. So the figure
   * depends on how soon the compiler gets a processor, unless {@code -Xbatch} waits for it.
   */
  @Test
  void hundredThousandIdleRactorsTakeUnderTwoAndAHalfKilobytesEach() throws Exception {
    long bytes = Long.parseLong(ChildJvm.run(IdleRactors.class, "-Xmx1g", "-Xbatch").cleanOutput());
    System.out.println("bytes per idle Ractor: " + bytes);
    assertThat(bytes).isBetween(1L, 2_500L);
  }

  /** Prints the bytes of heap that each of many handlers takes when it has had a few messages. */
  static final class IdleHandlers {
    private IdleHandlers() {}

    public static void main(String[] args) throws InterruptedException {
      List<Ractor<Port<Integer>, Void>> ractors = new ArrayList<>(IdleRactors.COUNT + 1);
      Port<Integer> replies = new Port<>();
      long before = 0;
      for (int i = 0; i <= IdleRactors.COUNT; i++) {
        Ractor<Port<Integer>, Void> ractor = Ractor.serve(reply -> reply.send(1));
        ractors.add(ractor);
        ractor.send(replies);
        ractor.send(replies);
        int answer = ractor.<Integer>ask(reply -> reply, Waits.LONG);
        assertThat(answer + replies.receive() + replies.receive()).isEqualTo(3);
        before = i == 0 ? IdleRactors.usedHeap() : before;
      }
      ractors.forEach(HandlerTest::awaitRest);
      System.out.println((IdleRactors.usedHeap() - before) / (ractors.size() - 1));
      ractors.forEach(Ractor::finish);
    }
  }

  @Test
  void hundredThousandIdleHandlersTakeUnderThreeHundredBytesEach() throws Exception {
    long bytes = Long.parseLong(ChildJvm.run(IdleHandlers.class, "-Xmx1g").cleanOutput());
    System.out.println("bytes per idle handler: " + bytes);
    assertThat(bytes).isBetween(1L, 299L);
  }

  @ParameterizedTest
  @ValueSource(ints = {1_024, Integer.MAX_VALUE})
  void tenMillionMessagesFromManySendersArriveOnceAndInOrder(int capacity) throws Exception {
    int senders = 100;
    int each = 100_000;
    Ractor<Integer, int[]> receiver =
        Ractor.builder()
            .inboxCapacity(capacity)
            .start(
                inbox -> {
                  int[] received = new int[senders];
                  for (int message : inbox) {
                    if (message / senders != received[message % senders]++) {
                      throw new AssertionError("message " + message + " is out of turn");
                    }
                  }
                  return received;
                });
    List<Ractor<Object, Void>> started = new ArrayList<>();
    for (int sender = 0; sender < senders; sender++) {
      started.add(
          Ractor.spawn(
              sender,
              (own, _) -> {
                for (int i = 0; i < each; i++) {
                  receiver.send(i * senders + own);
                }
              }));
    }
    for (Ractor<Object, Void> sender : started) {
      sender.join();
    }
    receiver.finish();
    assertThat(receiver.value()).containsOnly(each);
  }

  @Test
  void halfAMillionMonitorsComeAndGoAndOneThatAskedTwiceIsToldTwice() throws Exception {
    Ractor<Object, Void> ractor = Ractor.spawn(Port::receive);
    Port<Exit> twice = new Port<>();
    ractor.monitor(twice);
    List<Port<Exit>> ports = Stream.generate(Port<Exit>::new).limit(500_000).toList();
    ports.forEach(ractor::monitor);
    ractor.monitor(twice);

    assertThat(ports.stream().filter(ractor::unmonitor).count()).isEqualTo(ports.size());

    ractor.stop();
    assertThat(List.of(twice.receive(), twice.receive())).allMatch(exit -> exit.ractor() == ractor);
  }
}
