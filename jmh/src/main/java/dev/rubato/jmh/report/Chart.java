package dev.rubato.jmh.report;

import java.util.List;
import java.util.Locale;

/** Draws each ratio as a dot on a logarithmic scale, with a bar for its range. */
final class Chart {
  private static final int WIDTH = 900;
  private static final int LEFT = 290;
  private static final int RIGHT = 820;
  private static final int TOP = 84;
  private static final int LINE = 16;

  /** The ends of the scale, as powers of two. What lies beyond is drawn at the end. */
  private static final int LOWEST = -3;

  private static final int HIGHEST = 7;

  private final StringBuilder svg = new StringBuilder();

  private Chart() {}

  static String of(List<Table> tables, Results results) {
    return new Chart().draw(tables.stream().filter(Table::hasPeers).toList(), results);
  }

  private String draw(List<Table> tables, Results results) {
    int bottom = TOP + tables.stream().mapToInt(table -> (table.rows.size() + 2) * LINE).sum();
    add(
        """
        <svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %1$d %2$d" width="%1$d" \
        font-family="sans-serif" font-size="12" fill="#222">
        <rect width="%1$d" height="%2$d" fill="#fff"/>\
        """,
        WIDTH, bottom + 2 * LINE);
    text(12, 22, "font-size=\"15\" font-weight=\"bold\"", "How many times as fast Rubato is");
    text(12, 40, "", "The best peer's time over Rubato's. Bars span both 99.9% errors.");
    text(12, 56, "", results.machine);
    scale(bottom);
    int y = TOP;
    for (Table table : tables) {
      y += LINE;
      text(12, y + 4, "font-weight=\"bold\"", table.title);
      for (Table.Row row : table.rows) {
        y += LINE;
        plot(y, row.label(), row.ratio(results));
      }
      y += LINE;
    }
    return svg + "</svg>\n";
  }

  private void scale(int bottom) {
    for (int power = LOWEST; power <= HIGHEST; power++) {
      double x = x(Math.pow(2, power));
      String label = (power < 0 ? "1/" : "") + (1 << Math.abs(power)) + "×";
      add("<path d=\"M%.1f %dV%d\" stroke=\"%s\"/>", x, TOP, bottom, power == 0 ? "#222" : "#ddd");
      text(x, TOP - 6, "text-anchor=\"middle\"", label);
      text(x, bottom + LINE, "text-anchor=\"middle\"", label);
    }
  }

  private void plot(int y, String label, Ratio ratio) {
    String colour = ratio.isLoss() ? "#d55e00" : "#0072b2";
    text(24, y + 4, "", label.replace("`", ""));
    add(
        "<path d=\"M%.1f %dv6m0-3H%.1fm0-3v6\" stroke=\"%s\"/>",
        x(ratio.least()), y - 3, x(ratio.most()), colour);
    add("<circle cx=\"%.1f\" cy=\"%d\" r=\"3.5\" fill=\"%s\"/>", x(ratio.value()), y, colour);
    text(WIDTH - 12, y + 4, "text-anchor=\"end\" fill=\"" + colour + "\"", ratio.toString());
  }

  private static double x(double ratio) {
    double power = Math.clamp(Math.log(ratio) / Math.log(2), LOWEST, HIGHEST);
    return LEFT + (RIGHT - LEFT) * (power - LOWEST) / (HIGHEST - LOWEST);
  }

  private void text(double x, int y, String attributes, String text) {
    add("<text x=\"%.1f\" y=\"%d\" %s>%s</text>", x, y, attributes, escape(text));
  }

  static String escape(String text) {
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;");
  }

  @SuppressWarnings("AnnotateFormatMethod") // That annotation is not on the class path.
  private void add(String format, Object... arguments) {
    svg.append(String.format(Locale.ROOT, format, arguments)).append('\n');
  }
}
