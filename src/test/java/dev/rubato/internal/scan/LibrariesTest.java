package dev.rubato.internal.scan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rubato.sharing.Sharing;
import dev.rubato.testing.ChildJvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** An application beside libraries, which are judged by their bytecode and by rules. */
class LibrariesTest {
  private static final String KIT =
      """
      package org.LIBRARY;
      import java.lang.annotation.*;
      import java.util.*;
      public class Kit {
        public static final class Pattern {
          int[] steps;
          private String text;
          private Pattern() {}
          public static Pattern compile(int step) {
            Pattern pattern = new Pattern();
            pattern.steps = new int[] {step};
            return pattern;
          }
          public int first() { return steps[0]; }
          public String toString() {
            if (text == null) text = Arrays.toString(steps);
            return text;
          }
        }
        public static final class Matcher {
          int position;
          public Matcher() { position = 0; }
          public int next() { return ++position; }
        }
        public interface Adapter { String write(Object value); }
        @Retention(RetentionPolicy.RUNTIME) public @interface With { Class<?> value(); }
        public static class Mapper {
          final Map<Object, Adapter> adapters = new HashMap<>();
          public Mapper register(Adapter adapter) { adapters.put(adapter, adapter); return this; }
          public String write(Object value) { return "written"; }
        }
        @interface ThreadSafe {}
        @ThreadSafe public static class Meter { public int marks; }
        private static int ids;
        private static int safeIds;
        public static int nextId() { return ++ids; }
        public static synchronized int nextSafeId() { return ++safeIds; }
      }
      """;

  @TempDir Path directory;

  /** Rules last as long as the JVM, so each test has a library of its own. */
  private Project project(String library, String rules, String members, String... files)
      throws IOException {
    String source =
        """
        package com.shop;
        import dev.rubato.ractor.*;
        import dev.rubato.sharing.*;
        import java.util.*;
        import org.LIBRARY.Kit;
        public class App {
          static int calls;
          static Object run(Ractor.Body<Object, Object> body) throws Exception { return Ractor.start(body).value(); }
          MEMBERS
        }
        """;
    Stream<String> own =
        Stream.of(
            "com/shop/App.java",
            source.replace("LIBRARY", library).replace("MEMBERS", members),
            "META-INF/rubato/sharing.rules",
            rules);
    return new Project(directory)
        .add("kit-2.0.jar", "org/" + library + "/Kit.java", KIT.replace("LIBRARY", library))
        .add("app", Stream.concat(own, Stream.of(files)).toArray(String[]::new));
  }

  private static String call(Project project, String method) throws Exception {
    return project.call("com.shop.App", method);
  }

  @Test
  void aLibrarysClassNeedsNoFinalIfItsPackageNeverChangesIt() throws Exception {
    String members =
        """
        static final Kit.Pattern PATTERN = Kit.Pattern.compile(7);
        static final Kit.Matcher MATCHER = new Kit.Matcher();
        static final Kit.Meter METER = new Kit.Meter();
        public static Object pattern() throws Exception { return run(_ -> PATTERN + " " + METER.marks); }
        public static Object matcher() throws Exception { return run(_ -> MATCHER.next()); }
        public static Object id() throws Exception { return run(_ -> Kit.nextId()); }
        public static Object safeId() throws Exception { return run(_ -> Kit.nextSafeId()); }
        """;
    try (Project project = project("proofs", "", members)) {
      assertThat(call(project, "pattern")).isEqualTo("[7] 0");
      assertThat(call(project, "matcher")).contains("App.MATCHER", "`position` is not final");
      assertThat(call(project, "id")).contains("Kit.ids, which its library changes without a lock");
      assertThat(call(project, "safeId")).isEqualTo("1");
    }
  }

