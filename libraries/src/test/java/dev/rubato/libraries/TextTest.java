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

import com.github.jknack.handlebars.Handlebars;
import com.github.jknack.handlebars.Helper;
import com.github.mustachejava.DefaultMustacheFactory;
import com.github.mustachejava.Mustache;
import com.github.mustachejava.MustacheFactory;
import com.google.i18n.phonenumbers.PhoneNumberUtil;
import com.google.re2j.Pattern;
import com.ibm.icu.number.NumberFormatter;
import com.ibm.icu.text.BreakIterator;
import com.ibm.icu.text.Collator;
import com.ibm.icu.text.IDNA;
import com.ibm.icu.text.ListFormatter;
import com.ibm.icu.text.MessageFormat;
import com.ibm.icu.text.Normalizer2;
import com.ibm.icu.text.PluralRules;
import com.ibm.icu.text.Transliterator;
import com.ibm.icu.text.UnicodeSet;
import com.ibm.icu.util.MeasureUnit;
import com.ibm.icu.util.ULocale;
import dev.rubato.libraries.Fixtures.Customer;
import dev.rubato.libraries.Fixtures.Invoice;
import freemarker.cache.StringTemplateLoader;
import freemarker.template.Configuration;
import freemarker.template.Template;
import io.pebbletemplates.pebble.PebbleEngine;
import io.pebbletemplates.pebble.template.PebbleTemplate;
import java.io.IOException;
import java.io.StringReader;
import java.io.StringWriter;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.antlr.v4.runtime.BaseErrorListener;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.CommonTokenStream;
import org.antlr.v4.runtime.tree.ParseTreeWalker;
import org.apache.velocity.VelocityContext;
import org.apache.velocity.app.VelocityEngine;
import org.commonmark.parser.Parser;
import org.commonmark.renderer.html.HtmlRenderer;
import org.commonmark.renderer.text.TextContentRenderer;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.TestFactory;
import org.thymeleaf.TemplateEngine;
import org.thymeleaf.context.Context;

class TextTest {
  @TestFactory
  List<DynamicNode> antlr() {
    return table(
        gives(
            "a generated parser",
            2,
            _ ->
                new SumParser(new CommonTokenStream(new SumLexer(CharStreams.fromString("1+2"))))
                    .sum()
                    .NUMBER()
                    .size()),
        shares(SumParser.VOCABULARY, ParseTreeWalker.DEFAULT, new BaseErrorListener()),
        neverShares(new SumLexer(CharStreams.fromString("1"))));
  }

  @TestFactory
  List<DynamicNode> re2j() {
    interface Shared {
      Pattern DIGITS = Pattern.compile("(?P<number>\\d+)");
    }
    return table(
        gives("matches", "a#", _ -> Shared.DIGITS.matcher("a12").replaceAll("#")),
        neverShares(Shared.DIGITS.matcher("1")));
  }

  @TestFactory
  List<DynamicNode> commonmark() {
    interface Shared {
      Parser PARSER = Parser.builder().build();
      HtmlRenderer HTML = HtmlRenderer.builder().build();
    }
    interface Wrong {
      HtmlRenderer YEARS =
          HtmlRenderer.builder()
              .attributeProviderFactory(_ -> (_, _, attributes) -> attributes.put("year", year()))
              .build();
    }
    return table(
        gives(
            "renders", "<p><em>a</em></p>\n", _ -> Shared.HTML.render(Shared.PARSER.parse("*a*"))),
        gives(
            "a document",
            "<p>a</p>\n",
            Shared.PARSER.parse("a"),
            document -> Shared.HTML.render(document)),
        shares(TextContentRenderer.builder().build()),
        neverShares(Shared.PARSER.parse("a")),
        refuses(FORMATTER, _ -> Wrong.YEARS.render(Shared.PARSER.parse("a"))));
  }

  @TestFactory
  List<DynamicNode> mustache() {
    interface Shared {
      MustacheFactory FACTORY = new DefaultMustacheFactory();
      Mustache HELLO = FACTORY.compile(new StringReader("Hi {{name}}"), "hello");
    }
    return table(
        gives(
            "renders",
            "Hi Ada",
            new Customer(),
            bean -> Shared.HELLO.execute(new StringWriter(), bean).toString()),
        gives(
            "compiles",
            "a",
            _ ->
                Shared.FACTORY
                    .compile(new StringReader("a"), "a")
                    .execute(new StringWriter(), ADA)
                    .toString()),
        refuses(
            FORMATTER,
            new Invoice(),
            bean -> Shared.HELLO.execute(new StringWriter(), bean).toString()));
  }

  @TestFactory
  List<DynamicNode> handlebars() throws IOException {
    var engine = new Handlebars();
    var hello = engine.compileInline("Hi {{name}}");
    var dated =
        new Handlebars()
            .registerHelper("year", (Helper<Object>) (_, _) -> year())
            .compileInline("{{year}}");
    return table(
        gives("renders", "Hi Ada", new Customer(), bean -> hello.apply(bean)),
        gives("compiles", "a", _ -> engine.compileInline("a").apply(ADA)),
        refuses("registerHelper", _ -> engine.registerHelper("one", (Helper<Object>) (_, _) -> 1)),
        refuses(FORMATTER, _ -> dated.apply(ADA)),
        refuses(FORMATTER, new Invoice(), bean -> hello.apply(bean)));
  }

