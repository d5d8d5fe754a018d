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

import com.alibaba.fastjson2.JSON;
import com.alibaba.fastjson2.JSONPath;
import com.google.gson.FieldNamingPolicy;
import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonNull;
import com.google.gson.JsonParser;
import com.google.gson.JsonPrimitive;
import com.google.gson.JsonSerializer;
import com.google.gson.TypeAdapter;
import com.google.gson.reflect.TypeToken;
import com.jayway.jsonpath.Configuration;
import com.jayway.jsonpath.DocumentContext;
import com.jayway.jsonpath.JsonPath;
import com.jayway.jsonpath.Option;
import com.jayway.jsonpath.ParseContext;
import com.networknt.schema.InputFormat;
import com.networknt.schema.Schema;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import com.squareup.moshi.JsonAdapter;
import com.squareup.moshi.Moshi;
import com.squareup.moshi.ToJson;
import com.squareup.moshi.Types;
import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigRenderOptions;
import dev.rubato.libraries.Fixtures.Invoice;
import dev.rubato.libraries.Fixtures.Person;
import jakarta.json.Json;
import jakarta.json.JsonBuilderFactory;
import jakarta.json.JsonObject;
import jakarta.json.JsonReaderFactory;
import jakarta.json.bind.Jsonb;
import jakarta.json.bind.JsonbBuilder;
import java.io.StringReader;
import java.lang.reflect.Type;
import java.util.List;
import java.util.Map;
import org.json.JSONArray;
import org.json.JSONObject;
import org.json.JSONPointer;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.TestFactory;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.Yaml;

class JsonTest {
  @TestFactory
  List<DynamicNode> gson() {
    interface Shared {
      Gson GSON = new Gson();
      Gson NAMES =
          new GsonBuilder()
              .setDateFormat("yyyy")
              .setFieldNamingPolicy(FieldNamingPolicy.UPPER_CAMEL_CASE)
              .registerTypeAdapter(
                  Person.class,
                  (JsonSerializer<Person>) (person, _, _) -> new JsonPrimitive(person.name()))
              .create();
      TypeToken<List<Person>> TOKEN = new TypeToken<>() {};
      Type TYPE = TOKEN.getType();
      TypeAdapter<Person> ADAPTER = GSON.getAdapter(Person.class);
    }
    interface Wrong {
      Gson YEARS =
          new GsonBuilder()
              .registerTypeAdapter(
                  Person.class, (JsonSerializer<Person>) (_, _, _) -> new JsonPrimitive(year()))
              .create();
    }
    return table(
        gives("reads", ADA, _ -> Shared.GSON.fromJson(ADA_JSON, Person.class)),
        gives("uses a harmless serializer", "\"Ada\"", _ -> Shared.NAMES.toJson(ADA)),
        gives(
            "a token", List.of(ADA), _ -> Shared.GSON.fromJson("[" + ADA_JSON + "]", Shared.TOKEN)),
        gives("a type", List.of(ADA), _ -> Shared.GSON.fromJson("[" + ADA_JSON + "]", Shared.TYPE)),
        gives("an adapter", ADA_JSON, _ -> Shared.ADAPTER.toJson(ADA)),
        shares(JsonNull.INSTANCE, new JsonPrimitive("a")),
        copies(JsonParser.parseString(ADA_JSON), JsonParser.parseString("[1]")),
        neverShares(new GsonBuilder()),
        refuses(FORMATTER, _ -> Wrong.YEARS.toJson(ADA)));
  }

  static final class YearAdapter {
    @ToJson
    String toJson(Person person) {
      return person.name() + year();
    }
  }

  @TestFactory
  List<DynamicNode> moshi() {
    interface Shared {
      Moshi MOSHI = new Moshi.Builder().build();
      JsonAdapter<Person> PERSON = MOSHI.adapter(Person.class);
      Type PEOPLE = Types.newParameterizedType(List.class, Person.class);
      Moshi YEARS = new Moshi.Builder().add(new YearAdapter()).build();
    }
    return table(
        gives("an adapter", ADA, _ -> Shared.PERSON.fromJson(ADA_JSON)),
        gives(
            "looks up an adapter",
            List.of(ADA),
            _ -> Shared.MOSHI.adapter(Shared.PEOPLE).fromJson("[" + ADA_JSON + "]")),
        neverShares(new Moshi.Builder()),
        refuses(FORMATTER, _ -> Shared.YEARS.adapter(Person.class).toJson(ADA)));
  }

  @TestFactory
  List<DynamicNode> orgJson() {
    return table(
        gives("an object", "Ada", new JSONObject(ADA_JSON), json -> json.getString("name")),
        gives(
            "keeps the null sentinel",
            true,
            new JSONObject("{a:null}"),
            json -> json.get("a") == JSONObject.NULL),
        shares(new JSONPointer("/name")),
        neverShares(new JSONObject(), new JSONArray()),
        refuses(FORMATTER, new Invoice(), bean -> new JSONObject(bean).toString()));
  }

