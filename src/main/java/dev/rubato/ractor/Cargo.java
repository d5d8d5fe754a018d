package dev.rubato.ractor;

import dev.rubato.internal.copy.Shipment;
import dev.rubato.internal.scan.Reception;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Several messages that cross all together or not at all. Closing gives back what has not. */
final class Cargo implements AutoCloseable {
  private final List<Shipment<?>> moving = new ArrayList<>(0);

  private final Reception reception;
  private final Object job;
  private final @Nullable Object context;

  /** For messages that go to one job, each together with its context. */
  Cargo(Reception reception, Object job, @Nullable Object context) {
    this.reception = reception;
    this.job = job;
    this.context = context;
  }

  /** Replaces each message by what its receiver gets, and returns the array. */
  @Nullable Object[] pack(@Nullable Object[] messages) {
    for (int i = 0; i < messages.length; i++) {
      Object message = messages[i];
      if (message != null && !reception.sharesByClass(message)) {
        Shipment<?> shipment = reception.pack(message, job, context);
        if (shipment.moves()) {
          moving.add(shipment);
        }
        messages[i] = shipment.contents();
      }
    }
    return messages;
  }

  void commit() {
    moving.forEach(Shipment::commit);
  }

  @Override
  public void close() {
    moving.forEach(Shipment::rollBack);
  }
}
