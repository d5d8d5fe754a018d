package dev.rubato;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  /** Lowest first. */
  private static final List<List<String>> LAYERS =
      List.of(
          List.of("dev.rubato.error", "dev.rubato.function"),
          List.of("dev.rubato.internal.engine.."),
          List.of("dev.rubato.internal.copy..", "dev.rubato.internal.weave.."),
          List.of("dev.rubato", "dev.rubato.sync", "dev.rubato.sharing"),
          List.of("dev.rubato.fiber", "dev.rubato.ractor", "dev.rubato.trace"),
          List.of("dev.rubato.internal.explore.load"),
          List.of("dev.rubato.internal.explore.run"),
          List.of("dev.rubato.internal.explore.model"),
          List.of("dev.rubato.internal.explore.search"),
          List.of("dev.rubato.race"));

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
          .should()
          .dependOnClassesThat()
          .resideInAnyPackage(packagesOf(LAYERS.subList(split, LAYERS.size())))
          .check(library);
    }
  }
}
