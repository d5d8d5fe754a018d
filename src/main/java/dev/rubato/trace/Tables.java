package dev.rubato.trace;

import static java.util.stream.Collectors.joining;

import dev.rubato.internal.engine.thread.Tracer.Activity;
import java.util.ArrayList;
import java.util.List;

/** The figures of a trace, as plain text and as a page. */
final class Tables {
  private static final int MAX_NAME_COLUMN = 40;

  private static final List<String> HEADINGS =
      List.of(
          Span.label(Activity.RUNNING),
          Span.label(Activity.WAITING),
          Span.label(Activity.BLOCKED),
          Span.label(Activity.OUTSIDE),
          "longest wait",
          "switches",
          "waiters");

  private static final String PAGE =
      """
      <!DOCTYPE html>
      <html lang="en">
      <head>
      <meta charset="utf-8">
      <meta name="viewport" content="width=device-width">
      <title>Rubato timeline</title>
      <style>
      :root { color-scheme: light dark }
      body { font: 14px system-ui, sans-serif; max-width: 1200px; margin: 2em auto; padding: 0 1em }
      svg { width: 100%%; height: auto }
      table { width: 100%%; margin-top: 2em; border-collapse: collapse }
      th, td { padding: .3em .8em; text-align: right; border-bottom: 1px solid #8884 }
      td:first-child { text-align: left; padding-left: 2em; overflow-wrap: anywhere }
      .sum td { font-weight: 600 }
      .sum td:first-child { padding-left: .8em }
      </style>
      </head>
      <body>
      %s<table>
      <tr><th></th>%s</tr>
      %s</table>
      </body>
      </html>
      """;

  private record Row(String name, boolean sum, Usage usage) {
    String indented() {
      return (sum ? "" : "  ") + Text.printable(name);
    }

    List<String> cells() {
      return List.of(
          Text.time(usage.running()),
          Text.time(usage.waiting()),
          Text.time(usage.blocked()),
          Text.time(usage.outside()),
          Text.time(usage.longestWait()),
          Text.format("%,d", usage.switches()),
          Text.format("%,d", usage.waiters()));
    }
  }

  private Tables() {}

  private static List<Row> rows(Trace trace) {
    List<Row> rows = new ArrayList<>();
    for (Trace.Group lock : trace.locks()) {
      rows.add(new Row(lock.name(), true, lock.usage()));
      lock.threads().forEach(lane -> rows.add(new Row(lane.name(), false, lane.usage())));
    }
    rows.add(new Row("total in " + Text.time(trace.duration()), true, trace.total()));
    return rows;
  }

  static String plain(Trace trace) {
    List<Row> rows = rows(trace);
    int longest = rows.stream().mapToInt(row -> row.indented().length()).max().orElseThrow();
    String name = "%-" + Math.min(longest, MAX_NAME_COLUMN) + "s";
    List<String> lines = new ArrayList<>();
    lines.add(Text.format(name, "") + cells("%14s", HEADINGS));
    rows.forEach(row -> lines.add(Text.format(name, row.indented()) + cells("%14s", row.cells())));
    lines.addAll(trace.caveats());
    return String.join("\n", lines);
  }

  static String page(Trace trace) {
    StringBuilder body = new StringBuilder();
    for (Row row : rows(trace)) {
      body.append(row.sum ? "<tr class=\"sum\"><td>" : "<tr><td>")
          .append(Text.markup(row.name))
          .append("</td>")
          .append(cells("<td>%s</td>", row.cells()))
          .append("</tr>\n");
    }
    return Text.format(PAGE, new TimelineSvg(trace).draw(), cells("<th>%s</th>", HEADINGS), body);
  }

  private static String cells(String pattern, List<String> cells) {
    return cells.stream().map(cell -> Text.format(pattern, cell)).collect(joining());
  }
}
