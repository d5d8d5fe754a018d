package dev.rubato.internal.scan;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.common.util.concurrent.internal.InternalFutureFailureAccess;
import dev.rubato.internal.code.Application;
import dev.rubato.testing.ChildJvm;
import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.URISyntaxException;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.spi.ToolProvider;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jacoco.agent.rt.RT;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.Logger;
import org.slf4j.simple.SimpleLogger;

/** One small application gets the same verdicts however it is packaged and started. */
class DeploymentTest {
  private static final String MAIN = "com.acme.shop.Main";
  private static final String EXPORT = "--add-exports=dev.rubato/dev.rubato.internal.scan=shop";

  private static final String VERDICTS =
      """
      quote: 12.30 EUR #f
      cache: it reaches OrderService.CACHE, which is not shareable:
      module: it reaches Prices.sale, a static field that is not final:
      plain: it reaches Ledger.balance, a static field that is not final:
      policy: no refunds\
      """;

  @TempDir static Path shared;
  @TempDir Path directory;

  private static Path sources;
  private static Path classes;
  private static List<Path> libraries;

  @BeforeAll
  static void compile() throws Exception {
    sources = Path.of(DeploymentTest.class.getResource("shop").toURI());
    libraries = new ArrayList<>();
    for (Class<?> type :
        List.of(
            Bodies.class,
            Logger.class,
            SimpleLogger.class,
            Splitter.class,
            InternalFutureFailureAccess.class)) {
      libraries.add(location(type));
    }
    classes = shared.resolve("shop classes");
    javac("-d", classes, "-cp", withLibraries());
  }

  @Test
  void inADirectory() throws Exception {
    assertThat(java("-ea", "-cp", withLibraries(classes), MAIN)).isEqualTo(VERDICTS);
  }

  @Test
  void inAJar() throws Exception {
    assertThat(java("-cp", withLibraries(jar("shop-1.0.jar", ".")), MAIN)).isEqualTo(VERDICTS);
  }

  @Test
  void inSeveralJars() throws Exception {
    String classPath = withLibraries(shopJar(), pricingJar(), jar("ledger.jar", "ledger"));
    assertThat(java("-cp", classPath, MAIN)).isEqualTo(VERDICTS);
  }

  @Test
  void releasedJarOfAnotherOrganisationIsALibraryUnlessListed() throws Exception {
    String classPath = withLibraries(shopJar(), pricingJar(), jar("ledger-2.1.jar", "ledger"));
    assertThat(java("-cp", classPath, MAIN))
        .contains("plain: it reaches Ledger.balance, which its library changes without a lock");
    assertThat(java("-D" + Application.PACKAGES + "=org.other, ledger", "-cp", classPath, MAIN))
        .isEqualTo(VERDICTS);
  }

  @Test
  void inAFatJar() throws Exception {
    Path all = directory.resolve("all");
    copyClasses(classes, all);
    for (Path library : libraries) {
      if (Files.isDirectory(library)) {
        copyClasses(library, all);
      } else {
        try (FileSystem jar = FileSystems.newFileSystem(library)) {
          copyClasses(jar.getPath("/"), all);
        }
      }
    }
    Path fat = directory.resolve("shop-1.0-all.jar");
    tool("jar", "-c", "-0", "-f", fat, "-e", MAIN, "-C", all, ".");
    assertThat(java("-jar", fat)).isEqualTo(VERDICTS);
  }

  /** As in Spring Boot's executable jar, whose root also gets the application's service files. */
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void behindALauncherThatIsNoPartOfTheApplication(boolean packed) throws Exception {
    Path root = directory.resolve("launcher");
    tool("javac", "-d", root, sources.resolveSibling("launcher/Launcher.java"));
    Path services = Files.createDirectories(root.resolve("META-INF/services"));
    Files.createFile(services.resolve("java.lang.Runnable"));
    if (packed) {
      tool("jar", "-c", "-f", directory.resolve("shop.jar"), "-C", root, ".");
      root = directory.resolve("shop.jar");
    }
    Path probe = directory.resolve("probe");
    tool(
        "javac",
        "-d",
        probe,
        "-cp",
        withLibraries(),
        sources.resolveSibling("launcher/Probe.java"));

    assertThat(java("-cp", root, "org.launch.Launcher", withLibraries(classes), MAIN))
        .isEqualTo(VERDICTS);
    assertThat(java("-cp", root, "org.launch.Launcher", withLibraries(probe), "com.acme.Probe"))
        .isEqualTo("application: false, library: true, services: [java.lang.Runnable]");
  }

  @Test
  void inAnOpenedModule() throws Exception {
    assertThat(runAsModule("opens com.acme.shop to dev.rubato;")).isEqualTo(VERDICTS);
  }

