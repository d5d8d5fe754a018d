package dev.rubato;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.rubato.error.RactorFailedException;
import dev.rubato.ractor.Ractor;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  /** Lowest first. */
  private static final List<List<String>> LAYERS =
      List.of(
          List.of("dev.rubato.error", "dev.rubato.function"),
          List.of("dev.rubato.internal.engine.support", "dev.rubato.internal.engine.stack"),
          List.of("dev.rubato.internal.engine.carrier"),
          List.of("dev.rubato.internal.engine.interrupt"),
          List.of("dev.rubato.internal.engine.thread"),
          List.of("dev.rubato.internal.engine.sync"),
          List.of("dev.rubato.internal.engine.life"),
          List.of("dev.rubato.internal.code"),
          List.of("dev.rubato.internal.proof"),
          List.of("dev.rubato.internal.copy..", "dev.rubato.internal.weave.."),
          List.of("dev.rubato.internal.scan.."),
          List.of("dev.rubato", "dev.rubato.sync", "dev.rubato.sharing"),
          List.of("dev.rubato.fiber", "dev.rubato.ractor", "dev.rubato.trace"),
          List.of("dev.rubato.internal.explore.load"),
          List.of("dev.rubato.internal.explore.run"),
          List.of("dev.rubato.internal.explore.model"),
          List.of("dev.rubato.internal.explore.linear"),
          List.of("dev.rubato.internal.explore.search"),
          List.of("dev.rubato.race"));

  private static final int LARGEST_CYCLE = 12;

  private final JavaClasses library =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .importPackages("dev.rubato");

  private static String[] packagesOf(List<List<String>> layers) {
    return layers.stream().flatMap(List::stream).toArray(String[]::new);
  }

  @Test
  void noPackageUsesAHigherLayerOrStandsOutsideThem() {
    noClasses().should().resideOutsideOfPackages(packagesOf(LAYERS)).check(library);
    for (int split = 1; split < LAYERS.size(); split++) {
      noClasses()
          .that()
          .resideInAnyPackage(packagesOf(LAYERS.subList(0, split)))
          .and()
          .doNotBelongToAnyOf(RactorFailedException.class)
          .should()
          .dependOnClassesThat()
          .resideInAnyPackage(packagesOf(LAYERS.subList(split, LAYERS.size())))
          .check(library);
    }
  }

  @Test
  void theOneArrowUpwardIsFromAFailureToItsRactor() {
    assertThat(usedBy(library.get(RactorFailedException.class)).filter(library::contain))
        .containsOnly(Ractor.class.getName());
  }

  @Test
  void noCycleOfInternalClassesIsTooLargeToReadAlone() {
    Map<String, Set<String>> uses = new HashMap<>();
    for (JavaClass type : library) {
      if (type.getPackageName().contains(".internal")) {
        usedBy(type)
            .forEach(uses.computeIfAbsent(topLevel(type.getName()), _ -> new HashSet<>())::add);
      }
    }
    Map<String, Set<String>> reach = new HashMap<>();
    uses.keySet().forEach(type -> reach.put(type, reachable(type, uses, new HashSet<>())));
    for (String type : uses.keySet()) {
      assertThat(reach.get(type).stream().filter(other -> reach.get(other).contains(type)))
          .as("the cycle through %s", type)
          .hasSizeLessThanOrEqualTo(LARGEST_CYCLE);
    }
  }

  private static Stream<String> usedBy(JavaClass type) {
    return type.getDirectDependenciesFromSelf().stream()
        .map(use -> topLevel(use.getTargetClass().getBaseComponentType().getName()));
  }

  private static String topLevel(String className) {
    return className.replaceFirst("\\$.*", "");
  }

  private static Set<String> reachable(
      String type, Map<String, Set<String>> uses, Set<String> seen) {
    if (uses.containsKey(type) && seen.add(type)) {
      uses.get(type).forEach(used -> reachable(used, uses, seen));
    }
    return seen;
  }

  @Test
  void noTwoFilesHaveOneName() {
    assertThat(
            library.stream()
                .filter(JavaClass::isTopLevelClass)
                .map(JavaClass::getSimpleName)
                .filter(name -> !name.endsWith("-info")))
        .doesNotHaveDuplicates();
  }
}
