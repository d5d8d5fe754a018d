package dev.rubato.trace;

import static dev.rubato.internal.engine.thread.Tracer.Activity.BLOCKED;
import static dev.rubato.internal.engine.thread.Tracer.Activity.ENDED;
import static dev.rubato.internal.engine.thread.Tracer.Activity.RUNNING;
import static dev.rubato.internal.engine.thread.Tracer.Activity.WAITING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.rubato.internal.engine.life.ManagedThread;
import dev.rubato.internal.engine.life.UnstartedThreads;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.xpath.XPathConstants;
import javax.xml.xpath.XPathFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.w3c.dom.NodeList;
import org.xml.sax.InputSource;

class FormatsTest {
  private static final String STRING = "\"(?:[^\"\\\\\\x00-\\x1f]|\\\\[\"\\\\])*+\"";
  private static final String NUMBER = "(?:0|[1-9]\\d*)(?:\\.\\d+)?";

  /** The strict JSON of one event, with every field that its phase needs. */
  private static final Pattern EVENT =
      Pattern.compile(
          """
          \\{"ph":"([XMCI])","cat":"rubato","name":(%1$s),"pid":(\\d+),"tid":(\\d+),(?:"s":"g",)?\
          "ts":(%2$s)(?:,"dur":(%2$s)|,"args":\\{"(?:name|now)":(%1$s|%2$s)})?},?\
          """
              .formatted(STRING, NUMBER));

  private static final String AWKWARD = "</title><b>&\"%s\\\n\u001b[1m\ud800\uffff\u202eé🎹";
  private static final String SHOWN = "</title><b>&\"%s\\\\u000a\\u001b[1m\\ud800\\uffff\\u202eé🎹";

  @TempDir Path directory;

  private static Trace twoThreads() {
    Script script = new Script();
    ManagedThread a = Script.ractor("a");
    ManagedThread b = UnstartedThreads.beside(a, "b");
    script.at(0, a, RUNNING).at(1, b, WAITING).at(4, a, BLOCKED).at(4, b, RUNNING);
    return script.at(6, b, ENDED).traceAt(8);
  }

  /** Returns each event's fields, having checked the syntax of the whole file. */
  private List<String> events(Trace trace) throws IOException {
    Path file = directory.resolve("trace.json");
    trace.writeJson(file);
    List<String> lines = Files.readAllLines(file);
    assertThat(lines.getFirst()).isEqualTo("{\"traceEvents\":[");
    assertThat(lines.getLast()).isEqualTo("],\"displayTimeUnit\":\"ms\"}");
    return IntStream.range(1, lines.size() - 1)
        .mapToObj(
            i -> {
              Matcher event = EVENT.matcher(lines.get(i));
              assertThat(event.matches()).as(lines.get(i)).isTrue();
              assertThat(lines.get(i).endsWith(",")).isEqualTo(i < lines.size() - 2);
              return event.replaceFirst("$1 $2 $3/$4 $5 $6$7").strip();
            })
        .toList();
  }

  private String svg(Trace trace) throws IOException {
    Path file = directory.resolve("timeline.svg");
    trace.writeSvg(file);
    return Files.readString(file);
  }

  private String html(Trace trace) throws IOException {
    Path file = directory.resolve("timeline.html");
    trace.writeHtml(file);
    return Files.readString(file);
  }

  private static List<String> select(String xml, String path) throws Exception {
    var parser = DocumentBuilderFactory.newInstance().newDocumentBuilder();
    var document = parser.parse(new InputSource(new StringReader(xml)));
    var nodes =
        (NodeList)
            XPathFactory.newInstance().newXPath().evaluate(path, document, XPathConstants.NODESET);
    return IntStream.range(0, nodes.getLength())
        .mapToObj(i -> nodes.item(i).getTextContent())
        .toList();
  }

  @Test
  void jsonHasAProcessForTheLockASliceForEachSpanAndACounter() throws Exception {
    assertThat(events(twoThreads()))
        .containsExactly(
            "M \"process_name\" 1/1 0 \"Ractor a\"",
            "M \"thread_name\" 1/2 0 \"a\"",
            "X \"running\" 1/2 0.000 4000.000",
            "X \"blocked\" 1/2 4000.000 4000.000",
            "M \"thread_name\" 1/3 0 \"b\"",
            "X \"wants lock\" 1/3 1000.000 3000.000",
            "X \"running\" 1/3 4000.000 2000.000",
            "C \"waiters\" 1/1 1000.000 1",
            "C \"waiters\" 1/1 4000.000 0");
  }

  @Test
  void slicesMeetExactlyWhenReadAsDoubles() throws Exception {
    Script script = new Script();
    ManagedThread thread = script.thread();
    for (long i = 0; i < 1_000; i++) {
      script.ledger.change(thread, null, i % 2 == 0 ? RUNNING : BLOCKED, i * i * 7);
    }
    List<String> slices = events(script.traceAt(8)).stream().skip(2).toList();

    double end = 0;
    for (String slice : slices) {
      String[] fields = slice.split(" ", -1);
      assertThat(Double.parseDouble(fields[3])).isEqualTo(end);
      assertThat(Double.parseDouble(fields[4])).isPositive();
      end += Double.parseDouble(fields[4]);
    }
    assertThat(end).isEqualTo(8_000);
  }