  @TestFactory
  List<DynamicNode> fastjson2() {
    interface Shared {
      JSONPath NAME = JSONPath.of("$.name");
      com.alibaba.fastjson2.TypeReference<List<Person>> PEOPLE =
          new com.alibaba.fastjson2.TypeReference<>() {};
    }
    return table(
        gives(
            "a type reference",
            List.of(ADA),
            _ -> JSON.parseObject("[" + ADA_JSON + "]", Shared.PEOPLE)),
        gives("a path", "Ada", _ -> Shared.NAME.eval(JSON.parseObject(ADA_JSON))),
        copies(JSON.parseObject(ADA_JSON), JSON.parseArray("[1]")),
        refuses(FORMATTER, new Invoice(), bean -> JSON.toJSONString(bean)));
  }

  @TestFactory
  List<DynamicNode> jakartaJson() {
    interface Shared {
      Jsonb JSONB = JsonbBuilder.create();
      JsonReaderFactory READERS = Json.createReaderFactory(Map.of());
      JsonBuilderFactory BUILDERS = Json.createBuilderFactory(Map.of());
      JsonObject DEFAULTS =
          BUILDERS.createObjectBuilder().add("sizes", Json.createArrayBuilder().add(1)).build();
    }
    return table(
        gives("binds", ADA, _ -> Shared.JSONB.fromJson(ADA_JSON, Person.class)),
        gives(
            "reads",
            36,
            _ ->
                Shared.READERS.createReader(new StringReader(ADA_JSON)).readObject().getInt("age")),
        gives("builds", "[1]", _ -> Shared.BUILDERS.createArrayBuilder().add(1).build().toString()),
        gives("an object", 1, _ -> Shared.DEFAULTS.getJsonArray("sizes").getInt(0)),
        shares(
            Json.createWriterFactory(Map.of()),
            Json.createParserFactory(Map.of()),
            Json.createGeneratorFactory(Map.of()),
            Json.createPointer("/a"),
            jakarta.json.spi.JsonProvider.provider()),
        neverShares(Json.createObjectBuilder()),
        refuses(FORMATTER, new Invoice(), bean -> Shared.JSONB.toJson(bean)));
  }

  @TestFactory
  List<DynamicNode> jsonPath() {
    interface Shared {
      JsonPath NAME = JsonPath.compile("$.name");
      Configuration LENIENT =
          Configuration.defaultConfiguration().addOptions(Option.SUPPRESS_EXCEPTIONS);
      ParseContext PARSER = JsonPath.using(LENIENT);
      DocumentContext DOCUMENT = JsonPath.parse(ADA_JSON);
    }
    return table(
        gives("a compiled path", "Ada", _ -> Shared.NAME.read(ADA_JSON, Shared.LENIENT)),
        gives("a parse context", 36, _ -> Shared.PARSER.parse(ADA_JSON).read("$.age")),
        refuses("DOCUMENT", _ -> Shared.DOCUMENT.set("$.age", 1).jsonString()));
  }

  @TestFactory
  List<DynamicNode> jsonSchemaValidator() {
    interface Shared {
      SchemaRegistry REGISTRY =
          SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_2020_12);
      Schema SCHEMA = REGISTRY.getSchema("{\"required\":[\"email\"]}", InputFormat.JSON);
    }
    return table(
        gives("validates", 1, _ -> Shared.SCHEMA.validate(ADA_JSON, InputFormat.JSON).size()),
        gives(
            "an error",
            "required",
            Shared.SCHEMA.validate(ADA_JSON, InputFormat.JSON).getFirst(),
            error -> error.getKeyword()),
        gives(
            "loads a schema",
            List.of(),
            _ ->
                Shared.REGISTRY.getSchema("{}", InputFormat.JSON).validate("1", InputFormat.JSON)));
  }

  @TestFactory
  List<DynamicNode> snakeYaml() {
    interface Shared {
      Yaml YAML = new Yaml();
      ThreadLocal<Yaml> OWN = ThreadLocal.withInitial(Yaml::new);
    }
    return table(
        gives("one for each thread", Map.of("a", List.of(1)), _ -> Shared.OWN.get().load("a: [1]")),
        neverShares(new DumperOptions()),
        refuses("YAML", _ -> Shared.YAML.load("a: 1")),
        refuses(FORMATTER, new Invoice(), bean -> new Yaml().dump(bean)));
  }

  @TestFactory
  List<DynamicNode> typesafeConfig() {
    interface Shared {
      Config CONFIG =
          ConfigFactory.parseString("pool { size = 4, max = ${pool.size}, names = [a] }").resolve();
    }
    return table(
        gives("reads", 4, _ -> Shared.CONFIG.getInt("pool.max")),
        shares(
            Shared.CONFIG.root(),
            Shared.CONFIG.getList("pool.names"),
            ConfigRenderOptions.concise()));
  }
}
