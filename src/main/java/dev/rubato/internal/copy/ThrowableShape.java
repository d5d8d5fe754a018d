package dev.rubato.internal.copy;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** An exception. None of its constructors runs, since they rarely take back what they stored. */
final class ThrowableShape extends SerialShape {
  private final int message = indexOf("detailMessage");
  private final int stackTrace = indexOf("stackTrace");

  ThrowableShape(Class<?> type, List<String> without) {
    super(Kind.MUTABLE, type, /* inspectsParts= */ false, without);
  }

  @Override
  @Nullable Object[] parts(Object original) {
    Throwable throwable = (Throwable) original;
    @Nullable Object[] parts = super.parts(original);
    // The JVM works these two out on demand, from a backtrace that the copy will not have.
    parts[stackTrace] = throwable.getStackTrace();
    if (original.getClass() == NullPointerException.class) {
      parts[message] = throwable.getMessage();
    }
    return parts;
  }
}
