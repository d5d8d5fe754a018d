package dev.rubato.internal.weave;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableList;
import dev.rubato.internal.weave.agent.Checkpoints;
import java.io.IOException;
import java.io.InputStream;
import java.lang.classfile.ClassFile;
import java.lang.classfile.Instruction;
import java.lang.classfile.Opcode;
import java.lang.classfile.instruction.InvokeInstruction;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.jar.JarFile;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CheckpointWeaverTest {
  @SuppressWarnings("unused") // They are only read as bytecode.
  private static final class Samples {
    int[][] grid = {};
    long sum;

    void upwards(int n) {
      for (int i = 0; i < n - 1; i++) {
        sum += i;
      }
    }

    void downwards(int[] values) {
      for (int i = values.length - 1; i >= 0; i--) {
        sum += values[i];
      }
    }

    void forEach(int[] values) {
      for (int value : values) {
        if (value > 0) {
          sum += value;
        }
      }
    }

    void nested() {
      for (int i = 0; i < grid.length; i++) {
        for (int j = 0; j < grid[i].length; j++) {
          sum += grid[i][j];
        }
      }
    }

    void withABriefCall(int n) {
      for (int i = 0; i < n; i++) {
        sum += Math.abs(i);
      }
    }

    void withASlowCall(int n) {
      for (int i = 0; i < n; i++) {
        Arrays.sort(grid[i]);
      }
    }

    long getter() {
      return sum;
    }

    long callsGetter() {
      return Math.abs(getter());
    }

    long ping(int n) {
      return n == 0 ? 0 : pong(n) + pong(n);
    }

    long pong(int n) {
      return ping(n - 1);
    }

    long referenced() {
      return sum;
    }

    long stream() {
      return LongStream.generate(this::referenced).sum();
    }

    void inclusive(int n) {
      for (int i = 0; i <= n; i++) {
        sum += i;
      }
    }

    void inTwos(int n) {
      for (int i = 0; i < n; i += 2) {
        sum += i;
      }
    }

    void rewound(int n) {
      for (int i = 0; i < n; i++) {
        if (sum++ == 5) {
          i = 0;
        }
      }
    }

    void stepSkipped(int n) {
      int i = 0;
      while (i < n) {
        if (sum++ > 5) {
          i++;
        }
      }
    }

    void anotherCounterTested(int n, int j) {
      for (int i = 0; j < n; i++) {
        j ^= i;
      }
    }

    void counterScaled(int n) {
      for (int i = 0; i / 4 < n; i++) {
        grid[0][0] = i;
      }
    }

    void billions() {
      for (int i = 0; i < 2_000_000_000; i++) {
        sum += i;
      }
    }
  }

  @ParameterizedTest
  @CsvSource({
    "upwards, entry",
    "downwards, entry",
    "forEach, entry",
    "nested, entry turn",
    "withABriefCall, entry sometimes",
    "withASlowCall, entry turn",
    "inclusive, entry sometimes",
    "inTwos, entry turn",
    "rewound, entry turn",
    "stepSkipped, entry turn turn",
    "anotherCounterTested, entry sometimes",
    "counterScaled, entry sometimes",
    "billions, entry sometimes",
    "getter, ''",
    "callsGetter, ''",
    "ping, entry",
    "referenced, entry"
  })
  void checkpointsGoWhereverTimeCanPass(String method, String expected) throws IOException {
    byte[] woven;
    try (InputStream in = getClass().getResourceAsStream("CheckpointWeaverTest$Samples.class")) {
      woven = new CheckpointWeaver(Checkpoints.class, false).weave(in.readAllBytes()).classFile();
    }
    List<Instruction> code =
        ClassFile.of().parse(woven).methods().stream()
            .filter(model -> model.methodName().equalsString(method))
            .flatMap(model -> model.code().orElseThrow().elementStream())
            .filter(Instruction.class::isInstance)
            .map(Instruction.class::cast)
            .toList();
    StringJoiner found = new StringJoiner(" ");
    for (int i = 0; i < code.size(); i++) {
      if (code.get(i) instanceof InvokeInstruction call && call.name().equalsString("checkpoint")) {
        found.add(
            i == 0 ? "entry" : code.get(i - 1).opcode() == Opcode.IFNE ? "sometimes" : "turn");
      }
    }
    assertThat(code).isNotEmpty();
    assertThat(found).hasToString(expected);
  }

  @Test
  void theJvmVerifiesAWholeWovenLibrary() throws Exception {
    CheckpointWeaver weaver = new CheckpointWeaver(Checkpoints.class, true);
    Map<String, byte[]> classes = new HashMap<>();
    var guava = ImmutableList.class.getProtectionDomain().getCodeSource().getLocation();
    try (JarFile jar = new JarFile(Path.of(guava.toURI()).toFile())) {
      for (var entry : Collections.list(jar.entries())) {
        if (entry.getName().matches("com/.*\\.class")) {
          var woven = weaver.weave(jar.getInputStream(entry).readAllBytes());
          assertThat(woven.tooLarge()).isEmpty();
          classes.put(entry.getName().replace(".class", "").replace('/', '.'), woven.classFile());
        }
      }
    }
    ClassLoader loader =
        new ClassLoader(getClass().getClassLoader()) {
          @Override
          protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            byte[] bytes = classes.get(name);
            if (bytes == null) {
              return super.loadClass(name, resolve);
            }
            Class<?> loaded = findLoadedClass(name);
            return loaded != null ? loaded : defineClass(name, bytes, 0, bytes.length);
          }
        };
    assertThat(classes).hasSizeGreaterThan(1000);
    for (String name : classes.keySet()) {
      // Asking for members links the class, and so verifies it.
      assertThat(loader.loadClass(name).getDeclaredConstructors()).isNotNull();
    }
  }
}
