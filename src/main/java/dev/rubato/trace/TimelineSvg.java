package dev.rubato.trace;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.toSet;

import dev.rubato.internal.engine.thread.Tracer.Activity;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** Draws a trace: a heading for each lock, a lane for each thread, and time from left to right. */
final class TimelineSvg {
  static final int MAX_LANES = 64;

  /** A lane with more spans than this is drawn as columns, each shared out among the activities. */
  private static final int MAX_SPANS_DRAWN = 400;

  private static final int WIDTH = 880;
  private static final int MARGIN = 16;
  private static final int PLOT_LEFT = 156;
  private static final int PLOT_WIDTH = 560;
  private static final int RUNNING_RIGHT = 786;
  private static final int COLUMN_WIDTH = 2;
  private static final int ROW = 22;
  private static final int BAR = 16;
  private static final int BASELINE = 12;
  private static final int NAME_LENGTH = 18;
  private static final int TAIL_LENGTH = 6;
  private static final int HEADING_LENGTH = 40;
  private static final int MAX_TICKS = 8;

  /** In the order of the legend, and from the bottom of a column. */
  private static final List<Activity> DRAWN =
      List.of(Activity.RUNNING, Activity.WAITING, Activity.BLOCKED, Activity.OUTSIDE);

  /**
   * It brings its own background, since a page need not have the colours that the reader prefers.
   */
  private static final String FRAME =
      """
      <svg xmlns="http://www.w3.org/2000/svg" class="rubato" role="img" \
      width="%1$d" height="%2$d" viewBox="0 0 %1$d %2$d">
      <title>When each thread ran, wanted its lock and was blocked</title>
      <style>
      .rubato text { font: 12px system-ui, "Segoe UI", Helvetica, Arial, sans-serif; fill: #1f2328 }
      .rubato .heading { font-weight: 600 }
      .rubato .faint { fill: #59636e; font-weight: 400 }
      .rubato .card { fill: #fff; stroke: #d1d9e0 }
      .rubato .grid { stroke: #e6eaef }
      .rubato .running { fill: #1668c9 }
      .rubato .waiting { fill: #f5a623 }
      .rubato .blocked { fill: #c5cdd6 }
      .rubato .outside { fill: #4cc3a5 }
      @media (prefers-color-scheme: dark) {
        .rubato text { fill: #e6edf3 }
        .rubato .faint { fill: #9da7b3 }
        .rubato .card { fill: #151b23; stroke: #3d444d }
        .rubato .grid { stroke: #262d36 }
        .rubato .running { fill: #3b8bf0 }
        .rubato .blocked { fill: #4a535e }
      }
      </style>
      <rect class="card" x=".5" y=".5" width="%3$d" height="%4$d" rx="6"/>
      %5$s</svg>
      """;

  private final Trace trace;
  private final long from;
  private final long length;
  private final StringBuilder svg = new StringBuilder();

  /** The top of the next row. */
  private int top = MARGIN;

  TimelineSvg(Trace trace) {
    this.trace = trace;
    from = trace.dropped().timeline().toNanos();
    length = Math.max(1, trace.duration().toNanos() - from);
  }

  String draw() {
    List<Trace.Lane> lanes =
        trace.locks().stream()
            .flatMap(lock -> lock.threads().stream())
            .filter(lane -> !lane.spans.isEmpty())
            .sorted(comparing(TimelineSvg::busyTime).reversed())
            .toList();
    Set<Trace.Lane> shown = lanes.stream().limit(MAX_LANES).collect(toSet());
    legend();
    for (Trace.Group lock : trace.locks()) {
      group(lock, lock.threads().stream().filter(shown::contains).toList());
    }
    axis();
    List<String> notes = new ArrayList<>(trace.caveats());
    if (lanes.isEmpty()) {
      notes.add("No RubyThread or Ractor was seen. Plain Java threads are not recorded.");
    } else if (lanes.size() > MAX_LANES) {
      notes.add(
          Text.format(
              "These are the %d busiest of %,d threads. The JSON trace has them all.",
              MAX_LANES, lanes.size()));
    }
    for (String note : notes) {
      text("faint", MARGIN, "start", Text.markup(note));
      top += ROW;
    }
    int height = top + MARGIN / 2;
    return Text.format(FRAME, WIDTH, height, WIDTH - 1, height - 1, svg);
  }

  private static Duration busyTime(Trace.Lane lane) {
    return lane.usage().running().plus(lane.usage().waiting()).plus(lane.usage().outside());
  }

  private void legend() {
    int left = PLOT_LEFT;
    for (Activity activity : DRAWN) {
      bar(activity, left, 20, Span.label(activity));
      text("label", left + 26, "start", Span.label(activity));
      left += 56 + 6 * Span.label(activity).length();
    }
    figures(Span.label(Activity.RUNNING), Span.label(Activity.WAITING));
    top += ROW;
  }

  private void group(Trace.Group lock, List<Trace.Lane> lanes) {
    if (lanes.isEmpty()) {
      return;
    }
    Usage usage = lock.usage();
    top += ROW / 3;
    String summary =
        Text.format(
            "%s<tspan class=\"faint\" dx=\"12\">%,d %s, longest wait %s</tspan>",
            shortened(lock.name(), HEADING_LENGTH),
            usage.switches(),
            usage.switches() == 1 ? "switch" : "switches",
            Text.time(usage.longestWait()));
    text("heading", MARGIN, "start", summary);
    figures(Text.time(usage.running()), Text.time(usage.waiting()));
    top += ROW;
    for (long tick : ticks()) {
      add("<path class=\"grid\" d=\"M%.1f %dv%d\"/>", x(tick), top - 3, lanes.size() * ROW);
    }
    lanes.forEach(this::lane);
  }

