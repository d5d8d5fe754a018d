package dev.rubato.internal.explore.run;

import dev.rubato.internal.weave.Site;
import dev.rubato.internal.weave.Site.Trait;
import java.util.Set;

/** How a step uses a cell. */
public enum Mode {
  /** An ordinary read, which races with any unordered write. */
  READ(false),
  /** An ordinary write, which races with any unordered access. */
  WRITE(true),
  /** A read that sees what came before the last release, like a volatile read. */
  ACQUIRE(false),
  /** A write that publishes what came before it, like a volatile write. */
  RELEASE(true),
  /** Both of those, like a compare-and-set. */
  UPDATE(true),
  /** A write that only acquires, like {@code compareAndExchangeAcquire}. */
  CLAIM(true),

  /** A read that orders nothing, and is never reported as a race. */
  PEEK(false),
  /** A write that orders nothing, and is never reported as a race. */
  POKE(true);

  public final boolean writes;

  Mode(boolean writes) {
    this.writes = writes;
  }

  /** Returns the mode of an access to a field or an element. */
  public static Mode of(Site site, Settings settings) {
    if (site.is(Trait.VOLATILE)) {
      return site.is(Trait.WRITE) ? RELEASE : ACQUIRE;
    }
    Mode mode = site.is(Trait.WRITE) ? WRITE : READ;
    Set<String> excused = settings.benignFields;
    boolean isBenign =
        site.is(Trait.BENIGN)
            || (!excused.isEmpty()
                && excused.contains(site.member.owner() + "." + site.member.name()));
    return isBenign ? mode.excused() : mode;
  }

  /** Returns what is left of this mode when an operation turns out to have changed nothing. */
  public Mode reading() {
    return switch (this) {
      case READ, WRITE -> READ;
      case ACQUIRE, RELEASE, UPDATE, CLAIM -> ACQUIRE;
      case PEEK, POKE -> PEEK;
    };
  }

  /** Returns this mode with no race to report. */
  public Mode excused() {
    return switch (this) {
      case READ -> PEEK;
      case WRITE -> POKE;
      default -> this;
    };
  }
}
