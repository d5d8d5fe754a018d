package dev.rubato.libraries;

import static dev.rubato.libraries.Fixtures.ADA;
import static dev.rubato.libraries.Fixtures.ADA_JSON;
import static dev.rubato.libraries.Fixtures.FORMATTER;
import static dev.rubato.libraries.Fixtures.year;
import static dev.rubato.libraries.Rows.copies;
import static dev.rubato.libraries.Rows.gives;
import static dev.rubato.libraries.Rows.neverShares;
import static dev.rubato.libraries.Rows.refuses;
import static dev.rubato.libraries.Rows.shares;
import static dev.rubato.libraries.Rows.table;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.core.util.DefaultPrettyPrinter;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.ObjectWriter;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.node.IntNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.fasterxml.jackson.databind.ser.std.StdSerializer;
import com.fasterxml.jackson.databind.type.TypeFactory;
import com.fasterxml.jackson.dataformat.csv.CsvMapper;
import com.fasterxml.jackson.dataformat.csv.CsvSchema;
import com.fasterxml.jackson.dataformat.xml.XmlMapper;
import com.fasterxml.jackson.dataformat.xml.ser.ToXmlGenerator;
import com.fasterxml.jackson.dataformat.yaml.YAMLFactory;
import com.fasterxml.jackson.datatype.jsr310.JavaTimeModule;
import dev.rubato.libraries.Fixtures.Customer;
import dev.rubato.libraries.Fixtures.Invoice;
import dev.rubato.libraries.Fixtures.Person;
import java.io.IOException;
import java.text.SimpleDateFormat;
import java.time.LocalDate;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.TestFactory;

class Jackson2Test {
  static final class NameSerializer extends StdSerializer<Person> {
    NameSerializer() {
      super(Person.class);
    }

    @Override
    public void serialize(Person person, JsonGenerator out, SerializerProvider provider)
        throws IOException {
      out.writeString(person.name());
    }
  }

  static final class YearSerializer extends JsonSerializer<Person> {
    @Override
    public void serialize(Person person, JsonGenerator out, SerializerProvider provider)
        throws IOException {
      out.writeString(year());
    }
  }

  static final class FormatterDeserializer extends JsonDeserializer<String> {
    private final SimpleDateFormat ownFormat = new SimpleDateFormat("yyyy", Locale.US);

    @Override
    public String deserialize(JsonParser in, DeserializationContext context) throws IOException {
      return ownFormat.format(in.getLongValue());
    }
  }

  @TestFactory
  List<DynamicNode> databind() {
    interface Shared {
      ObjectMapper MAPPER = new ObjectMapper();
      ObjectMapper TUNED =
          JsonMapper.builder()
              .addModule(new JavaTimeModule())
              .disable(SerializationFeature.WRITE_DATES_AS_TIMESTAMPS)
              .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
              .defaultDateFormat(new SimpleDateFormat("yyyy", Locale.US))
              .build();
      ObjectMapper NAMES =
          new ObjectMapper().registerModule(new SimpleModule().addSerializer(new NameSerializer()));
      ObjectReader READER = MAPPER.readerFor(Person.class);
      ObjectWriter WRITER = MAPPER.writerWithDefaultPrettyPrinter();
      TypeReference<List<Person>> PEOPLE = new TypeReference<>() {};
      JavaType TYPE = MAPPER.getTypeFactory().constructCollectionType(List.class, Person.class);
      JsonPointer NAME = JsonPointer.compile("/name");
    }
    return table(
        gives("reads", ADA, _ -> Shared.MAPPER.readValue(ADA_JSON, Person.class)),
        gives(
            "writes a bean",
            "{\"name\":\"Ada\"}",
            new Customer(),
            bean -> Shared.MAPPER.writeValueAsString(bean)),
        gives(
            "uses a module",
            "\"2020-01-02\"",
            _ -> Shared.TUNED.writeValueAsString(LocalDate.of(2020, 1, 2))),
        gives("uses a harmless serializer", "\"Ada\"", _ -> Shared.NAMES.writeValueAsString(ADA)),
        gives(
            "a reader and a writer",
            ADA,
            _ -> Shared.READER.readValue(Shared.WRITER.writeValueAsString(ADA))),
        gives(
            "a type reference",
            List.of(ADA),
            _ -> Shared.MAPPER.readValue("[" + ADA_JSON + "]", Shared.PEOPLE)),
        gives(
            "a JavaType",
            List.of(ADA),
            _ -> Shared.MAPPER.readValue("[" + ADA_JSON + "]", Shared.TYPE)),
        gives("a pointer", "Ada", _ -> Shared.MAPPER.readTree(ADA_JSON).at(Shared.NAME).asText()),
        gives(
            "builds a tree",
            "{\"a\":1}",
            _ -> Shared.MAPPER.createObjectNode().put("a", 1).toString()),
        gives(
            "tunes a mapper of its own",
            "1",
            _ ->
                new ObjectMapper()
                    .enable(SerializationFeature.INDENT_OUTPUT)
                    .writeValueAsString(1)),
        gives(
            "tunes a copy",
            "1",
            _ ->
                Shared.MAPPER
                    .copy()
                    .enable(SerializationFeature.INDENT_OUTPUT)
                    .writeValueAsString(1)),
        gives(
            "takes a mapper as its argument",
            ADA,
            new ObjectMapper(),
            mapper -> mapper.readValue(ADA_JSON, Person.class)),
        shares(
            JsonNodeFactory.instance,
            TypeFactory.defaultInstance(),
            TextNode.valueOf("a"),
            IntNode.valueOf(1),
            NullNode.getInstance()),
        copies(Shared.MAPPER.<JsonNode>valueToTree(ADA), Shared.MAPPER.createArrayNode().add(1)),
        neverShares(new DefaultPrettyPrinter(), new SimpleModule(), JsonMapper.builder()));
  }

