package consumer.messages;

import java.util.ArrayList;
import java.util.List;

/** A mutable message with private fields, which can be copied only from an opened package. */
public final class Basket {
  private final List<String> items = new ArrayList<>();

  public Basket add(String item) {
    items.add(item);
    return this;
  }

  @Override
  public String toString() {
    return items.toString();
  }
}
