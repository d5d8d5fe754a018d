package dev.rubato.internal.copy;

import org.jspecify.annotations.Nullable;

/** An object that synchronises itself. It was meant to be shared, so it is that or is refused. */
final class LiveShape extends RefusedShape {
  private final boolean jdk;

  /** The clause says what keeps every instance from being shared, if anything does. */
  LiveShape(Class<?> type, String clause) {
    super(clause, remedy(JdkTypes.isJdk(type)));
    jdk = JdkTypes.isJdk(type);
  }

  private static String remedy(boolean jdk) {
    return "It is made to be shared, and a copy would silently part from the original. To share it,"
        + " pass Trusted.of(it); for a snapshot, pass its contents"
        + (jdk ? "." : ", or say how to copy it with Sharing.copyWith.");
  }

  @Override
  @Nullable Object[] parts(Object original) {
    Refusal obstacle = proof == null || jdk ? null : proof.obstacle(original);
    if (obstacle != null) {
      throw new Refusal(", which can't be shared: " + obstacle.line("it"), remedy(false));
    }
    return super.parts(original);
  }
}
