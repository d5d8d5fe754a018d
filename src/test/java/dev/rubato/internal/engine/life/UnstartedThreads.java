package dev.rubato.internal.engine.life;

/** Named threads that never run, for tests that feed a trace by hand. */
public final class UnstartedThreads {
  private UnstartedThreads() {}

  /** Returns the first thread of a Ractor. */
  public static ManagedThread ractor(String name) {
    return firstOfItsScope(ManagedThread.firstOf(scope(name)));
  }

  /** Returns another thread under the same lock. */
  public static ManagedThread beside(ManagedThread other, String name) {
    return firstOfItsScope(ManagedThread.lentTo(scope(name), other.domain));
  }

  private static ManagedThread firstOfItsScope(ManagedThread thread) {
    thread.owner().setFirst(thread);
    return thread;
  }

  private static RactorScope scope(String name) {
    return new RactorScope() {
      @Override
      public String name() {
        return name;
      }

      @Override
      protected void abandon() {}
    };
  }
}
