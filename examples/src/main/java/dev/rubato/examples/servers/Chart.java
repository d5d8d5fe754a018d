package dev.rubato.examples.servers;

import dev.rubato.examples.servers.Sizing.Point;
import dev.rubato.examples.servers.Sizing.Result;
import dev.rubato.examples.servers.Sizing.Sweep;
import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** Draws sweeps as SVG: a column for each, with throughput above and latency below. */
final class Chart {
  private static final List<String> COLOURS = List.of("#d55e00", "#e69f00", "#009e73", "#0072b2");
  private static final int COLUMN = 320;
  private static final int MARGIN = 66;
  private static final int WIDTH = 250;
  private static final int HEIGHT = 190;

  private final StringBuilder svg = new StringBuilder();

  private Chart() {}

  static String draw(List<Sweep> sweeps) {
    Chart chart = new Chart();
    chart.add(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 %d 560' font-family='sans-serif'"
            + " font-size='12'><rect width='100%%' height='100%%' fill='white'/>",
        sweeps.size() * COLUMN + 30);
    chart.legend();
    for (int i = 0; i < sweeps.size(); i++) {
      Sweep sweep = sweeps.get(i);
      int left = MARGIN + i * COLUMN;
      chart.add("<g font-weight='bold'>");
      chart.text(left + WIDTH / 2.0, 62, "middle", sweep.title());
      chart.add("</g>");
      chart.panel(sweep, left, 80 + HEIGHT, "requests a second", Result::perSecond);
      chart.panel(sweep, left, 130 + 2 * HEIGHT, "mean latency, ms", Result::latencyMillis);
      chart.text(left + WIDTH / 2.0, 168 + 2 * HEIGHT, "middle", sweep.axis());
    }
    chart.add("</svg>");
    return chart.svg.toString();
  }

  private void legend() {
    text(
        20, 26, "start", "Dots are measured and lines predicted. Share of a 40 ms request in I/O:");
    for (int i = 0; i < COLOURS.size(); i++) {
      add("<circle cx='%d' cy='22' r='5' fill='%s'/>", 470 + 60 * i, COLOURS.get(i));
      text(480 + 60 * i, 26, "start", Sizing.WAITING_PERCENTS.get(i) + "%");
    }
  }

  private void panel(
      Sweep sweep, int left, int bottom, String unit, ToDoubleFunction<Result> value) {
    double highest =
        sweep.points().stream()
            .flatMap(point -> Stream.of(point.predicted(), point.measured()))
            .mapToDouble(value)
            .max()
            .orElseThrow();
    int tick = (int) Math.ceil(highest / 5 / 25) * 25;
    double scale = HEIGHT / (Math.ceil(highest / tick) * tick);
    for (int level = 0; level < highest + tick; level += tick) {
      double y = bottom - level * scale;
      add("<path d='M%d %.1f h%d' stroke='#ddd'/>", left, y, WIDTH);
      text(left - 6, y + 4, "end", Integer.toString(level));
    }
    add("<g transform='translate(%d %d) rotate(-90)'>", left - 40, bottom - HEIGHT / 2);
    text(0, 0, "middle", unit);
    add("</g>");
    for (int step : sweep.steps()) {
      text(left + offset(sweep, step), bottom + 18, "middle", Integer.toString(step));
    }
    for (int i = 0; i < COLOURS.size(); i++) {
      int share = Sizing.WAITING_PERCENTS.get(i);
      StringBuilder line = new StringBuilder();
      for (Point point : sweep.points()) {
        if (point.setup().waitingPercent() == share) {
          int x = left + offset(sweep, point.x());
          double y = bottom - value.applyAsDouble(point.measured()) * scale;
          add("<circle cx='%d' cy='%.1f' r='3.5' fill='%s'/>", x, y, COLOURS.get(i));
          long predicted = Math.round(bottom - value.applyAsDouble(point.predicted()) * scale);
          line.append(x).append(',').append(predicted).append(' ');
        }
      }
      add("<polyline points='%s' fill='none' stroke='%s'/>", line, COLOURS.get(i));
    }
  }

  private static int offset(Sweep sweep, int step) {
    return 10 + (WIDTH - 20) * sweep.steps().indexOf(step) / Math.max(1, sweep.steps().size() - 1);
  }

  private void text(double x, double y, String anchor, String text) {
    add("<text x='%.1f' y='%.1f' text-anchor='%s'>%s</text>", x, y, anchor, text);
  }

  @SuppressWarnings("AnnotateFormatMethod") // The annotation is no dependency of ours.
  private void add(String format, Object... values) {
    svg.append(String.format(Locale.ROOT, format, values)).append('\n');
  }
}
