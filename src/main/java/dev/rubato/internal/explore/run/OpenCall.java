package dev.rubato.internal.explore.run;

import dev.rubato.internal.weave.Site;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A call out of woven code that has not returned, as the scheduler sees it. */
public abstract class OpenCall {
  private static final Set<String> WAITS =
      Set.of("join", "value", "values", "run", "call", "isAlive");

  public final @Nullable OpenCall outer;
  public final Site site;

  /** Null for a static method or a constructor. */
  public final @Nullable Object receiver;

  /** The wait in which the real method has unmounted. */
  public @Nullable Wait blocked;

  /** This is no call, but marks a callback during which the calls outside it do no work. */
  public boolean isCallback;

  /** A callback that comes to a switch point has lost a switch that could really happen. */
  public boolean hidesSwitches;

  /** This call or one around it is {@code GlobalLock.without}. */
  public boolean isOutsideLock;

  /** The last thread that the call started, if it is being traced. */
  public @Nullable ExploredThread started;

  /** The number of the call's event in the trace, or negative if it has none. */
  public int line = -1;

  /** The innermost call, of this and those around it, whose callbacks may run under real locks. */
  public @Nullable OpenCall locking;

  protected OpenCall(@Nullable OpenCall outer, @Nullable Object receiver, Site site) {
    this.outer = outer;
    this.receiver = receiver;
    this.site = site;
    this.locking = outer == null ? null : outer.locking;
    this.isOutsideLock = outer != null && outer.isOutsideLock;
  }

  public String name() {
    return site.member.name();
  }

  /** Tells whether the call does no more to a Ruby thread than wait for its end or look for it. */
  public boolean onlyWaits() {
    String owner = site.member.simpleOwner();
    boolean wakes = owner.equals("RubyThread") && name().equals("run");
    return WAITS.contains(name()) && !wakes && !owner.equals("Timeouts");
  }

  /** Returns a wait inside the method, which lasts until the JDK or the engine ends it. */
  public Wait waitInside() {
    return new Wait(
        "waits in " + ObjectNames.operation(site) + (receiver == null ? "" : " on"),
        receiver,
        null);
  }

  /** Describes the wait of a real method that has unmounted. */
  protected abstract Wait block();

  /** Ends that wait, because its time is up. */
  protected abstract void timeOut();

  /** Adds to the present step the cell on which the real method works. */
  protected abstract void touch();

  /** Puts the call into the trace, once. */
  protected abstract void show();
}
