package dev.freshet.project;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Dependencies run one way. */
class LayeringTest {
    private static final String ROOT = "dev.freshet";

    /** A package may use those of its own layer and of earlier ones. The root, with the public API, comes last. */
    private static final List<String> LAYERS = List.of(
            "collect error type",
            "block",
            "context",
            "sql",
            "function",
            "plan",
            "catalog access",
            "analyze",
            "incremental rewrite",
            "engine",
            "connector",
            "storage format",
            "view schedule stream kafka",
            "statement system");

    private static final JavaClasses CORE = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .importPackages(ROOT);

    private static String[] packages(List<String> layers, String... others) {
        return Stream.concat(
                        layers.stream()
                                .flatMap(layer -> Stream.of(layer.split(" ", -1)))
                                .map(name -> ROOT + "." + name + ".."),
                        Stream.of(others))
                .toArray(String[]::new);
    }

    @Test
    void everyPackageHasALayer() {
        classes().should().resideInAnyPackage(packages(LAYERS, ROOT)).check(CORE);
    }

    @Test
    void noPackageUsesALaterLayer() {
        for (int i = 0; i < LAYERS.size(); i++) {
            noClasses()
                    .that()
                    .resideInAnyPackage(packages(LAYERS.subList(i, i + 1)))
                    .should()
                    .dependOnClassesThat()
                    .resideInAnyPackage(packages(LAYERS.subList(i + 1, LAYERS.size()), ROOT))
                    .check(CORE);
        }
    }

    @Test
    void packagesFormNoCycle() {
        slices().matching(ROOT + ".(*)..").should().beFreeOfCycles().check(CORE);
    }

    @Test
    void onlyTheEngineTalksToDuckDb() {
        noClasses()
                .that()
                .resideOutsideOfPackage(ROOT + ".engine..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("java.sql..", "org.duckdb..")
                .check(CORE);
    }
}
