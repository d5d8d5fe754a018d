package dev.rubato.jmh;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.serializers.MapSerializer;
import com.esotericsoftware.kryo.serializers.RecordSerializer;
import com.esotericsoftware.kryo.util.IdentityMap;
import dev.rubato.jmh.CopyGraph.Order;
import dev.rubato.sharing.Sharing;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.fory.Fory;
import org.apache.fory.logging.LoggerFactory;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;

/**
 * A deep copy that keeps aliases and cycles. The peers use their own copy methods, not bytes, on
 * one instance that is not thread-safe and has every class registered. The heap is touched
 * beforehand, or page faults would hide the differences. A call copies one graph, with the usual
 * number of elements for each operation.
 */
@OperationsPerInvocation(1)
@Fork(
    value = 1,
    jvmArgsAppend = {"-Xms512m", "-Xmx512m", "-XX:+AlwaysPreTouch"})
public class CopyBenchmark extends Batched {
  /** The library under test. */
  public enum Copier {
    RUBATO {
      @Override
      UnaryOperator<Object> create() {
        return Sharing::copy;
      }
    },
    KRYO {
      @Override
      UnaryOperator<Object> create() {
        var kryo = new Kryo();
        kryo.setCopyReferences(true);
        CopyGraph.CLASSES.forEach(kryo::register);
        kryo.register(Order.class, new OrderCopier());
        kryo.register(HashMap.class, new MapCopier());
        return kryo::copy;
      }
    },
    FORY {
      @Override
      UnaryOperator<Object> create() {
        LoggerFactory.disableLogging();
        Fory fory = Fory.builder().withXlang(false).withCompatible(false).withRefCopy(true).build();
        CopyGraph.CLASSES.forEach(fory::register);
        return fory::copy;
      }
    };

    abstract UnaryOperator<Object> create();
  }

  /** Kryo takes every record for immutable, and would share this one's list. */
  private static final class OrderCopier extends RecordSerializer<Order> {
    OrderCopier() {
      super(Order.class);
      setImmutable(false);
    }

    @Override
    public Order copy(Kryo kryo, Order order) {
      var copy = new Order(order.id(), order.customer(), kryo.copy(order.lines()));
      @SuppressWarnings("unchecked") // Kryo's API is raw.
      IdentityMap<Object, Object> copies = kryo.getOriginalToCopyMap();
      copies.put(order, copy);
      return copy;
    }
  }

  /** Kryo's own copies a map twice if the message holds it twice. */
  private static final class MapCopier extends MapSerializer<HashMap<?, ?>> {
    @Override
    @SuppressWarnings("NonApiType") // Kryo fixes the signature.
    protected HashMap<?, ?> createCopy(Kryo kryo, HashMap<?, ?> original) {
      HashMap<?, ?> copy = HashMap.newHashMap(original.size());
      kryo.reference(copy);
      return copy;
    }
  }

  @Param public CopyGraph graph;
  @Param public Copier library;

  private UnaryOperator<Object> copier;
  private Object message;

  /** Also makes sure that the library, as configured, does the whole job. */
  @Override
  protected void prepare() {
    copier = library.create();
    message = graph.build(size);
    List<?> twice = (List<?>) copier.apply(new ArrayList<>(List.of(message, message)));
    if (twice.get(0) == message || twice.get(0) != twice.get(1)) {
      throw new IllegalStateException(library + " shares the original or loses an alias");
    }
  }

  @Benchmark
  public Object copy() {
    return copier.apply(message);
  }
}
