package dev.rubato.internal.copy;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Preconditions;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.junit.jupiter.api.Test;

/**
 * A plain constructor gives the same object as writing the fields does, so results can't show it.
 */
@SuppressWarnings("UnusedVariable") // The fixtures are there to be copied.
class PlainConstructorTest {
  static class Named {
    final String name;

    Named(String name) {
      this.name = Preconditions.checkNotNull(name, "name");
    }
  }

  static final class Parcel extends Named {
    final long grams;
    final List<Object> contents;
    int scans = 1;

    Parcel(List<Object> contents, long grams, String name) {
      if (grams < 0) {
        throw new IllegalArgumentException("weighs " + grams);
      }
      super(name);
      this.grams = grams;
      this.contents = Objects.requireNonNull(contents);
    }
  }

  static final class Doubled {
    final int value;

    Doubled(int value) {
      this.value = 2 * value;
    }
  }

  static final class Defaulted {
    final String value;

    Defaulted(String value) {
      this.value = Objects.requireNonNullElse(value, "");
    }
  }

  static final class Registered {
    final int value;

    Registered(int value) {
      this.value = value;
      Thread.currentThread().setName(toString());
    }
  }

  static final class Lenient {
    final List<String> tags;

    Lenient() {
      tags = null;
    }

    Lenient(List<String> tags) {
      this.tags = Objects.requireNonNull(tags);
    }

    int reads;
  }

  private static PlainConstructor of(Class<?> type) {
    return PlainConstructor.of(type, TypeRules.fields(type));
  }

  @Test
  void checksAndCallsOfSuperAreLookedThrough() {
    assertThat(of(Parcel.class).parameters())
        .extracting(Field::getName)
        .containsExactly("contents", "grams", "name");
  }

  @Test
  void aConstructorThatDoesMoreIsNotPlain() {
    assertThat(List.of(Doubled.class, Defaulted.class, Registered.class))
        .allMatch(type -> of(type) == null);
  }

  @Test
  void theOtherFieldsAreCopiedTooAndACycleStillCloses() {
    var parcel = new Parcel(new ArrayList<>(List.of("book")), 500, "gift");
    parcel.scans = 4;
    for (int i = 0; i <= Shape.USES_BEFORE_COMPILING; i++) {
      Parcel copy = Shipment.copy(parcel);
      assertThat(List.of(copy.name, copy.grams, copy.scans)).isEqualTo(List.of("gift", 500L, 4));
      assertThat(copy.contents).isNotSameAs(parcel.contents).containsExactly("book");
    }
    parcel.contents.add(parcel);
    for (int i = 0; i <= Shape.USES_BEFORE_COMPILING; i++) {
      Parcel copy = Shipment.copy(parcel);
      assertThat(copy.contents.getLast()).isSameAs(copy);
    }
  }

  @Test
  void aValueThatTheConstructorRejectsIsStillCopied() {
    for (int i = 0; i <= Shape.USES_BEFORE_COMPILING; i++) {
      assertThat(Shipment.copy(new Lenient()).tags).isNull();
    }
  }
}
