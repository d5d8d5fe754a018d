package dev.rubato.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rubato.error.RactorFailedException;
import dev.rubato.ractor.RactorPool;
import java.nio.file.Path;
import java.util.Collections;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(120)
class KeyValueStoreTest {
  private KeyValueStore store;

  @BeforeEach
  void open(@TempDir Path directory) throws InterruptedException {
    store = new KeyValueStore(directory.resolve("journal"));
    store.put("a word", "two\nlines");
  }

  private void crash() {
    assertThatThrownBy(() -> store.increment("a word"))
        .isInstanceOf(RactorFailedException.class)
        .hasCauseInstanceOf(NumberFormatException.class);
  }

  @Test
  void dataSurvivesACrash() throws Exception {
    assertThat(store.increment("visits")).isEqualTo(1);
    crash();
    assertThat(store.increment("visits")).isEqualTo(2);
    assertThat(store.get("a word")).hasValue("two\nlines");
    assertThat(store.get("missing")).isEmpty();
    store.shutDown();
  }

  @Test
  void clientsInOtherRactorsLoseNoUpdate() throws Exception {
    try (RactorPool clients = RactorPool.create(4)) {
      assertThat(clients.map(store, Collections.nCopies(200, "hits"), KeyValueStore::increment))
          .containsExactlyInAnyOrderElementsOf(LongStream.rangeClosed(1, 200).boxed().toList());
    }
    store.shutDown();
  }

  @Test
  void fourthCrashInAMinuteEndsTheStore() {
    for (int i = 0; i < 4; i++) {
      crash();
    }
    assertThatThrownBy(() -> store.get("a word")).isInstanceOf(RactorFailedException.class);
    assertThatThrownBy(store::shutDown).isInstanceOf(RactorFailedException.class);
  }
}
