package dev.rubato.testing;

import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/** Catches what the library logs, until it is closed. */
public final class Warnings extends Handler implements AutoCloseable {
  private final Logger logger = Logger.getLogger("dev.rubato");

  /** The first message. */
  public final CompletableFuture<String> first = new CompletableFuture<>();

  private final Queue<String> all = new ConcurrentLinkedQueue<>();

  public Warnings() {
    logger.addHandler(this);
    logger.setUseParentHandlers(false);
  }

  @Override
  public void publish(LogRecord record) {
    first.complete(record.getMessage());
    all.add(record.getMessage());
  }

  /** Waits for a message that holds this text, and returns it. */
  public String about(String text) {
    Waits.until(() -> all.stream().anyMatch(message -> message.contains(text)));
    return all.stream().filter(message -> message.contains(text)).findFirst().orElseThrow();
  }

  @Override
  public void flush() {}

  @Override
  public void close() {
    logger.removeHandler(this);
    logger.setUseParentHandlers(true);
  }
}
