package dev.rubato.libraries;

import static dev.rubato.libraries.Rows.carries;
import static dev.rubato.libraries.Rows.copies;
import static dev.rubato.libraries.Rows.gives;
import static dev.rubato.libraries.Rows.neverCopies;
import static dev.rubato.libraries.Rows.neverShares;
import static dev.rubato.libraries.Rows.refuses;
import static dev.rubato.libraries.Rows.row;
import static dev.rubato.libraries.Rows.shares;
import static dev.rubato.libraries.Rows.table;
import static org.assertj.core.api.Assertions.assertThat;

import com.cronutils.model.CronType;
import com.cronutils.model.definition.CronDefinitionBuilder;
import com.cronutils.parser.CronParser;
import com.fasterxml.uuid.Generators;
import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdCompressCtx;
import com.github.luben.zstd.ZstdDecompressCtx;
import com.opencsv.CSVParser;
import com.opencsv.CSVParserBuilder;
import com.tdunning.math.stats.TDigest;
import dev.rubato.sharing.Sharing;
import io.grpc.CallOptions;
import io.grpc.Metadata;
import io.grpc.Status;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.buffer.Unpooled;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.netty.util.AsciiString;
import io.netty.util.AttributeKey;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import net.jpountz.lz4.LZ4Factory;
import net.jpountz.xxhash.XXHashFactory;
import org.apache.commons.jexl3.JexlBuilder;
import org.apache.commons.jexl3.JexlEngine;
import org.apache.commons.jexl3.JexlExpression;
import org.apache.commons.jexl3.MapContext;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.standard.StandardAnalyzer;
import org.apache.lucene.document.Document;
import org.apache.lucene.document.Field;
import org.apache.lucene.document.TextField;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.index.Term;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.TermQuery;
import org.apache.lucene.store.ByteBuffersDirectory;
import org.apache.lucene.util.BytesRef;
import org.jctools.maps.NonBlockingHashMap;
import org.jctools.queues.MpmcArrayQueue;
import org.jctools.queues.MpscArrayQueue;
import org.jctools.queues.SpscArrayQueue;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.TestFactory;

class InfrastructureTest {
  @TestFactory
  List<DynamicNode> lucene() throws IOException {
    Analyzer analyzer = new StandardAnalyzer();
    var directory = new ByteBuffersDirectory();
    try (var writer = new IndexWriter(directory, new IndexWriterConfig(analyzer))) {
      writer.addDocument(List.of(new TextField("text", "Tempo rubato", Field.Store.NO)));
    }
    var searcher = new IndexSearcher(DirectoryReader.open(directory));
    return table(
        gives("analyses", "tempo", _ -> analyzer.normalize("text", "Tempo").utf8ToString()),
        gives(
            "searches",
            1,
            new TermQuery(new Term("text", "tempo")),
            query -> searcher.count(query)),
        copies(new BytesRef("a")),
        neverShares(new Document(), new IndexWriterConfig(analyzer)),
        refuses(
            "setSimilarity",
            _ -> {
              searcher.setSimilarity(null);
              return 0;
            }));
  }

  @TestFactory
  List<DynamicNode> netty() {
    return table(
        shares(
            AttributeKey.valueOf("user"),
            PooledByteBufAllocator.DEFAULT,
            UnpooledByteBufAllocator.DEFAULT),
        carries(AsciiString.cached("a")),
        neverShares(Unpooled.buffer(1)),
        neverCopies(Unpooled.directBuffer(1), PooledByteBufAllocator.DEFAULT.heapBuffer(1)));
  }

  @TestFactory
  List<DynamicNode> grpc() {
    return table(
        shares(
            Metadata.Key.of("user", Metadata.ASCII_STRING_MARSHALLER),
            Status.NOT_FOUND,
            CallOptions.DEFAULT,
            io.grpc.Context.key("user")),
        neverShares(new Metadata()));
  }

