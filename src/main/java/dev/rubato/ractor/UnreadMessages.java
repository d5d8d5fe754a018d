package dev.rubato.ractor;

/** The note on a reported failure that says how many messages it has left in the inbox. */
final class UnreadMessages extends Exception {
  private static final long serialVersionUID = 1L;

  UnreadMessages(Ractor<?, ?> ractor, int count, boolean dropped) {
    super(
        "%s left %d unread message%s. %s"
            .formatted(
                ractor,
                count,
                count == 1 ? "" : "s",
                dropped
                    ? "The inbox was dropped, to free memory."
                    : "Its unread() has what is left."),
        null,
        false,
        false);
  }
}
