package dev.rubato.examples.orders;

import java.util.UUID;

/** A cart that was checked out. */
record Order(UUID id, String cart, long cents, Status status) {
  /** An order is accepted, and then changes once. */
  enum Status {
    ACCEPTED,
    CHARGED,
    /** It may or may not have been charged, and is left to a person. */
    REPORTED
  }
}
