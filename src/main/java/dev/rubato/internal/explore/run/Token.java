package dev.rubato.internal.explore.run;

import java.io.ByteArrayOutputStream;
import java.math.BigInteger;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.CRC32;

/**
 * A schedule in a form that can be pasted into a test; docs/testing-races.md gives the format.
 *
 * <p>It lists only where the schedule leaves the usual one. Any change to the switch points or to
 * the usual choice therefore changes what stored tokens mean, and needs a new {@link
 * Settings#VERSION}.
 *
 * @param version the format, which also names the rules that the schedule ran under
 * @param detectsRaces whether data races failed the schedule
 * @param stallMillis the longest that a thread could be held up
 * @param seed the source of the program's random numbers
 * @param fingerprint the history's, folded; it tells whether the program has changed
 */
public record Token(
    int version,
    boolean detectsRaces,
    long stallMillis,
    long seed,
    int fingerprint,
    List<Departure> turns) {

  private static final int RADIX = 36;
  private static final int FINGERPRINT_BITS = 21;

  /** At the choice with this index, take this thread. */
  record Departure(int index, int thread) {}

  public Token {
    fingerprint =
        (fingerprint ^ (fingerprint >>> FINGERPRINT_BITS)) & ((1 << FINGERPRINT_BITS) - 1);
  }

  public static Token parse(String text) {
    String token = text.strip();
    if (!token.matches("r\\d+-[0-9a-z]+")) {
      throw mistyped(text);
    }
    String[] parts = token.substring(1).split("-", 2);
    int version = parts[0].length() == 1 ? Integer.parseInt(parts[0]) : 0;
    if (version < 1 || version > Settings.VERSION) {
      throw new IllegalArgumentException(
          "The token %s has format r%s, and this version of Rubato reads r1 to r%d. Run the test without it to get a new one."
              .formatted(token, parts[0], Settings.VERSION));
    }
    try {
      Token parsed = decode(version, new BigInteger(parts[1], RADIX).toByteArray());
      if (parsed.toString().equals(token)) {
        return parsed;
      }
    } catch (BufferUnderflowException | IllegalArgumentException e) {
      throw (IllegalArgumentException) mistyped(text).initCause(e);
    }
    throw mistyped(text);
  }

  @Override
  public String toString() {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    write(out, detectsRaces ? 1 : 2);
    write(out, stallMillis);
    write(out, seed);
    write(out, fingerprint);
    int previous = 0;
    for (Departure turn : turns) {
      write(out, turn.index - previous);
      write(out, turn.thread);
      previous = turn.index;
    }
    CRC32 checksum = new CRC32();
    if (version > 1) {
      checksum.update(version);
    }
    checksum.update(out.toByteArray());
    out.writeBytes(ByteBuffer.allocate(Integer.BYTES).putInt((int) checksum.getValue()).array());
    return "r" + version + "-" + new BigInteger(out.toByteArray()).toString(RADIX);
  }

  /** Puts back the settings under which the schedule was run. */
  public void restore(Settings settings) {
    settings.version = version;
    settings.detectsRaces = detectsRaces;
    settings.maxStall = Duration.ofMillis(stallMillis);
  }

  /** Returns the strategy that takes these turns, and elsewhere the usual choice. */
  public Strategy strategy() {
    return new Strategy() {
      private int index;
      private int next;

      @Override
      public ExploredThread choose(Candidates candidates, ExploredThread usual) {
        return take(candidates.enabled, usual);
      }

      private ExploredThread take(List<ExploredThread> enabled, ExploredThread usual) {
        boolean turnsHere = next < turns.size() && turns.get(next).index == index;
        index++;
        return turnsHere ? ExploredThread.withId(turns.get(next++).thread, enabled, usual) : usual;
      }

      @Override
      public ExploredThread pick(List<ExploredThread> waiters) {
        return take(waiters, waiters.getFirst());
      }
    };
  }

  /** Reads all but the checksum, which the caller checks by writing the token out again. */
  private static Token decode(int version, byte[] bytes) {
    ByteBuffer in = ByteBuffer.wrap(bytes).limit(bytes.length - Integer.BYTES);
    boolean detectsRaces = read(in) == 1;
    long stallMillis = read(in);
    long seed = read(in);
    int fingerprint = (int) read(in);
    List<Departure> turns = new ArrayList<>();
    int index = 0;
    while (in.hasRemaining()) {
      index += (int) read(in);
      turns.add(new Departure(index, (int) read(in)));
    }
    return new Token(version, detectsRaces, stallMillis, seed, fingerprint, turns);
  }

  private static void write(ByteArrayOutputStream out, long value) {
    long rest = value;
    while ((rest & ~0x7fL) != 0) {
      out.write((int) (rest & 0x7f) | 0x80);
      rest >>>= 7;
    }
    out.write((int) rest);
  }

  private static long read(ByteBuffer in) {
    long value = 0;
    for (int shift = 0; ; shift += 7) {
      byte part = in.get();
      value |= (long) (part & 0x7f) << shift;
      if (part >= 0) {
        return value;
      }
    }
  }

  private static IllegalArgumentException mistyped(String text) {
    return new IllegalArgumentException(
        "\"%s\" is not a replay token: it is mistyped or cut short. Copy the whole of it, from its \"r\" on, out of the failure's message."
            .formatted(text));
  }
}
