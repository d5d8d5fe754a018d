package dev.rubato.libraries;

import static dev.rubato.libraries.Rows.carries;
import static dev.rubato.libraries.Rows.copies;
import static dev.rubato.libraries.Rows.gives;
import static dev.rubato.libraries.Rows.neverShares;
import static dev.rubato.libraries.Rows.refuses;
import static dev.rubato.libraries.Rows.shares;
import static dev.rubato.libraries.Rows.table;

import com.auth0.jwt.JWT;
import com.auth0.jwt.JWTVerifier;
import com.auth0.jwt.algorithms.Algorithm;
import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.io.Output;
import com.google.protobuf.Any;
import com.google.protobuf.ByteString;
import com.google.protobuf.DynamicMessage;
import com.google.protobuf.ExtensionRegistry;
import com.google.protobuf.Parser;
import com.google.protobuf.Struct;
import com.google.protobuf.TextFormat;
import com.google.protobuf.Timestamp;
import com.google.protobuf.TypeRegistry;
import com.google.protobuf.Value;
import com.google.protobuf.util.JsonFormat;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.JWSObject;
import com.nimbusds.jose.Payload;
import com.nimbusds.jose.crypto.MACSigner;
import com.nimbusds.jose.crypto.MACVerifier;
import com.nimbusds.jwt.JWTClaimsSet;
import io.jsonwebtoken.JwtParser;
import io.jsonwebtoken.Jwts;
import io.jsonwebtoken.security.Keys;
import java.io.ByteArrayOutputStream;
import java.util.List;
import javax.crypto.SecretKey;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.GenericRecordBuilder;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;
import org.apache.avro.message.BinaryMessageDecoder;
import org.apache.avro.message.BinaryMessageEncoder;
import org.apache.avro.util.Utf8;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.TestFactory;
import org.msgpack.core.MessagePack;
import org.msgpack.value.ValueFactory;

class WireFormatsTest {
  @TestFactory
  List<DynamicNode> protobuf() {
    interface Shared {
      Parser<Timestamp> PARSER = Timestamp.parser();
      JsonFormat.Printer PRINTER =
          JsonFormat.printer()
              .usingTypeRegistry(TypeRegistry.newBuilder().add(Timestamp.getDescriptor()).build());
    }
    Timestamp time = Timestamp.newBuilder().setSeconds(1).build();
    return table(
        gives("parses", time, time.toByteArray(), bytes -> Shared.PARSER.parseFrom(bytes)),
        gives("prints", "\"1970-01-01T00:00:01Z\"", _ -> Shared.PRINTER.print(time)),
        gives("a builder", time, Timestamp.newBuilder(), builder -> builder.setSeconds(1).build()),
        shares(
            time,
            Any.pack(time),
            Struct.newBuilder().putFields("a", Value.getDefaultInstance()).build(),
            DynamicMessage.getDefaultInstance(Timestamp.getDescriptor()),
            ByteString.copyFromUtf8("a"),
            Timestamp.getDescriptor(),
            Timestamp.getDescriptor().getFile(),
            Timestamp.getDescriptor().findFieldByName("seconds"),
            JsonFormat.parser().ignoringUnknownFields(),
            TextFormat.printer(),
            ExtensionRegistry.getEmptyRegistry(),
            time.getUnknownFields()),
        neverShares(Timestamp.newBuilder(), ByteString.newOutput()));
  }

