package dev.rubato.internal.explore.run;

import java.time.Duration;
import java.util.Set;
import java.util.function.Consumer;

/** The limits and options of a search. Only the function given to {@link #with} may set them. */
public final class Settings implements Cloneable {
  /** The format of new tokens. */
  static final int VERSION = 2;

  /** Zero for the default budget, which also counts steps. */
  public long maxSchedules;

  public long maxSteps = 10_000_000;
  public long seed;
  public Duration maxStall = Duration.ofSeconds(1);
  public boolean detectsRaces = true;
  public boolean allowsUncontrolled;

  /** The excused fields, each as its class's binary name, a dot and its own name. */
  public Set<String> benignFields = Set.of();

  /** The format of the tokens, and so the rules under which schedules run. */
  int version = VERSION;

  /** Returns a copy to which a change has been made. */
  public Settings with(Consumer<Settings> change) {
    try {
      Settings copy = (Settings) super.clone();
      change.accept(copy);
      return copy;
    } catch (CloneNotSupportedException impossible) {
      throw new AssertionError(impossible);
    }
  }
}
