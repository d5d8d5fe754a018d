package dev.rubato.jmh.report;

import java.util.Locale;

/**
 * The cost of one operation. Times are in the benchmark's unit.
 *
 * @param error half the width of the wall time's 99.9% interval, or NaN from too few samples
 */
record Figure(double wall, double error, double cpu, double bytes) {
  /** Such as {@code 46.8 ± 4.2}. */
  String wallText() {
    return text(wall, wall) + (Double.isNaN(error) ? "" : " ± " + text(error, wall));
  }

  /** A number with as many decimals as give three digits to another. */
  static String text(double number, double like) {
    int decimals = like >= 99.95 ? 0 : like >= 9.995 ? 1 : 2;
    return String.format(Locale.ROOT, "%,." + decimals + "f", number);
  }

  double least() {
    return Double.isNaN(error) ? wall : Math.max(0, wall - error);
  }

  double most() {
    return Double.isNaN(error) ? wall : wall + error;
  }
}
