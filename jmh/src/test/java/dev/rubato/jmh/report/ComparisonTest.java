package dev.rubato.jmh.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.rubato.jmh.Batched;
import dev.rubato.jmh.actors.Ring;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(120)
class ComparisonTest {
  private static final Cell OWN = Cell.of(Ring.class, "handlers");
  private static final Cell SLOW = OWN.with("peer", "slow");
  private static final Cell CLOSE = OWN.with("peer", "close");
  private static final Cell QUICK = OWN.with("peer", "quick");
  private static final Cell OTHER = Cell.of(Ring.class, "kotlin");

  private static final Map<Cell, Double> NANOS =
      Map.of(
          OWN,
          50.0,
          OWN.with("post", "COPIED"),
          80.0,
          tenfold(OWN),
          20.0,
          SLOW,
          2e6,
          CLOSE,
          45.0,
          tenfold(CLOSE),
          60.0,
          QUICK,
          40.0,
          tenfold(QUICK),
          70.0,
          OTHER,
          1e5);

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
        <!-- table -->stale<!-- /table -->
        """);
    Table table = new Table();
    table.heading("Both");
    table.mean(
        List.of(
            table
                .row("a", "loss", OWN)
                .against("slow", SLOW)
                .against("close", CLOSE)
                .against("quick", QUICK)
                .alsoCopied()
                .tenfoldWith("-i 1"),
            table.row("b", "win", OTHER).against("slow", SLOW).atOneSize()));
    comparison = new Comparison(table, docs);
  }

  @Test
  void theTableGoesBetweenItsMarkersAndTheProseStays() throws IOException {
    assertThat(comparison.run(List.of(), "a machine", ComparisonTest::figure)).isEmpty();

    assertThat(page)
        .hasContent(
            """
            <!-- machine -->

            a machine.

            <!-- /machine -->
            Prose with $1.
            <!-- table -->

            | Work | Rubato | CPU | Best peer | Its time | CPU | Ratio | At ten times | Copied |
            |---|--:|--:|---|--:|--:|--:|--:|--:|
            | **Both** |  |  |  |  |  |  |  |  |
            | loss | 50.0 ns | 100 ns | quick | 40.0 ns | 80.0 ns | **0.80×** | 3.00× | **0.50×** |
            | win | 100 µs | 200 µs | slow | 2.00 ms | 4.00 ms | 20.0× |  |  |
            | geometric mean |  |  |  |  |  | 4.00× | ? | ? |

            <!-- /table -->
            """);
  }

  @Test
  void eachCellIsMeasuredOnceAndKept() throws IOException {
    List<Cell> measured = new ArrayList<>();

    comparison.run(
        List.of(),
        "a machine",
        cell -> {
          measured.add(cell);
          return figure(cell);
        });

    assertThat(measured).containsExactlyInAnyOrderElementsOf(NANOS.keySet());
    Results kept = Results.read(docs.resolve("performance.tsv"));
    assertThat(measured).allSatisfy(cell -> assertThat(kept.of(cell)).contains(figure(cell)));
  }

  @Test
  void aSectionRunAloneKeepsTheOthers() throws IOException {
    comparison.run(List.of(), "a machine", ComparisonTest::figure);

    comparison.run(List.of("b"), "a machine", _ -> new Figure(700, 1, 800, 0));

    assertThat(page)
        .content()
        .contains("| win | 700 ns | 800 ns | slow | 700 ns | 800 ns | 1.00× |")
        .contains("| loss | 50.0 ns | 100 ns | quick | 40.0 ns | 80.0 ns | **0.80×** | 3.00× |");
  }

  @Test
  void aFailedPeerLeavesItsRowWithoutARatioAndTheRunGoesOn() throws IOException {
    comparison.run(List.of(), "a machine", _ -> new Figure(700, 1, 800, 0));
    RuntimeException failure = new IllegalStateException();

    List<RuntimeException> failures =
        comparison.run(
            List.of("a", "b"),
            "a machine",
            cell -> {
              if (cell.equals(QUICK)) {
                throw failure;
              }
              return figure(cell);
            });

    assertThat(failures).containsExactly(failure);
    assertThat(page)
        .content()
        .contains("| loss | 50.0 ns | 100 ns | ? | ? | ? | ? | ? | ? |", "| win | 100 µs |");
    assertThat(docs.resolve("performance.tsv")).content().doesNotContain("peer=quick", "700");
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
    Files.writeString(page, Files.readString(page).replace("<!-- /table -->", ""));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> comparison.run(List.of(), "a machine", ComparisonTest::refuse))
        .withMessageContaining("<!-- /table -->");
  }

  @Test
  void theManualHasAPlaceForTheTableAndEveryCellHasABenchmark() throws IOException {
    Files.writeString(page, Files.readString(Path.of("../docs/performance.md")));

    List<RuntimeException> failures =
        new Comparison(Rows.all(), docs)
            .run(
                List.of(),
                Machine.describe(),
                cell -> {
                  assertThat(cell.type()).hasPublicMethods(cell.method());
                  assertThatCode(() -> Meter.FULL.settings(cell))
                      .as("%s", cell)
                      .doesNotThrowAnyException();
                  if (cell.options().contains("-opi")) {
                    assertThat(Batched.class).as("reads the size").isAssignableFrom(cell.type());
                  }
                  if (cell.options().contains("post=")) {
                    assertThatCode(() -> cell.type().getField("post")).doesNotThrowAnyException();
                  }
                  return figure(OWN);
                });

    assertThat(failures).isEmpty();
    assertThat(page).content().doesNotContain("| ? |");
  }

  private static Cell tenfold(Cell cell) {
    return cell.with("-opi 600000 -i 1");
  }

  private static Figure refuse(Cell cell) {
    throw new AssertionError(cell + " was measured");
  }

  private static Figure figure(Cell cell) {
    return new Figure(NANOS.get(cell), 1, 2 * NANOS.get(cell), 16);
  }
}
