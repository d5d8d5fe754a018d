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

import dev.rubato.libraries.Fixtures.Invoice;
import dev.rubato.libraries.Fixtures.Person;
import java.util.List;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.TestFactory;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonPointer;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.ObjectMapper;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.ObjectWriter;
import tools.jackson.databind.SerializationContext;
import tools.jackson.databind.SerializationFeature;
import tools.jackson.databind.ValueSerializer;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.module.SimpleModule;
import tools.jackson.databind.node.JsonNodeFactory;

class Jackson3Test {
  static final class YearSerializer extends ValueSerializer<Person> {
    @Override
    public void serialize(Person person, JsonGenerator out, SerializationContext context) {
      out.writeString(year());
    }
  }

  @TestFactory
  List<DynamicNode> databind() {
    interface Shared {
      JsonMapper MAPPER = JsonMapper.builder().build();
      ObjectMapper YEARS =
          JsonMapper.builder()
              .addModule(new SimpleModule().addSerializer(Person.class, new YearSerializer()))
              .build();
      ObjectReader READER = MAPPER.readerFor(Person.class);
      ObjectWriter WRITER = MAPPER.writerWithDefaultPrettyPrinter();
      TypeReference<List<Person>> PEOPLE = new TypeReference<>() {};
      JavaType TYPE = MAPPER.constructType(Person.class);
      JsonPointer NAME = JsonPointer.compile("/name");
    }
    return table(
        gives("reads", ADA, _ -> Shared.MAPPER.readValue(ADA_JSON, Shared.TYPE)),
        gives(
            "a reader and a writer",
            ADA,
            _ -> Shared.READER.readValue(Shared.WRITER.writeValueAsString(ADA))),
        gives(
            "a type reference",
            List.of(ADA),
            _ -> Shared.MAPPER.readValue("[" + ADA_JSON + "]", Shared.PEOPLE)),
        gives("a pointer", "Ada", _ -> Shared.MAPPER.readTree(ADA_JSON).at(Shared.NAME).asString()),
        gives(
            "rebuilds",
            "1",
            _ ->
                Shared.MAPPER
                    .rebuild()
                    .enable(SerializationFeature.INDENT_OUTPUT)
                    .build()
                    .writeValueAsString(1)),
        shares(new JsonFactory(), JsonNodeFactory.instance),
        copies(Shared.MAPPER.readTree(ADA_JSON)),
        neverShares(JsonMapper.builder()),
        refuses(FORMATTER, _ -> Shared.YEARS.writeValueAsString(ADA)),
        refuses(FORMATTER, new Invoice(), bean -> Shared.MAPPER.writeValueAsString(bean)));
  }
}
