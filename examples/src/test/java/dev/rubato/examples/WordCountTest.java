package dev.rubato.examples;

import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(120)
class WordCountTest {
  @TempDir Path directory;

  @Test
  void addsUpTheWordsOfAllFiles() throws Exception {
    Path nested = Files.createDirectory(directory.resolve("nested"));
    for (int i = 0; i < 50; i++) {
      Files.writeString(nested.resolve(i + ".txt"), "Tempo rubato,\nTEMPO giusto.\n".repeat(i));
    }
    Files.writeString(directory.resolve("accents.txt"), "più mosso");
    Files.write(directory.resolve("binary"), new byte[] {'a', (byte) 0xff, 'a'});

    assertThat(WordCount.countUnder(directory))
        .containsOnly(
            entry("tempo", 2_450L),
            entry("rubato", 1_225L),
            entry("giusto", 1_225L),
            entry("più", 1L),
            entry("mosso", 1L),
            entry("a", 2L));
  }

  @Test
  void emptyDirectoryHasNoWords() throws Exception {
    assertThat(WordCount.countUnder(directory)).isEmpty();
  }
}
