package dev.rubato.jmh;

import dev.rubato.ractor.Port;
import dev.rubato.sharing.Owned;
import dev.rubato.sharing.Sharing;
import java.util.Collections;
import java.util.List;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;

/** A send and a receive that copy nothing, and so should cost the same at any size. */
public class CopyAvoidedBenchmark extends Defaults {
  record Job(int id, List<Object> table) {}

  @Param({"64", "67108864"})
  public int bytes;

  private final Port<Owned<byte[]>> boxes = new Port<>();
  private final Port<Job> jobs = new Port<>();
  private Owned<byte[]> box;
  private List<Object> table;

  @Setup
  public void setUp() {
    box = Owned.adopt(new byte[bytes]);
    table = List.copyOf(Collections.nCopies(bytes / Integer.BYTES, "entry"));
    if (!Sharing.isShareable(table)) {
      throw new IllegalStateException("the table is not frozen");
    }
  }

  @Benchmark
  public void move() throws InterruptedException {
    boxes.send(box);
    box = boxes.receive();
  }

  /** A new record around a frozen list that has been checked before. */
  @Benchmark
  public Job share() throws InterruptedException {
    jobs.send(new Job(1, table));
    return jobs.receive();
  }
}
