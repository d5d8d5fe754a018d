package dev.rubato.race;

import java.io.Serializable;

/**
 * The body of a race test. It is never serialized: being {@link Serializable} is what lets Rubato
 * find a lambda's code and what it captures. Ruby has no equivalent.
 */
@FunctionalInterface
public interface RaceAction extends Serializable {
  /** Runs the body once. */
  void run() throws Exception;
}
