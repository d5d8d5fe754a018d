package dev.rubato.jmh;

import dev.rubato.ractor.Sender;

/** How Rubato's messages cross. The peers isolate nothing, and pass any message by reference. */
public enum Post {
  /** As they are: records that go by reference. */
  SHAREABLE,
  /** Each in a mutable object with an array of four numbers, which the send has to copy. */
  COPIED;

  private static final class Parcel {
    final int[] numbers = new int[4];
    final Object message;

    Parcel(Object message) {
      this.message = message;
    }
  }

  public Object wrap(Object message) {
    return this == COPIED ? new Parcel(message) : message;
  }

  public void send(Sender<Object> to, Object message) throws InterruptedException {
    to.send(wrap(message));
  }

  /** Returns the message, whether or not it was wrapped. */
  public static Object open(Object received) {
    if (received instanceof Parcel parcel) {
      parcel.numbers[0]++; // An array that never changed would be shareable.
      return parcel.message;
    }
    return received;
  }
}
