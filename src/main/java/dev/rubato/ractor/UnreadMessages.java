package dev.rubato.ractor;

/** The note on a reported failure that says how many messages it has left in the inbox. */
final class UnreadMessages extends Exception {
  private static final long serialVersionUID = 1L;

  UnreadMessages(Ractor<?, ?> ractor, int count) {
    super(
        "%s left %d unread message%s. Call its unread() for them."
            .formatted(ractor, count, count == 1 ? "" : "s"),
        null,
        false,
        false);
  }
}