  @Test
  void inAClosedModuleWhatNeedsItsValueReadAsksToBeOpened() throws Exception {
    assertThat(runAsModule("").lines())
        .satisfiesExactly(
            line -> assertThat(line).isEqualTo("quote: 12.30 EUR #f"),
            line -> assertThat(line).startsWith("cache: it reaches OrderService.CACHE"),
            line -> assertThat(line).contains("`opens com.acme.shop to dev.rubato;`"),
            line -> assertThat(line).startsWith("module: it reaches Prices.sale"),
            line -> assertThat(line).startsWith("plain: it reaches Ledger.balance"),
            line -> assertThat(line).startsWith("policy: it reaches OrderService.POLICY"),
            line -> assertThat(line).contains("`opens com.acme.shop to dev.rubato;`"));
  }

  @Test
  void inTheSourceLauncher() throws Exception {
    Path main = sources.resolve("com/acme/shop/Main.java");
    assertThat(java("-cp", withLibraries(), main)).isEqualTo(VERDICTS);
  }

  @Test
  void inACompactSourceFile() throws Exception {
    Path script = directory.resolve("Script.java");
    Files.writeString(
        script,
        """
        interface Body extends Runnable, Serializable {}
        static final List<String> WORDS = List.of("a");
        static final List<String> SEEN = new ArrayList<>();

        void main() {
          for (Body body : List.<Body>of(() -> IO.println(WORDS), () -> SEEN.add("a"))) {
            try {
              dev.rubato.internal.scan.Bodies.check(body, "it", "");
              body.run();
            } catch (dev.rubato.error.IsolationException e) {
              IO.println(e.getMessage());
            }
          }
        }
        """);
    assertThat(java("-cp", withLibraries(), script))
        .startsWith("[a]\nit reaches Script.SEEN")
        .contains("a lambda in Script (Script.java:6)");
  }

  @Test
  void underTheJacocoAgent() throws Exception {
    Path coverage = directory.resolve("jacoco.exec");
    String agent = "-javaagent:" + location(RT.class) + "=destfile=" + coverage;
    assertThat(java(agent, "-cp", withLibraries(classes), MAIN)).isEqualTo(VERDICTS);
    assertThat(Files.readString(coverage, StandardCharsets.ISO_8859_1))
        .contains("shop/OrderService");
  }

  private String runAsModule(String opens) throws Exception {
    Path descriptor = directory.resolve("module-info.java");
    Files.writeString(
        descriptor,
        "module shop { requires dev.rubato; requires org.slf4j; requires com.google.common; %s }"
            .formatted(opens));
    Path module = directory.resolve("shop");
    javac("-d", module, "-p", withLibraries(), EXPORT, descriptor);
    return java("-p", withLibraries(module), EXPORT, "-m", "shop/" + MAIN);
  }

  private Path shopJar() {
    return jar("shop-1.0.jar", "com/acme/shop");
  }

  private Path pricingJar() {
    return jar("pricing-1.0.jar", "com/acme/pricing");
  }

  private Path jar(String name, String content) {
    Path jar = directory.resolve(name);
    tool("jar", "-c", "-f", jar, "-C", classes, content);
    return jar;
  }

  /** Copies classes, rules and service registrations, as a shading plugin does. */
  private static void copyClasses(Path from, Path to) throws IOException {
    for (Path file : files(from)) {
      String name = from.relativize(file).toString();
      if (name.contains("services")
          || name.endsWith(".rules")
          || (name.endsWith(".class") && !name.contains("-info"))) {
        Files.createDirectories(to.resolve(name).getParent());
        Files.copy(file, to.resolve(name));
      }
    }
  }

  private static List<Path> files(Path root) throws IOException {
    try (Stream<Path> all = Files.walk(root)) {
      return all.filter(Files::isRegularFile).toList();
    }
  }

  private static String withLibraries(Path... own) {
    return Stream.concat(Stream.of(own), libraries.stream())
        .map(Path::toString)
        .collect(Collectors.joining(File.pathSeparator));
  }

  private static Path location(Class<?> type) throws URISyntaxException {
    return Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI());
  }

  private static void javac(Object... options) throws IOException {
    tool("javac", Stream.concat(Stream.of(options), files(sources).stream()).toArray());
  }

  private static void tool(String name, Object... arguments) {
    StringWriter output = new StringWriter();
    PrintWriter writer = new PrintWriter(output, true);
    String[] strings = Stream.of(arguments).map(Object::toString).toArray(String[]::new);
    int status = ToolProvider.findFirst(name).orElseThrow().run(writer, writer, strings);
    assertThat(status).as("%s printed:%n%s", name, output).isZero();
  }

  private static String java(Object... arguments) throws Exception {
    return ChildJvm.java(Stream.of(arguments).map(Object::toString).toList()).cleanOutput();
  }
}