  @TestFactory
  List<DynamicNode> avro() {
    interface Shared {
      Schema SCHEMA = SchemaBuilder.record("Person").fields().requiredString("name").endRecord();
      GenericDatumWriter<GenericRecord> WRITER = new GenericDatumWriter<>(SCHEMA);
      GenericDatumReader<GenericRecord> READER = new GenericDatumReader<>(SCHEMA);
    }
    GenericRecord ada = new GenericRecordBuilder(Shared.SCHEMA).set("name", "Ada").build();
    return table(
        gives(
            "writes and reads",
            ada,
            ada,
            record -> {
              var bytes = new ByteArrayOutputStream();
              Shared.WRITER.write(record, EncoderFactory.get().directBinaryEncoder(bytes, null));
              return Shared.READER.read(
                  null, DecoderFactory.get().binaryDecoder(bytes.toByteArray(), null));
            }),
        shares(
            GenericData.get(),
            new BinaryMessageEncoder<>(GenericData.get(), Shared.SCHEMA),
            new BinaryMessageDecoder<>(GenericData.get(), Shared.SCHEMA),
            Shared.SCHEMA,
            Shared.SCHEMA.getField("name"),
            EncoderFactory.get(),
            DecoderFactory.get()),
        copies(ada, new Utf8("a")),
        neverShares(new Schema.Parser(), DecoderFactory.get().binaryDecoder(new byte[1], null)),
        refuses(
            "addProp",
            _ -> {
              Shared.SCHEMA.addProp("a", "b");
              return 0;
            }),
        refuses(
            "setSchema",
            _ -> {
              Shared.READER.setSchema(Shared.SCHEMA);
              return 0;
            }));
  }

  @TestFactory
  List<DynamicNode> kryo() {
    interface Shared {
      Kryo KRYO = new Kryo();
      ThreadLocal<Kryo> OWN = ThreadLocal.withInitial(Kryo::new);
    }
    return table(
        gives("one for each thread", "a", _ -> Shared.OWN.get().copy("a")),
        neverShares(new Output(8)),
        refuses("KRYO", _ -> Shared.KRYO.copy("a")));
  }

  @TestFactory
  List<DynamicNode> messagePack() {
    interface Shared {
      MessagePack.PackerConfig CONFIG = new MessagePack.PackerConfig().withBufferSize(64);
    }
    return table(
        gives("packs", 1L, _ -> Shared.CONFIG.newBufferPacker().packInt(1).getTotalWrittenBytes()),
        shares(MessagePack.DEFAULT_UNPACKER_CONFIG),
        carries(
            ValueFactory.newArray(
                ValueFactory.newString("a"), ValueFactory.newInteger(1), ValueFactory.newNil())),
        neverShares(MessagePack.newDefaultBufferPacker()));
  }

  @TestFactory
  List<DynamicNode> jjwt() {
    interface Shared {
      SecretKey KEY = Keys.hmacShaKeyFor(new byte[32]);
      JwtParser PARSER = Jwts.parser().verifyWith(KEY).build();
    }
    return table(
        gives(
            "signs and parses",
            "ada",
            _ ->
                Shared.PARSER
                    .parseSignedClaims(Jwts.builder().subject("ada").signWith(Shared.KEY).compact())
                    .getPayload()
                    .getSubject()),
        shares(Jwts.SIG.HS256),
        carries(Jwts.claims().subject("ada").build()),
        neverShares(Jwts.builder(), Jwts.parser()));
  }

  @TestFactory
  List<DynamicNode> javaJwt() {
    interface Shared {
      Algorithm HMAC = Algorithm.HMAC256(new byte[32]);
      JWTVerifier VERIFIER = JWT.require(HMAC).withSubject("ada").build();
    }
    return table(
        gives(
            "signs and verifies",
            "ada",
            _ ->
                Shared.VERIFIER
                    .verify(JWT.create().withSubject("ada").sign(Shared.HMAC))
                    .getSubject()),
        gives(
            "a decoded token",
            "ada",
            JWT.decode(JWT.create().withSubject("ada").sign(Shared.HMAC)),
            token -> token.getClaim("sub").asString()),
        neverShares(JWT.create()));
  }

  @TestFactory
  List<DynamicNode> nimbus() throws Exception {
    var signer = new MACSigner(new byte[32]);
    var verifier = new MACVerifier(new byte[32]);
    return table(
        gives(
            "signs and verifies",
            true,
            _ -> {
              var token = new JWSObject(new JWSHeader(JWSAlgorithm.HS256), new Payload("a"));
              token.sign(signer);
              return token.verify(verifier);
            }),
        shares(JWSAlgorithm.HS256, new JWSHeader(JWSAlgorithm.HS256)),
        carries(new JWTClaimsSet.Builder().subject("ada").build()));
  }
}
