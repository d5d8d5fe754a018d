package dev.rubato.ractor;

import org.jspecify.annotations.Nullable;

/**
 * What a {@linkplain Ractor#monitor monitor} receives: who ended, and why. Ruby sends {@code
 * :exited} or {@code :aborted}.
 *
 * @param ractor the Ractor that ended
 * @param reason how it ended
 * @param cause a copy of what it threw, or null unless the reason is {@link Reason#FAILED}
 */
public record Exit(Ractor<?, ?> ractor, Reason reason, @Nullable Throwable cause) {
  /** The ways in which a Ractor ends. Ruby has two, {@code :exited} and {@code :aborted}. */
  public enum Reason {
    /** Its body returned. Ruby's {@code :exited}. */
    RETURNED,
    /** Its body threw, and it had no restart left. Ruby's {@code :aborted}. */
    FAILED,
    /** It was {@linkplain Ractor#stop stopped}. */
    STOPPED
  }
}
