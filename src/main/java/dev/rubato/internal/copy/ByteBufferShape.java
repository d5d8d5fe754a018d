package dev.rubato.internal.copy;

import java.nio.ByteBuffer;
import java.nio.InvalidMarkException;
import org.jspecify.annotations.Nullable;

/** A byte buffer. Its array, if it shows one, is a part, so that slices of it stay connected. */
final class ByteBufferShape extends Shape {
  ByteBufferShape() {
    super(Kind.MUTABLE, ALL_PARTS, /* inspectsParts= */ false);
  }

  @Override
  @SuppressWarnings("ByteBufferBackingArray") // The offset is applied in create.
  @Nullable Object[] parts(Object original) {
    var buffer = (ByteBuffer) original;
    return buffer.hasArray() ? new Object[] {buffer.array()} : NO_PARTS;
  }

  @Override
  Object create(Object original, @Nullable Object[] parts) {
    var buffer = (ByteBuffer) original;
    int capacity = buffer.capacity();
    ByteBuffer copy;
    if (parts.length > 0 && parts[0] instanceof byte[] array) {
      copy = ByteBuffer.wrap(array).slice(buffer.arrayOffset(), capacity);
    } else {
      copy =
          buffer.isDirect() ? ByteBuffer.allocateDirect(capacity) : ByteBuffer.allocate(capacity);
      copy.put(0, buffer.duplicate().clear(), 0, capacity);
    }
    try {
      copy.position(buffer.duplicate().reset().position()).mark();
    } catch (InvalidMarkException _) {
      // It has no mark, and there is no other way to ask.
    }
    copy.limit(buffer.limit()).position(buffer.position());
    return (buffer.isReadOnly() ? copy.asReadOnlyBuffer() : copy).order(buffer.order());
  }
}
