package dev.rubato.internal.scan;

import static java.util.Objects.requireNonNull;

import dev.rubato.error.IsolationException;
import dev.rubato.internal.copy.ClassSet;
import dev.rubato.internal.copy.Familiar;
import dev.rubato.internal.copy.Movable;
import dev.rubato.internal.copy.Shareability;
import dev.rubato.internal.copy.Shipment;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Checks the code that objects bring along when they cross into one running body: a Ractor's, a
 * pool's job or the function of a box. Any number of threads may use it.
 */
public final class Reception {
  /** For the main Ractor, which may use static state and so needs no check. */
  public static final Reception OF_MAIN = new Reception(null, null, "");

  private final @Nullable BodyCode code;
  private final String role;

  /** Covers all that has crossed so far. Changes under this object's monitor. */
  private volatile @Nullable Clearance clearance;

  Reception(@Nullable BodyCode code, @Nullable Clearance clearance, String role) {
    this.code = code;
    this.clearance = clearance;
    this.role = role;
  }

  /**
   * Packs a message for a body that may be running.
   *
   * @throws IsolationException if it can't cross, or would lead the body to mutable static state
   */
  public <T extends @Nullable Object> Shipment<T> pack(T message) {
    return pack(message, null, null);
  }

  /**
   * Packs an argument for a body that has yet to run, and will get nothing but it and one other.
   *
   * @param body null if it may have been given more
   */
  public <T extends @Nullable Object> Shipment<T> pack(
      T argument, @Nullable Object body, @Nullable Object other) {
    Clearance known = clearance;
    if (known == null) {
      return Shipment.pack(argument);
    }
    Shipment<T> shipment = Shipment.pack(argument, known.familiar());
    if (!shipment.strangers().isEmpty()) {
      try {
        admit(
            shipment.strangers(),
            body == null ? null : Arrays.asList(body, other, shipment.contents()));
      } catch (Throwable refusal) {
        shipment.rollBack();
        throw refusal;
      }
    }
    return shipment;
  }

  /**
   * Copies an argument. A box in it is refused.
   *
   * @param body null unless this is the first argument of a body that has yet to run
   */
  public <T extends @Nullable Object> T copy(T argument, @Nullable Object body) {
    Shipment<T> shipment = pack(argument, body, null);
    if (!shipment.moves()) {
      return shipment.contents();
    }
    shipment.rollBack();
    return Shipment.copy(argument); // It says where the box is.
  }

  /** Packs and commits, for a hand-over that can't fail. */
  public <T extends @Nullable Object> T transfer(T message) {
    if (sharesByClass(message)) {
      return message;
    }
    Shipment<T> shipment = pack(message);
    shipment.commit();
    return shipment.contents();
  }

  /** Whether every object of this one's class may cross as it is. False means "don't know". */
  public boolean sharesByClass(@Nullable Object value) {
    Clearance known = clearance;
    return Shareability.isShareableByClass(
        value, known == null ? Familiar.NOTHING : known.familiar());
  }

  /** Checks an object that the body gets without a copy. */
  public void admit(@Nullable Object value) {
    if (clearance != null && value != null && !sharesByClass(value)) {
      admit(List.of(value), null);
    }
  }

  /** Returns a failure that the body is about to get, or else a refusal that describes it. */
  public Throwable screen(Throwable failure) {
    try {
      admit(failure);
      return failure;
    } catch (IsolationException refusal) {
      return new IsolationException(
          "a " + failure.getClass().getName() + " was thrown, but " + refusal.getMessage());
    }
  }

  /** Checks the contents of a box, which the caller has open. */
  public void admitBoxed(Object contents, ClassSet classes) {
    if (!requireNonNull(clearance).live().containsAll(classes)) {
      admit(List.of(new Movable<>(contents, classes)), null);
    }
  }

  private void admit(List<Object> strangers, @Nullable List<@Nullable Object> everything) {
    try {
      extend(strangers, everything, false);
    } catch (IsolationException refusal) {
      if (strangers.stream().noneMatch(Movable.class::isInstance)) {
        throw refusal;
      }
      extend(strangers, everything, true); // A box may not hold all that it might.
    }
  }

  private void extend(
      List<Object> strangers, @Nullable List<@Nullable Object> everything, boolean opensBoxes) {
    while (true) {
      Clearance before = requireNonNull(clearance);
      ClassSet classes = ClassSet.of(Census.beyond(before.crossed(), strangers, opensBoxes));
      ClassSet all = before.crossed().union(classes);
      Clearance after =
          requireNonNull(code)
              .clear(
                  all,
                  () ->
                      everything == null
                          ? all
                          : ClassSet.of(Census.of(strangers, opensBoxes))
                              .union(ClassSet.of(Census.of(everything, true))),
                  "with what it is given, " + role);
      synchronized (this) {
        if (clearance == before) {
          clearance = after;
          after.remember(strangers);
          return;
        }
      }
    }
  }

  /** The classes whose instances the body may have got or made. */
  public ClassSet classes() {
    return requireNonNull(clearance).live();
  }

  /** Whether the body may leave something on its thread, as in a {@code ThreadLocal}. */
  public boolean usesThreadState() {
    return requireNonNull(clearance).usesThreadState();
  }

  /** Whether the body may notice that its thread is not the one that it had before. */
  public boolean knowsItsThread() {
    return requireNonNull(clearance).knowsItsThread();
  }

  /** Whether the body may hand a function to a thread that is not its Ractor's. */
  public boolean outlivesItself() {
    Clearance known = clearance;
    return known != null && known.outlivesItself();
  }
}
