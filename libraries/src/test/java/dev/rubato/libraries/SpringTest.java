package dev.rubato.libraries;

import static dev.rubato.libraries.Fixtures.ADA;
import static dev.rubato.libraries.Fixtures.FORMATTER;
import static dev.rubato.libraries.Fixtures.year;
import static dev.rubato.libraries.Rows.copies;
import static dev.rubato.libraries.Rows.gives;
import static dev.rubato.libraries.Rows.neverShares;
import static dev.rubato.libraries.Rows.refuses;
import static dev.rubato.libraries.Rows.shares;
import static dev.rubato.libraries.Rows.table;

import dev.rubato.libraries.Fixtures.Customer;
import dev.rubato.libraries.Fixtures.Invoice;
import dev.rubato.libraries.Fixtures.Person;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.sql.DataSource;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.TestFactory;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.beans.BeanUtils;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.context.support.ResourceBundleMessageSource;
import org.springframework.core.ResolvableType;
import org.springframework.core.convert.support.DefaultConversionService;
import org.springframework.core.env.Environment;
import org.springframework.core.io.ClassPathResource;
import org.springframework.expression.Expression;
import org.springframework.expression.ExpressionParser;
import org.springframework.expression.spel.standard.SpelExpressionParser;
import org.springframework.expression.spel.support.StandardEvaluationContext;
import org.springframework.jdbc.core.DataClassRowMapper;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.RowMapper;
import org.springframework.jdbc.core.namedparam.MapSqlParameterSource;
import org.springframework.jdbc.core.namedparam.NamedParameterJdbcTemplate;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import org.springframework.scheduling.support.CronExpression;
import org.springframework.security.crypto.bcrypt.BCryptPasswordEncoder;
import org.springframework.security.crypto.factory.PasswordEncoderFactories;
import org.springframework.security.crypto.password.PasswordEncoder;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.util.AntPathMatcher;
import org.springframework.util.LinkedMultiValueMap;
import org.springframework.util.PropertyPlaceholderHelper;
import org.springframework.util.StopWatch;
import org.springframework.util.unit.DataSize;
import org.springframework.web.util.pattern.PathPatternParser;

class SpringTest {
  public interface Prices {
    int of(String item);
  }

  /** Has an interface, so its proxy is the JDK's. */
  static class StoredPrices implements Prices {
    private final JdbcTemplate jdbc;

    StoredPrices(JdbcTemplate jdbc) {
      this.jdbc = jdbc;
    }

    @Override
    @Transactional
    public int of(String item) {
      return jdbc.queryForObject("select length(?)", Integer.class, item);
    }
  }

  /** Has none, so its proxy is a subclass. */
  static class Checkout {
    @Autowired private Prices prices;

    @Value("${fee:2}")
    private int fee;

    @Transactional
    public int total(String item) {
      return TransactionSynchronizationManager.isActualTransactionActive()
          ? prices.of(item) + fee
          : 0;
    }
  }

  static class Shop {
    @Autowired private Checkout checkout;
    @Autowired private Environment environment;
    @Autowired private ApplicationEventPublisher events;

    String receipt(String item) {
      events.publishEvent(item);
      return environment.getProperty("currency", "EUR ") + checkout.total(item);
    }
  }

  static class Counting {
    private int calls;

    @Transactional
    public int next() {
      return ++calls;
    }
  }

  static class Dating {
    @Transactional
    public String today() {
      return year();
    }
  }

  static class Desk {
    @Autowired private Counting counting;

    int ticket() {
      return counting.next();
    }
  }

  @Configuration
  @EnableTransactionManagement
  @Import({
    StoredPrices.class,
    Checkout.class,
    Shop.class,
    Counting.class,
    Dating.class,
    Desk.class
  })
  static class Wiring {
    @Bean
    DataSource source() {
      return DatabasesTest.pool();
    }

    @Bean
    JdbcTemplate jdbc(DataSource source) {
      return new JdbcTemplate(source);
    }

    @Bean
    PlatformTransactionManager transactions(DataSource source) {
      return new DataSourceTransactionManager(source);
    }
  }

  @AutoClose
  private static final AnnotationConfigApplicationContext CONTEXT =
      new AnnotationConfigApplicationContext(Wiring.class);

