package dev.rubato.internal.engine.life;

/** Counts what the public API does not list. */
public final class LivingThreads {
  private LivingThreads() {}

  /** Returns the number of the main Ractor's threads, other Ractors and timers. */
  public static int count() {
    return RactorScope.MAIN.otherThreads().size() + Roots.ractors().size() + Roots.timers().size();
  }
}