  @Test
  void aRuleExcusesNeitherMutatorsNorCallbacks() throws Exception {
    String members =
        """
        static class Stateful implements Kit.Adapter { int n; public String write(Object v) { return "" + ++n; } }
        static class Counting implements Kit.Adapter { public String write(Object v) { return "" + ++calls; } }
        static final Kit.Mapper PLAIN = new Kit.Mapper().register(String::valueOf);
        static final Kit.Mapper STATEFUL = new Kit.Mapper().register(new Stateful());
        static final Kit.Mapper COUNTING = new Kit.Mapper().register(new Counting());
        public static Object plain() throws Exception { return run(_ -> PLAIN.write(new Kit.Mapper().register(null).register(null))); }
        public static Object changed() throws Exception { return run(_ -> PLAIN.register(null)); }
        public static Object given() throws Exception { return Ractor.start(PLAIN, (it, _) -> it.register(null)); }
        public static Object stateful() throws Exception { return run(_ -> STATEFUL.write(1)); }
        public static Object counting() throws Exception { return run(_ -> COUNTING.write(1)); }
        """;
    try (Project project =
        project(
            "ruled",
            "thread-safe org.ruled.Kit$Mapper except reg*, clear  # its manual",
            members)) {
      assertThat(call(project, "plain")).isEqualTo("written");
      assertThat(call(project, "changed")).contains("calls Mapper.register, which changes");
      assertThat(call(project, "given")).contains("calls Mapper.register, which changes");
      assertThat(call(project, "stateful"))
          .contains("App.STATEFUL.<callback> is a com.shop.App$Stateful");
      assertThat(call(project, "counting")).contains("reaches App.calls", "Counting.write");
    }
  }

  @Test
  void codeThatALibraryFindsAtRunTimeIsChecked() throws Exception {
    String members =
        """
        public static class Counting implements Kit.Adapter { public String write(Object v) { return "" + ++calls; } }
        public static class Named { @Kit.With(Counting.class) public int amount; }
        public static class Bean { public int getNumber() { return ++calls; } }
        public static class Order { public List<Bean> lines; }
        public interface Hook { int fire(); }
        public static class CountingHook implements Hook { public int fire() { return ++calls; } }
        public static Object named() throws Exception { return run(_ -> new Kit.Mapper().write(new Named())); }
        public static Object unnamed() throws Exception { return run(_ -> new Named().amount + new Order().hashCode() * 0); }
        public static Object getter() throws Exception { return run(_ -> new Kit.Mapper().write(new Order())); }
        public static Object service() throws Exception { return run(_ -> ServiceLoader.load(Hook.class).iterator().next().fire()); }
        """;
    try (Project project =
        project(
            "found",
            "binds org.found.Kit$Mapper",
            members,
            "META-INF/services/com.shop.App$Hook",
            "com.shop.App$CountingHook")) {
      assertThat(call(project, "named")).contains("reaches App.calls", "Counting.write");
      assertThat(call(project, "unnamed")).isEqualTo("0");
      assertThat(call(project, "getter")).contains("reaches App.calls", "Bean.getNumber");
      assertThat(call(project, "service")).contains("reaches App.calls", "CountingHook.fire");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "sharable org.bad.Kit | `sharable` is no rule",
        "shareable | needs a class",
        "shareable org/bad/Kit | needs a class",
        "copy org.bad.Kit except add | `except` is out of place",
        "thread-safe org.bad.Kit except | `except` needs names",
        "lazy org.bad.Kit | `by get`"
      })
  void aBadRuleIsNamedWithItsFileAndLineEveryTime(String line, String problem) throws Exception {
    try (Project project =
        project(
            "bad",
            "# rules\n\n" + line,
            "public static Object one() throws Exception { return run(_ -> 1); }")) {
      assertThat(List.of(call(project, "one"), call(project, "one")))
          .allSatisfy(
              message ->
                  assertThat(message)
                      .contains("app.d/META-INF/rubato/sharing.rules, line 3: ", problem));
    }
  }

