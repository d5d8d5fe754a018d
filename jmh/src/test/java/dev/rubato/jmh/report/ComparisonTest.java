package dev.rubato.jmh.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.rubato.jmh.Batched;
import dev.rubato.jmh.PekkoSavinaBenchmark;
import dev.rubato.jmh.PortBenchmark;
import dev.rubato.jmh.SavinaBenchmark;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.w3c.dom.Document;

@Timeout(120)
class ComparisonTest {
  private static final Cell OWN = Cell.of(PortBenchmark.class, "oneWay");
  private static final Cell SLOW = OWN.with("peer", "slow");
  private static final Cell QUICK = OWN.with("peer", "quick");
  private static final Cell ALONE = Cell.of(PortBenchmark.class, "pingPong");
  private static final Cell EXTRA = OWN.with("-f 3");

  private static final Map<Cell, Figure> FIGURES =
      Map.of(
          OWN,
          new Figure(50, 1, 99, 16),
          OWN.tenfold(),
          new Figure(75, 2, 150, 32),
          EXTRA.tenfoldSampledAlike(),
          new Figure(6, 2, 6, 0),
          SLOW,
          new Figure(1_200, 30, 2_400, 0),
          QUICK,
          new Figure(40, 45, 40, 0),
          ALONE,
          new Figure(5, Double.NaN, 5, 0));

  @TempDir private Path docs;
  private Path page;
  private Comparison comparison;

  @BeforeEach
  void writePage() throws IOException {
    page = docs.resolve("performance.md");
    Files.writeString(
        page,
        """
        <!-- machine --><!-- /machine -->
        Prose with $1.
        <!-- a -->stale<!-- /a -->
        <!-- b --><!-- /b -->
        <!-- growth --><!-- /growth -->
        """);
    Table compared =
        new Table("a", "A < B & C", "ns", "Own", "Slow", "Quick")
            .with(Table.Feature.GROWTH, Table.Feature.MEAN)
            .row("loss", OWN, SLOW, QUICK)
            .row("win", ALONE, SLOW, QUICK)
            .growth("extra", EXTRA, EXTRA.tenfoldSampledAlike());
    Table single = new Table("b", "B", "ns", "Own").row("alone", ALONE.with("-f 1"));
    comparison = new Comparison(Map.of("a", List.of(compared), "b", List.of(single)), docs);
  }

  @Test
  void tablesGoBetweenTheirMarkersAndTheProseStays() throws IOException {
    comparison.run(List.of("a"), "a machine", ComparisonTest::figure);

    assertThat(page)
        .hasContent(
            """
            <!-- machine -->

            a machine.

            <!-- /machine -->
            Prose with $1.
            <!-- a -->

            | ns | Own | Slow | Quick | Ratio to the best | Bytes |
            |---|--:|--:|--:|--:|--:|
            | loss | 50.0 ± 1.0 (99.0) | 1,200 ± 30 (2,400) | 40.0 ± 45.0 (40.0) | **0.80×** | 16 |
            | win | 5.00 (5.00) | 1,200 ± 30 (2,400) | 40.0 ± 45.0 (40.0) | 8.00× | 0.00 |
            | geometric mean | | | | 2.53× | |

            <!-- /a -->
            <!-- b -->

            Not measured.

            <!-- /b -->
            <!-- growth -->

            |  | Usual size | Ten times | Growth | Bytes, each |
            |---|--:|--:|--:|--:|
            | **a**, ns | | | | |
            | loss | 50.0 ± 1.0 (99.0) | 75.0 ± 2.0 (150.0) | **1.50×** | 16 and 32 |
            | win | 5.00 (5.00) | 5.00 (5.00) | 1.00× | 0.00 and 0.00 |
            | extra | 5.00 (5.00) | 6.00 ± 2.00 (6.00) | 1.20× | 0.00 and 0.00 |

            <!-- /growth -->
            """);
  }

  @Test
  void aSectionRunAloneKeepsTheOthers() throws IOException {
    comparison.run(List.of(), "a machine", ComparisonTest::figure);
    String before = Files.readString(page);

    comparison.run(List.of("b"), "a machine", _ -> new Figure(7, 1, 8, 0));

    assertThat(page)
        .hasContent(before.replace("alone | 5.00 (5.00)", "alone | 7.00 ± 1.00 (8.00)"));
    assertThat(page).content().isNotEqualTo(before);
  }

  @Test
  void theChartIsWellFormedWithADotForEachRatio() throws Exception {
    comparison.run(List.of(), "<cpu> & co", ComparisonTest::figure);

    Path chart = docs.resolve("performance.svg");
    Document svg = DocumentBuilderFactory.newInstance().newDocumentBuilder().parse(chart.toFile());
    assertThat(svg.getElementsByTagName("circle").getLength()).isEqualTo(2);
    assertThat(svg.getDocumentElement().getTextContent())
        .contains("<cpu> & co", "A < B & C", "0.80×", "8.00×");
    assertThat(chart).content().doesNotContain("NaN", "Infinity");
  }

  @Test
  void mistakesAreReportedBeforeAnythingIsMeasured() throws IOException {
    comparison.run(List.of(), "a machine", ComparisonTest::figure);

    assertThatIllegalArgumentException()
        .isThrownBy(() -> comparison.run(List.of("a", "c"), "a machine", ComparisonTest::refuse))
        .withMessageContaining("Choose from");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> comparison.run(List.of("a"), "another", ComparisonTest::refuse))
        .withMessageContaining("measured on a machine");
    Files.writeString(page, Files.readString(page).replace("<!-- /b -->", ""));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> comparison.run(List.of(), "a machine", ComparisonTest::refuse))
        .withMessageContaining("<!-- /b -->");
  }

  @Test
  void theManualHasAPlaceForEveryTableAndEveryCellHasABenchmark() throws IOException {
    Files.writeString(page, Files.readString(Path.of("../docs/performance.md")));

    new Comparison(Sections.all(), docs)
        .run(
            List.of(),
            Machine.describe(),
            cell -> {
              assertThat(cell.type()).hasPublicMethods(cell.method());
              assertThatCode(cell::settings).as("%s", cell).doesNotThrowAnyException();
              if (cell.options().contains("-opi")) {
                assertThat(Batched.class).as("reads the size").isAssignableFrom(cell.type());
              }
              return FIGURES.get(OWN);
            });

    assertThat(page).content().doesNotContain("Not measured");
    for (String section : Sections.all().keySet()) {
      assertThat(page).content().as("the table of growth").contains("| **" + section + "**");
    }
  }

  /** Each shape checks its own result, and a wrong one fails the measurement. */
  @ParameterizedTest
  @ValueSource(strings = {"threadRing", "counting", "forkJoin", "chameneos", "big", "banking"})
  void savinaShapeRunsOnBothLibraries(String shape) {
    for (Cell cell :
        List.of(
            Cell.of(SavinaBenchmark.class, shape),
            Cell.of(PekkoSavinaBenchmark.class, shape).with("dispatcher", "DEFAULT"))) {
      Figure figure = cell.with("-opi 3000 -f 0 -wi 0 -i 1 -r 1ms").measure();

      assertThat(figure.wall()).isPositive();
    }
  }

  private static Figure refuse(Cell cell) {
    throw new AssertionError(cell + " was measured");
  }

  private static Figure figure(Cell cell) {
    return FIGURES.getOrDefault(cell, FIGURES.get(ALONE));
  }
}
