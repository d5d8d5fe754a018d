package dev.rubato.jmh.actors;

import dev.rubato.jmh.Coroutines;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/** The dispatcher of a program in Kotlin. */
@State(Scope.Benchmark)
public class Kotlin {
  @Param public Coroutines dispatcher;
}