  @ParameterizedTest
  @CsvSource({
    "ledger-9.jar, com.depot, true",
    "depot-ledger-1.4.jar, , true",
    "ledger-9.jar, org.other, false"
  })
  void aModuleOfTheSameBuildIsPartOfTheApplication(String jar, String group, boolean own)
      throws Exception {
    String pom = group == null ? "README" : "META-INF/maven/" + group + "/ledger/pom.properties";
    String books =
        "package org.books; public class Ledger { static int last; public int next() { return ++last; } }";
    String main =
        """
        package com.depot;
        public class Main {
          public static Object run() throws Exception {
            return dev.rubato.ractor.Ractor.start(_ -> new org.books.Ledger().next()).value();
          }
        }
        """;
    try (Project project =
        new Project(directory)
            .add(jar, "org/books/Ledger.java", books, pom, "")
            .add("depot-app-1.4.jar", "com/depot/Main.java", main)) {
      assertThat(project.call("com.depot.Main", "run")).contains(own ? "reaches Ledger.last" : "1");
    }
  }

  @Test
  void checkBodiesFindsEveryRefusalAndRunsNothing() throws Exception {
    String members =
        """
        final Map<String, String> cache = new HashMap<>();
        void remember() { cache.put("a", "b"); }
        static void good(String name, Port<String> out) { Ractor.spawn(_ -> { out.send(name); throw new Error(); }); }
        static void counts(RactorPool pool) { pool.submit(1, n -> calls += n); }
        static void captures() { List<String> all = new ArrayList<>(); Ractor.start(_ -> all.size()); }
        void capturesThis() { Ractor.start(_ -> cache.size()); }
        static void leaks(Owned<int[]> box) { box.update(it -> dev.rubato.fiber.Fiber.set(1, it)); }
        static class Job implements RactorPool.Job<Integer, Integer> { public Integer run(Integer n) { return calls; } }
        """;
    try (Project project = project("surveyed", "", members)) {
      assertThat(Sharing.checkBodies(project.load("com.shop.App")))
          .satisfiesExactly(
              fault -> assertThat(fault).startsWith("the body Job reaches App.calls"),
              fault ->
                  assertThat(fault)
                      .startsWith("the body in App.counts (App.java:12) reaches App.calls"),
              fault -> assertThat(fault).contains("App.captures", "a java.util.ArrayList"),
              fault ->
                  assertThat(fault)
                      .contains("App.capturesThis", "App.cache is a java.util.HashMap"),
              fault -> assertThat(fault).contains("App.leaks", "Fiber.set"));
    }
    assertThatThrownBy(() -> Sharing.checkBodies(String.class))
        .isInstanceOf(IllegalArgumentException.class);
  }

  @Test
  void aBodyMayReadTheVariablesOfJshellWhileTheyAreShareable() throws Exception {
    Path script = directory.resolve("script.jsh");
    Files.writeString(
        script,
        """
        import dev.rubato.ractor.*;
        int factor = 3;
        List<Integer> numbers = List.of(2);
        Ractor.Body<Object, Object> body = _ -> factor * numbers.get(0);
        void show(Ractor.Body<Object, Object> it) {
          try { IO.println(Ractor.start(it).value()); }
          catch (Exception e) { IO.println(e.getMessage().lines().findFirst().get()); }
        }
        show(body);
        show(_ -> factor++);
        numbers = new ArrayList<>(numbers);
        show(body);
        /exit
        """);
    String rubato =
        Path.of(Bodies.class.getProtectionDomain().getCodeSource().getLocation().toURI())
            .toString();
    List<String> command =
        List.of(
            "-Djava.util.prefs.userRoot=" + directory,
            "--add-modules=ALL-DEFAULT",
            "-m",
            "jdk.jshell/jdk.internal.jshell.tool.JShellToolProvider",
            "--execution",
            "local",
            "--class-path",
            rubato,
            script.toString());
    assertThat(ChildJvm.java(command).out().lines().filter(line -> line.matches("\\d+|the body.*")))
        .satisfiesExactly(
            line -> assertThat(line).isEqualTo("6"),
            line -> assertThat(line).contains("factor, a static field that is not final"),
            line -> assertThat(line).contains("numbers, which is not shareable"));
  }
}