  private void lane(Trace.Lane lane) {
    add("<g class=\"lane\"><title>%s</title>", Text.markup(lane.name()));
    text("label", MARGIN, "start", shortened(lane.name(), NAME_LENGTH));
    if (lane.spans.size() > MAX_SPANS_DRAWN) {
      columns(lane.spans);
    } else {
      for (Span span : lane.spans) {
        String time = Text.time(Duration.ofNanos(span.end() - span.start()));
        double left = x(span.start());
        bar(span.activity(), left, x(span.end()) - left, Span.label(span.activity()) + " " + time);
      }
    }
    figures(Text.time(lane.usage().running()), Text.time(lane.usage().waiting()));
    add("</g>");
    top += ROW;
  }

  /** The height tells the activities apart where the colours do not. */
  private void bar(Activity activity, double left, double width, String tip) {
    int height =
        switch (activity) {
          case WAITING -> 10;
          case BLOCKED -> 4;
          default -> BAR;
        };
    add(
        "<rect class=\"%s\" x=\"%.2f\" y=\"%d\" width=\"%.2f\" height=\"%d\"><title>%s</title></rect>",
        style(activity), left, top + (BAR - height) / 2, Math.max(width, 0.01), height, tip);
  }

  private void columns(List<Span> spans) {
    int count = PLOT_WIDTH / COLUMN_WIDTH;
    double[][] shares = new double[DRAWN.size()][count];
    for (Span span : spans) {
      double start = (x(span.start()) - PLOT_LEFT) / COLUMN_WIDTH;
      double end = (x(span.end()) - PLOT_LEFT) / COLUMN_WIDTH;
      double[] share = shares[DRAWN.indexOf(span.activity())];
      for (int column = (int) start; column < Math.min(end, count); column++) {
        share[column] += Math.min(end, column + 1) - Math.max(start, column);
      }
    }
    double[] filled = new double[count];
    for (Activity activity : DRAWN) {
      StringBuilder path = new StringBuilder();
      for (int column = 0; column < count; column++) {
        double height = BAR * shares[DRAWN.indexOf(activity)][column];
        filled[column] += height;
        if (height > 0) {
          path.append(
              Text.format(
                  "M%d %.1fh%3$dv%4$.1fh-%3$dz",
                  PLOT_LEFT + column * COLUMN_WIDTH,
                  top + BAR - filled[column],
                  COLUMN_WIDTH,
                  height));
        }
      }
      if (!path.isEmpty()) {
        add("<path class=\"%s\" d=\"%s\"/>", style(activity), path);
      }
    }
  }

  private void axis() {
    int scale = length >= 5_000_000_000L || from >= 1_000_000_000L ? 9 : 6;
    for (long tick : ticks()) {
      String number = BigDecimal.valueOf(tick, scale).stripTrailingZeros().toPlainString();
      text("faint", x(tick), "middle", number + (scale == 9 ? " s" : " ms"));
    }
    top += ROW;
  }

  /** Returns the multiples of a round step that lie on the timeline. */
  private List<Long> ticks() {
    long step = 1;
    for (int i = 0; length / step >= MAX_TICKS; i++) {
      step = i % 3 == 1 ? step * 5 / 2 : step * 2; // 1, 2, 5, 10, ...
    }
    List<Long> ticks = new ArrayList<>();
    for (long tick = Math.ceilDiv(from, step) * step; tick <= from + length; tick += step) {
      ticks.add(tick);
    }
    return ticks;
  }

  private double x(long nanos) {
    return PLOT_LEFT + (double) (nanos - from) / length * PLOT_WIDTH;
  }

  private static String style(Activity activity) {
    return activity.name().toLowerCase(Locale.ROOT);
  }

  /**
   * Cuts a name to about the width of so many small letters, and escapes it. The end stays, as that
   * is where the threads of a pool differ.
   */
  private static String shortened(String name, int letters) {
    int[] glyphs = Text.printable(name).codePoints().toArray();
    double excess = Arrays.stream(glyphs).mapToDouble(TimelineSvg::widthOf).sum() - letters;
    if (excess <= 0) {
      return Text.markup(name);
    }
    int tail = glyphs.length - TAIL_LENGTH;
    int head = tail;
    for (excess += widthOf('…'); excess > 0; excess -= widthOf(glyphs[head])) {
      head--;
    }
    return Text.markup(new String(glyphs, 0, head) + "…" + new String(glyphs, tail, TAIL_LENGTH));
  }

  private static double widthOf(int glyph) {
    boolean wide = glyph >= 0x1100 || "mwMW@%".indexOf(glyph) >= 0;
    return wide ? 1.7 : Character.isUpperCase(glyph) ? 1.2 : 1;
  }

  private void figures(String running, String waiting) {
    text("faint", RUNNING_RIGHT, "end", running);
    text("faint", WIDTH - MARGIN, "end", waiting);
  }

  private void text(String style, double x, String anchor, String markup) {
    add(
        "<text class=\"%s\" x=\"%.1f\" y=\"%d\" text-anchor=\"%s\">%s</text>",
        style, x, top + BASELINE, anchor, markup);
  }

  private void add(String element, Object... arguments) {
    svg.append(Text.format(element, arguments)).append('\n');
  }
}
