package dev.rubato.internal.engine.carrier;

import dev.rubato.internal.engine.support.Spinner;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Tells when one carrier would do better than two. Ractors that do next to nothing but message each
 * other spend most of each turn on following their messages from core to core. Those that keep to
 * themselves stay where they are, and so go on in parallel.
 */
final class Locality {
  /** The number of turns that are judged together. */
  private static final int WINDOW = 256;

  /** Twice what it costs to fetch a Ractor and its message from another core. */
  private static final long SLIGHT_TURN_NANOS = 700;

  /** How long the carrier that gets all the work keeps it to itself, before two try again. */
  private static final long HOSTING_NANOS = TimeUnit.MILLISECONDS.toNanos(4);

  /** More than this are worth several cores, whatever they do. */
  private static final int MOST_TO_HAND_OVER = 512;

  private static final long HAND_OVER_NANOS = 200_000;

  private final Carrier carrier;

  private int turns;
  private long windowBegan;

  /** How many turns of this window were of what had last run elsewhere, and where that was. */
  private int arrivals;

  private short source;

  /** No other carrier is to be called for a crowd here. The watchdog ends that. */
  private volatile boolean hosting;

  private volatile long hostingSince;

  Locality(Carrier carrier) {
    this.carrier = carrier;
  }

  void noteArrivalFrom(short number) {
    arrivals++;
    source = number;
  }

  boolean isHosting() {
    return hosting;
  }

  /** For the watchdog. */
  void review(long now, boolean brisk) {
    if (hosting && (!brisk || now - hostingSince > HOSTING_NANOS)) {
      hosting = false;
    }
  }

  /** Follows each turn. Returns whether the carrier has given all its ready strands to another. */
  boolean handsOver() {
    return ++turns == WINDOW && endWindow();
  }

  private boolean endWindow() {
    long now = System.nanoTime();
    boolean futile = arrivals > WINDOW / 8 && now - windowBegan < WINDOW * SLIGHT_TURN_NANOS;
    turns = 0;
    arrivals = 0;
    windowBegan = now;
    Carrier host = futile && !hosting ? elder() : null;
    if (host == null || carrier.ready.size() > MOST_TO_HAND_OVER || !CarrierPool.SHARED.isEmpty()) {
      return false;
    }
    host.locality.hostingSince = now;
    host.locality.hosting = true;
    for (Ready next = carrier.ready.poll(); next != null; next = carrier.ready.poll()) {
      CarrierPool.SHARED.add(next);
    }
    // This carrier searches next, so whatever is left after that is not lost.
    Spinner.spin(CarrierPool.SHARED::isEmpty, HAND_OVER_NANOS);
    return true;
  }

  /** Work goes only to an older carrier, so that two never give it to each other. */
  private @Nullable Carrier elder() {
    for (Carrier other : CarrierPool.carriers()) {
      if (other == carrier) {
        break;
      }
      if (other.number == source && !other.isResting()) {
        return other;
      }
    }
    return null;
  }
}
