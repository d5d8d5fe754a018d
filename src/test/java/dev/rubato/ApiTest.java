package dev.rubato;

import static com.tngtech.archunit.core.domain.JavaModifier.PUBLIC;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TreePathScanner;
import com.sun.source.util.Trees;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaMember;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import javax.tools.JavaCompiler;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;

/** What a user sees of the exported packages. */
class ApiTest {
  private static final String INTERNAL = "dev.rubato.internal.";

  private static final List<JavaClass> TYPES =
      new ClassFileImporter()
              .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
              .importPackages("dev.rubato")
              .stream()
              .filter(type -> !type.getName().startsWith(INTERNAL) && isVisible(type))
              .toList();

  private static boolean isVisible(JavaClass type) {
    return type.getModifiers().contains(PUBLIC)
        && type.getEnclosingClass().map(ApiTest::isVisible).orElse(true);
  }

  @Test
  void everyPublicTypeNamesItsRubyEquivalentOrSaysThatThereIsNone() throws IOException {
    Map<String, String> comments = javadocOfTypes();
    assertThat(TYPES)
        .isNotEmpty()
        .allSatisfy(
            type ->
                assertThat(comments.get(type.getName()))
                    .as("the Javadoc of %s", type.getName())
                    .containsPattern("\\bC?Ruby\\b"));
  }

  @Test
  void noPublicMemberMentionsAnInternalType() {
    List<JavaMember> members =
        TYPES.stream()
            .flatMap(type -> type.getAllMembers().stream())
            .filter(member -> member.getModifiers().contains(PUBLIC))
            .toList();
    assertThat(members)
        .isNotEmpty()
        .allSatisfy(
            member -> {
              assertThat(member.getOwner().getName()).doesNotStartWith(INTERNAL);
              assertThat(member.getAllInvolvedRawTypes())
                  .as(member.getFullName())
                  .noneMatch(type -> type.getName().startsWith(INTERNAL));
            });
  }

  @Test
  void noPublicTypeExtendsAnInternalOne() {
    assertThat(TYPES)
        .flatMap(JavaClass::getAllRawSuperclasses)
        .noneMatch(type -> type.getName().startsWith(INTERNAL));
  }

  /** By binary name. */
  private static Map<String, String> javadocOfTypes() throws IOException {
    JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
    Map<String, String> comments = new TreeMap<>();
    try (StandardJavaFileManager files = javac.getStandardFileManager(null, null, null);
        Stream<Path> tree = Files.walk(Path.of("src/main/java/dev/rubato"))) {
      List<Path> sources = tree.filter(path -> path.toString().endsWith(".java")).toList();
      JavacTask task =
          (JavacTask)
              javac.getTask(
                  null, files, null, null, null, files.getJavaFileObjectsFromPaths(sources));
      Trees trees = Trees.instance(task);
      for (CompilationUnitTree unit : task.parse()) {
        new TreePathScanner<Void, String>() {
          @Override
          public Void visitClass(ClassTree type, String prefix) {
            String name = prefix + type.getSimpleName();
            comments.put(name, trees.getDocComment(getCurrentPath()));
            return super.visitClass(type, name + "$");
          }
        }.scan(unit, unit.getPackageName() + ".");
      }
    }
    return comments;
  }
}
