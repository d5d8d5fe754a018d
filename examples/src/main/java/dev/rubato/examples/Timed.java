package dev.rubato.examples;

import dev.rubato.function.Computation;

/** A result, and how long it took by the wall clock. */
record Timed<T>(T value, double seconds) {
  static <T, X extends Exception> Timed<T> of(Computation<T, X> work) throws X {
    long start = System.nanoTime();
    T value = work.compute();
    return new Timed<>(value, (System.nanoTime() - start) / 1e9);
  }
}
