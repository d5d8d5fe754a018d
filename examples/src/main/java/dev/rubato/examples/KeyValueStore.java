package dev.rubato.examples;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import dev.rubato.error.RactorFailedException;
import dev.rubato.ractor.Port;
import dev.rubato.ractor.Ractor;
import java.io.IOException;
import java.io.Reader;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.Properties;

/**
 * A store whose data belongs to one supervised Ractor. A request that crashes it fails at once. The
 * Ractor restarts from its journal and goes on with the requests that were waiting.
 *
 * <p>The store holds only the Ractor's handle, so any thread or Ractor may share it.
 */
public final class KeyValueStore {
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  private sealed interface Request {}

  private record Get(String key, Port<Optional<String>> reply) implements Request {}

  private record Put(String key, String value) implements Request {}

  private record Increment(String key, Port<Long> reply) implements Request {}

  private final Ractor<Request, Void> actor;

  KeyValueStore(Path journal) {
    actor =
        Ractor.builder()
            .name("store")
            .inboxCapacity(1_000)
            .restartOnFailure(3, Duration.ofMinutes(1))
            .reportOnException(false)
            .spawn(journal, KeyValueStore::serve);
  }

  /** Crashes a store with a bad request, and shows that it has lost nothing. */
  public static void main(String[] args) throws IOException, InterruptedException {
    Path journal = Files.createTempFile("store", ".journal");
    KeyValueStore store = new KeyValueStore(journal);
    store.put("language", "Ruby");
    System.out.println("visits: " + store.increment("visits"));
    try {
      store.increment("language");
    } catch (RactorFailedException crash) {
      System.out.println(crash.getMessage());
    }
    System.out.println("visits: " + store.increment("visits"));
    System.out.println("language: " + store.get("language").orElseThrow());
    store.shutDown();
    Files.delete(journal);
  }

  Optional<String> get(String key) throws InterruptedException {
    return actor.ask(reply -> new Get(key, reply), PATIENCE);
  }

  void put(String key, String value) throws InterruptedException {
    actor.send(new Put(key, value));
  }

  long increment(String key) throws InterruptedException {
    return actor.<Long>ask(reply -> new Increment(key, reply), PATIENCE);
  }

  /** Waits for the requests that were sent, and throws if the store has failed for good. */
  void shutDown() throws InterruptedException {
    actor.finish();
    actor.join();
  }

  /** The body of the Ractor. It needs no lock, and catches nothing. */
  private static void serve(Path file, Port<Request> inbox)
      throws IOException, InterruptedException {
    try (Writer journal = Files.newBufferedWriter(file, CREATE, APPEND)) {
      Properties data = replay(file);
      for (Request request : inbox) {
        switch (request) {
          case Get(var key, var reply) -> reply.send(Optional.ofNullable(data.getProperty(key)));
          case Put(var key, var value) -> write(journal, data, key, value);
          case Increment(var key, var reply) -> {
            long count = Long.parseLong(data.getProperty(key, "0")) + 1;
            write(journal, data, key, Long.toString(count));
            reply.send(count);
          }
        }
      }
    }
  }

  private static Properties replay(Path file) throws IOException {
    Properties data = new Properties();
    try (Reader journal = Files.newBufferedReader(file)) {
      data.load(journal);
    }
    return data;
  }

  private static void write(Writer journal, Properties data, String key, String value)
      throws IOException {
    Properties change = new Properties();
    change.setProperty(key, value);
    change.store(journal, null);
    data.putAll(change);
  }
}
