package dev.rubato.libraries;

import static dev.rubato.libraries.Fixtures.FORMATTER;
import static dev.rubato.libraries.Rows.carries;
import static dev.rubato.libraries.Rows.copies;
import static dev.rubato.libraries.Rows.gives;
import static dev.rubato.libraries.Rows.neverCopies;
import static dev.rubato.libraries.Rows.neverShares;
import static dev.rubato.libraries.Rows.refuses;
import static dev.rubato.libraries.Rows.shares;
import static dev.rubato.libraries.Rows.table;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rubato.libraries.Fixtures.Customer;
import dev.rubato.libraries.Fixtures.Invoice;
import java.io.File;
import java.io.IOException;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TimeZone;
import java.util.concurrent.TimeUnit;
import org.apache.commons.beanutils.BeanUtils;
import org.apache.commons.codec.binary.Base32;
import org.apache.commons.codec.binary.Base64;
import org.apache.commons.codec.binary.Hex;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.codec.digest.HmacAlgorithms;
import org.apache.commons.codec.digest.HmacUtils;
import org.apache.commons.codec.digest.PureJavaCrc32;
import org.apache.commons.codec.language.DoubleMetaphone;
import org.apache.commons.codec.language.Metaphone;
import org.apache.commons.codec.language.Soundex;
import org.apache.commons.codec.net.URLCodec;
import org.apache.commons.collections4.ListUtils;
import org.apache.commons.collections4.keyvalue.MultiKey;
import org.apache.commons.collections4.map.CaseInsensitiveMap;
import org.apache.commons.collections4.map.LRUMap;
import org.apache.commons.collections4.map.PassiveExpiringMap;
import org.apache.commons.collections4.multimap.ArrayListValuedHashMap;
import org.apache.commons.collections4.queue.CircularFifoQueue;
import org.apache.commons.collections4.trie.PatriciaTrie;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVPrinter;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.filefilter.FileFilterUtils;
import org.apache.commons.io.filefilter.IOFileFilter;
import org.apache.commons.io.filefilter.WildcardFileFilter;
import org.apache.commons.lang3.RandomStringUtils;
import org.apache.commons.lang3.Range;
import org.apache.commons.lang3.Strings;
import org.apache.commons.lang3.builder.StandardToStringStyle;
import org.apache.commons.lang3.builder.ToStringBuilder;
import org.apache.commons.lang3.builder.ToStringStyle;
import org.apache.commons.lang3.concurrent.EventCountCircuitBreaker;
import org.apache.commons.lang3.math.Fraction;
import org.apache.commons.lang3.mutable.MutableInt;
import org.apache.commons.lang3.time.FastDateFormat;
import org.apache.commons.lang3.time.StopWatch;
import org.apache.commons.lang3.tuple.MutablePair;
import org.apache.commons.lang3.tuple.Pair;
import org.apache.commons.lang3.tuple.Triple;
import org.apache.commons.text.RandomStringGenerator;
import org.apache.commons.text.StringEscapeUtils;
import org.apache.commons.text.StringSubstitutor;
import org.apache.commons.text.StringTokenizer;
import org.apache.commons.text.TextStringBuilder;
import org.apache.commons.text.similarity.CosineDistance;
import org.apache.commons.text.similarity.JaroWinklerSimilarity;
import org.apache.commons.text.similarity.LevenshteinDistance;
import org.apache.commons.validator.routines.CreditCardValidator;
import org.apache.commons.validator.routines.DateValidator;
import org.apache.commons.validator.routines.DomainValidator;
import org.apache.commons.validator.routines.EmailValidator;
import org.apache.commons.validator.routines.IBANValidator;
import org.apache.commons.validator.routines.ISBNValidator;
import org.apache.commons.validator.routines.InetAddressValidator;
import org.apache.commons.validator.routines.RegexValidator;
import org.apache.commons.validator.routines.UrlValidator;
import org.apache.commons.validator.routines.checkdigit.LuhnCheckDigit;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.TestFactory;

class CommonsTest {
  @TestFactory
  List<DynamicNode> lang() {
    interface Shared {
      FastDateFormat FORMAT =
          FastDateFormat.getInstance("dd MMM yyyy", TimeZone.getTimeZone("UTC"), Locale.US);
    }
    return table(
        gives(
            "formats and parses",
            "01 Jan 1970",
            _ -> Shared.FORMAT.format(Shared.FORMAT.parse("1 Jan 1970"))),
        shares(
            Pair.of("a", 1),
            Triple.of(1, 2, 3),
            Range.of(1, 2),
            Fraction.ONE_HALF,
            ToStringStyle.SHORT_PREFIX_STYLE,
            ToStringStyle.JSON_STYLE,
            Strings.CI,
            RandomStringUtils.secure()),
        copies(Pair.of("a", new ArrayList<>()), MutablePair.of("a", 1), new MutableInt(1)),
        neverShares(StopWatch.create(), new ToStringBuilder("a"), new StandardToStringStyle()),
        neverCopies(new EventCountCircuitBreaker(1, 1, TimeUnit.SECONDS)));
  }

