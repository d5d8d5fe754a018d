package dev.rubato.internal.copy;

import dev.rubato.error.IsolationException;
import dev.rubato.error.MovedException;
import dev.rubato.internal.engine.support.Handles;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * The inside of a box, whose contents move to a successor when it is sent, and are never copied.
 *
 * @param <T> the contents
 */
public final class Movable<T extends @Nullable Object> {
  /*
   *              ┌──────acquire─────▶ IN_USE ────end────▶ ENDED
   * EMPTY ──▶ IDLE ◀──────release───────┘
   *   │        ▲ └──────reserve─────▶ RESERVED ──commit──▶ MOVED
   *   │        └────────roll back───────┘
   *   └ a successor, until its predecessor is reserved
   *
   * Leaving IDLE takes a compare-and-set, and only the winner touches the contents or makes the
   * next transition. So at most one box can open a given graph, and each volatile write of IDLE
   * publishes what was done to the graph before it.
   */
  private enum State {
    EMPTY,
    IDLE,
    IN_USE,
    RESERVED,
    MOVED,
    ENDED
  }

  private static final VarHandle STATE =
      Handles.field(MethodHandles.lookup(), "state", State.class);

  private volatile State state;
  private @Nullable Object contents;

  /** All the classes in the contents, and perhaps more. Whoever may touch those may touch this. */
  private ClassSet classes = ClassSet.EMPTY;

  /** Creates a box that waits for a predecessor's contents. */
  public Movable() {
    state = State.EMPTY;
  }

  /** Creates a box around contents that nobody else holds. */
  public Movable(T contents, ClassSet classes) {
    this.contents = contents;
    this.classes = classes;
    state = State.IDLE;
  }

  /** Opens the box for the caller alone, who must then call {@link #release} or {@link #end}. */
  @SuppressWarnings({"unchecked", "NullAway"}) // An open box holds a T, so null only if T allows.
  public T acquire() {
    leaveIdle(State.IN_USE);
    return (T) contents;
  }

  /** For the caller who has the box open, or has reserved it. */
  public ClassSet classes() {
    return classes;
  }

  /** Null unless the box is at rest. Only for a caller who holds the one reference to it. */
  public @Nullable Object peek() {
    return state == State.IDLE ? contents : null;
  }

  /** Closes the box again, whose contents now hold no classes but these. */
  public void release(ClassSet held) {
    classes = held;
    state = State.IDLE;
  }

  /** Leaves the contents to the caller of {@link #acquire} for good. */
  public void end() {
    finish(State.ENDED);
  }

  /** Whether the contents have left for good. */
  public boolean isGone() {
    State now = state;
    return now == State.MOVED || now == State.ENDED;
  }

  /** Closes this box and makes the successor usable. */
  void reserveFor(Movable<?> successor) {
    leaveIdle(State.RESERVED);
    successor.contents = contents;
    successor.classes = classes;
    successor.state = State.IDLE;
  }

  void commit() {
    finish(State.MOVED);
  }

  /** Takes the contents back, unless the successor has them open or has passed them on. */
  void rollBack(Movable<?> successor) {
    if (STATE.compareAndSet(successor, State.IDLE, State.RESERVED)) {
      successor.commit();
      state = State.IDLE;
    } else {
      commit();
    }
  }

  private void finish(State last) {
    contents = null;
    state = last;
  }

  private void leaveIdle(State next) {
    switch ((State) STATE.compareAndExchange(this, State.IDLE, next)) {
      case IDLE -> {}
      case IN_USE ->
          throw new IsolationException(
              "this Owned box is in use by a function that has not returned. A box serves one"
                  + " caller at a time: guard it with a Mutex if several threads hold it.");
      case RESERVED, EMPTY ->
          throw new MovedException(
              "this Owned box is being sent. It can be used again only if that send fails.");
      case MOVED ->
          throw new MovedException(
              "this Owned box was sent, and its contents went with it. Use the box that was"
                  + " received, or send a copy: Owned.copyOf(value).");
      case ENDED ->
          throw new MovedException(
              "this Owned box was ended by take or map. Use what that call returned.");
    }
  }
}
