package dev.rubato.sharing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rubato.testing.ChildJvm;
import java.io.File;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.spi.ToolProvider;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Sharing from a named module, in a JVM that has no flags and has never started a carrier. */
class FreshJvmTest {
  private static final String MAIN =
      """
      package app;

      import dev.rubato.error.IsolationException;
      import dev.rubato.sharing.*;
      import java.util.*;

      public class Main {
        record Point(int x, int y) {}
        record Cart(List<String> items) {}
        static class Shelf { final Cart cart = new Cart(new ArrayList<>(List.of("tea"))); int uses; }
        static class OutOfStock extends Exception { final int[] wanted = {3}; }

        public static void main(String[] args) {
          System.out.println(Sharing.isShareable(new Point(1, 2)));
          System.out.println(Sharing.copy(new OutOfStock()).wanted[0]);
          System.out.println(Owned.create(() -> new int[4]).use(a -> a.length).toString());
          try {
            Shelf shelf = new Shelf();
            for (int i = 0; i < 5000; i++) {
              shelf = Sharing.copy(shelf);
            }
            System.out.println(shelf.cart);
          } catch (IsolationException e) {
            System.out.println(e.getMessage());
          }
          for (Thread thread : Thread.getAllStackTraces().keySet()) {
            if (thread.getName().toLowerCase(Locale.ROOT).contains("rubato")) {
              System.out.println("started " + thread);
            }
          }
        }
      }
      """;

  @TempDir Path directory;

  private String run(String opens) throws Exception {
    Path descriptor = directory.resolve("module-info.java");
    Path main = directory.resolve("Main.java");
    Files.writeString(descriptor, "module app { requires dev.rubato; " + opens + " }");
    Files.writeString(main, MAIN);
    String classes = directory.resolve("classes").toString();
    String library = location(Sharing.class) + File.pathSeparator + location(Nullable.class);
    int status =
        ToolProvider.findFirst("javac")
            .orElseThrow()
            .run(
                System.out,
                System.err,
                "-p",
                library,
                "-d",
                classes,
                descriptor.toString(),
                main.toString());
    assertThat(status).as("javac").isZero();
    String path = classes + File.pathSeparator + location(Sharing.class);
    return ChildJvm.java(List.of("-p", path, "-m", "app/app.Main")).cleanOutput();
  }

  private static String location(Class<?> type) throws URISyntaxException {
    return Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI()).toString();
  }

  @Test
  void anOpenedPackageIsCopiedWithoutAWarningOrAThread() throws Exception {
    assertThat(run("opens app to dev.rubato;").lines())
        .containsExactly("true", "3", "4", "Cart[items=[tea]]");
  }

  @Test
  void aClosedPackageIsRefusedWithTheLineToAdd() throws Exception {
    String printed = run("");

    assertThat(printed.lines().limit(3)).containsExactly("true", "3", "4");
    assertThat(printed).contains("`opens app to dev.rubato;`", "--add-opens app/app=dev.rubato");
  }
}
