package dev.rubato.internal.explore.model;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableList;
import dev.rubato.internal.explore.load.BodySubject;
import dev.rubato.internal.explore.load.WovenCode;
import dev.rubato.internal.weave.WeavingLoader;
import dev.rubato.race.RaceAction;
import dev.rubato.race.RaceReport;
import dev.rubato.race.Races;
import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.lang.constant.MethodTypeDesc;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Bytecode that javac 25 did not write, or that is hard to weave. */
class WeavingTest {
  private static final ClassDesc GENERATED = ClassDesc.of("Generated");

  @TempDir Path directory;

  @Test
  void everyClassOfGuavaPassesTheVerifier() throws Exception {
    Path jar =
        Path.of(ImmutableList.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    WovenCode code =
        new WovenCode(
            new BodySubject(this, _ -> () -> null), Selection.weaverFor(WeavingTest.class));
    ClassLoader woven = new WeavingLoader(code.weaver, new StepProbe(code));
    try (ZipFile zip = new ZipFile(jar.toFile())) {
      List<String> names =
          zip.stream()
              .map(ZipEntry::getName)
              .filter(name -> name.matches("com/.*\\.class"))
              .toList();
      assertThat(names).hasSizeGreaterThan(1_000);
      for (String name : names) {
        Class<?> type = woven.loadClass(name.replace('/', '.').replaceFirst("\\.class$", ""));
        assertThat(type.getDeclaredConstructors())
            .isNotNull(); // Links the class, and so verifies it.
        assertThat(type.getClassLoader()).isSameAs(woven);
      }
    }
  }

  @Test
  void classFromJavaFourIsWoven() throws Exception {
    RaceReport report = explore(ClassFile.JAVA_4_VERSION, WeavingTest::increment);
    assertThat(report.exhaustive()).as("%s", report).isTrue();
  }

  @Test
  void arrayMayBeClonedInTheNameOfObject() throws Exception {
    RaceReport report =
        explore(
            ClassFile.JAVA_8_VERSION,
            code ->
                code.iconst_1()
                    .anewarray(GENERATED)
                    .invokevirtual(
                        ConstantDescs.CD_Object,
                        "clone",
                        MethodTypeDesc.of(ConstantDescs.CD_Object))
                    .pop());
    assertThat(report.exhaustive()).as("%s", report).isTrue();
  }

  @Test
  void methodThatWouldGrowTooLargeIsReported() throws Exception {
    RaceReport report =
        explore(
            ClassFile.JAVA_25_VERSION,
            code -> {
              for (int i = 0; i < 5_000; i++) {
                increment(code);
              }
            });
    assertThat(report.failed()).isFalse();
    assertThat(report.uncontrolled())
        .singleElement()
        .asString()
        .contains("too large", "Generated.run");
  }

  private static void increment(CodeBuilder code) {
    code.getstatic(GENERATED, "count", ConstantDescs.CD_int)
        .iconst_1()
        .iadd()
        .putstatic(GENERATED, "count", ConstantDescs.CD_int);
  }

  private RaceReport explore(int version, Consumer<CodeBuilder> body) throws Exception {
    ClassFile.of()
        .buildTo(
            directory.resolve("Generated.class"),
            GENERATED,
            type ->
                type.withVersion(version, 0)
                    .withFlags(ClassFile.ACC_PUBLIC)
                    .withInterfaceSymbols(ClassDesc.of(RaceAction.class.getName()))
                    .withField("count", ConstantDescs.CD_int, ClassFile.ACC_STATIC)
                    .withMethodBody(
                        ConstantDescs.INIT_NAME,
                        ConstantDescs.MTD_void,
                        ClassFile.ACC_PUBLIC,
                        code ->
                            code.aload(0)
                                .invokespecial(
                                    ConstantDescs.CD_Object,
                                    ConstantDescs.INIT_NAME,
                                    ConstantDescs.MTD_void)
                                .return_())
                    .withMethodBody(
                        "run",
                        ConstantDescs.MTD_void,
                        ClassFile.ACC_PUBLIC,
                        body.andThen(CodeBuilder::return_)));
    try (var loader =
        new URLClassLoader(new URL[] {directory.toUri().toURL()}, getClass().getClassLoader())) {
      return Races.explore(
          (RaceAction) loader.loadClass("Generated").getConstructor().newInstance());
    }
  }
}
