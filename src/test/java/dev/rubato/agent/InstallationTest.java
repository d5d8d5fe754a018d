package dev.rubato.agent;

import static dev.rubato.agent.AgentJvm.FLAG;
import static dev.rubato.agent.AgentJvm.expecting;
import static java.lang.constant.ConstantDescs.MTD_void;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableList;
import dev.rubato.GlobalLock;
import dev.rubato.RubyThread;
import dev.rubato.race.Races;
import dev.rubato.sync.Mutex;
import dev.rubato.testing.ChildJvm;
import java.io.File;
import java.lang.classfile.ClassFile;
import java.lang.constant.ClassDesc;
import java.lang.invoke.MethodHandles;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.spi.ToolProvider;
import org.jacoco.agent.rt.RT;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The agent's options, its reports, and the company that it keeps. */
class InstallationTest {
  /** Stress splits one in four, whatever the machine. It spares all once in 10^62 runs. */
  private static final int INCREMENTS = 500;

  @TempDir Path directory;

  private static ChildJvm run(String scenario, String... flags) throws Exception {
    return AgentJvm.run(InstallationTest.class, scenario, flags);
  }

  private static Path location(Class<?> type) throws Exception {
    return Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          timeslice=5      | unknown option "timeslice=5". The options are stress, include=NAME
          stress,          | unknown option ""
          exclude=         | "exclude=" does not name a package or class
          include=com.a.*  | "include=com.a.*" does not name a package or class
          """)
  void aBadOptionEndsTheJvmWithOneLine(String options, String message) throws Exception {
    ChildJvm jvm = run("preempted", FLAG + "=" + options);
    assertThat(jvm.exitCode()).isOne();
    assertThat(jvm.out()).isEmpty();
    assertThat(jvm.err()).hasLineCount(1).contains(message);
  }

  @Test
  void theAgentCannotBeInstalledTwice() throws Exception {
    ChildJvm jvm = run("preempted", FLAG, FLAG + "=stress");
    assertThat(jvm.exitCode()).isOne();
    assertThat(jvm.err()).contains("names Rubato twice");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          include=dev.rubato.agent                                     | true
          include=dev.rubato.age                                       | false
          include=dev.rubato,exclude=dev.rubato.agent.InstallationTest | false
          """)
  void includeAndExcludeChooseWhatIsWoven(String options, boolean woven) throws Exception {
    assertThat(run("preempted", FLAG + "=" + options, expecting(woven)).cleanOutput())
        .isEqualTo(String.valueOf(woven));
  }

  static Object preempted() throws Exception {
    AtomicBoolean ran = new AtomicBoolean();
    long patience = Long.getLong(AgentJvm.PATIENCE);
    try (GlobalLock lock = GlobalLock.create(Duration.ofMillis(1))) {
      return lock.call(
          () -> {
            lock.start(() -> ran.set(true));
            long start = System.nanoTime();
            while (!ran.get() && System.nanoTime() - start < patience) {}
            return ran.get();
          });
    }
  }

  @Test
  void stressLosesUpdatesThatAMutexKeeps() throws Exception {
    assertThat(run("counters", FLAG + "=stress").cleanOutput())
        .isEqualTo("field: lost, element: lost, in a mutex: kept");
  }

  @Test
  void withoutStressAnIncrementIsAtomic() throws Exception {
    assertThat(run("counters", FLAG, "-Ddev.rubato.timeslice=1").cleanOutput())
        .isEqualTo("field: kept, element: kept, in a mutex: kept");
  }

  private static int field;
  private static int guarded;

  static Object counters() throws Exception {
    int[] element = new int[1];
    Mutex mutex = new Mutex();
    onTwoThreads(() -> field += 1);
    onTwoThreads(() -> element[0] += 1);
    onTwoThreads(() -> mutex.synchronize(() -> guarded += 1));
    return "field: %s, element: %s, in a mutex: %s"
        .formatted(verdict(field), verdict(element[0]), verdict(guarded));
  }

  private static void onTwoThreads(Runnable increment) throws InterruptedException {
    try (GlobalLock lock = GlobalLock.create()) {
      lock.run(
          () -> {
            for (int thread = 0; thread < 2; thread++) {
              lock.start(
                  () -> {
                    for (int i = 0; i < INCREMENTS; i++) {
                      increment.run();
                    }
                  });
            }
          });
    }
  }

  private static String verdict(int count) {
    return count == 2 * INCREMENTS ? "kept" : "lost";
  }

  @Test
  void theExplorerGivesTheSameOutcomes() throws Exception {
    assertThat(run("explored", FLAG + "=stress").cleanOutput()).isEqualTo("[1, 2]");
  }