  @TestFactory
  List<DynamicNode> kafka() {
    return table(
        row(
            "shares a producer",
            () -> {
              try (var silent = new ServerSocket(0, 9, InetAddress.getLoopbackAddress())) {
                Map<String, Object> settings =
                    Map.of(
                        "bootstrap.servers",
                        "127.0.0.1:" + silent.getLocalPort(),
                        "enable.idempotence",
                        false);
                var producer =
                    new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
                try {
                  assertThat(Sharing.whyNotShareable(producer)).isEmpty();
                } finally {
                  producer.close(Duration.ZERO);
                }
              }
            }),
        gives(
            "a record",
            "Ada",
            new ConsumerRecord<>("people", 0, 0, 1, "Ada"),
            ConsumerRecord::value),
        carries(new ProducerRecord<>("people", "Ada")),
        shares(new TopicPartition("people", 0), new StringSerializer(), new StringDeserializer()));
  }

  @TestFactory
  List<DynamicNode> compression() {
    return table(
        shares(
            LZ4Factory.safeInstance(),
            LZ4Factory.safeInstance().fastCompressor(),
            XXHashFactory.safeInstance().hash64()),
        neverShares(XXHashFactory.safeInstance().newStreamingHash64(0)),
        refuses("ZstdCompressCtx", new ZstdCompressCtx(), context -> context.compress(new byte[1])),
        refuses(
            "ZstdDecompressCtx",
            new ZstdDecompressCtx(),
            context -> context.decompress(Zstd.compress(new byte[1]), 1)));
  }

  @TestFactory
  List<DynamicNode> jcTools() {
    interface Shared {
      Queue<String> WORDS = new MpmcArrayQueue<>(4);
      Map<String, Integer> LENGTHS = new NonBlockingHashMap<>();
      Queue<String> SINGLE = new SpscArrayQueue<>(4);
    }
    return table(
        gives(
            "a queue for many threads",
            "a",
            _ -> Shared.WORDS.offer("a") ? Shared.WORDS.poll() : ""),
        gives("a map", 1, _ -> Shared.LENGTHS.computeIfAbsent("a", String::length)),
        neverCopies(new MpscArrayQueue<>(4)),
        refuses("SINGLE", _ -> Shared.SINGLE.offer("a")));
  }

  @TestFactory
  List<DynamicNode> uuidGenerator() {
    return table(
        shares(
            Generators.timeBasedEpochGenerator(),
            Generators.timeBasedGenerator(),
            Generators.nameBasedGenerator(),
            Generators.randomBasedGenerator()));
  }

  @TestFactory
  List<DynamicNode> openCsv() {
    interface Shared {
      CSVParser PARSER = new CSVParserBuilder().build();
    }
    return table(
        gives("a parser of its own", "b", _ -> new CSVParserBuilder().build().parseLine("a,b")[1]),
        refuses("PARSER", _ -> Shared.PARSER.parseLine("a,b")));
  }

  @TestFactory
  List<DynamicNode> jexl() {
    interface Shared {
      JexlEngine ENGINE = new JexlBuilder().cache(9).create();
      JexlExpression DOUBLE = ENGINE.createExpression("2 * n");
    }
    return table(
        gives("evaluates", 4, _ -> Shared.DOUBLE.evaluate(new MapContext(Map.of("n", 2)))),
        gives("parses", 3, _ -> Shared.ENGINE.createScript("1 + 2").execute(null)),
        neverShares(new MapContext()));
  }

  @TestFactory
  List<DynamicNode> cronUtils() {
    interface Shared {
      CronParser PARSER =
          new CronParser(CronDefinitionBuilder.instanceDefinitionFor(CronType.UNIX));
    }
    return table(gives("parses", "0 1 * * *", _ -> Shared.PARSER.parse("0 1 * * *").asString()));
  }

  @TestFactory
  List<DynamicNode> tDigest() {
    TDigest digest = TDigest.createMergingDigest(10);
    digest.add(2);
    return table(gives("a digest", 2.0, digest, copy -> copy.quantile(0.5)), neverShares(digest));
  }
}
