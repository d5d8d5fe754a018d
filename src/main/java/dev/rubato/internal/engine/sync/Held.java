package dev.rubato.internal.engine.sync;

import dev.rubato.internal.engine.thread.Blocker;
import dev.rubato.internal.engine.thread.Track;
import org.jspecify.annotations.Nullable;

/** Something to wait for that may be in the hands of one track. */
interface Held extends Blocker {
  /** Returns the track that must act before the wait can end, if there is just one. */
  @Nullable Track holder();

  static @Nullable Track holderOf(Blocker blocker) {
    return blocker instanceof Held held ? held.holder() : null;
  }
}