  @TestFactory
  List<DynamicNode> text() {
    interface Shared {
      LevenshteinDistance DISTANCE = LevenshteinDistance.getDefaultInstance();
      RandomStringGenerator LETTERS = RandomStringGenerator.builder().withinRange('a', 'a').get();
    }
    return table(
        gives("a distance", 1, _ -> Shared.DISTANCE.apply("tempo", "tempi")),
        gives("a generator", "aa", _ -> Shared.LETTERS.generate(2)),
        gives(
            "a substitutor",
            "Ada",
            new StringSubstitutor(new HashMap<>(Map.of("name", "Ada"))),
            copy -> copy.replace("${name}")),
        shares(
            new JaroWinklerSimilarity(),
            new CosineDistance(),
            StringEscapeUtils.ESCAPE_HTML4,
            StringEscapeUtils.ESCAPE_JSON),
        neverShares(
            new TextStringBuilder(),
            new StringTokenizer("a b"),
            new StringSubstitutor(new HashMap<String, String>())));
  }

  @TestFactory
  List<DynamicNode> codec() {
    interface Shared {
      Base64 BASE64 = new Base64();
      DoubleMetaphone SOUNDS = new DoubleMetaphone();
    }
    return table(
        gives("encodes", "YQ==", _ -> Shared.BASE64.encodeToString("a".getBytes(UTF_8))),
        gives("sounds alike", "SM0", _ -> Shared.SOUNDS.encode("Smith")),
        shares(new Base32(), new Hex(), new URLCodec(), Soundex.US_ENGLISH, new Metaphone()),
        neverShares(
            new DigestUtils("SHA-256"),
            new HmacUtils(HmacAlgorithms.HMAC_SHA_256, "key"),
            new PureJavaCrc32()),
        refuses(
            "setMaxCodeLen",
            _ -> {
              Shared.SOUNDS.setMaxCodeLen(2);
              return 0;
            }));
  }

  @TestFactory
  List<DynamicNode> collections() {
    return table(
        copies(
            new LRUMap<>(Map.of("a", 1)),
            new CaseInsensitiveMap<>(Map.of("A", 1)),
            new ArrayListValuedHashMap<>(Map.of("a", 1)),
            new PatriciaTrie<>(Map.of("a", 1))),
        carries(new MultiKey<>("a", 1)),
        neverShares(
            new CircularFifoQueue<>(2),
            new PassiveExpiringMap<>(1000),
            ListUtils.unmodifiableList(new ArrayList<>())),
        neverCopies(ListUtils.synchronizedList(new ArrayList<>())));
  }

  @TestFactory
  List<DynamicNode> csv() throws IOException {
    interface Shared {
      CSVFormat FORMAT = CSVFormat.DEFAULT.builder().setHeader("name", "age").get();
    }
    return table(
        gives(
            "parses",
            "36",
            _ ->
                Shared.FORMAT.parse(new StringReader("Ada,36")).getRecords().getFirst().get("age")),
        neverShares(
            CSVFormat.DEFAULT.builder(), new CSVPrinter(new StringBuilder(), CSVFormat.DEFAULT)));
  }

  @TestFactory
  List<DynamicNode> io() {
    interface Shared {
      IOFileFilter SOURCES =
          FileFilterUtils.or(
              FileFilterUtils.suffixFileFilter(".java"),
              WildcardFileFilter.builder().setWildcards("*.kt").get());
    }
    return table(
        gives("a filter", true, _ -> Shared.SOURCES.accept(new File("Main.kt"))),
        shares(ByteOrderMark.UTF_8, FileFilterUtils.suffixFileFilter(".java")),
        neverShares(new org.apache.commons.io.output.ByteArrayOutputStream()));
  }

  @TestFactory
  List<DynamicNode> validator() {
    interface Shared {
      EmailValidator EMAIL = EmailValidator.getInstance();
      UrlValidator URL = new UrlValidator(new String[] {"https"});
    }
    return table(
        gives(
            "validates",
            true,
            _ -> Shared.EMAIL.isValid("ada@example.com") && !Shared.URL.isValid("ada")),
        shares(
            new RegexValidator("a+"),
            InetAddressValidator.getInstance(),
            new CreditCardValidator(),
            IBANValidator.getInstance(),
            DateValidator.getInstance(),
            DomainValidator.getInstance(),
            ISBNValidator.getInstance(),
            LuhnCheckDigit.LUHN_CHECK_DIGIT));
  }

  @TestFactory
  List<DynamicNode> beanUtils() {
    return table(
        gives(
            "reads a property", "Ada", new Customer(), bean -> BeanUtils.getProperty(bean, "name")),
        refuses(FORMATTER, new Invoice(), bean -> BeanUtils.getProperty(bean, "name")));
  }
}
