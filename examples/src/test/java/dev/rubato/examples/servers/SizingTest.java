package dev.rubato.examples.servers;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rubato.examples.servers.Server.Size;
import dev.rubato.examples.servers.Sizing.Result;
import dev.rubato.examples.servers.Sizing.Setup;
import java.io.StringReader;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.xml.sax.InputSource;

@Timeout(120)
class SizingTest {
  @Test
  void predictionFollowsTheScarcestResource() {
    assertThat(new Setup(1, 2, 2, 75).predict(2)).isEqualTo(new Result(50, 40));
    assertThat(new Setup(1, 16, 16, 75).predict(2)).isEqualTo(new Result(100, 160));
    assertThat(new Setup(4, 8, 32, 75).predict(2)).isEqualTo(new Result(200, 160));
    assertThat(new Setup(1, 8, 2, 75).predict(2)).isEqualTo(new Result(50, 160));
  }

  @Test
  @Tag(Services.TAG)
  void sweepsPostgresAndDrawsEveryPoint() throws Exception {
    Sizing sizing = new Sizing(Services.postgres(), Running.CPU, Duration.ofMillis(400));
    Sizing.Sweep sweep =
        sizing.sweep("Pools", "connections", List.of(1), pool -> io -> new Setup(2, 2, pool, io));
    assertThat(sweep.points())
        .hasSize(4)
        .allSatisfy(
            point ->
                assertThat(point.measured().latencyMillis())
                    .isGreaterThan(point.setup().waitMillis()));
    var svg =
        DocumentBuilderFactory.newInstance()
            .newDocumentBuilder()
            .parse(new InputSource(new StringReader(Chart.draw(List.of(sweep)))));
    assertThat(svg.getElementsByTagName("polyline").getLength()).isEqualTo(2 * 4);
    assertThat(svg.getElementsByTagName("circle").getLength()).isEqualTo(4 + 2 * 4);
  }

  /** No query can end until PostgreSQL has seen them all, so they must overlap under one lock. */
  @Test
  @Tag(Services.TAG)
  void queriesOfOneWorkerOverlap() throws Exception {
    try (var database = Backend.Postgres.connect(Services.postgres(), 9);
        var observer = database.pool().get().getConnection();
        var statement = observer.createStatement();
        Running server = new Running(new Puma(new Size(1, 8)), new Demo(database, Running.CPU))) {
      var responses = Stream.generate(() -> server.getLater("/work?wait=60000")).limit(8).toList();
      String queries = " from pg_stat_activity where query = 'select pg_sleep($1)'";
      String sleepers = queries + " and wait_event = 'PgSleep'";
      Running.until(
          () -> {
            try (var rows = statement.executeQuery("select count(*)" + sleepers)) {
              return rows.next() && rows.getInt(1) == 8;
            }
          });
      // A sleeper shows no wait event whenever a signal has woken it for a moment.
      statement.execute("select pg_cancel_backend(pid)" + queries + " and state = 'active'");
      assertThat(responses).allMatch(response -> response.join().statusCode() == 500);
    }
  }
}