  @Test
  void svgDrawsEachSpanToScaleInItsLane() throws Exception {
    String svg = svg(twoThreads());

    assertThat(select(svg, "//g/title")).containsExactly("a", "b");
    assertThat(select(svg, "//g[title='b']/rect/@class")).containsExactly("waiting", "running");
    assertThat(select(svg, "//g[title='b']/rect/@x")).containsExactly("226.00", "436.00");
    assertThat(select(svg, "//g[title='b']/rect/@width")).containsExactly("210.00", "140.00");
    assertThat(select(svg, "//text[.='4 ms']/@x")).containsExactly("436.0");
  }

  @Test
  void denseLaneBecomesColumnsThatKeepTheShares() throws Exception {
    Script script = new Script();
    ManagedThread thread = script.thread();
    for (int millis = 0; millis < 280_000; millis += 4) {
      script.at(millis, thread, RUNNING).at(millis + 1, thread, WAITING);
    }
    String svg = svg(script.traceAt(280_000));

    assertThat(svg).hasSizeLessThan(20_000);
    String running = select(svg, "//g/path[@class='running']/@d").getFirst();
    assertThat(Pattern.compile("v([\\d.]+)").matcher(running).results())
        .hasSize(280)
        .allSatisfy(height -> assertThat(Double.valueOf(height.group(1))).isCloseTo(4, within(.1)));
  }

  @Test
  void svgKeepsTheBusiestLanesAndSaysSo() throws Exception {
    Script script = new Script();
    for (int i = 0; i < 100; i++) {
      script.at(0, script.thread(), BLOCKED);
    }
    String svg = svg(script.at(1, Script.ractor("busy"), RUNNING).traceAt(2));

    assertThat(select(svg, "//g/title")).hasSize(TimelineSvg.MAX_LANES).contains("busy");
    assertThat(svg).contains("the 64 busiest of 101 threads");
  }

  @Test
  void longLabelKeepsItsEnd() throws Exception {
    Trace trace = new Script().brief(0, Script.ractor("x".repeat(10_000) + "-17")).traceAt(1);

    assertThat(select(svg(trace), "//g/text[1]")).containsExactly("xxxxxxxxxx…xxx-17");
  }

  @Test
  void namesAreEscapedInEveryFormat() throws Exception {
    Trace trace = new Script().brief(0, Script.ractor(AWKWARD)).traceAt(1);
    String json = SHOWN.replace("\\", "\\\\").replace("\"", "\\\"");
    String page = html(trace);
    String body = page.substring(page.indexOf("<body>"), page.indexOf("</html>"));

    assertThat(events(trace))
        .contains(
            "M \"process_name\" 1/1 0 \"Ractor " + json + "\"",
            "M \"thread_name\" 1/2 0 \"" + json + "\"");
    assertThat(select(svg(trace), "//g/title")).containsExactly(SHOWN);
    assertThat(select(body, "//tr/td[1]")).startsWith("Ractor " + SHOWN, SHOWN);
    assertThat(trace.toString().lines()).hasSize(4).anyMatch(line -> line.startsWith("  " + SHOWN));
    assertThat(Script.lanes(trace).getFirst().name()).isEqualTo(AWKWARD);
  }

  @Test
  void everyFormatSaysWhatWasDropped() throws Exception {
    Script script = new Script(100, 1);
    for (int i = 0; i < 4; i++) {
      script.brief(i, Script.ractor("worker"));
    }
    Trace trace = script.traceAt(5);

    assertThat(List.of(events(trace).toString(), svg(trace), html(trace), trace.toString()))
        .allSatisfy(
            text ->
                assertThat(text)
                    .contains("the first 3.00 ms of the timeline (3 spans)")
                    .contains("the 3 threads that ended first, and 3 of their locks"));
  }

  @Test
  void emptyTraceIsWellFormedAndSaysWhy() throws Exception {
    Trace trace = new Script().traceAt(0);

    assertThat(events(trace)).isEmpty();
    assertThat(select(svg(trace), "//text[last()]").getFirst()).contains("Plain Java threads");
    assertThat(html(trace)).contains("total in 0");
  }

  @Test
  void pageAndPictureReferToNothingOutside() throws Exception {
    assertThat(html(twoThreads()))
        .contains("<svg")
        .doesNotContain("href", "src=", "url(", "<script");
  }

  @Test
  void numbersIgnoreTheLocale() throws Exception {
    Trace trace = twoThreads();
    String expected = html(trace) + events(trace) + trace;
    Locale before = Locale.getDefault(Locale.Category.FORMAT);
    Locale.setDefault(Locale.Category.FORMAT, Locale.forLanguageTag("ar-EG"));
    try {
      assertThat(html(trace) + events(trace) + trace).isEqualTo(expected);
    } finally {
      Locale.setDefault(Locale.Category.FORMAT, before);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "0, 0",
    "999, 999 ns",
    "1000, 1.00 µs",
    "9996, 10.0 µs",
    "999600, 1.00 ms",
    "123456789, 123 ms",
    "3600000000000, '3,600 s'"
  })
  void timesHaveThreeDigits(long nanos, String text) {
    assertThat(Text.time(Duration.ofNanos(nanos))).isEqualTo(text);
  }
}
