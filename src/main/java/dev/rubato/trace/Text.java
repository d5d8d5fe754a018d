package dev.rubato.trace;

import java.time.Duration;
import java.util.Locale;

/** Names and numbers as the formats print them. */
final class Text {
  private static final String[] UNITS = {"ns", "µs", "ms", "s"};

  private Text() {}

  /** Formats alike in every locale, as programs read the result. */
  @SuppressWarnings("AnnotateFormatMethod") // The annotation would be a dependency.
  static String format(String pattern, Object... arguments) {
    return String.format(Locale.ROOT, pattern, arguments);
  }

  /** Returns three significant digits and a unit. */
  static String time(Duration time) {
    if (time.isZero()) {
      return "0";
    }
    double amount = time.toSeconds() * 1e9 + time.toNanosPart();
    int unit = 0;
    for (; amount >= 999.5 && unit < UNITS.length - 1; unit++) {
      amount /= 1_000;
    }
    int decimals = unit == 0 || amount >= 99.95 ? 0 : amount >= 9.995 ? 1 : 2;
    return format("%,." + decimals + "f %s", amount, UNITS[unit]);
  }

  /**
   * Spells out as Java escapes the characters that XML forbids, that UTF-8 cannot encode, or that
   * would steer a terminal or reorder the text around them.
   */
  static String printable(String name) {
    StringBuilder text = new StringBuilder();
    name.codePoints()
        .forEach(c -> text.append(isPrintable(c) ? Character.toString(c) : format("\\u%04x", c)));
    return text.toString();
  }

  private static boolean isPrintable(int c) {
    boolean reorders = (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
    return !Character.isISOControl(c)
        && Character.getType(c) != Character.SURROGATE
        && c != 0xfffe
        && c != 0xffff
        && !reorders;
  }

  /** Returns a JSON string, with its quotes. */
  static String json(String name) {
    return '"' + printable(name).replace("\\", "\\\\").replace("\"", "\\\"") + '"';
  }

  /** Returns the content of an XML or HTML element. */
  static String markup(String name) {
    return printable(name).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;");
  }
}