  @TestFactory
  List<DynamicNode> beans() {
    Prices prices = CONTEXT.getBean(Prices.class);
    Checkout checkout = CONTEXT.getBean(Checkout.class);
    Shop shop = CONTEXT.getBean(Shop.class);
    Counting counting = CONTEXT.getBean(Counting.class);
    Dating dating = CONTEXT.getBean(Dating.class);
    Desk desk = CONTEXT.getBean(Desk.class);
    return table(
        gives("behind a JDK proxy", 3, _ -> prices.of("tea")),
        gives("behind a CGLIB proxy", 5, _ -> checkout.total("tea")),
        gives("with injected fields", "EUR 5", _ -> shop.receipt("tea")),
        gives("as the argument", 5, checkout, same -> same.total("tea")),
        refuses("calls", _ -> counting.next()),
        refuses("calls", _ -> desk.ticket()),
        refuses("Counting", counting, Counting::next),
        refuses("getBean", _ -> CONTEXT.getBean(Counting.class).next()),
        refuses(FORMATTER, _ -> dating.today()));
  }

  @TestFactory
  List<DynamicNode> jdbc() {
    interface Shared {
      JdbcTemplate JDBC = CONTEXT.getBean(JdbcTemplate.class);
      NamedParameterJdbcTemplate NAMED = new NamedParameterJdbcTemplate(JDBC);
      JdbcClient CLIENT = JdbcClient.create(JDBC);
      TransactionTemplate TRANSACTION =
          new TransactionTemplate(CONTEXT.getBean(PlatformTransactionManager.class));
      RowMapper<Person> PERSON = new DataClassRowMapper<>(Person.class);
    }
    return table(
        gives(
            "maps rows",
            List.of(ADA),
            _ -> Shared.JDBC.query("select 36 age, 'Ada' name", Shared.PERSON)),
        gives(
            "names parameters",
            3,
            _ ->
                Shared.NAMED.queryForObject(
                    "select length(:a)", Map.of("a", "tea"), Integer.class)),
        gives(
            "a client in a transaction",
            1,
            _ ->
                Shared.TRANSACTION.execute(
                    _ -> Shared.CLIENT.sql("select 1").query(Integer.class).single())),
        gives(
            "returns rows",
            List.of(Map.of("AGE", 36)),
            _ -> Shared.JDBC.queryForList("select 36 age")),
        shares(new DriverManagerDataSource("jdbc:h2:mem:")),
        neverShares(
            new MapSqlParameterSource(), new SingleConnectionDataSource("jdbc:h2:mem:", true)),
        refuses(
            "setMaxRows",
            _ -> {
              Shared.JDBC.setMaxRows(1);
              return 0;
            }),
        refuses(
            "setReadOnly",
            _ -> {
              Shared.TRANSACTION.setReadOnly(true);
              return 0;
            }));
  }

  @TestFactory
  List<DynamicNode> core() {
    interface Shared {
      ExpressionParser PARSER = new SpelExpressionParser();
      Expression NAME = PARSER.parseExpression("name");
      AntPathMatcher PATHS = new AntPathMatcher();
      PasswordEncoder PASSWORDS = new BCryptPasswordEncoder(4);
    }
    return table(
        gives("parses an expression", 3, _ -> Shared.PARSER.parseExpression("1 + 2").getValue()),
        gives("evaluates one", "Ada", new Customer(), bean -> Shared.NAME.getValue(bean)),
        gives("matches a path", true, _ -> Shared.PATHS.match("/a/**", "/a/b/c")),
        gives(
            "hashes a password",
            true,
            _ -> Shared.PASSWORDS.matches("a", Shared.PASSWORDS.encode("a"))),
        shares(
            DataSize.ofBytes(1),
            new ClassPathResource("a"),
            DefaultConversionService.getSharedInstance(),
            ResolvableType.forClass(String.class),
            new PropertyPlaceholderHelper("${", "}"),
            PathPatternParser.defaultInstance.parse("/a/{b}"),
            CronExpression.parse("0 0 * * * *")),
        copies(new LinkedMultiValueMap<>(Map.of("a", new ArrayList<>(List.of(1))))),
        shares(
            PasswordEncoderFactories.createDelegatingPasswordEncoder(),
            new ResourceBundleMessageSource()),
        neverShares(new ProxyFactory(), new StopWatch(), new StandardEvaluationContext()),
        refuses(
            "setCaseSensitive",
            _ -> {
              Shared.PATHS.setCaseSensitive(false);
              return 0;
            }),
        refuses(FORMATTER, new Invoice(), bean -> Shared.NAME.getValue(bean)),
        refuses(
            FORMATTER,
            new Invoice(),
            bean -> {
              BeanUtils.copyProperties(bean, new Customer());
              return 0;
            }));
  }
}
