package dev.rubato.internal.copy;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.Serializable;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SerialFormTest {
  static final class Sample implements Serializable {
    boolean flag;
    byte tiny;
    char letter;
    short small;
    int number;
    long large;
    float rough;
    double fine;
    String text;
  }

  @Test
  void aFieldOfEachTypeIsWrittenAndReadBack() {
    Map<String, Object> values =
        Map.of(
            "flag", true, "tiny", (byte) 1, "letter", 'c', "small", (short) 2, "number", 3, "large",
            4L, "rough", 5f, "fine", 6d, "text", "seven");
    SerialForm form = new SerialForm(Sample.class);
    Sample sample = new Sample();

    form.write(sample, values);

    assertThat(form.read(sample)).isEqualTo(values);
  }
}
