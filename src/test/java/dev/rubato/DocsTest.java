package dev.rubato;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClass;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;

/** Compiles and runs every Java snippet of the manual, and follows its links. */
class DocsTest {
  private static final Pattern SNIPPET = Pattern.compile("(?ms)^```java\\R(.*?)^```");
  private static final Pattern EXCERPT =
      Pattern.compile("(?ms)^```(?:kotlin|java(?= ))(?: from=)?(.*?)\\R(.*?)^```");
  private static final Pattern PROMISED = Pattern.compile("(?m)println\\(.*\\);\\s*// (.*)$");
  private static final Pattern TEST_CLASS = Pattern.compile("(?m)^class (\\w+Test) ");
  private static final Pattern LINK = Pattern.compile("]\\((?!https?:)([^)#]+)[^)]*\\)");

  private static final String IMPORTS =
      Stream.of(
              "",
              ".error",
              ".fiber",
              ".function",
              ".race",
              ".ractor",
              ".sharing",
              ".sync",
              ".trace")
          .map(name -> "import dev.rubato" + name + ".*;")
          .collect(Collectors.joining("", "import module java.base;", ""));

  @TempDir Path scratch;

  private static List<Path> pages() throws IOException {
    try (Stream<Path> docs = Files.list(Path.of("docs"))) {
      return Stream.concat(Stream.of(Path.of("README.md"), Path.of("CHANGELOG.md")), docs.sorted())
          .filter(page -> page.toString().endsWith(".md"))
          .toList();
    }
  }

  private static List<String> find(Pattern pattern, String text) {
    return pattern.matcher(text).results().map((MatchResult match) -> match.group(1)).toList();
  }

  @Test
  void everyLinkLeadsToAFile() throws IOException {
    for (Path page : pages()) {
      for (String link : find(LINK, Files.readString(page))) {
        assertThat(page.resolveSibling(link)).as("a link in %s", page).exists();
      }
    }
  }

  /** Code that needs Kotlin or a framework names the file, of another build, that it is from. */
  @Test
  void everyExcerptIsInItsFile() throws IOException {
    for (Path page : pages()) {
      for (MatchResult excerpt : EXCERPT.matcher(Files.readString(page)).results().toList()) {
        assertThat(Path.of(excerpt.group(1)))
            .as("the file after from= in %s", page)
            .content()
            .containsIgnoringWhitespaces(excerpt.group(2));
      }
    }
  }

  @TestFactory
  List<DynamicTest> everySnippetRunsAndPrintsWhatItSays() throws IOException {
    List<DynamicTest> tests = new ArrayList<>();
    for (Path page : pages()) {
      int number = 0;
      for (String snippet : find(SNIPPET, Files.readString(page))) {
        Path directory = Files.createDirectory(scratch.resolve("snippet" + tests.size()));
        tests.add(
            dynamicTest(
                page + " " + ++number,
                () ->
                    assertTimeoutPreemptively(
                        Duration.ofMinutes(2), () -> check(snippet, directory))));
      }
    }
    assertThat(tests).isNotEmpty();
    return tests;
  }

  /** A snippet is a JUnit test class, or else the statements of a main method. */
  private static void check(String snippet, Path directory) throws Exception {
    List<String> testClass = find(TEST_CLASS, snippet);

    compile(IMPORTS + (testClass.isEmpty() ? inMain(snippet) : snippet), directory);
    try (URLClassLoader loader = new URLClassLoader(new URL[] {directory.toUri().toURL()})) {
      Thread.currentThread().setContextClassLoader(loader);
      if (testClass.isEmpty()) {
        List<String> printed = outputOf(loader.loadClass("Snippet").getMethod("main"));
        assertThat(printed).as(snippet).containsAll(find(PROMISED, snippet));
      } else {
        assertPasses(loader.loadClass(testClass.getFirst()));
      }
    }
  }

  private static String inMain(String statements) {
    return "public class Snippet { public static void main() throws Exception {"
        + statements
        + "}}";
  }

  private static void compile(String source, Path directory) throws IOException {
    Path file = Files.writeString(directory.resolve("Snippet.java"), source);
    ByteArrayOutputStream errors = new ByteArrayOutputStream();
    int status = ToolProvider.getSystemJavaCompiler().run(null, null, errors, "-g", "" + file);
    assertThat(status).as(errors.toString(UTF_8)).isZero();
  }

  private static List<String> outputOf(Method main) throws ReflectiveOperationException {
    PrintStream original = System.out;
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    System.setOut(new PrintStream(printed, true, UTF_8));
    try {
      main.invoke(null);
    } finally {
      System.setOut(original);
    }
    return printed.toString(UTF_8).lines().toList();
  }

  private static void assertPasses(Class<?> tests) {
    SummaryGeneratingListener listener = new SummaryGeneratingListener();
    LauncherFactory.create()
        .execute(
            LauncherDiscoveryRequestBuilder.request().selectors(selectClass(tests)).build(),
            listener);
    assertThat(listener.getSummary().getFailures()).isEmpty();
    assertThat(listener.getSummary().getTestsSucceededCount()).isPositive();
  }
}