  static String process(Template template, Object model) throws Exception {
    var text = new StringWriter();
    template.process(model, text);
    return text.toString();
  }

  @TestFactory
  List<DynamicNode> freeMarker() throws IOException {
    var loader = new StringTemplateLoader();
    loader.putTemplate("hello", "Hi ${name}");
    var configuration = new Configuration(Configuration.VERSION_2_3_34);
    configuration.setTemplateLoader(loader);
    Template hello = configuration.getTemplate("hello");
    return table(
        gives(
            "a configuration",
            "Hi Ada",
            _ -> process(configuration.getTemplate("hello"), Map.of("name", "Ada"))),
        gives("a template", "Hi Ada", new Customer(), bean -> process(hello, bean)),
        refuses(
            "setSharedVariable",
            _ -> {
              configuration.setSharedVariable("user", "ada");
              return 0;
            }),
        refuses(
            "setLocale",
            _ -> {
              hello.setLocale(Locale.UK);
              return 0;
            }),
        refuses(FORMATTER, new Invoice(), bean -> process(hello, bean)));
  }

  @TestFactory
  List<DynamicNode> thymeleaf() {
    interface Shared {
      TemplateEngine ENGINE = new TemplateEngine();
      String HELLO = "Hi [[${user.name}]]";
    }
    return table(
        gives(
            "renders",
            "Hi Ada",
            new Customer(),
            bean ->
                Shared.ENGINE.process(Shared.HELLO, new Context(Locale.US, Map.of("user", bean)))),
        neverShares(new Context()),
        refuses(
            FORMATTER,
            new Invoice(),
            bean ->
                Shared.ENGINE.process(Shared.HELLO, new Context(Locale.US, Map.of("user", bean)))));
  }

  static String evaluate(PebbleTemplate template, Object user) throws IOException {
    var text = new StringWriter();
    template.evaluate(text, Map.of("user", user));
    return text.toString();
  }

  @TestFactory
  List<DynamicNode> pebble() {
    interface Shared {
      PebbleEngine ENGINE = new PebbleEngine.Builder().build();
      PebbleTemplate HELLO = ENGINE.getLiteralTemplate("Hi {{ user.name }}");
    }
    return table(
        gives("renders", "Hi Ada", new Customer(), bean -> evaluate(Shared.HELLO, bean)),
        gives("compiles", "a", _ -> evaluate(Shared.ENGINE.getLiteralTemplate("a"), ADA)),
        refuses(FORMATTER, new Invoice(), bean -> evaluate(Shared.HELLO, bean)));
  }

  static String greet(VelocityEngine engine, Object user) {
    var context = new VelocityContext();
    context.put("user", user);
    var text = new StringWriter();
    engine.evaluate(context, text, "hello", "Hi $user.name");
    return text.toString();
  }

  @TestFactory
  List<DynamicNode> velocity() {
    interface Shared {
      VelocityEngine ENGINE = new VelocityEngine();
    }
    return table(
        gives("renders", "Hi Ada", new Customer(), bean -> greet(Shared.ENGINE, bean)),
        neverShares(new VelocityContext()),
        refuses(
            "setProperty",
            _ -> {
              Shared.ENGINE.setProperty("a", "b");
              return 0;
            }),
        refuses(FORMATTER, new Invoice(), bean -> greet(Shared.ENGINE, bean)));
  }

  @TestFactory
  List<DynamicNode> libphonenumber() throws Exception {
    interface Shared {
      PhoneNumberUtil PHONES = PhoneNumberUtil.getInstance();
    }
    return table(
        gives(
            "formats",
            "+12025550100",
            _ ->
                Shared.PHONES.format(
                    Shared.PHONES.parse("202 555 0100", "US"),
                    PhoneNumberUtil.PhoneNumberFormat.E164)),
        copies(Shared.PHONES.parse("202 555 0100", "US")),
        neverShares(Shared.PHONES.getAsYouTypeFormatter("US")));
  }

  @TestFactory
  List<DynamicNode> icu() {
    interface Shared {
      Transliterator ASCII = Transliterator.getInstance("Latin-ASCII");
      Collator FROZEN = Collator.getInstance(ULocale.GERMAN).freeze();
      Collator THAWED = Collator.getInstance(ULocale.GERMAN);
      UnicodeSet LETTERS = new UnicodeSet("[a-z]").freeze();
    }
    return table(
        gives("transliterates", "Bodo", _ -> Shared.ASCII.transliterate("Bodø")),
        gives("a frozen collator", -1, _ -> Shared.FROZEN.compare("ä", "b")),
        gives("a frozen set", true, _ -> Shared.LETTERS.contains('a')),
        shares(
            ULocale.GERMAN,
            Normalizer2.getNFCInstance(),
            PluralRules.forLocale(ULocale.GERMAN),
            NumberFormatter.withLocale(ULocale.GERMAN).unit(MeasureUnit.METER),
            ListFormatter.getInstance(ULocale.GERMAN),
            IDNA.getUTS46Instance(0)),
        neverShares(
            BreakIterator.getWordInstance(),
            new MessageFormat("{0}"),
            new com.ibm.icu.text.SimpleDateFormat("yyyy"),
            new UnicodeSet("[a-z]")),
        refuses("THAWED", _ -> Shared.THAWED.compare("ä", "b")));
  }
}
