package dev.rubato.examples;

import dev.rubato.ractor.Port;
import dev.rubato.ractor.Ractor;
import dev.rubato.ractor.RactorBuilder;
import dev.rubato.ractor.Sender;
import dev.rubato.sharing.Owned;
import java.util.Arrays;

/**
 * Three Ractors generate a tone, amplify it and measure it, each busy with a different block. A
 * block is moved and never copied, and bounded inboxes keep a fast stage from running ahead.
 *
 * @param blocks how many blocks the tone has
 * @param blockSize how many samples a block has
 * @param gain what the samples are multiplied by
 */
public record Pipeline(int blocks, int blockSize, double gain) {
  private static final int SAMPLES_PER_CYCLE = 64;

  /** Sends 32 blocks of 8 MB through the stages. */
  public static void main(String[] args) throws InterruptedException {
    Pipeline pipeline = new Pipeline(32, 1 << 20, 3);
    System.out.printf("%s has a level of %.4f%n", pipeline, pipeline.run());
  }

  /** Returns the root mean square of the amplified tone. */
  double run() throws InterruptedException {
    // The bodies capture `this`, which they may because it is immutable.
    Ractor<Owned<double[]>, Double> meter = stage("meter").start(this::measure);
    Ractor<Owned<double[]>, Void> amplifier = stage("amplifier").spawn(in -> amplify(in, meter));
    Ractor<Void, Void> generator = stage("generator").spawn(_ -> generate(amplifier));

    // A stage that fails takes those before it along, so look for the cause from the far end.
    double level = meter.value();
    amplifier.join();
    generator.join();
    return level;
  }

  private static RactorBuilder stage(String name) {
    return Ractor.builder().name(name).inboxCapacity(2).reportOnException(false);
  }

  private void generate(Sender<Owned<double[]>> next) throws InterruptedException {
    try {
      for (int block = 0; block < blocks; block++) {
        long start = (long) block * blockSize;
        next.send(Owned.create(() -> toneFrom(start)));
      }
    } finally {
      next.finish();
    }
  }

  private double[] toneFrom(long start) {
    double[] samples = new double[blockSize];
    Arrays.setAll(samples, i -> Math.sin(Math.TAU * (start + i) / SAMPLES_PER_CYCLE));
    return samples;
  }

  private void amplify(Port<Owned<double[]>> inbox, Sender<Owned<double[]>> next)
      throws InterruptedException {
    try {
      for (Owned<double[]> block : inbox) {
        block.update(samples -> Arrays.setAll(samples, i -> gain * samples[i]));
        next.send(block); // From here on, using the block throws MovedException.
      }
    } finally {
      next.finish();
    }
  }

  private double measure(Port<Owned<double[]>> inbox) {
    double energy = 0;
    for (Owned<double[]> block : inbox) {
      for (double sample : block.take()) {
        energy += sample * sample;
      }
    }
    return Math.sqrt(energy / blocks / blockSize);
  }
}
