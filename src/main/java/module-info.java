import org.jspecify.annotations.NullMarked;

/** Ruby's concurrency model for Java: a global lock, threads, fibers and Ractors. */
@NullMarked
module dev.rubato {
  requires jdk.management;
  requires jdk.unsupported;
  requires static java.instrument;
  requires static jdk.jfr;
  requires static org.jspecify;
  requires static org.junit.jupiter.api;

  exports dev.rubato;
  exports dev.rubato.error;
  exports dev.rubato.fiber;
  exports dev.rubato.function;
  exports dev.rubato.race;
  exports dev.rubato.ractor;
  exports dev.rubato.sharing;
  exports dev.rubato.sync;
  exports dev.rubato.trace;
  exports dev.rubato.internal.weave.agent to
      java.instrument;

  uses dev.rubato.function.ContextPropagator;

  // So that JUnit can create the extension behind @RaceTest.
  opens dev.rubato.race to
      org.junit.platform.commons;
}