  @TestFactory
  List<DynamicNode> mistakes() {
    interface Shared {
      ObjectMapper MAPPER = new ObjectMapper();
      ObjectMapper YEARS =
          new ObjectMapper()
              .registerModule(new SimpleModule().addSerializer(Person.class, new YearSerializer()));
      ObjectMapper STATEFUL =
          new ObjectMapper()
              .registerModule(
                  new SimpleModule().addDeserializer(String.class, new FormatterDeserializer()));
      ObjectWriter WRITER = YEARS.writer();
      ObjectReader UPDATER = MAPPER.readerForUpdating(new Customer());
    }
    return table(
        refuses(
            "configure",
            _ -> Shared.MAPPER.configure(DeserializationFeature.WRAP_EXCEPTIONS, false)),
        refuses("registerModule", _ -> Shared.MAPPER.registerModule(new JavaTimeModule())),
        refuses("setLocale", _ -> Shared.MAPPER.setLocale(Locale.UK)),
        refuses(
            "disable",
            new ObjectMapper(),
            mapper -> mapper.disable(SerializationFeature.WRAP_EXCEPTIONS)),
        refuses(
            "enable", _ -> Shared.MAPPER.getFactory().enable(JsonParser.Feature.ALLOW_COMMENTS)),
        refuses("getDateFormat", _ -> Shared.MAPPER.getDateFormat().format(0L)),
        refuses(FORMATTER, _ -> Shared.YEARS.writeValueAsString(ADA)),
        refuses(FORMATTER, _ -> Shared.WRITER.writeValueAsString(ADA)),
        refuses("ownFormat", _ -> Shared.STATEFUL.readValue("1", String.class)),
        refuses("UPDATER", _ -> Shared.UPDATER.readValue("{\"name\":\"Alan\"}")),
        refuses(FORMATTER, new Invoice(), bean -> Shared.MAPPER.writeValueAsString(bean)),
        refuses(FORMATTER, _ -> Shared.MAPPER.readValue("{\"name\":\"a\"}", Invoice.class)));
  }

  @TestFactory
  List<DynamicNode> formats() {
    interface Shared {
      JsonFactory FACTORY = new JsonFactory();
      XmlMapper XML = new XmlMapper();
      ObjectMapper YAML = new ObjectMapper(new YAMLFactory());
      CsvMapper CSV = new CsvMapper();
      CsvSchema SCHEMA = CSV.schemaFor(Person.class);
    }
    return table(
        gives(
            "streams",
            7,
            _ -> {
              try (JsonParser parser = Shared.FACTORY.createParser("7")) {
                return parser.nextIntValue(0);
              }
            }),
        gives(
            "XML",
            ADA,
            _ -> Shared.XML.readValue(Shared.XML.writeValueAsString(ADA), Person.class)),
        gives("YAML", ADA, _ -> Shared.YAML.readValue("name: Ada\nage: 36", Person.class)),
        gives("CSV", "36,Ada\n", _ -> Shared.CSV.writer(Shared.SCHEMA).writeValueAsString(ADA)),
        refuses("setCodec", _ -> Shared.FACTORY.setCodec(null)),
        refuses("enable", _ -> Shared.XML.enable(ToXmlGenerator.Feature.WRITE_XML_DECLARATION)));
  }
}
