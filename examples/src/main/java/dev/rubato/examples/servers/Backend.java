package dev.rubato.examples.servers;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import dev.rubato.sharing.Trusted;
import java.sql.SQLException;
import java.time.Duration;

/** What a request waits for. Every backend is shareable. */
sealed interface Backend extends AutoCloseable {
  void await(double millis) throws SQLException, InterruptedException;

  @Override
  default void close() {}

  record Sleep() implements Backend {
    @Override
    public void await(double millis) throws InterruptedException {
      Thread.sleep(Duration.ofNanos(Math.round(millis * 1e6)));
    }
  }

  /** A real query. Unlike processes, Ractors can share one pool. */
  record Postgres(Trusted<HikariDataSource> pool) implements Backend {
    /** Returns once all the connections are open. */
    static Postgres connect(String jdbcUrl, int connections) throws SQLException {
      HikariConfig config = new HikariConfig();
      config.setJdbcUrl(jdbcUrl);
      config.setMaximumPoolSize(connections);
      HikariDataSource pool = new HikariDataSource(config);
      try {
        borrowAtOnce(pool, connections);
      } catch (SQLException refused) {
        pool.close();
        throw refused;
      }
      return new Postgres(Trusted.of(pool));
    }

    private static void borrowAtOnce(HikariDataSource pool, int count) throws SQLException {
      if (count > 0) {
        try (var _ = pool.getConnection()) {
          borrowAtOnce(pool, count - 1);
        }
      }
    }

    @Override
    public void await(double millis) throws SQLException {
      try (var connection = pool.get().getConnection();
          var query = connection.prepareStatement("select pg_sleep(?)")) {
        query.setDouble(1, millis / 1000);
        query.execute();
      }
    }

    @Override
    public void close() {
      pool.get().close();
    }
  }
}
