package dev.rubato.ractor;

import static java.util.Objects.requireNonNull;

import dev.rubato.internal.engine.support.CarriedContext;
import org.jspecify.annotations.Nullable;

/**
 * The envelope of an {@link Sender#ask}. It notes which life of the Ractor opened it, so that the
 * asker gives up when that life fails, but outwaits a restart that left the request in the inbox.
 */
final class Request {
  /** The reader's copy of the asker's. */
  final @Nullable CarriedContext context;

  private @Nullable Object item;
  private volatile @Nullable Life reader;

  Request(@Nullable CarriedContext context) {
    this.context = context;
  }

  Request carrying(Object wrapped) {
    item = wrapped;
    return this;
  }

  Object message() {
    return requireNonNull(item);
  }

  Object openIn(Life life) {
    reader = life;
    return requireNonNull(item);
  }

  /** Returns the life that may still answer now that one has ended, or null if there is none. */
  @Nullable Life nextToAnswer(Life ended) {
    // In this order: if no life had read the request, then none before the latest ever will.
    Life latest = ended.ractor.life;
    Life opener = reader;
    Life next = opener != null ? opener : latest;
    return next == ended ? null : next;
  }
}
