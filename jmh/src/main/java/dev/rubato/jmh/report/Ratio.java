package dev.rubato.jmh.report;

/** One time over another, and the range that their errors leave for it, which may be unbounded. */
record Ratio(double value, double least, double most) {
  static Ratio of(Figure over, Figure under) {
    return new Ratio(
        over.wall() / under.wall(), over.least() / under.most(), over.most() / under.least());
  }

  /** Whether it reads as less than one. */
  boolean isLoss() {
    return value < 0.995;
  }

  String markdown() {
    return isLoss() ? "**" + this + "**" : toString();
  }

  @Override
  public String toString() {
    return Figure.text(value, value) + "×";
  }
}
