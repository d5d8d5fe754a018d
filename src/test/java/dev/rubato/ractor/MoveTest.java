package dev.rubato.ractor;

import static dev.rubato.ractor.Fixtures.quiet;
import static dev.rubato.testing.Waits.SHORT;
import static dev.rubato.testing.Waits.parked;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.ImmutableList;
import dev.rubato.RubyThread;
import dev.rubato.error.IsolationException;
import dev.rubato.error.MovedException;
import dev.rubato.error.PortClosedException;
import dev.rubato.sharing.Owned;
import dev.rubato.sharing.Sharing;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.RejectedExecutionException;
import org.junit.jupiter.api.Test;

/** How boxes and frozen values cross by way of ports, arguments and pools. */
class MoveTest {
  private final int[] contents = {1, 2, 3};
  private final Owned<int[]> box = Owned.adopt(contents);

  @Test
  void boxGoesToARactorAndBackWithoutACopy() throws Exception {
    Port<Owned<int[]>> back = new Port<>();
    Ractor.spawn(List.of(box), (boxes, _) -> back.send(boxes.getFirst()));
    assertThatThrownBy(box::take).isInstanceOf(MovedException.class);
    assertThat(back.receive().take()).isSameAs(contents);
  }

  @Test
  void sendThatFailsInAnyWayGivesTheBoxBack() throws Exception {
    Port<Object> port = Port.bounded(1);
    port.send("filler");
    assertThat(port.trySend(box)).isFalse();
    assertThat(port.send(box, SHORT)).isFalse();
    RubyThread<Void> killed = parked(() -> port.send(box));
    killed.kill();
    killed.join();
    RubyThread<Void> turnedAway = parked(() -> port.send(box));
    port.close();
    assertThatThrownBy(turnedAway::join).isInstanceOf(PortClosedException.class);
    assertThatThrownBy(() -> port.send(box)).isInstanceOf(PortClosedException.class);
    assertThat(box.take()).isSameAs(contents);
  }

  @Test
  void ractorThatRestartsRefusesABoxAsItsArgument() {
    assertThatThrownBy(() -> quiet().restartOnFailure(1).start(box, (own, _) -> own.take()))
        .isInstanceOf(IsolationException.class);
    assertThat(box.take()).isSameAs(contents);
  }

  @Test
  void poolMovesBoxesInAndOut() throws Exception {
    try (RactorPool pool = RactorPool.create(2)) {
      Owned<int[]> submitted = pool.submit(box, own -> own).get();
      Owned<int[]> mapped = pool.map(List.of(submitted), own -> own).getFirst();
      assertThat(List.of(box, submitted)).allMatch(Owned::isMoved);
      assertThat(mapped.take()).isSameAs(contents);
    }
  }

  @Test
  void jobsThatAreRefusedMoveNothing() {
    RactorPool pool = RactorPool.create(1);
    assertThatThrownBy(() -> pool.map(List.of(box, Thread.currentThread()), _ -> 0))
        .isInstanceOf(IsolationException.class);
    assertThatThrownBy(() -> pool.map(List.of(box, box), _ -> 0))
        .isInstanceOf(MovedException.class);
    assertThatThrownBy(() -> pool.map(box, List.of(1), (_, item) -> item))
        .isInstanceOf(IsolationException.class);
    pool.close();
    assertThatThrownBy(() -> pool.submit(box, _ -> 0))
        .isInstanceOf(RejectedExecutionException.class);
    assertThatThrownBy(() -> pool.map(List.of(box), _ -> 0))
        .isInstanceOf(RejectedExecutionException.class);
    assertThat(box.take()).isSameAs(contents);
  }

  @Test
  void jobMayCaptureFrozenValuesAndGetsAFrozenContextUncopied() throws Exception {
    List<List<String>> frozen = Sharing.makeShareable(List.of(new ArrayList<>(List.of("frozen"))));
    ImmutableList<String> guavas = ImmutableList.of("a", "b");
    try (RactorPool pool = RactorPool.create(2)) {
      assertThat(pool.map(frozen, List.of(0, 1), (own, i) -> guavas.get(i) + (own == frozen)))
          .containsExactly("atrue", "btrue");
    }
  }
}
