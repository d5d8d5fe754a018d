package dev.rubato.libraries;

import static dev.rubato.libraries.Fixtures.ADA_JSON;
import static dev.rubato.libraries.Fixtures.FORMATTER;
import static dev.rubato.libraries.Fixtures.year;
import static dev.rubato.libraries.Rows.copies;
import static dev.rubato.libraries.Rows.gives;
import static dev.rubato.libraries.Rows.neverShares;
import static dev.rubato.libraries.Rows.refuses;
import static dev.rubato.libraries.Rows.shares;
import static dev.rubato.libraries.Rows.table;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import dev.rubato.libraries.Fixtures.Person;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.Id;
import jakarta.persistence.PersistenceConfiguration;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import javax.sql.DataSource;
import org.apache.commons.dbcp2.BasicDataSource;
import org.apache.ibatis.annotations.Select;
import org.apache.ibatis.mapping.Environment;
import org.apache.ibatis.session.Configuration;
import org.apache.ibatis.session.SqlSessionFactory;
import org.apache.ibatis.session.SqlSessionFactoryBuilder;
import org.apache.ibatis.transaction.jdbc.JdbcTransactionFactory;
import org.bson.BsonDocument;
import org.bson.Document;
import org.bson.conversions.Bson;
import org.bson.json.JsonWriterSettings;
import org.bson.types.ObjectId;
import org.h2.jdbcx.JdbcConnectionPool;
import org.jdbi.v3.core.Jdbi;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.TestFactory;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.JedisPool;

class DatabasesTest {
  static HikariDataSource pool() {
    var config = new HikariConfig();
    config.setJdbcUrl("jdbc:h2:mem:");
    config.setMaximumPoolSize(2);
    return new HikariDataSource(config);
  }

  static int selectOne(DataSource source) throws SQLException {
    try (var connection = source.getConnection();
        var query = connection.prepareStatement("select 1");
        var rows = query.executeQuery()) {
      return rows.next() ? rows.getInt(1) : 0;
    }
  }

  @AutoClose private static final HikariDataSource POOL = pool();

  @TestFactory
  List<DynamicNode> hikari() throws SQLException {

    return table(
        gives("a constant pool", 1, _ -> selectOne(POOL)),
        gives("a pool as the argument", 1, POOL, DatabasesTest::selectOne),
        neverShares(new HikariConfig()),
        refuses(
            "setJdbcUrl",
            _ -> {
              POOL.setJdbcUrl("jdbc:h2:mem:other");
              return 0;
            }),
        refuses("Connection", DriverManager.getConnection("jdbc:h2:mem:"), Connection::isClosed));
  }

  @TestFactory
  List<DynamicNode> h2() {
    interface Shared {
      DataSource SOURCE = JdbcConnectionPool.create("jdbc:h2:mem:", "", "");
    }
    return table(gives("its own pool", 1, _ -> selectOne(Shared.SOURCE)));
  }

  @TestFactory
  List<DynamicNode> jdbi() {
    interface Shared {
      Jdbi JDBI = Jdbi.create("jdbc:h2:mem:");
    }
    interface Wrong {
      Jdbi YEARS =
          Jdbi.create("jdbc:h2:mem:")
              .registerRowMapper(Person.class, (_, _) -> new Person(1, year()));
    }
    return table(
        gives(
            "queries",
            1,
            _ ->
                Shared.JDBI.withHandle(
                    handle -> handle.createQuery("select 1").mapTo(Integer.class).one())),
        refuses("define", _ -> Shared.JDBI.define("table", "people")),
        refuses(
            FORMATTER,
            _ ->
                Wrong.YEARS.withHandle(
                    handle -> handle.createQuery("select 1").mapTo(Person.class).one())));
  }

  @TestFactory
  List<DynamicNode> dbcp() {
    var pool = new BasicDataSource();
    pool.setUrl("jdbc:h2:mem:");
    return table(
        gives("a pool", 1, _ -> selectOne(pool)),
        refuses(
            "setUrl",
            _ -> {
              pool.setUrl("jdbc:h2:mem:other");
              return 0;
            }));
  }

  interface Numbers {
    @Select("select 1")
    int one();
  }

  @TestFactory
  List<DynamicNode> myBatis() {
    var configuration =
        new Configuration(new Environment("test", new JdbcTransactionFactory(), POOL));
    configuration.addMapper(Numbers.class);
    SqlSessionFactory sessions = new SqlSessionFactoryBuilder().build(configuration);
    return table(
        gives(
            "queries",
            1,
            _ -> {
              try (var session = sessions.openSession()) {
                return session.getMapper(Numbers.class).one();
              }
            }),
        neverShares(sessions.openSession()));
  }

  @Entity(name = "Note")
  static class Note {
    @Id int id;
    @ElementCollection List<String> tags = new ArrayList<>(List.of("a"));
  }

  @TestFactory
  List<DynamicNode> hibernate() {
    EntityManagerFactory factory =
        new PersistenceConfiguration("notes")
            .managedClass(Note.class)
            .property(PersistenceConfiguration.JDBC_URL, "jdbc:h2:mem:notes")
            .property(PersistenceConfiguration.SCHEMAGEN_DATABASE_ACTION, "create")
            .createEntityManagerFactory();
    Note detached = new Note();
    factory.runInTransaction(entities -> entities.persist(detached));
    return table(
        gives(
            "finds",
            "a",
            _ ->
                factory.callInTransaction(
                    entities -> entities.find(Note.class, 0).tags.getFirst())),
        gives("a detached entity", "a", detached, note -> note.tags.getFirst()),
        neverShares(factory.createEntityManager()));
  }

  @TestFactory
  List<DynamicNode> bson() {
    return table(
        copies(Document.parse(ADA_JSON), BsonDocument.parse(ADA_JSON)),
        shares(
            new ObjectId(new byte[12]),
            Bson.DEFAULT_CODEC_REGISTRY,
            JsonWriterSettings.builder().build()));
  }

  /** No command is sent, and the port is this test's own. */
  @TestFactory
  @SuppressWarnings("deprecation")
  List<DynamicNode> jedis() throws IOException {
    try (var silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      var address = new HostAndPort("127.0.0.1", silent.getLocalPort());
      var pool = new JedisPool(address.getHost(), address.getPort());
      return table(
          gives("a pool", 0, _ -> pool.getNumActive()),
          shares(address),
          neverShares(new Jedis(address)),
          refuses(
              "setMaxTotal",
              _ -> {
                pool.setMaxTotal(1);
                return 0;
              }));
    }
  }
}
