package dev.rubato.examples.orders;

import java.io.IOException;

/** A payment provider. */
interface Gateway {
  /** If this throws, the money may or may not have been taken. */
  void charge(Order order) throws IOException, InterruptedException;
}