  static Object explored() {
    return Races.outcomes(
            () -> {
              int[] counter = new int[1];
              RubyThread<?> other = RubyThread.start(() -> counter[0] += 1);
              RubyThread.start(() -> counter[0] += 1).join();
              other.join();
              return counter[0];
            })
        .stream()
        .sorted()
        .toList();
  }

  @Test
  void aMethodThatIsTooLargeIsReportedAndStillRuns() throws Exception {
    ChildJvm jvm = run("hugeMethod", FLAG);
    assertThat(jvm.out().strip()).isEqualTo("ran");
    assertThat(jvm.err())
        .hasLineCount(1)
        .contains("dev.rubato.agent.Huge.run has no checkpoints", "too large");
  }

  static Object hugeMethod() throws Exception {
    byte[] huge =
        ClassFile.of()
            .build(
                ClassDesc.of("dev.rubato.agent.Huge"),
                type ->
                    type.withMethodBody(
                        "run",
                        MTD_void,
                        ClassFile.ACC_STATIC,
                        code -> {
                          code.invokestatic(
                              ClassDesc.of("java.lang.Thread"), "onSpinWait", MTD_void);
                          for (int length = 4; length < 65_535; length++) {
                            code.nop();
                          }
                          code.return_();
                        }));
    MethodHandles.lookup().defineClass(huge).getDeclaredMethod("run").invoke(null);
    return "ran";
  }

  @Test
  void aClassThatCannotBeParsedIsReported() throws Exception {
    ChildJvm jvm = run("brokenClass", FLAG);
    assertThat(jvm.out().strip()).isEqualTo("refused by the JVM");
    assertThat(jvm.err()).contains("acme.Broken has no checkpoints: weaving failed");
  }

  static Object brokenClass() {
    class Definer extends ClassLoader {
      Class<?> define() {
        return defineClass("acme.Broken", new byte[16], 0, 16);
      }
    }
    try {
      return new Definer().define();
    } catch (ClassFormatError e) {
      return "refused by the JVM";
    }
  }

  @Test
  void aLoaderThatCannotSeeRubatoIsReportedOnceAndItsClassesRun() throws Exception {
    ChildJvm jvm = run("isolatedLoader", FLAG);
    assertThat(jvm.out().strip()).isEqualTo("[1]");
    assertThat(jvm.err()).hasLineCount(1).contains("that loader cannot see Rubato");
  }

  static Object isolatedLoader() throws Exception {
    Class<?> list = ImmutableList.class;
    try (var loader = new URLClassLoader(new URL[] {location(list).toUri().toURL()}, null)) {
      return loader.loadClass(list.getName()).getMethod("of", Object.class).invoke(null, 1);
    }
  }

  @Test
  void aLoopInANamedModuleTimesOut() throws Exception {
    Path info = directory.resolve("module-info.java");
    Path main = directory.resolve("Main.java");
    Files.writeString(info, "module acme { requires dev.rubato; }");
    Files.writeString(
        main,
        """
        package acme;
        public class Main {
          public static void main(String[] args) {
            try {
              dev.rubato.Timeouts.run(java.time.Duration.ofMillis(10), () -> { for (;;) {} });
            } catch (dev.rubato.error.TimeoutExpiredException e) {
              System.out.println("timed out, exists: " + new java.io.File(".").exists());
            }
          }
        }
        """);
    String rubato = location(GlobalLock.class).toString();
    String classes = directory.resolve("classes").toString();
    String[] javac = {"-p", rubato, "-d", classes, info.toString(), main.toString()};
    assertThat(ToolProvider.findFirst("javac").orElseThrow().run(System.out, System.err, javac))
        .isZero();
    String modules = rubato + File.pathSeparator + classes;
    assertThat(ChildJvm.java(List.of(FLAG, "-p", modules, "-m", "acme/acme.Main")).cleanOutput())
        .isEqualTo("timed out, exists: true");
  }

  @Test
  void jacocoSeesTheSameClassesWhicheverAgentComesFirst() throws Exception {
    List<List<String>> seen = new ArrayList<>();
    for (String order : List.of("alone", "first", "last")) {
      Path dump = directory.resolve(order);
      String jacoco =
          "-javaagent:%s=output=none,includes=*.InstallationTest,classdumpdir=%s"
              .formatted(location(RT.class), dump);
      ChildJvm jvm =
          switch (order) {
            case "first" -> run("preempted", jacoco, FLAG, expecting(true));
            case "last" -> run("preempted", FLAG, jacoco, expecting(true));
            default -> run("preempted", jacoco, expecting(false));
          };
      assertThat(jvm.cleanOutput()).isEqualTo(String.valueOf(!order.equals("alone")));
      // The name of each file has the checksum by which JaCoCo matches a class to its coverage.
      seen.add(Arrays.asList(dump.resolve("dev/rubato/agent").toFile().list()));
    }
    assertThat(seen.getFirst()).hasSize(1);
    assertThat(seen).containsOnly(seen.getFirst());
  }
}
