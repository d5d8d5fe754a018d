package dev.rubato.ractor;

import static java.util.Objects.requireNonNull;

import dev.rubato.function.Shareable;
import dev.rubato.internal.copy.Shareability;
import dev.rubato.internal.copy.Shipment;
import dev.rubato.internal.engine.life.RactorScope;
import dev.rubato.internal.scan.Bodies;
import dev.rubato.internal.scan.Reception;
import java.lang.constant.Constable;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What {@link Sender#byKey} returns. */
@Shareable
final class KeyedSender<T extends @Nullable Object> implements Sender<T> {
  /** 2³² over the golden ratio, whose multiples spread keys that go up in even steps. */
  private static final int GOLDEN = 0x9E3779B9;

  private final List<Sender<? super T>> targets;
  private final Key<? super T> function;

  /** Checks the code that a message brings against the function. */
  private final Reception reception;

  /** Differs from that of a keyed target, or the keys that reach it would all look alike there. */
  private final int multiplier;

  KeyedSender(List<? extends Sender<? super T>> targets, Key<? super T> function) {
    this.targets = List.copyOf(targets);
    if (this.targets.isEmpty()) {
      throw new IllegalArgumentException("byKey needs at least one target, but the list is empty");
    }
    this.function = requireNonNull(function, "key");
    // Like the function of a box, it runs on its caller's thread and must leave nothing there.
    reception =
        Bodies.checkInBox(
            function, "the key function of byKey", "Work the key out from the message alone.");
    multiplier =
        GOLDEN * (this.targets.getFirst() instanceof KeyedSender<?> inner ? inner.multiplier : 1);
  }

  @Override
  public void send(T message) throws InterruptedException {
    targetOf(message).send(message);
  }

  @Override
  public boolean send(T message, Duration timeout) throws InterruptedException {
    return targetOf(message).send(message, timeout);
  }

  @Override
  public boolean trySend(T message) {
    return targetOf(message).trySend(message);
  }

  @Override
  public void finish() {
    targets.forEach(Sender::finish);
  }

  Route routeOf(T message) {
    return Route.<T>of(targetOf(message), message);
  }

  private Sender<? super T> targetOf(T message) {
    // The check of the caller's body has not seen the function. The main Ractor needs none.
    if (!reception.sharesByClass(message) && RactorScope.current() != RactorScope.MAIN) {
      reception.pack(message).rollBack();
    }
    Object key = function.of(message);
    int hash = key == null ? 0 : key instanceof Constable ? key.hashCode() : checkedHash(key);
    long fraction = Integer.toUnsignedLong(hash * multiplier);
    return targets.get((int) ((fraction * targets.size()) >>> Integer.SIZE));
  }

  private static int checkedHash(Object key) {
    int hash = deepHash(key);
    boolean steady =
        key instanceof Sender
            || (!hashesByIdentity(key)
                && (Shareability.isShareable(key) || deepHash(Shipment.copy(key)) == hash));
    if (!steady) {
      throw new IllegalArgumentException(
          """
          cannot route by a %s: it hashes by identity, in whole or in part, so an equal key \
          could reach another target. Use a string, a number or a record of such values, or give \
          the class equals and hashCode.\
          """
              .formatted(key.getClass().getTypeName()));
    }
    return hash;
  }

  private static int deepHash(Object key) {
    return Arrays.deepHashCode(new Object[] {key});
  }

  private static boolean hashesByIdentity(Object key) {
    try {
      return !key.getClass().isArray()
          && key.hashCode() == System.identityHashCode(key)
          && key.getClass().getMethod("hashCode").getDeclaringClass() == Object.class;
    } catch (NoSuchMethodException e) {
      throw new AssertionError(e);
    }
  }

  @Override
  public String toString() {
    return "Sender.byKey" + targets;
  }
}
